"""Random tile games in many looks, each played at random, with the truth of every step."""

from dataclasses import dataclass

import numpy as np

from arcloom.arena.types import RESET, Action, GameState, Observation, Step
from arcloom.records.truth.frames import Frame, TrueCounter, TrueGrid, TrueObject
from arcloom.vision.objects.cells import Box, cells_of

FLOORS = "plain", "lined", "striped", "checkered", "dotted", "inset", "speckled"
DISPLAYS = "bar", "digits", "pips", "none"
WAYS = (0, -1), (0, 1), (-1, 0), (1, 0)
QUARTERS = {(1, 0): 0, (0, -1): 1, (-1, 0): 2, (0, 1): 3}
FONT = ["75557", "26227", "71747", "71717", "55711", "74717", "74757", "71111", "75757", "75717"]
SHAPES = "111/111/111", "010/111/010", "111/121/111", "110/112/110", "112/111/112", "101/121/101"


@dataclass
class Piece:
    name: str
    at: tuple
    pixels: np.ndarray
    quarter: int = 0
    way: tuple = (1, 0)


def number(value, font=FONT, scale=1):
    """As a mask, with a blank column after each digit."""
    rows = [
        [bit == "1" for digit in str(value) for bit in f"{int(font[int(digit)][y], 16):03b}0"]
        for y in range(len(font[0]))
    ]
    return np.array(rows).repeat(scale, 0).repeat(scale, 1)


