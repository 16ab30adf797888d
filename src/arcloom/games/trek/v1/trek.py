"""Walk to the flag, across a land wider than the screen. Ice carries you on, and lava kills.

ACTION1 to ACTION4 move up, down, left and right. The camera follows you.
"""

from collections.abc import Iterator

import numpy as np
from arcengine import ARCBaseGame, Camera, GameAction, Level, RenderableUserDisplay, Sprite
from numpy.typing import NDArray

type Pixels = NDArray[np.int8]
type Cell = tuple[int, int]

# White, light grey, grey, dark grey, black, magenta, red, ice blue, yellow, orange, green.
INK = {"w": 0, "l": 2, "g": 3, "d": 4, "k": 5, "m": 6, "r": 8, "i": 10, "y": 11, "o": 12, "n": 14}
CLEAR = -1
SCREEN = 64
TILE = 8
TOP = 6
PIXELS_A_FRAME = 4
MOVES = {
    GameAction.ACTION1: (0, -1),
    GameAction.ACTION2: (0, 1),
    GameAction.ACTION3: (-1, 0),
    GameAction.ACTION4: (1, 0),
}

# S is the start, F the flag, a dot grass, = ice, ~ lava, O a boulder and # a cliff.
LANDS = (
    """
    ############
    ############
    ####...O####
    #S...O...#F#
    ##~###~#...#
    ############
    ############
    """,
    """
    ###############
    ###############
    #S.====.O###.F#
    ###~###=####=##
    ######O=####=##
    #######..===.O#
    ########~######
    """,
    """
    ##################
    #S.=====O#########
    ##.=====###.===.~#
    ###==O==###=###=##
    ###=====.=..~##=##
    ###~#####O#####.F#
    ##################
    """,
)


def picture(rows: str) -> Pixels:
    return np.array([[INK.get(letter, CLEAR) for letter in row] for row in rows.split()], np.int8)


GRASS = np.full((TILE, TILE), INK["n"], np.int8)
GROUND = {
    "#": np.full((TILE, TILE), INK["d"], np.int8),
    "=": picture("iiiiiiii iiiiiiii iiiiiiii iiiwwiii iiiiiiii iiiiiiii iiiiiiii iiiiiiii"),
    "~": picture("rrrrrrrr rrrrrrrr rooorrrr rrrrrrrr rrrrrrrr rrrrooor rrrrrrrr rrrrrrrr"),
    "O": picture("dddddddd ddlllldd dlllllld dlllllld dlllllld dlllllld dggggggd dddddddd"),
    "F": picture("nnnnnnnn nnkyyyyn nnkyyyyn nnkyyyyn nnknnnnn nnknnnnn nnknnnnn nnnnnnnn"),
}
WALKER = picture("........ ..mmmm.. .mmmmmm. .mkmmkm. .mmmmmm. .mmmmmm. .mm..mm. ........")


def build_level(land: str) -> Level:
    ground = np.block([[GROUND.get(mark, GRASS) for mark in row] for row in land.split()])
    return Level([Sprite(ground, "ground", y=TOP), Sprite(WALKER, "walker", layer=1)])


class StatusBar(RenderableUserDisplay):
    """A lamp for each level, and how far east you are."""

    def __init__(self, game: "Trek") -> None:
        self.game = game

    def render_interface(self, frame: Pixels) -> Pixels:
        frame[:4] = INK["k"]
        for index in range(len(LANDS)):
            left = 2 + 3 * index
            frame[1:3, left : left + 2] = INK["n" if index <= self.game.level_index else "g"]
        frame[1:3, 14:62] = INK["g"]
        frame[1:3, 14 : 14 + 48 * (self.game.walker.x + TILE) // self.game.width] = INK["y"]
        return frame


class Trek(ARCBaseGame):
    def __init__(self) -> None:
        camera = Camera(background=INK["d"], interfaces=[StatusBar(self)])
        levels = [build_level(land) for land in LANDS]
        super().__init__("trek", levels, camera, available_actions=[1, 2, 3, 4])

    def on_set_level(self, level: Level) -> None:
        rows = LANDS[self.level_index].split()
        self.cells = {(x, y): mark for y, row in enumerate(rows) for x, mark in enumerate(row)}
        self.width = len(rows[0]) * TILE
        [self.walker] = level.get_sprites_by_name("walker")
        self.position = next(cell for cell, mark in self.cells.items() if mark == "S")
        self.animation: Iterator[bool] | None = None
        self.draw(0, 0)

    def step(self) -> None:
        """The engine calls this once a frame, until the action is complete."""
        if self.animation is None and self.action.id in MOVES:
            self.animation = self.walk(*MOVES[self.action.id])
        if self.animation is None or not next(self.animation, False):
            self.animation = None
            self.complete_action()

    def walk(self, dx: int, dy: int) -> Iterator[bool]:
        """Play out one action, yielding after each frame but the last."""
        while self.is_open(ahead := (self.position[0] + dx, self.position[1] + dy)):
            for distance in range(PIXELS_A_FRAME, TILE, PIXELS_A_FRAME):
                self.draw(dx * distance, dy * distance)
                yield True
            self.position = ahead
            self.draw(0, 0)
            if self.cells[ahead] != "=":
                break
            yield True
        if self.cells[self.position] == "~":
            for _ in range(3):
                yield True
                sunk = self.walker.pixels[:-2]
                self.walker.pixels = np.pad(sunk, ((2, 0), (0, 0)), constant_values=CLEAR)
            self.lose()
        elif self.cells[self.position] == "F":
            self.next_level()

    def is_open(self, cell: Cell) -> bool:
        return self.cells.get(cell, "#") not in "#O"

    def draw(self, dx: int, dy: int) -> None:
        """Show the walker this many pixels on from its cell, and centre the camera on it."""
        x, y = self.position[0] * TILE + dx, TOP + self.position[1] * TILE + dy
        self.walker.set_position(x, y)
        self.camera.x = min(max(x - (SCREEN - TILE) // 2, 0), self.width - SCREEN)
