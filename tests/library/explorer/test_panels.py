from random import Random

import numpy as np
import pytest

from arcloom.arena.types import CLICK
from arcloom.explorer.panels.solver import Equations
from tests.library.explorer.worlds import Table

PALETTE = (9, 11, 8)
SIDE = 4


class Board:
    """A panel that must match a small picture, which some clicks of this sort made of it."""

    available = (CLICK,)
    colours, pictured = 3, True

    def __init__(self):
        self.levels, self.level = [3, 6], 0
        self.restart()

    def restart(self):
        random = Random(self.level)
        self.cells = np.array([random.choices(range(self.colours), k=SIDE) for _ in range(SIDE)])
        self.cells *= self.pictured
        start, self.held = self.cells.copy(), None
        for _ in range(2 * self.levels[self.level]):
            self.click(random.randrange(SIDE), random.randrange(SIDE))
        ends = (start, self.cells) if self.pictured else (self.cells, start)
        (self.cells, self.wanted), self.held = ends, None

    def act(self, action):
        x, y = (action.x - 26) // 8, (action.y - 16) // 8
        if 0 <= x < SIDE and 0 <= y < SIDE:
            self.click(x, y)
        return "won" if (self.cells == self.wanted).all() else None

    def draw(self):
        board = np.full((64, 64), 5, np.uint8)
        for y, x in np.ndindex(SIDE, SIDE):
            if self.held == (y, x):
                board[16 + 8 * y : 24 + 8 * y, 26 + 8 * x : 34 + 8 * x] = 0
            board[17 + 8 * y : 23 + 8 * y, 27 + 8 * x : 33 + 8 * x] = PALETTE[self.cells[y, x]]
            if self.pictured:
                board[20 + 4 * y : 23 + 4 * y, 4 + 4 * x : 7 + 4 * x] = PALETTE[self.wanted[y, x]]
        return board


class Toggles(Board):
    def click(self, x, y):
        for row, column in np.ndindex(SIDE, SIDE):
            if abs(row - y) + abs(column - x) <= 1:
                self.cells[row, column] = (self.cells[row, column] + 1) % self.colours


class LightsOut(Toggles):
    colours, pictured = 2, False


class Swaps(Board):
    def click(self, x, y):
        if self.held:
            self.cells[self.held], self.cells[y, x] = self.cells[y, x], self.cells[self.held]
        self.held = None if self.held else (y, x)


@pytest.mark.parametrize("world", [Toggles, LightsOut, Swaps])
def test_a_panel_is_solved_once_its_clicks_are_understood(world):
    table = Table(world()).play(80)
    assert table.won and table.level_actions[1] <= 24
    assert table.brain.panels.won


def test_the_model_gives_up_where_clicks_only_ever_select():
    class Selects(Swaps):
        def act(self, action):
            self.held = (action.y - 16) // 8 % SIDE, (action.x - 26) // 8 % SIDE

    table = Table(Selects()).play(40)
    assert table.moves[0].why == "Test this control." != table.moves[-1].why


@pytest.mark.parametrize("period", [2, 3, 5])
def test_the_equations_solve_whatever_some_clicks_have_done(period):
    random = Random(period)
    for _ in range(20):
        reached = [tuple(random.sample(range(8), 3)) for _ in range(7)]

        def advances(presses, reached=reached):
            pairs = list(zip(presses, reached, strict=True))
            return [sum(n for n, cells in pairs if cell in cells) % period for cell in range(8)]

        wanted = advances([random.randrange(period) for _ in reached])
        assert advances(Equations(reached, 8, period).solve(wanted)) == wanted


def test_the_equations_say_when_there_is_no_solution():
    assert Equations([(0, 1)], 2, 2).solve([1, 0]) is None
