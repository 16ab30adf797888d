import sqlite3
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from arcloom.arena.errors import UserError
from arcloom.arena.types import RESET, Action, GameState, Observation, Step
from arcloom.log.events import Notice, Turn
from arcloom.log.facts import QUIET_UNTIL, Fact
from arcloom.log.game_log import GameLog


def logged(log, index, level, action, frames):
    log.intend(index, level, action, "planner", "why", "")
    log.conclude(Step(index, action, Observation(frames, GameState.NOT_FINISHED, level, 3, (1, 6))))


def test_steps_come_back_whole_and_are_counted_by_level(tmp_path):
    frames = np.random.default_rng(0).integers(0, 16, (150, 3, 64, 64), np.uint8)
    with GameLog(tmp_path / "log.db") as log:
        for index, animation in enumerate(frames):
            logged(
                log, index, index // 100, Action(6, index % 64, 2) if index else RESET, animation
            )
        log.intend(150, 1, RESET, "planner", "", "")
    with GameLog(tmp_path / "log.db") as log:
        steps = list(log.steps())
        assert np.array_equal([step.observation.frames for step in steps], frames)
        assert (steps[70].action, steps[70].observation.available) == (Action(6, 6, 2), (1, 6))
        assert (log.last(), log.pending(), log.level_actions()) == (149, RESET, [99, 50])


def test_events_are_read_by_kind_and_keep_any_text(tmp_path):
    with GameLog(tmp_path / "log.db") as log:
        first = log.add(Notice(text="'); DROP TABLE events; -- \x00 雪"))
        log.add(Turn(number=1, graph_version=1, seconds={}))
        log.add(Notice(text="second"))
        assert log.events(Notice)[0].event.text == "'); DROP TABLE events; -- \x00 雪"
        assert log.events(Notice, after=first) == [log.latest(Notice)]


def test_a_transaction_logs_all_or_nothing(tmp_path):
    with GameLog(tmp_path / "log.db") as log:
        with pytest.raises(ZeroDivisionError), log.transaction():
            log.set_fact(QUIET_UNTIL, 4)
            log.add(Notice(text=str(1 / 0)))
        assert log.fact(QUIET_UNTIL) == 0


def test_a_letter_stays_unread_until_it_is_answered(tmp_path):
    with GameLog(tmp_path / "log.db") as game, GameLog(tmp_path / "log.db") as sender:
        number = sender.inbox.post("hint", {"text": "left"})
        assert game.inbox.unread("hint") == game.inbox.unread("hint") != []
        game.inbox.answer(number, accepted=True)
        assert game.inbox.unread("hint") == []
        assert sender.inbox.await_reply(number, lambda: True) == {"accepted": True}


def test_a_newer_or_damaged_log_is_named(tmp_path):
    newer = sqlite3.connect(tmp_path / "newer.db")
    newer.execute("PRAGMA user_version = 99")
    newer.close()
    (tmp_path / "damaged.db").write_text("not a database" * 100)
    with pytest.raises(UserError, match="newer arcloom"):
        GameLog(tmp_path / "newer.db")
    with pytest.raises(UserError, match="Can't open the log"):
        GameLog(tmp_path / "damaged.db")


def test_threads_that_share_a_log_each_read_what_they_wrote(tmp_path):
    def count(name):
        fact, read = Fact(name, 0), []
        for number in range(1_000):
            log.set_fact(fact, number)
            read.append(log.fact(fact))
        return read

    with GameLog(tmp_path / "log.db") as log, ThreadPoolExecutor(6) as threads:
        assert list(threads.map(count, "abcdef")) == [list(range(1_000))] * 6
