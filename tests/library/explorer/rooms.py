"""A walker among sprites on a striped floor, with whatever mechanics its map calls for."""

import numpy as np

from tests.library.explorer.worlds import STEPS

TILE, MARGIN = 5, 4
FLOOR, STRIPE = 1, 2
# Each sprite is a colour and its rows. `o` is a second colour, and the floor shows through `.`.
SPRITES = {
    "#": (5, "xxxxx xxxxx xxxxx xxxxx xxxxx"),
    "@": (9, "..... .xxx. .xxo. .xxx. ....."),
    "&": (9, "..... .xxx. .xxo. .xxx. ....."),
    "*": (14, "..x.. .xxx. xxxxx .xxx. ..x.."),
    "B": (12, "xxxxx x...x x...x x...x xxxxx"),
    "_": (8, "..... ..... ..x.. ..... ....."),
    "k": (11, "..... .x... .xxx. .x.x. ....."),
    "D": (11, "xxxxx xoxox xxxxx xoxox xxxxx"),
    "g": (6, "..... ..x.. .xxx. ..x.. ....."),
    "p": (15, "..... .xxx. .xxx. ..... ....."),
    "~": (10, "xxxxx xxxxx xxxxx xxxxx xxxxx"),
    "E": (13, ".xxx. xxxxx xxxxx xxxxx .x.x."),
    "L": (7, "..... ..x.. ..x.. .xxx. ....."),
    "G": (3, "x.x.x x.x.x x.x.x x.x.x x.x.x"),
    "H": (4, "x...x xxxxx x...x xxxxx x...x"),
}


class Rooms:
    """Stand on `*`, if there is one, with no gem `g` left and every mark `_` filled.

    `B` is pushed, and a parcel `p` is carried with ACTION5. A key `k` opens one door `D`, and a
    lever `L` opens or shuts the gates `G`. `~` is ice, `E` patrols and kills, and `&` mirrors the
    walker. With `gravity` the walker falls, unless it is on a ladder `H`.
    """

    def __init__(self, *levels, gravity=False):
        self.levels, self.level = [level.split() for level in levels], 0
        self.gravity = gravity
        self.available = (1, 2, 3, 4, 5) if "p" in levels[0] else (1, 2, 3, 4)
        self.restart()

    def restart(self):
        rows = self.levels[self.level]
        tiles = {(x, y): tile for y, row in enumerate(rows) for x, tile in enumerate(row)}
        self.where = {sign: {p for p, tile in tiles.items() if tile == sign} for sign in SPRITES}
        self.floor = {place for place, tile in tiles.items() if tile != "#"}
        self.gates = set(self.where["G"])
        self.keys, self.carrying, self.facing, self.heading = 0, False, (1, 0), 1

    def act(self, action):
        where = self.where
        (at,) = where["@"]
        if action.id == 5:
            if self.carrying != (at in where["p"]):
                self.carrying = not self.carrying
                where["p"] ^= {at}
        else:
            self.facing = step = STEPS[action.id]
            while step and (to := self._enter(at, step)):
                at = to
                falls = self.gravity and at not in where["H"]
                step = step if at in where["~"] else (0, 1) if falls else None
            mirrored = -self.facing[0], self.facing[1]
            where["&"] = {self._enter(twin, mirrored) or twin for twin in where["&"]}
        where["@"], met = {at}, at in where["E"]
        for patrol in list(where["E"]):
            self.heading *= 1 if _plus(patrol, (self.heading, 0)) in self.floor else -1
            where["E"] = {_plus(patrol, (self.heading, 0))}
        if at in where["E"] or (met and self.facing == (-self.heading, 0)):
            return "died"
        home = not where["*"] or where["*"] <= where["@"] | where["&"]
        return "won" if home and not where["g"] and where["_"] <= where["B"] | where["p"] else None

    def _enter(self, at, step):
        where, to = self.where, _plus(at, step)
        if to not in self.floor or to in where["G"] or (to in where["D"] and not self.keys):
            return None
        if to in where["B"]:
            if _plus(to, step) not in self.floor - where["B"]:
                return None
            where["B"] ^= {to, _plus(to, step)}
        if to in where["L"]:
            where["G"] ^= self.gates
        self.keys += (to in where["k"]) - (to in where["D"])
        for sign in "kDg":
            where[sign].discard(to)
        return to

    def draw(self):
        board = np.full((64, 64), SPRITES["#"][0], np.uint8)
        for place in self.floor:
            _tile(board, place)[:] = FLOOR
            _tile(board, place)[0] = STRIPE
        for sign in "~H*_LkDgpGBE&@":
            colour, rows = SPRITES[sign]
            pixels = np.array([list(row) for row in rows.split()])
            if sign == "@":
                pixels = np.rot90(pixels, [(1, 0), (0, -1), (-1, 0), (0, 1)].index(self.facing))
            second = SPRITES["p"][0] if sign == "@" and self.carrying else 0
            for place in self.where[sign]:
                _tile(board, place)[pixels == "x"] = colour
                _tile(board, place)[pixels == "o"] = second
        return board


def _plus(place, step):
    return place[0] + step[0], place[1] + step[1]


def _tile(board, place):
    left, top = MARGIN + TILE * place[0], MARGIN + TILE * place[1]
    return board[top : top + TILE, left : left + TILE]


WORLDS = {
    "pushing": lambda: Rooms(
        "...... .@.B._ ...... ......",
        "....... .@B.#.. ..B...._ ....#.. ._.....",
    ),
    "carrying": lambda: Rooms(
        "...... .@.p.. ...... ...._.",
        "p...#..p .@..#... ........ ._..#.._",
    ),
    "keys": lambda: Rooms(
        "...#... .@.D..* ...#... k..#...",
        "k..#..#... ...#..D... .@.D..#... ...#.k#..*",
    ),
    "gems": lambda: Rooms(
        "...... .@..*. ...... g....g",
        "g...#...g .@..#.... ......*.. g...#...g",
    ),
    "lever": lambda: Rooms(
        "...#... .@.G..* ...#... L..#...",
        "*..#...... ...#.####. ...G.@..#. ...#....#L",
    ),
    "ice": lambda: Rooms(
        "..~~~~ .@~~~~ ..~~#~ ~~~~~~ ~~~*~~",
        "@~~~#~~~ ~~~~~~~~ ~~~~~~~# ~#~~~~~~ ~~~~~~*~ ~~~#~~~~",
    ),
    "gravity": lambda: Rooms(
        "....H..* ....H### .@..H... ##..H... ##..H...",
        "@....H...* ##...H#### ...#.H.H.. .....H#H.. .....H#H..",
        gravity=True,
    ),
    "patrol": lambda: Rooms(
        "@..... ...... ..E... ...... .....*",
        "@...... ###.### E...... #####.# *......",
    ),
    "twins": lambda: Rooms(
        "*..#..* ...#... .@.#.&. ...#...",
        "*...#.... ....#.#.. .@#.#..&. ....#...* ....#....",
    ),
}
