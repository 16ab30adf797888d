"""Brings a new session of a game to where its log stands, and checks every frame on the way."""

from collections.abc import Callable
from dataclasses import dataclass, field
from time import time

import numpy as np

from arena.errors import ArenaError, GameEnded, OutcomeUnknown
from arena.interface import Session
from arena.types import Step
from memory.log import GameLog
from tools.budget import Budget

# Starts in a row that get no further than an earlier one: every guess at four lost replies.
FRUITLESS_STARTS = 16


def rebuild(session: Session, log: GameLog, budget: Budget) -> None:
    """For a local game, where no reply is ever lost."""
    for step in log.steps():
        budget.check()
        if not _repeats(session, step):
            raise _differs(step.index)


def rebuild_remotely(new_session: Callable[[], Session], log: GameLog, budget: Budget) -> Session:
    """Whether a step marked unknown was applied shows only in the frames after it.

    So this guesses, and after a wrong guess starts the game again with another.
    """
    guesses = _Guesses([record.index for record in log.records() if not record.known])
    furthest, fruitless = -1, 0
    while True:
        session = new_session()
        reached, lost_reply = _follow(session, log, guesses.left_out, budget)
        if reached is None:
            return session
        furthest, fruitless = (reached, 0) if reached > furthest else (furthest, fruitless + 1)
        # After a lost reply of its own, this start says nothing about the guesses.
        if fruitless >= FRUITLESS_STARTS or not (lost_reply or guesses.revise(reached)):
            raise _differs(furthest)


@dataclass
class _Guesses:
    """Which unknown steps the server never got. At first: none."""

    unknown: list[int]
    left_out: set[int] = field(default_factory=set)

    def revise(self, differs_at: int) -> bool:
        """Count up in binary, the nearest step changing fastest. False if all was tried."""
        for index in reversed([index for index in self.unknown if index <= differs_at]):
            self.left_out ^= {index}
            if index in self.left_out:
                return True
        return False


def _follow(
    session: Session, log: GameLog, left_out: set[int], budget: Budget
) -> tuple[int | None, bool]:
    """The first step that didn't repeat, and whether a reply was lost on the way to it."""
    lost_reply, unconfirmed = False, None
    for step in log.steps():
        if step.index in left_out:
            continue
        budget.check()
        try:
            if not _repeats(session, step):
                return step.index, lost_reply
            unconfirmed = None if step.known else unconfirmed
        except OutcomeUnknown:
            if session.ticket is None:
                return step.index, True
            lost_reply, unconfirmed = True, step.index if step.known else unconfirmed
        budget.last_command = time()
    return unconfirmed, lost_reply


def _repeats(session: Session, step: Step) -> bool:
    assert step.action
    try:
        seen = session.send(step.action)
    except GameEnded:
        return False
    return not step.known or np.array_equal(seen.frames, step.observation.frames)


def _differs(index: int) -> ArenaError:
    return ArenaError(f"The replay differs from the log at step {index}. Has the game changed?")
