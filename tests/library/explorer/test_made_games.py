"""Fails if the explorer gets clearly worse on games that it knows nothing of."""

from functools import cache

import pytest

from arcloom.arena.local import LocalArena
from arcloom.arena.maker.folders import write_game
from arcloom.arena.maker.making import make_game
from arcloom.arena.maker.suites import SUITES
from arcloom.arena.types import RESET, GameState, Step
from arcloom.explorer.brain import Explorer
from arcloom.vision.perceiver import Perceiver


@cache
def made_game(number):
    return make_game(SUITES["tune"][number])


def levels_won(folder, number, actions):
    made = made_game(number)
    if not (folder / made.name).exists():
        write_game(made, folder / made.name)
    arena = LocalArena([folder / made.name])
    session, brain = arena.session(arena.games()[0], 0), Explorer(0)
    step, perceiver = Step(0, RESET, session.send(RESET)), Perceiver()
    while step.index < actions and step.observation.state is not GameState.WIN:
        brain.learn(perceiver.see(step))
        action = brain.choose().action
        step = Step(step.index + 1, action, session.send(action))
    return step.observation.levels_completed


@pytest.mark.slow
def test_it_wins_early_levels_of_made_games(tmp_path):
    won = [levels_won(tmp_path, number, 100) for number in (3, 5, 6, 12)]
    assert sum(won) >= 4, won
