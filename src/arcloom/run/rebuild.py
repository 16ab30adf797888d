"""Brings a new session of a game to where its log stands, and checks every frame on the way."""

from collections.abc import Iterable
from itertools import pairwise
from time import time

import numpy as np

from arcloom.arena.errors import ArenaError, GameEnded, OutcomeUnknown
from arcloom.arena.interface import Session
from arcloom.arena.remote import RemoteArena, RemoteSession
from arcloom.arena.types import RESET, Step
from arcloom.log.game_log import GameLog
from arcloom.run.lost_replies import find_reading
from arcloom.run.runs import Play
from arcloom.runtime.budget import Budget

# Starts in a row that get no further than an earlier one: every guess at four lost replies.
FRUITLESS_STARTS = 16
RESENDS = 5


def rebuild(session: Session, play: Play, log: GameLog, budget: Budget) -> None:
    """For a local game, where no reply is ever lost. A fork's source may have lost some."""
    unapplied = play.origin.unapplied if play.origin else ()
    for step in log.steps():
        budget.check()
        if step.index not in unapplied and not _repeats(session, step):
            raise _differs(step.index)


def rebuild_remotely(arena: RemoteArena, play: Play, log: GameLog, budget: Budget) -> Session:
    """Each wrong guess at which lost replies were applied starts the game again."""
    sessions: list[RemoteSession] = []
    records = log.records()
    # The gate sends a second RESET only if the first never arrived. Both would begin another play,
    # and on the first level no frame would show it.
    unsent = {
        a.index for a, b in pairwise(records) if not a.known and a.action == b.action == RESET
    }

    def attempt(skipped: frozenset[int]) -> int | None:
        skipped |= unsent
        for _ in range(FRUITLESS_STARTS):
            sessions.append(session := arena.session(play.game, play.seed))
            steps = (step for step in log.steps() if step.index not in skipped)
            try:
                return _first_difference(session, play.undisguised(steps), budget)
            except OutcomeUnknown as error:
                cause = error
        raise ArenaError(f"The replay broke off. {cause}")

    lost = [record.index for record in records if not (record.known or record.index in unsent)]
    reading = find_reading(attempt, lost, FRUITLESS_STARTS)
    if reading.differs_at is not None:
        raise _differs(reading.differs_at)
    return sessions[-1]


def _first_difference(session: RemoteSession, steps: Iterable[Step], budget: Budget) -> int | None:
    for actions, step in enumerate(steps):
        if not _lands(session, step, actions, budget):
            return step.index
    return None


def _lands(session: RemoteSession, step: Step, actions: int, budget: Budget) -> bool:
    """Like `_repeats`, but the card's count tells whether an action without a reply arrived."""
    for _ in range(RESENDS):
        budget.check()
        budget.last_command = time()
        try:
            return _repeats(session, step)
        except OutcomeUnknown:
            counted = session.actions_counted() if step.index else None
            if counted == actions:
                return True
            if counted != actions - 1:
                raise
    raise OutcomeUnknown(f"The server would not take step {step.index}.")


def _repeats(session: Session, step: Step) -> bool:
    assert step.action
    try:
        seen = session.send(step.action)
    except GameEnded:
        return False
    return not step.known or np.array_equal(seen.frames, step.observation.frames)


def _differs(index: int) -> ArenaError:
    return ArenaError(f"The replay differs from the log at step {index}. Has the game changed?")
