"""A command reaches only the games that are playing, whoever sends it."""

import threading

import arcloom
from arcloom.api import prepare_resume
from arcloom.control import rewiring
from arcloom.log.facts import SEATED
from arcloom.log.game_log import GameLog
from arcloom.log.inbox import ANSWER, HINT, PAUSE, SEAT_CALL
from arcloom.results import result_of
from arcloom.run.runs import LOG_FILE
from arcloom.workers.mirror import Replica, unread_rows
from tests.library.workbench.plays import live
from tests.support.playing import log_of, wait_until


def test_what_a_killed_process_left_unread_does_not_fire_at_the_resume():
    arcloom.play("keys", name="killed", max_actions=1)
    press = {"tool": "act", "arguments": {"steps": ["ACTION1"]}, "by": "person", "step": 1}
    with log_of("killed") as log:
        left = [log.inbox.post(PAUSE, {"command": name}) for name in ("pause", "sit", "stop")]
        left += [log.inbox.post(ANSWER, {"value": "go"}), log.inbox.post(SEAT_CALL, press)]
        hint = log.inbox.post(HINT, {"bar": "ACTION2"})

        (game,) = arcloom.resume("killed", max_actions=3).games

        assert (game.status, game.actions, log.fact(SEATED)) == ("out_of_actions", 3, False)
        assert all(log.inbox.reply(number)["cancelled"] for number in left)
        assert log.inbox.reply(hint) == {}


def test_a_stop_reaches_a_resumed_game_that_waits_for_its_turn():
    with live(["keys", "tile"], model="seat", workers=2) as run:
        pass
    thread = threading.Thread(target=prepare_resume("live", workers=1).drive)
    thread.start()
    try:
        wait_until(lambda: {game.status for game in result_of(run).games} == {"playing", "waiting"})
        answers = rewiring.pause(run, "stop", wait=0)
        assert [answer.play for answer in answers] == ["keys-0", "tile-0"]
    finally:
        while thread.is_alive():
            rewiring.pause(run, "stop", wait=0)
            thread.join(1)


def test_a_cancellation_reaches_the_copy_on_another_machine(tmp_path):
    (tmp_path / "far").mkdir()
    with GameLog(tmp_path / LOG_FILE) as home, GameLog(tmp_path / "far" / LOG_FILE) as far:
        replica = Replica(tmp_path / "far")
        first, _ = (home.inbox.post(HINT, {"text": text}) for text in ("One.", "Two."))
        replica.deliver(unread_rows(home))
        home.inbox.cancel(first)
        replica.deliver(unread_rows(home))
        replica.close()

        assert [letter.body["text"] for letter in far.inbox.unread(HINT)] == ["Two."]
