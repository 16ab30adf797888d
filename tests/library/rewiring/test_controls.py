"""Pause, one turn, continue, the seat and edits, in any order and on every preset."""

import itertools
import time
from contextlib import ExitStack

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    rule,
    run_state_machine_as_test,
)

from arcloom.arena.errors import UserError
from arcloom.control import rewiring
from arcloom.control.seat_client import Seat
from arcloom.log.events import ModelCall, Queued, Started, Turn
from arcloom.log.facts import PAUSED
from arcloom.log.game_log import GameLog
from arcloom.log.inbox import GRAPH, PAUSE, SEAT_CALL
from arcloom.rewiring.edits import Insert, SetModel, SetPrompt, edited
from arcloom.rewiring.presets import PRESETS
from arcloom.runtime.controls import Controls
from arcloom.workbench.library import Opened
from arcloom.workbench.standing import standing_of
from tests.library.workbench.plays import live, own_node, pacing
from tests.support.model import model_server
from tests.support.playing import wait_until

COMMANDS = ("seat", "continue", "pause", "step")
PACE = 0.02
# SQLite notes what the page would say at the very instant of each action.
WITNESS = """
CREATE TABLE witness (step, actor, paused, seated);
CREATE TRIGGER witnessed AFTER INSERT ON steps BEGIN
    INSERT INTO witness VALUES (NEW.step, NEW.actor,
        (SELECT value = 'true' FROM facts WHERE name = 'paused'),
        (SELECT value = 'true' FROM facts WHERE name = 'seated'));
END;
"""
names = (f"live{number}" for number in itertools.count())


@pytest.fixture(scope="module")
def model():
    with model_server(pacing) as server:
        yield server.settings


class Game:
    """A live game as its page shows it and steers it."""

    def __init__(self, stack, **options):
        self.run = stack.enter_context(live(name=next(names), pace=PACE, **options))
        self.seat = Seat(self.run, self.run.one_play())
        self.log = stack.enter_context(self.run.log(self.seat.play))

    def page(self):
        return standing_of(Opened(self.log, self.run, self.seat.play))

    def send(self, *commands):
        """All at once. Gives the page when the game has read them."""
        for command in commands:
            if command == "sit":
                self.seat.sit()
            elif command == "leave":
                self.seat.leave()
            else:
                rewiring.pause(self.run, command, wait=0)
        return wait_until(lambda: not (page := self.page())["asked"] and page)

    def press(self, step=None):
        """A move back and forth, which wins nothing."""
        last = self.log.records(self.log.last())[0]
        move = "RESET" if last.state == "GAME_OVER" else f"ACTION{1 + last.index % 4}"
        self.seat.press({"action": move}, step)

    def graph(self):
        return rewiring.versions(self.run, self.seat.play)[-1].spec


@pytest.fixture
def game():
    with ExitStack() as stack:
        yield lambda **options: Game(stack, **options)


class Steering(RuleBasedStateMachine):
    def __init__(self, **options):
        super().__init__()
        self.stack = ExitStack()
        self.game = Game(self.stack, **options)
        self.game.log.connection.executescript(WITNESS)
        self.nodes = set(self.game.graph().nodes)
        self.mode, self.seated, self.prompt = "continue", False, None

    def teardown(self):
        self.stack.close()

    # One rule, since Hypothesis leaves some rules out of each run, and the runs are few.
    @rule(
        commands=st.lists(st.sampled_from(COMMANDS), min_size=1, max_size=3),
        text=st.sampled_from([None, "One.", "Two."]),
        stale=st.booleans(),
    )
    def go_on(self, commands, text, stale):
        self.steer(commands)
        if text:
            self.edit(text)
        if self.seated:
            self.press(stale)
        self.watch()

    def steer(self, commands):
        sent = []
        for command in commands:
            if command == "seat":
                command = "leave" if self.seated else "sit"
            sent.append(command)
            if command in ("sit", "leave"):
                self.seated = command == "sit"
            else:
                self.mode = command
        page = self.game.send(*sent)
        assert page["seated"] == self.seated
        assert page["paused"] == (self.mode == "pause") or self.mode == "step"

    def watch(self):
        """A game that is held stays so, and one that isn't goes on."""
        log = self.game.log
        if self.mode == "step" and not self.seated:
            wait_until(lambda: self.game.page()["paused"])
        last = log.last()
        if self.mode == "continue" and not self.seated:
            wait_until(lambda: log.last() > last)
        else:
            time.sleep(4 * PACE)
            assert log.last() == last

    def press(self, stale):
        game = self.game
        page = wait_until(lambda: ((p := game.page())["paused"] or p["seat_waiting"]) and p)
        last = game.log.last()
        if stale or page["paused"]:
            with pytest.raises(UserError, match=r"paused|board has changed"):
                game.press(last - stale)
        else:
            game.press(last)
            assert [record.by for record in game.log.records(last + 1)] == ["person"]
            wait_until(lambda: (p := game.page())["paused"] or p["seat_waiting"])

    def edit(self, text):
        (answer,) = rewiring.rewire(self.game.run, SetPrompt(name="reflect", text=text), wait=0)
        assert answer.outcome != "refused"
        self.prompt = text

    @invariant()
    def only_the_one_named_plays_and_never_under_a_pause(self):
        rows = self.game.log.connection.execute("SELECT * FROM witness").fetchall()
        assert [row for row in rows if row[2] or row[3] != (row[1] == "person")] == []

    @invariant()
    def no_edit_or_node_is_lost(self):
        if not self.game.log.inbox.unread(GRAPH):
            spec = self.game.graph()
            assert (set(spec.nodes), spec.prompts.get("reflect")) == (self.nodes, self.prompt)


