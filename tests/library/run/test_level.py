"""`--level`: a game on disk starts at any level, and is scored from there."""

import numpy as np
import pytest

import arcloom
from arcloom.arena.local import LocalArena
from arcloom.arena.types import RESET
from arcloom.games import FOLDER
from tests.support.command import command
from tests.support.servers import arc_server
from tests.support.solutions import SOLUTIONS

SECOND, THIRD = SOLUTIONS["keys"][1:]


def solver(seen):
    return [*SECOND, *THIRD][seen.percept.step.index]


@pytest.mark.parametrize("name", SOLUTIONS)
def test_each_level_opens_as_play_shows_it(name):
    arena = LocalArena([FOLDER])
    [game] = [game for game in arena.games() if game.name == name]
    played = arena.session(game)
    seen = played.send(RESET)
    for level, actions in enumerate(SOLUTIONS[name], start=1):
        opened = arena.session(game, level=level).send(RESET)
        assert np.array_equal(opened.frames, seen.frames[-1:])
        assert (opened.levels_completed, opened.available) == (level - 1, seen.available)
        *_, seen = map(played.send, actions)


def test_a_late_start_is_scored_marked_resumed_verified_and_forked():
    first = arcloom.play("keys", player=solver, level=2, max_actions=len(SECOND), name="late")
    [game] = first.games
    assert (game.levels_won, game.level_actions) == (1, [0, len(SECOND)])
    assert first.score == pytest.approx(100 * 2 / (2 + 3)) and first.marks == ["from level 2"]
    [explained] = command("runs", "explain", "late", "--json").json["games"]
    assert [level["level"] for level in explained["levels"]] == [2, 3]
    assert explained["score"] == first.score == 100 - explained["levels"][1]["score_lost"]
    assert "Level 3" in command("runs", "explain", "late").out
    assert arcloom.resume("late", player=solver, max_actions=99).score == 100
    assert arcloom.fork("late", level=3, player=solver, name="branch").score == 100
    for run in ("late", "branch"):
        assert command("verify", run).code == command("verify", run, "--audit").code == 0
    assert "2/2     43       100.00 (from level 2)" in command("runs").out
    assert "reached 2 to 3" in command("fork", "late", "--level", 1).err


def test_a_game_that_cannot_start_there_is_refused_before_anything_plays(home):
    said = command("swarm", "tile", "keys", "--level", 4)
    assert said.code == 2 and "keys-v1 can't start at level 4: its last is level 3" in said.err
    with arc_server(FOLDER) as url:
        said = command("play", "keys", "--level", 2, "--api", url)
    assert said.code == 2 and "starts only at level 1" in said.err
    assert not (home / "runs").exists()
