"""Fails if perception gets clearly worse on games with known truth."""

import json

import pytest

from arcloom.arena.maker.folders import write_game
from arcloom.arena.maker.making import make_game
from arcloom.arena.maker.suites import SUITES
from arcloom.arena.maker.truth import tour
from arcloom.records.truth.made import played
from arcloom.records.truth.plays import score_play
from arcloom.records.truth.report import total_of
from arcloom.vision.perceiver import Perceiver
from tests.library.vision.test_inspect import run  # noqa: F401

# A little short of what is measured: at least this much is found, and at most this much false.
# Most of the moves that are missed are swaps of two tiles, which are told as recolourings.
FOUND = {"moves": 0.91, "changes": 0.999, "ticks": 0.97, "counters": 0.97, "grids": 0.85}
FALSE = {"moves": 0.03, "counters": 0.01}


@pytest.mark.slow
def test_perception_holds_on_made_games():
    games = [make_game(SUITES["tune"][index]) for index in (2, 8, 10, 16, 23)]
    score = total_of(score_play(played(m, tour(m, wandering=4)), Perceiver) for m in games)
    assert score.asked["moves found"] > 400
    assert {n: r for n, least in FOUND.items() if (r := score.rate(f"{n} found")) < least} == {}
    assert {n: r for n, most in FALSE.items() if (r := score.rate(f"{n} false")) > most} == {}


@pytest.mark.slow
def test_inspect_scores_a_folder_of_made_games(run, tmp_path):  # noqa: F811
    assert "holds no made game" in run("inspect", "--truth", tmp_path)[2]
    made = make_game(SUITES["tune"][2])
    write_game(made, tmp_path)
    scores = json.loads(run("inspect", "--json", "--truth", tmp_path, "--steps", ":30")[1])
    assert scores["games"][made.name]["status"]["counters_found"]["rate"] == 1
    assert scores["motion"]["moves_found"]["of"] > 0
