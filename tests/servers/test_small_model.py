"""A 360M model tests the wire and the handling of slips. It says nothing about skill."""

import os

import pytest

from arcloom import play, resume
from arcloom.log.events import Notice, Restarted
from tests.support.playing import log_of

GAMES = os.environ.get("ARCLOOM_TEST_GAMES")


@pytest.mark.skipif(not GAMES, reason="ARCLOOM_TEST_GAMES names no folder of official games.")
def test_it_plays_30_legal_actions_through_a_compaction_and_a_resume(server):
    given = {"graph": "lean", "games_dir": GAMES, "max_reply_tokens": 120, "model_seed": 0}
    play("ls20", name="small", max_actions=15, **given, **server)
    (game,) = resume("small", max_actions=30).games
    assert (game.status, game.reason) == ("out_of_actions", "")
    with log_of("small") as log:
        assert [record.by for record in log.records(1)] == ["planner"] * 30
        compactions = sum(e.event.role == "planner" for e in log.events(Restarted)) - 1
        notices = [logged.event.text for logged in log.events(Notice)]
    assert compactions >= 1
    assert not any("cuts it" in notice or "Trying again" in notice for notice in notices)
    print(f"{game.model_calls / 30:.2f} replies an action, {compactions} compactions, {notices}")
