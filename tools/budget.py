"""What all the games of a run share: a stop signal, a deadline, a spending cap and model slots."""

import itertools
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from memory.events import ModelCall
from tools.signals import Halt

WAKE_SECONDS = 0.5


@dataclass
class Budget:
    """Threads share one. `deadline` and `last_command` are seconds since the epoch."""

    max_tokens: int | None = None
    max_cost: float | None = None
    deadline: float | None = None
    model_slots: int | None = None
    stop: threading.Event = field(default_factory=threading.Event)
    tokens: int = 0
    cost: float = 0.0
    last_command: float = field(default_factory=time.time)

    def __post_init__(self) -> None:
        self._changed = threading.Condition()
        self._arrivals = itertools.count()
        self._waiting: list[tuple[int, int]] = []
        self._busy = 0

    def check(self) -> None:
        """Halt if the run is over."""
        if self.stop.is_set():
            raise Halt("stopped")
        if self.deadline is not None and time.time() >= self.deadline:
            raise Halt("out_of_time")

    def check_spending(self) -> None:
        """Halt if no more model calls may be made."""
        if self.max_tokens is not None and self.tokens >= self.max_tokens:
            raise Halt("out_of_budget", f"The run has used its {self.max_tokens:,} tokens.")
        if self.max_cost is not None and self.cost >= self.max_cost:
            raise Halt("out_of_budget", f"The run has spent its ${self.max_cost:g}.")

    def spend(self, call: ModelCall) -> None:
        with self._changed:
            self.tokens += call.input_tokens + call.output_tokens
            self.cost += call.cost or 0.0

    @contextmanager
    def slot(self, had: int, while_waiting: Callable[[], None]) -> Iterator[None]:
        """Hold one of the model's slots. The game that has `had` the fewest tokens goes first."""
        with self._changed:
            place = (had, next(self._arrivals))
            self._waiting.append(place)
        try:
            while not self._take_slot(place):
                while_waiting()
        finally:
            with self._changed:
                self._waiting.remove(place)
                self._changed.notify_all()
        try:
            yield
        finally:
            with self._changed:
                self._busy -= 1
                self._changed.notify_all()

    def _take_slot(self, place: tuple[int, int]) -> bool:
        def is_free() -> bool:
            slots = self.model_slots
            return slots is None or (self._busy < slots and place == min(self._waiting))

        with self._changed:
            taken = self._changed.wait_for(is_free, WAKE_SECONDS)
            self._busy += taken
            return taken
