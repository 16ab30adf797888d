"""A game in a worker reaches all that the run shares by calling its host, in the driver.

So there is one budget, one journal and one sender of remote actions, wherever games are played.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from langgraph.store.base import Op, Result

from arcloom.arena.errors import ArenaError, OutcomeUnknown
from arcloom.arena.interface import Session, Ticket
from arcloom.arena.types import Action, Observation, Step
from arcloom.journal.journal import Journal
from arcloom.log.events import ModelCall
from arcloom.log.facts import TICKET
from arcloom.log.game_log import GameLog
from arcloom.run.runner import Job
from arcloom.runtime.budget import Budget, Position
from arcloom.runtime.signals import Halt
from arcloom.workers.mirror import Changes, InboxRows, Snapshot

# How late a worker learns of Ctrl-C, and how far the log at home may trail a local game's.
CHECK_SECONDS = 0.5
# Well before the gate spends an action on an idle card, so that only one game does.
CARD_WATCH_SECONDS = 10 * 60
FINISH = "finish"


@dataclass(frozen=True, slots=True)
class Assignment:
    """A game for a worker. One on another machine gets its files in a snapshot."""

    job: Job
    snapshot: Snapshot | None


@dataclass(frozen=True, slots=True)
class HostCall:
    """A method of `Host`, or FINISH with the game's Ending."""

    method: str
    arguments: tuple[Any, ...]
    changes: Changes | None = None


@dataclass(frozen=True, slots=True)
class Answer:
    value: Any = None
    error: Exception | None = None
    inbox: InboxRows = ()


type Message = Assignment | Answer


class Host:
    """Serves one game's calls, and tidies up after a worker that is lost."""

    def __init__(
        self, log: GameLog, budget: Budget, journal: Journal, session: Session | None
    ) -> None:
        self._log = log
        self._budget = budget
        self._journal = journal
        self._session = session
        self._positions: set[Position] = set()
        self._sent: Step | None = None

    def check(self) -> tuple[Halt | None, float]:
        """Why the game must end, and for how many seconds the card has been idle."""
        idle = time.time() - self._budget.last_command
        try:
            self._budget.check()
        except Halt as halt:
            return halt, idle
        return None, idle

    def check_spending(self) -> None:
        self._budget.check_spending()

    def spend(self, call: ModelCall) -> None:
        self._budget.spend(call)

    def join_queue(self, had: int) -> Position:
        self._positions.add(position := self._budget.join_queue(had))
        return position

    def take_slot(self, position: Position) -> bool:
        return self._budget.take_slot(position)

    def leave(self, position: Position) -> None:
        self._positions.discard(position)
        self._budget.leave(position)

    def batch(self, operations: list[Op]) -> list[Result]:
        return self._journal.store.batch(operations)

    def ticket(self) -> Ticket | None:
        return self._session.ticket if self._session else None

    def send(self, action: Action, reasoning: str) -> tuple[Observation | Exception, Ticket | None]:
        """The intent is in the log at home by now, so a lost worker can't make it go twice."""
        assert self._session
        index = self._log.last() + 1
        self._budget.last_command = time.time()
        self._sent = None
        try:
            seen = self._session.send(action, reasoning)
        except (ArenaError, OutcomeUnknown) as error:
            return error, self.ticket()
        self._sent = Step(index, action, seen)
        return seen, self.ticket()

    def close(self) -> None:
        """Free the game's model slot, and log an outcome that the worker didn't live to log."""
        for position in tuple(self._positions):
            self.leave(position)
        if self._sent and self._sent.index == self._log.last() + 1:
            self._log.set_fact(TICKET, self.ticket())
            self._log.conclude(self._sent)


class HostProxy:
    """Turns each use of a method into a `HostCall`."""

    def __init__(self, call: Callable[..., Any]) -> None:
        self._call = call

    def __getattr__(self, method: str) -> Callable[..., Any]:
        return lambda *arguments: self._call(method, *arguments)


class BudgetProxy(Budget):
    def __init__(self, host: Host, job: Job) -> None:
        # The host applies the cap. The game needs it too, to refuse a model that has no price.
        super().__init__(max_cost=job.settings.max_cost)
        self._remote = job.play.remote
        self._host = host
        self._halt: Halt | None = None
        self._checked = -CHECK_SECONDS

    def check(self) -> None:
        card_is_idle = self._remote and time.time() - self.last_command > CARD_WATCH_SECONDS
        if time.monotonic() - self._checked >= CHECK_SECONDS or card_is_idle:
            self._halt, idle = self._host.check()
            self._checked, self.last_command = time.monotonic(), time.time() - idle
        if self._halt:
            raise self._halt

    def check_spending(self) -> None:
        self._host.check_spending()

    def spend(self, call: ModelCall) -> None:
        self._host.spend(call)

    def join_queue(self, had: int) -> Position:
        return self._host.join_queue(had)

    def take_slot(self, position: Position) -> bool:
        return self._host.take_slot(position)

    def leave(self, position: Position) -> None:
        self._host.leave(position)


class SessionProxy:
    def __init__(self, host: Host) -> None:
        self._host = host
        self.ticket = host.ticket()

    def send(self, action: Action, reasoning: str = "") -> Observation:
        outcome, self.ticket = self._host.send(action, reasoning)
        if isinstance(outcome, Exception):
            raise outcome
        return outcome
