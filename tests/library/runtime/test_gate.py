import threading

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arcloom.arena.catalogue import find_game
from arcloom.arena.errors import ArenaError, OutcomeUnknown
from arcloom.arena.local import LocalArena
from arcloom.arena.types import RESET, Action
from arcloom.games import FOLDER
from arcloom.log.events import Notice
from arcloom.log.facts import PAUSED
from arcloom.log.game_log import GameLog
from arcloom.log.inbox import PAUSE
from arcloom.runtime.gate import CARD_IDLE_SECONDS, Move, Remark
from arcloom.runtime.signals import Halt, Refusal
from tests.support.playing import game_context, solution, wait_until
from tests.support.solutions import SOLUTIONS

UP, DOWN, LEFT, RIGHT = map(Action, range(1, 5))


def moves(*actions):
    return [Move(action) for action in actions]


class Wire:
    """A real game behind a connection that can lose the next reply or request."""

    def __init__(self, game="keys", ticket=None):
        arena = LocalArena([FOLDER])
        self.game = arena.session(find_game(arena.games(), game))
        self.ticket = ticket
        self.applied = []
        self.fault = None

    def send(self, action, reasoning=""):
        fault, self.fault = self.fault, None
        if fault is ArenaError:
            raise ArenaError("no connection")
        seen = self.game.send(action)
        self.applied.append(action)
        if fault:
            raise fault
        return seen


def test_a_batch_stops_at_a_won_level_and_says_what_is_left(tmp_path):
    with game_context(tmp_path) as context:
        outcome = context.gate.play(moves(*SOLUTIONS["keys"][0], UP, UP), by="planner")
        assert outcome.stopped == "The level is won."
        assert outcome.unplayed == tuple(moves(UP, UP))
        assert context.log.level_actions() == [len(SOLUTIONS["keys"][0])]


def test_a_miss_stops_the_batch_and_is_logged(tmp_path):
    with game_context(tmp_path) as context:
        outcome = context.gate.play([Move(LEFT, "noop", "a test"), Move(LEFT)], by="planner")
        (record,) = context.log.records(1)
    assert len(outcome.played) == 1
    assert record.miss.startswith("expected `noop`, saw changes in ")
    assert (record.by, record.why, record.expect) == ("planner", "a test", "noop")
    assert record.miss in outcome.stopped


@pytest.mark.parametrize(
    ("expect", "allow", "played"), [("", False, 1), ("noop", False, 2), ("", True, 2)]
)
def test_only_an_unforeseen_noop_stops_a_batch(tmp_path, expect, allow, played):
    with game_context(tmp_path) as context:
        batch = [Move(DOWN, expect), Move(LEFT)]
        assert len(context.gate.play(batch, "planner", allow_noops=allow).played) == played


@pytest.mark.parametrize(
    ("game", "batch", "reason"),
    [
        ("keys", moves(RESET), "wipe all progress"),
        ("keys", moves(LEFT, RESET, RESET), "Step 3: A second RESET"),
        ("keys", moves(LEFT, Action(6, 1, 1)), "ACTION6 is not available"),
        ("keys", moves(Action(1, 3, 3)), "Only ACTION6"),
        ("keys", [Move(LEFT), Move(LEFT, "moves left")], "Step 2: 'moves left' is not a claim"),
        ("keys", [], "1 to 200"),
        ("keys", moves(LEFT) * 201, "1 to 200"),
        ("tile", moves(Action(6, 64, 0)), "0 to 63"),
        ("tile", moves(Action(6, 0, -1)), "0 to 63"),
        ("tile", moves(Action(6)), "needs x and y"),
    ],
)
def test_a_bad_batch_is_refused_whole(tmp_path, game, batch, reason):
    with game_context(tmp_path, game) as context:
        with pytest.raises(Refusal, match=reason):
            context.gate.play(batch, by="planner")
        assert context.log.last() == 0


def test_predictions_can_be_required(tmp_path):
    with game_context(tmp_path, require_predictions=True) as context:
        with pytest.raises(Refusal, match="Step 2: This run requires"):
            context.gate.play([Move(LEFT, "change"), Move(LEFT)], by="planner")
        assert context.gate.play([Move(LEFT, "change")], by="planner").played


def test_the_budget_ends_a_batch_and_then_the_game(tmp_path):
    with game_context(tmp_path, max_actions=2) as context:
        assert len(context.gate.play(moves(LEFT, RIGHT, LEFT), by="planner").played) == 2
        with pytest.raises(Halt, match="out_of_actions"):
            context.gate.play(moves(LEFT), by="planner")


def test_a_watcher_can_remark_and_stop(tmp_path):
    with game_context(tmp_path) as context:
        context.gate.watchers.append(lambda seen: Remark("late", miss=seen.step.index == 2))
        outcome = context.gate.play(moves(LEFT, RIGHT, LEFT), by="planner")
        assert [(r.remark, r.miss) for r in context.log.records(1)] == [("late", ""), ("", "late")]
    assert len(outcome.unplayed) == 1


