"""What all the games of a run share: a stop signal, a deadline, a spending cap and model slots."""

import itertools
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Literal

from arcloom.log.events import ModelCall
from arcloom.runtime.signals import Halt

WAKE_SECONDS = 0.5
# A game in a worker learns in half a second that it must stop, and then closes its files.
OVERDUE_SECONDS = 2.0
SET_ASIDE = "It is set aside while other games play."
# Dollars. Enough for a frontier model to play several games, and little enough to be no shock.
USUAL_CAP = 20.0
NO_CAP = 0.0

type Position = tuple[int, int]
"""In the queue for the model: the tokens that a game has had, then its order of arrival."""


def dollar_cap(max_cost: float | None) -> float | None:
    """None is a cap that nobody gave, and NO_CAP is `--max-cost none`."""
    return USUAL_CAP if max_cost is None else max_cost or None


@dataclass
class Totals:
    """What the run has spent, and its queue for the model: the part of a budget that changes."""

    tokens: int = 0
    cost: float = 0.0
    last_command: float = field(default_factory=time.time)
    server: Literal["up", "down", "lost"] = "up"
    """The model's. Calls queue while it is down. It is lost once there is no time to wait."""
    waiting: set[Position] = field(default_factory=set)
    calling: set[Position] = field(default_factory=set)
    arrivals: Iterator[int] = field(default_factory=itertools.count)
    changed: threading.Condition = field(default_factory=threading.Condition)


@dataclass
class Budget:
    """Each game has a copy, which shares `stop` and `totals`. Times are seconds since the epoch."""

    max_tokens: int | None = None
    max_cost: float | None = None
    """As it was given: see `dollar_cap`."""
    deadline: float | None = None
    model_slots: int | None = None
    stop: threading.Event = field(default_factory=threading.Event)
    totals: Totals = field(default_factory=Totals)
    stop_by: float | None = None
    """Set when the game is set aside. It then makes no new model call."""

    @property
    def last_command(self) -> float:
        """When the scorecard last heard from any game."""
        return self.totals.last_command

    @last_command.setter
    def last_command(self, when: float) -> None:
        self.totals.last_command = when

    def is_overdue(self, now: float) -> bool:
        """Whether a game that still plays should have stopped by now, and may never do so."""
        return self.stop_by is not None and now >= self.stop_by + OVERDUE_SECONDS

    def check(self) -> None:
        """Halt if the run is over, or the game must make way for another."""
        if self.stop.is_set():
            raise Halt("stopped")
        if self.deadline is not None and time.time() >= self.deadline:
            raise Halt("out_of_time")
        if self.stop_by is not None and time.time() >= self.stop_by:
            raise Halt("out_of_time", SET_ASIDE)

    def check_spending(self) -> None:
        """Halt if no more model calls may be made."""
        if self.max_tokens is not None and self.totals.tokens >= self.max_tokens:
            raise Halt("out_of_budget", f"The run has used its {self.max_tokens:,} tokens.")
        if (cap := dollar_cap(self.max_cost)) and self.totals.cost >= cap:
            raise Halt("out_of_budget", f"The run has spent its ${cap:g}.")
        if self.stop_by is not None:
            raise Halt("out_of_time", SET_ASIDE)
        if self.totals.server == "lost":
            raise Halt("out_of_budget", "The model's server is down, and the time is nearly up.")

    def spend(self, call: ModelCall) -> None:
        with self.totals.changed:
            self.totals.tokens += call.input_tokens + call.output_tokens
            self.totals.cost += call.cost or 0.0

    @contextmanager
    def slot(self, had: int, while_waiting: Callable[[], None]) -> Iterator[None]:
        """Hold one of the model's slots. The game that has `had` the fewest tokens goes first."""
        while True:
            position = self.join_queue(had)
            try:
                if self.take_slot(position):
                    yield
                    return
            finally:
                self.leave(position)
            # Out of the queue, since this may sit out a pause, and all behind it would wait too.
            while_waiting()

    def join_queue(self, had: int) -> Position:
        with self.totals.changed:
            position = (had, next(self.totals.arrivals))
            self.totals.waiting.add(position)
            return position

    def take_slot(self, position: Position) -> bool:
        """False if none came free in a short wait."""
        totals, slots = self.totals, self.model_slots

        def is_free() -> bool:
            if totals.server == "down":
                return False
            return slots is None or (
                len(totals.calling) < slots and position == min(totals.waiting)
            )

        with totals.changed:
            if taken := totals.changed.wait_for(is_free, WAKE_SECONDS):
                totals.waiting.remove(position)
                totals.calling.add(position)
                totals.changed.notify_all()
            return taken

    def leave(self, position: Position) -> None:
        """Give up a slot, or a position in the queue."""
        with self.totals.changed:
            self.totals.waiting.discard(position)
            self.totals.calling.discard(position)
            self.totals.changed.notify_all()
