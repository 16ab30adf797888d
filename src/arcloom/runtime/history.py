"""Every step of a game so far, as perception saw it."""

import threading
from collections import deque
from collections.abc import Iterator

from arcloom.arena.types import Step
from arcloom.log.game_log import GameLog
from arcloom.runtime.faults import in_brief
from arcloom.runtime.signals import Fault
from arcloom.vision.perceiver import Perceiver, PerceiverFactory
from arcloom.vision.percept import Percept

# About 6 MB of frames a game stay in memory, and always the steps of the longest batch.
FRAMES_KEPT = 1_500
STEPS_KEPT = 220


class History:
    """Recent percepts are in memory. Perception is deterministic, so older ones are replayed."""

    def __init__(self, log: GameLog, perceiver: PerceiverFactory = Perceiver) -> None:
        self._log = log
        self._new_perceiver = perceiver
        self._perceiver = perceiver()
        self._replaying = threading.Lock()
        self.fault: Fault | None = None
        """Once perception has failed, this history lags behind the log, so play can't go on."""
        self._recent: deque[Percept] = deque()
        self._frames = 0
        self._replay: Iterator[Percept] = iter(())
        self._replayed: deque[Percept] = deque(maxlen=2)
        self.level_start = 0
        """The step that showed the current level first."""
        for step in log.steps():
            self.add(step)

    def __len__(self) -> int:
        return self._recent[-1].step.index + 1 if self._recent else 0

    @property
    def latest(self) -> Percept:
        return self._recent[-1]

    def add(self, step: Step) -> Percept:
        percept = self._see(step)
        levels = step.observation.levels_completed
        if self._recent and levels != self.latest.step.observation.levels_completed:
            self.level_start = step.index
        self._recent.append(percept)
        self._frames += len(step.observation.frames)
        while self._frames > FRAMES_KEPT and len(self._recent) > STEPS_KEPT:
            self._frames -= len(self._recent.popleft().step.observation.frames)
        return percept

    def percept(self, index: int) -> Percept:
        """Negative indices count from the end. Old steps are cheapest in rising order."""
        if not -len(self) <= index < len(self):
            raise IndexError(f"There is no step {index}: the steps are 0 to {len(self) - 1}.")
        index %= len(self)
        first = self._recent[0].step.index
        if index >= first:
            return self._recent[index - first]
        with self._replaying:
            return self._replayed_percept(index)

    def since(self, start: int) -> Iterator[Percept]:
        """The percepts from step `start` to the latest."""
        return map(self.percept, range(start, len(self)))

    def _see(self, step: Step) -> Percept:
        try:
            percept = self._perceiver.see(step)
            if not isinstance(percept, Percept):
                raise TypeError(f"see() returns a Percept, not {type(percept).__name__}")
        except Exception as error:
            self.fault = Fault(f"Perception of step {step.index} raised {in_brief(error)}.")
            raise self.fault from error
        return percept

    def _replayed_percept(self, index: int) -> Percept:
        if not self._replayed or index < self._replayed[0].step.index:
            self._replay = map(self._new_perceiver().see, self._log.steps())
            self._replayed.clear()
        while not self._replayed or self._replayed[-1].step.index < index:
            self._replayed.append(next(self._replay))
        return self._replayed[index - self._replayed[0].step.index]
