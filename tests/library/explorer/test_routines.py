"""Games that don't show their progress, so that a search over boards can't follow it."""

import numpy as np
import pytest

from arcloom.arena.types import CLICK, RESET, Action
from arcloom.explorer.brain import Idea
from arcloom.explorer.hypotheses import table as told
from arcloom.explorer.routines.places import lattice
from arcloom.vision.objects.cells import Box
from tests.library.explorer.worlds import COLOURS, MARGIN, TILE, Maze, Table

FIRST = "@.....o. ........ o...#... ....#..o ........ .o.....*"
SECOND = "o......o ...##... ...@.... ...##... o......o ....*..."


class Checkpoints(Maze):
    """`*` wins once every `o` has had `presses` of ACTION5. They hide `@`, and never change."""

    def __init__(self, *levels, presses=0):
        self.presses, self.available = presses, (1, 2, 3, 4, 5)[: 4 + bool(presses)]
        super().__init__(*levels)

    def restart(self):
        super().restart()
        self.owed = {place: self.presses for place, tile in self.tiles.items() if tile == "o"}

    def act(self, action):
        result = super().act(action) if action.id != 5 else None
        if self.at in self.owed:
            self.owed[self.at] -= action.id == 5
            if not self.owed[self.at]:
                del self.owed[self.at]
        return None if self.owed else result

    def draw(self):
        board = super().draw()
        if self.tiles[self.at] == "o":
            board[board == COLOURS["@"]] = COLOURS["o"]
        return board


class Wires(Maze):
    """Click a path between `@` and `*` in one go. A click off its end starts it again."""

    available = (CLICK,)

    def restart(self):
        super().restart()
        self.path = []

    def act(self, action):
        x, y = place = (action.x - MARGIN) // TILE, (action.y - MARGIN) // TILE
        joins = self.path and abs(self.path[-1][0] - x) + abs(self.path[-1][1] - y) == 1
        self.path = [*self.path, place] if joins and self.tiles.get(place) != "!" else [place]
        ends = {"@" if p == self.at else self.tiles.get(p) for p in (self.path[0], place)}
        return "won" if ends == {"@", "*"} else None

    def draw(self):
        board = super().draw()
        board[board == COLOURS["#"]] = COLOURS["."]
        return board


@pytest.mark.parametrize(
    "world",
    [
        lambda: Checkpoints(FIRST, SECOND),
        lambda: Checkpoints(FIRST, SECOND, presses=1),
        lambda: Wires("@..!.... ...!...* ...!....", "*...... !!!!!.. @......"),
    ],
    ids=["visit", "use", "join"],
)
def test_a_routine_wins_what_the_search_cannot_and_opens_the_next_level(world):
    table = Table(world()).play(300)
    assert table.won and table.level_actions[1] < 60
    assert not Table(world(), without=[Idea.ROUTINES]).play(len(table.moves)).won


def test_the_winning_routine_is_told():
    table = Table(Checkpoints(FIRST, SECOND)).play(300)
    way = "One way to win may be to visit each yellow place, then visit each green place."
    assert way in told(table.brain)


@pytest.mark.parametrize("barred", [RESET, Action(1)])
def test_routines_keep_to_the_bars(barred):
    table = Table(Checkpoints(FIRST, SECOND)).play(150, {barred})
    assert any("routine" in move.why for move in table.moves)
    assert barred not in [move.action for move in table.moves]


def test_no_routine_resets_an_untouched_level_since_that_would_restart_the_game():
    table = Table(Checkpoints(FIRST, SECOND, FIRST.replace(".*", "#*").replace("..o ", ".o# ")))
    while not table.won and len(table.moves) < 400:
        untouched = not table.level_actions[-1] or table.moves[-1].action == RESET
        assert table.play(1).moves[-1].action != RESET or not untouched


def test_tiles_are_found_under_a_cursor():
    board = np.full((64, 64), 5, np.uint8)
    board[14:26, 8:14] = board[32:38, 20:38] = 9
    board[41, 30:35] = board[39:44, 32] = 11
    assert lattice(board) == Box(2, 2, 8, 8)
