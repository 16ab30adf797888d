"""A player's batch, whichever tool sends it: the guard against loops, and the words on its end."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, takewhile

from arcloom.arena.types import RESET, Action
from arcloom.log.facts import QUIET_UNTIL
from arcloom.runtime.context import Context
from arcloom.runtime.gate import MAX_BATCH, Move, Outcome
from arcloom.runtime.signals import Refusal

# Enough to show how a batch ended, or what stopped it.
QUIET_LINES = 3
# No-ops of one action on one board: the loop is named, and then it is refused.
LOOP_NOOPS = 3
MAX_NOOPS = 8


def play_batch(
    context: Context,
    moves: Sequence[Move],
    *,
    allow_noops: bool = False,
    quiet: bool = False,
    stop_at_news: bool = False,
) -> Outcome:
    """After a `quiet` batch, the next observation has only its news and its last few steps."""
    if moves and not allow_noops and moves[0].action in stuck_actions(context):
        raise Refusal(_loop(context, moves[0].action, refused=True))
    outcome = context.gate.play(
        moves, by="planner", allow_noops=allow_noops, stop_at_news=stop_at_news
    )
    if quiet:
        context.log.set_fact(QUIET_UNTIL, len(context.history) - QUIET_LINES)
    last = outcome.played[-1].move.action if outcome.played else None
    if last and outcome.stopped and _noops(context)[last] >= LOOP_NOOPS:
        return replace(outcome, stopped=f"{outcome.stopped} {_loop(context, last, refused=False)}")
    return outcome


def stuck_actions(context: Context) -> set[Action]:
    return {action for action, times in _noops(context).items() if times >= MAX_NOOPS}


def _noops(context: Context) -> Counter[Action]:
    """How often each action has been tried since the board last changed."""
    history = context.history
    recent = range(len(history) - 1, max(history.level_start, len(history) - MAX_BATCH), -1)
    unchanged = takewhile(lambda percept: percept.noop, map(history.percept, recent))
    return Counter(p.step.action for p in unchanged if p.step.action and p.step.action != RESET)


def _loop(context: Context, action: Action, *, refused: bool) -> str:
    times = _noops(context)[action]
    return context.prompts.render("slips/noop_loop", action=action, times=times, refused=refused)


def report(outcome: Outcome) -> str:
    """How far a batch got. What each step did comes with the next observation."""
    total = len(outcome.played) + len(outcome.unplayed)
    return f"Played {len(outcome.played)} of {total}. {why_stopped(outcome)}".strip()


def why_stopped(outcome: Outcome) -> str:
    left = listing([move.action for move in outcome.unplayed])
    return f"{outcome.stopped} Not played: {left}." if left else outcome.stopped


def listing(actions: Sequence[Action]) -> str:
    """Such as `ACTION1 ×3, ACTION6 4,9`."""
    runs = [(action, len(list(same))) for action, same in groupby(actions)]
    return ", ".join(f"{action} ×{count}" if count > 1 else str(action) for action, count in runs)
