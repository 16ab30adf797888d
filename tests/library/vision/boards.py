"""Draws small scenes, and plays them to a perceiver."""

import numpy as np

from arcloom.arena.types import RESET, Action, GameState, Observation, Step
from arcloom.vision.perceiver import Perceiver
from arcloom.vision.words.describe import step_line

FLOOR = 3
HERO = "ccc/999/9b9"
HOOK = "8../8../888/..8"


def draw(*sprites, floor=FLOOR, on=None):
    """Each sprite is (x, y, rows of hex digits joined by /). A dot is clear."""
    board = np.full((64, 64), floor, np.uint8) if on is None else on.copy()
    height, width = board.shape
    for left, top, rows in sprites:
        for y, row in enumerate(rows.split("/"), top):
            for x, digit in enumerate(row, left):
                if digit != "." and 0 <= x < width and 0 <= y < height:
                    board[y, x] = int(digit, 16)
    return board


def block(colour, width, height):
    return "/".join([f"{colour:x}" * width] * height)


def scaled(rows, scale):
    wide = ["".join(digit * scale for digit in row) for row in rows.split("/")]
    return "/".join(row for row in wide for _ in range(scale))


class Film:
    """A game whose boards the test supplies."""

    def __init__(self, board, perceiver=None, keys=(1, 2, 3, 4, 6)):
        self._keys = tuple(keys)
        self._perceiver, self._count, self.levels = perceiver or Perceiver(), 0, 0
        self.first = self.show(board, action=RESET)

    def show(self, *frames, action=None, state=GameState.NOT_FINISHED, known=True, wins=False):
        self.levels += wins
        seen = Observation(np.stack(frames), state, self.levels, 9, self._keys)
        action = action or Action(1 + self._count % 4)
        self.latest = self._perceiver.see(Step(self._count, action, seen, known))
        self._count += 1
        return self.latest

    def tell(self, *frames, names=None, **more):
        """The step's line, without its number and action."""
        return step_line(self.show(*frames, **more), names or {}).split(": ", 1)[1]

    def id_at(self, x, y):
        return self.latest.thing_at(x, y).id