def test_a_lost_reply_is_recorded_as_unknown_and_never_resent(tmp_path):
    wire = Wire()
    *start, winning = SOLUTIONS["keys"][0]
    with game_context(tmp_path, session=wire) as context:
        context.gate.play(moves(*start), by="planner")
        wire.fault = OutcomeUnknown
        outcome = context.gate.play(moves(winning, UP), by="planner")
        assert "may or may not" in outcome.stopped
        assert not context.log.records()[-1].known
        assert "might wipe" in context.gate.objection(RESET)
        context.gate.play(moves(RIGHT), by="planner")
        assert context.history.latest.step.observation.levels_completed == 1
    assert wire.applied == [RESET, *start, winning, RIGHT]


def test_a_death_during_a_lost_reply_restarts_the_level(tmp_path):
    probe = Wire()
    probe.send(RESET)
    life = next(n for n in range(1, 999) if probe.send(DOWN).state == "GAME_OVER")
    wire = Wire()
    with game_context(tmp_path, session=wire) as context:
        context.gate.play(moves(DOWN) * (life - 1), by="planner", allow_noops=True)
        wire.fault = OutcomeUnknown
        context.gate.play(moves(DOWN), by="planner")
        assert "restarted" in context.gate.play(moves(LEFT), by="planner").stopped
        assert [record.action for record in context.log.records()] == wire.applied


def test_an_action_that_provably_failed_leaves_no_step(tmp_path):
    wire = Wire()
    with game_context(tmp_path, session=wire) as context:
        wire.fault = ArenaError
        with pytest.raises(ArenaError):
            context.gate.play(moves(LEFT), by="planner")
        assert (context.log.last(), context.log.pending()) == (0, None)


@pytest.mark.parametrize(("ticket", "known"), [(None, []), ({"guid": "g"}, [False])])
def test_an_intent_left_by_a_crash_is_unknown_only_on_a_server(tmp_path, ticket, known):
    wire = Wire(ticket=ticket)
    with game_context(tmp_path, session=wire) as context:
        wire.fault = KeyboardInterrupt
        with pytest.raises(KeyboardInterrupt):
            context.gate.play(moves(LEFT), by="planner")
    with game_context(tmp_path, session=wire) as context:
        assert [record.known for record in context.log.records(1)] == known
    assert wire.applied == [RESET, LEFT]


def test_an_idle_card_gets_one_warning_and_no_action(tmp_path):
    with game_context(tmp_path, session=Wire(ticket={"guid": "g"})) as context:
        context.budget.last_command -= CARD_IDLE_SECONDS
        context.gate.idle()
        context.gate.idle()
        assert (context.log.last(), len(context.log.events(Notice))) == (0, 1)


def test_in_a_competition_an_action_keeps_the_card_and_voids_the_stale_batch(tmp_path):
    with game_context(tmp_path, session=Wire(ticket={"guid": "g"}), competition=True) as context:
        context.budget.last_command -= CARD_IDLE_SECONDS
        context.gate.idle()
        assert [record.by for record in context.log.records(1)] == ["gate"]
        assert not context.gate.play(moves(LEFT), by="planner").played
        assert context.gate.play(moves(LEFT), by="planner").played


def test_a_pause_holds_the_next_action(tmp_path):
    with game_context(tmp_path) as context, GameLog(context.log.path) as other:
        other.inbox.post(PAUSE, {"command": "pause"})
        player = threading.Thread(target=context.gate.play, args=(moves(LEFT), "planner"))
        player.start()
        wait_until(lambda: other.fact(PAUSED))
        assert other.last() == 0
        other.inbox.post(PAUSE, {"command": "continue"})
        player.join()
        assert other.last() == 1


coordinates = st.none() | st.integers(-1, 64)
actions = st.sampled_from([RESET, RESET, UP, DOWN, LEFT, RIGHT]) | st.builds(
    Action, st.integers(0, 8), coordinates, coordinates
)


@pytest.mark.slow
@settings(derandomize=True, max_examples=30, deadline=None, database=None)
@given(st.sampled_from(sorted(SOLUTIONS)), st.lists(st.lists(actions, max_size=4), max_size=15))
def test_no_batch_loses_a_level_or_goes_unlogged(tmp_path_factory, game, batches):
    wire = Wire(game)
    with game_context(tmp_path_factory.mktemp("gate"), game, session=wire) as context:
        context.gate.play(moves(*solution(game)), by="planner", allow_noops=True)
        for batch in batches:
            before = len(wire.applied)
            try:
                outcome = context.gate.play(moves(*batch), by="planner", allow_noops=True)
                assert wire.applied[before:] == batch[: len(outcome.played)]
            except Refusal:
                assert len(wire.applied) == before
            assert context.history.latest.step.observation.levels_completed >= 1
        assert [record.action for record in context.log.records()] == wire.applied


def test_a_huge_reason_is_clipped(tmp_path):
    with game_context(tmp_path) as context:
        context.gate.play([Move(LEFT, why="\ud800" + "x" * 5_000_000)], by="planner")
        assert len(context.log.records(1)[0].why) == 2_000