class World:
    """A hero turns as it walks, pushes crates and takes coins. Guards pace, or turn on the spot."""

    def __init__(self, seed, floor=None, pitch=None, display=None):
        rng = self.rng = np.random.default_rng(seed)
        self.floor = floor or FLOORS[seed % len(FLOORS)]
        self.display = display or DISPLAYS[rng.integers(len(DISPLAYS))]
        self.pitch = p = pitch or int(rng.choice([3, 4, 4, 5, 5, 6, 6, 7, 8, 9, 10, 13, 18]))
        self.inks = rng.permutation(16).tolist()
        self.columns, self.rows = (max(3, n // p - int(rng.integers(3))) for n in (63, 55))
        self.x = int(rng.integers(65 - p * self.columns))
        self.y = int(rng.integers(8, 65 - p * self.rows))
        self.walls = rng.random((self.rows, self.columns)) < 0.15
        if self.rows > 5 and rng.random() < 0.7:
            self.walls[[0, -1]] = self.walls[:, [0, -1]] = True
        self.ground, self.left = self._ground(), 40 if self.display != "pips" else 20
        free = [(int(x), int(y)) for y, x in rng.permutation(np.argwhere(~self.walls))]
        names = ["hero", "crate", "guard", "coin", "spinner", "spinner", "crate", "coin", "guard"]
        looks = {name: self._sprite(n, name) for n, name in enumerate(dict.fromkeys(names))}
        names = names[: max(2, len(free) // 4)]
        self.pieces = [Piece(name, at, looks[name]) for name, at in zip(names, free, strict=False)]

    def _ground(self):
        p, (outer, floor, pattern, wall, mortar) = self.pitch, self.inks[:5]
        board, bricks = np.full((64, 64), outer, np.uint8), p > 3 and self.rng.random() < 0.3
        specks = self.rng.random((p, p)) < 0.12
        for (row, column), is_wall in np.ndenumerate(self.walls):
            tile = self._tile(column, row).of(board)
            tile[:] = wall if is_wall else floor
            if is_wall and bricks:
                tile[p // 2] = tile[: p // 2, 1] = mortar
            elif not is_wall:
                marks = {
                    "lined": (np.s_[-1], np.s_[:, -1]),
                    "striped": (np.s_[-1],),
                    "checkered": (np.s_[:],) * ((row + column) % 2),
                    "dotted": (np.s_[p // 2, p // 2],),
                    "inset": (np.s_[[0, -1]], np.s_[:, [0, -1]]),
                    "speckled": (specks,),
                }
                for mark in marks.get(self.floor, ()):
                    tile[mark] = pattern
        return board

    def _sprite(self, index, name):
        shapes = SHAPES[3:5] if name == "spinner" else SHAPES
        rows = shapes[self.rng.integers(len(shapes))].split("/")
        inks = np.array([-1, self.inks[5 + index], self.inks[10 + self.rng.integers(3)]])
        scale = max(1, (self.pitch - int(self.rng.integers(3))) // 3)
        return inks[[list(map(int, row)) for row in rows]].repeat(scale, 0).repeat(scale, 1)

    def _tile(self, column, row):
        x, y = self.x + column * self.pitch, self.y + row * self.pitch
        return Box(x, y, x + self.pitch, y + self.pitch)

    def _enter(self, piece, way):
        x, y = to = piece.at[0] + way[0], piece.at[1] + way[1]
        if not (0 <= x < self.columns and 0 <= y < self.rows) or self.walls[y, x]:
            return False
        other = next((other for other in self.pieces if other.at == to), None)
        if other and piece.name == "hero" and other.name == "coin":
            other.at = None
        elif (other and (piece.name, other.name) != ("hero", "crate")) or (
            other and not self._enter(other, way)
        ):
            return False
        piece.at = to
        return True

    def _act(self, way):
        self.left -= 1
        if not self._enter(self.pieces[0], way):
            return
        self.pieces[0].quarter = QUARTERS[way]
        for piece in self.pieces:
            piece.quarter += piece.name == "spinner"
            if piece.name == "guard" and not self._enter(piece, piece.way):
                piece.way = -piece.way[0], 0

    def _draw(self, index, before):
        board, objects = self.ground.copy(), []
        for id, piece in enumerate(self.pieces):
            if piece.at:
                pixels, (x, y, _, _) = np.rot90(piece.pixels, piece.quarter), self._tile(*piece.at)
                inset, mask = (self.pitch - len(pixels)) // 2, np.zeros((64, 64), bool)
                mask[y + inset :, x + inset :][: len(pixels), : len(pixels)] = pixels >= 0
                board[mask] = pixels[pixels >= 0]
                at, quarter = before[id]
                moved = tuple(self.pitch * (a - b) for a, b in zip(piece.at, at, strict=True))
                facts = {"name": piece.name, "moved": moved, "turned": quarter != piece.quarter}
                objects.append(TrueObject(id=id, mask=cells_of(mask), **facts))
        status, counters = self._draw_display(board)
        floor = Box(0, 0, 64, 64).cells - status - sum(each.mask for each in objects)
        grid = TrueGrid(pitch=self.pitch, x=self.x, y=self.y, columns=self.columns, rows=self.rows)
        facts = {"floor": floor, "status": status, "counters": counters, "grid": grid}
        return board, Frame(step=index, objects=tuple(objects), **facts)

    def _draw_display(self, board):
        ink = self.inks[13 if self.left > 25 or self.display == "pips" else 14]
        if self.display == "bar":
            board[2:4, 4 : 4 + self.left] = ink
            return Box(4, 2, 44, 4).cells, ()
        if self.display == "digits":
            mask, box = number(self.left), Box(3, 1, 10, 6)
            board[1:6, 3 : 3 + mask.shape[1]][mask] = ink
        elif self.display == "pips":
            box = Box(2, 2, 61, 4)
            for pip in range(20):
                board[2:4, 2 + 3 * pip : 4 + 3 * pip] = ink if pip < self.left else self.inks[15]
        else:
            return 0, ()
        return box.cells, (TrueCounter(box=box, value=self.left),)

    def play(self, actions=20):
        for index in range(actions + 1):
            before, key = [(piece.at, piece.quarter) for piece in self.pieces], self.rng.integers(4)
            if index:
                self._act(WAYS[key])
            board, frame = self._draw(index, before)
            seen = Observation(board[None], GameState.NOT_FINISHED, 0, 1, (1, 2, 3, 4))
            yield Step(index, Action(1 + int(key)) if index else RESET, seen), frame
