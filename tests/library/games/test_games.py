import numpy as np
import pytest

from arcloom.arena.catalogue import find_game
from arcloom.arena.local import LocalArena
from arcloom.arena.types import CLICK, RESET, Action, GameState
from arcloom.games import FOLDER
from tests.library.games.search import shortest_solution
from tests.support.solutions import SOLUTIONS

UP, DOWN, LEFT, RIGHT = map(Action, range(1, 5))
YELLOW = 11
ARENA = LocalArena([FOLDER])


def play(name, actions, level=0):
    """What the level's start and then each action showed."""
    session = ARENA.session(find_game(ARENA.games(), name))
    lead_in = [RESET, *(action for solution in SOLUTIONS[name][:level] for action in solution)]
    return [session.send(action) for action in lead_in + actions][len(lead_in) - 1 :]


def energy(seen):
    return int((seen.board[61] == YELLOW).sum())


def test_every_bundled_game_has_solutions():
    assert [game.name for game in ARENA.games()] == list(SOLUTIONS)


@pytest.mark.slow
@pytest.mark.parametrize("name", SOLUTIONS)
def test_baselines_are_shortest_solutions(name):
    shortest = [len(shortest_solution(name, level)) for level in range(len(SOLUTIONS[name]))]
    assert list(find_game(ARENA.games(), name).baselines) == shortest
    assert list(map(len, SOLUTIONS[name])) == shortest


@pytest.mark.parametrize("name", SOLUTIONS)
def test_each_solution_wins_its_level_with_its_last_action(name):
    for level, solution in enumerate(SOLUTIONS[name]):
        *_, before, after = play(name, solution, level)
        assert (before.levels_completed, after.levels_completed) == (level, level + 1)
    assert after.state == GameState.WIN
    assert after.win_levels == len(SOLUTIONS[name])


@pytest.mark.parametrize("name", SOLUTIONS)
def test_reset_restores_the_level(name):
    start, *_, again = play(name, [*SOLUTIONS[name][1][:-1], RESET], level=1)
    assert np.array_equal(start.board, again.board)
    assert again.levels_completed == 1


def test_the_door_stays_shut_to_a_key_that_does_not_fit():
    *_, before, after = play("keys", [RIGHT, UP, UP, LEFT, UP])
    assert np.array_equal(before.board[:60], after.board[:60])
    assert energy(after) == energy(before) - 1


def test_a_refill_works_once():
    seen = play("keys", [RIGHT, RIGHT, DOWN, DOWN, RIGHT, LEFT, RIGHT], level=1)
    assert list(map(energy, seen)) == [44, 43, 42, 41, 40, 44, 43, 42]


@pytest.mark.parametrize(
    ("name", "waste"), [("keys", [DOWN] * 44), ("tile", [Action(CLICK, 0, 0)] * 64)]
)
def test_an_empty_bar_ends_the_game(name, waste):
    *_, before, after = play(name, waste)
    assert (before.state, after.state) == (GameState.NOT_FINISHED, GameState.GAME_OVER)


def test_lava_kills_after_an_animation_and_reset_revives():
    start, _, dead, revived = play("trek", [RIGHT, DOWN, RESET])
    assert dead.state == GameState.GAME_OVER
    assert len({frame.tobytes() for frame in dead.frames}) == 5
    assert np.array_equal(start.board, revived.board)


def test_the_camera_scrolls():
    *_, before, after = play("trek", [RIGHT, RIGHT, RIGHT, UP, RIGHT])
    lava_row = slice(38, 46)
    assert not np.array_equal(before.board[lava_row], after.board[lava_row])
    assert np.array_equal(before.board[lava_row, 8:], after.board[lava_row, :-8])
