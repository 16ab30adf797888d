"""Fails if the explorer gets clearly worse on games that it knows nothing of."""

from functools import cache

import pytest

from arcloom.arena.local import LocalArena
from arcloom.arena.maker.folders import write_game
from arcloom.arena.maker.making import make_game
from arcloom.arena.maker.suites import SUITES
from arcloom.arena.types import RESET, GameState, Step
from arcloom.explorer.brain import Explorer, Idea
from arcloom.vision.perceiver import Perceiver

MODELS = {Idea.TILES, Idea.PANELS}


@cache
def made_game(number):
    return make_game(SUITES["tune"][number])


def levels_won(folder, number, actions, without=frozenset()):
    made = made_game(number)
    if not (folder / made.name).exists():
        write_game(made, folder / made.name)
    arena = LocalArena([folder / made.name])
    session, brain = arena.session(arena.games()[0], 0), Explorer(0, without)
    step, perceiver = Step(0, RESET, session.send(RESET)), Perceiver()
    while step.index < actions and step.observation.state is not GameState.WIN:
        brain.learn(perceiver.see(step))
        action = brain.choose().action
        step = Step(step.index + 1, action, session.send(action))
    return step.observation.levels_completed


def test_it_wins_early_levels_of_a_walk_and_of_a_click_puzzle(tmp_path):
    assert levels_won(tmp_path, 2, 60) >= 2
    assert levels_won(tmp_path, 16, 40) >= 2


@pytest.mark.slow
@pytest.mark.parametrize(
    ("without", "games", "actions", "floor"),
    [
        pytest.param(set(), (0, 2, 3, 9, 12), 120, 10, id="tiles"),
        pytest.param(set(), (14, 15, 16, 17), 50, 10, id="panels"),
        pytest.param(MODELS, (3, 5, 6, 12), 100, 4, id="search"),
    ],
)
def test_each_player_wins_most_of_what_it_did(tmp_path, without, games, actions, floor):
    """They win 15, 16 and 7 levels. Without tiles, panels and goals in turn, 4, 1 and 3."""
    won = [levels_won(tmp_path, number, actions, without) for number in games]
    assert sum(won) >= floor, won
