import json
import subprocess
import sys

import pytest
from PIL import Image
from typer.testing import CliRunner

from arcloom.arena.errors import UserError
from arcloom.arena.maker.making import MadeGame
from arcloom.arena.maker.suites import SUITES
from arcloom.arena.types import Action
from arcloom.cli import app
from arcloom.results import GameResult, RunResult
from arcloom.suites import by_mechanic


def arcloom(*words):
    return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)


@pytest.fixture
def small_suite(monkeypatch, tmp_path):
    monkeypatch.setitem(SUITES, "tune", [SUITES["tune"][16]])
    monkeypatch.setenv("ARCLOOM_HOME", str(tmp_path / "home"))


def test_each_level_counts_for_each_of_its_mechanics():
    mechanics = (("pushing",), ("pushing", "view"), ("pushing", "twins"), ("pushing", "line"))
    made = MadeGame("m1", 1, "", mechanics, ((Action(1),) * 10,) * 4)
    play = GameResult.model_construct(
        game_id=made.game_id, levels_completed=2, level_actions=[10, 20, 7]
    )
    other = GameResult.model_construct(game_id="keys-v1")
    rows = by_mechanic(RunResult.model_construct(games=[play, other]), [made])
    assert [tuple(row.model_dump().values()) for row in rows] == [
        ("line", 1, 0, 0, 0),
        ("twins", 1, 1, 0, 0),
        ("view", 1, 1, 1, 25),
        ("pushing", 4, 3, 2, 31.25),
    ]


def test_make_writes_games_and_a_sheet_and_keeps_those_it_has(small_suite, tmp_path):
    first, again = (
        arcloom("games", "make", "--suite", " Tune", "--out", tmp_path, "--json") for _ in "12"
    )
    assert first.stdout == again.stdout and "Made" in first.stderr and not again.stderr
    (game,) = json.loads(first.stdout)
    assert tmp_path.joinpath(*game["game_id"].split("-"), "solution.json").exists()
    assert len(Image.open(tmp_path / "sheet.png").getcolors()) > 4


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        (["play", "tuen"], "tune or report"),
        (["play", "--games-dir", "."], "its own games"),
        (["make", "--suite", "tune", "--count", "2"], "its own seeds"),
    ],
)
def test_a_wrong_choice_is_explained(words, reason):
    with pytest.raises(UserError, match=reason):
        arcloom("games", *words)


@pytest.mark.slow
def test_a_suite_is_played_with_no_set_up_and_scored_again_later(small_suite):
    played = json.loads(arcloom("games", "play", "--max-actions", 5, "--json").stdout)
    assert played["games"][0]["actions"] == 5
    assert {row["mechanic"]: row["reached"] for row in played["mechanics"]}["ordering"] == 1
    assert json.loads(arcloom("games", "score", "--json").stdout) == played


@pytest.mark.slow
def test_a_suite_played_in_its_own_process_prints_only_json(small_suite):
    code = (
        "from arcloom.arena.maker.suites import SUITES; from arcloom.cli import main;"
        "SUITES['tune'] = SUITES['tune'][16:17]; main()"
    )
    words = ["games", "play", "--max-actions", "3", "--json"]
    printed = subprocess.check_output([sys.executable, "-c", code, *words])
    assert json.loads(printed)["games"][0]["actions"] == 3
