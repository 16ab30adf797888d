import numpy as np
import pytest

from arcloom.arena.catalogue import find_game
from arcloom.arena.disguise import Disguise, DisguisedSession
from arcloom.arena.local import LocalArena
from arcloom.arena.recordings import read_actions
from arcloom.arena.types import CLICK, RESET, SIZE, Action, GameState, Observation
from arcloom.games import FOLDER
from tests.support.playing import solution

DISGUISES = [Disguise.from_seed(seed) for seed in range(7)]
VECTORS = {1: (0, -1), 2: (0, 1), 3: (-1, 0), 4: (1, 0)}


def dot_at(x, y):
    frames = np.zeros((1, SIZE, SIZE), np.uint8)
    frames[0, y, x] = 1
    return frames


def last_of(arena, name, actions, disguise):
    session = DisguisedSession(arena.session(find_game(arena.games(), name)), disguise)
    return [session.send(disguise.action(action)) for action in (RESET, *actions)][-1]


@pytest.mark.parametrize("disguise", DISGUISES)
def test_clicks_and_arrows_follow_the_board(disguise):
    def shown_at(x, y):
        [(_, row, column)] = np.argwhere(disguise.frames(dot_at(x, y)) == disguise.colours[1])
        return np.array((column, row))

    assert disguise.action(Action(CLICK, 5, 20)) == Action(CLICK, *shown_at(5, 20))
    for key, (dx, dy) in VECTORS.items():
        moved = shown_at(5 + dx, 20 + dy) - shown_at(5, 20)
        assert tuple(moved) == VECTORS[disguise.action(Action(key)).id]


@pytest.mark.parametrize("disguise", DISGUISES)
def test_a_disguise_comes_off_again(disguise):
    frames = np.random.default_rng(0).integers(16, size=(3, SIZE, SIZE), dtype=np.uint8)
    seen = Observation(frames, GameState.NOT_FINISHED, 0, 1, (1, 3, 5, 6))
    back = disguise.inverse.observation(disguise.observation(seen))
    assert np.array_equal(back.frames, frames) and back.available == seen.available
    for action in (*map(Action, (0, 1, 2, 3, 4, 5, 7)), Action(CLICK, 0, 63)):
        assert disguise.inverse.action(disguise.action(action)) == action


def test_seeds_differ_and_no_colour_stays():
    disguises = [Disguise.from_seed(seed) for seed in range(100)]
    assert len({disguise.name for disguise in disguises}) == 100
    assert len({disguise.action(Action(CLICK, 5, 20)) for disguise in disguises[:7]}) == 7
    assert all(old != new for disguise in disguises for old, new in enumerate(disguise.colours))


@pytest.mark.parametrize("game", ["keys", "tile"])
def test_a_solution_mapped_through_a_disguise_wins(game):
    seen = last_of(LocalArena([FOLDER]), game, solution(game), Disguise.from_seed(1))
    assert seen.state is GameState.WIN


@pytest.mark.slow
def test_the_official_traces_win_in_disguise(official_games, shared):
    arena, paths = LocalArena([official_games]), sorted(shared.glob("traces/*.json"))
    assert paths
    for seed, path in enumerate(paths):
        trace = read_actions(path, pytest.fail)
        seen = last_of(arena, trace.game_id, trace.actions, Disguise.from_seed(seed))
        assert (seen.state, seen.levels_completed) == (GameState.WIN, trace.levels)