@pytest.mark.slow
@pytest.mark.parametrize("preset", PRESETS)
def test_the_controls_do_what_the_page_says_in_any_order(preset, model):
    options = {"graph": preset, "explorer_actions": 6} | model
    limits = settings(
        max_examples=3,
        stateful_step_count=10,
        deadline=None,
        derandomize=True,
        database=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(lambda: Steering(**options), settings=limits)


def test_a_pause_holds_after_a_step_was_overtaken_by_continue(game):
    explorer = game(graph="explorer")
    explorer.send("pause")
    explorer.send("step", "continue")
    assert explorer.send("pause")["paused"]
    last = explorer.log.last()
    time.sleep(5 * PACE)
    assert explorer.log.last() == last

    explorer.send("step")
    wait_until(lambda: explorer.page()["paused"])
    assert explorer.log.last() == last + 1


def test_the_seat_is_briefed_by_the_users_nodes_and_makes_no_model_call(game, model):
    graph = edited("tiered", Insert(name="count", after="delta", node=own_node()))
    tiered = game(graph=graph, **model)
    first = tiered.graph()
    tiered.send("sit")
    last = tiered.log.last()
    tiered.press()
    view = tiered.seat.call("act", {"steps": ["ACTION1"]})

    assert "Counted." in view.text
    assert [record.by for record in tiered.log.records(last + 1)] == ["person", "seat"]
    assert tiered.log.events(ModelCall) == []
    tiered.send("leave")
    assert wait_until(lambda: tiered.log.records(last + 3))[0].by == "explorer"
    assert tiered.graph() == first


def test_a_game_that_began_in_the_seat_keeps_its_edits_when_the_explorer_takes_it(game):
    seated = game(model="seat")
    rewiring.rewire(seated.run, Insert(name="count", after="delta", node=own_node()))
    seated.send("leave")

    assert wait_until(lambda: seated.log.records(1))[0].by == "explorer"
    assert "count" in seated.graph().nodes
    assert not seated.page()["seated"]
    seated.send("sit")
    assert "Counted." in seated.seat.status().text


def test_a_press_is_never_played_on_another_board(game):
    seated = game(model="seat")
    press = {"tool": "act", "arguments": {"steps": ["ACTION3"]}, "by": "person", "step": 0}
    _, second = (seated.log.inbox.post(SEAT_CALL, press) for _ in range(2))

    assert "board has changed" in wait_until(lambda: seated.log.inbox.reply(second))["refused"]
    assert seated.log.last() == 1


def test_the_seat_can_be_named_as_the_model_and_any_model_takes_the_game_back(game, model):
    planner = game(**model)
    for sit in (lambda: rewiring.rewire(planner.run, SetModel(model="seat")), planner.seat.sit):
        sit()
        wait_until(lambda: planner.page()["seat_waiting"])
        planner.press()
        last = planner.log.last()
        assert rewiring.rewire(planner.run, SetModel())[0].outcome == "accepted"
        assert wait_until(lambda last=last: planner.log.records(last + 1))[0].by == "planner"


@pytest.mark.slow
def test_time_spent_held_is_no_nodes_time(game):
    held = game(
        graph=edited("explorer", Insert(name="holding", after="delta", node=own_node("holding")))
    )
    wait_until(lambda: held.page()["paused"])
    time.sleep(1)
    held.send("continue")

    assert wait_until(lambda: held.log.events(Turn))[0].event.seconds["holding"] < 0.9


def test_a_pause_outlasts_being_set_aside_but_not_a_resume(tmp_path):
    with GameLog(tmp_path / "log.db") as log:

        def is_held_after(*events):
            for event in events:
                log.add(event)
            Controls(log).read()
            return log.fact(PAUSED)

        log.inbox.post(PAUSE, {"command": "pause"})
        assert is_held_after(Queued(), Started())
        assert is_held_after(Started())
        assert not is_held_after(Queued(), Started())
