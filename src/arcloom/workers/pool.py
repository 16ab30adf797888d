"""Spreads games over workers, and goes on with a game whose worker is lost."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import Protocol

from arcloom.arena.interface import Session
from arcloom.journal.journal import Journal
from arcloom.log.events import Notice
from arcloom.log.game_log import GameLog
from arcloom.run.endings import Ending, ending_of
from arcloom.run.runner import Job
from arcloom.run.watchdog import run_over
from arcloom.runtime.budget import Budget
from arcloom.workers.host import FINISH, Answer, Assignment, Host, HostCall, Message
from arcloom.workers.mirror import Snapshot, unread_rows

# Workers that one game may lose with no action between. The second may have been started on a
# machine that was dying too. The last is the game's own, so no other game is to blame for it.
MAX_LOSSES = 3
POLL_SECONDS = 0.5
# A game's watchdog calls twice a second, unless C code never lets go of the worker's interpreter.
# Once the run is over, a worker that is silent for this long is given up. It can start in less.
FROZEN_SECONDS = 20.0


class WorkerLost(Exception):
    """The worker is gone, with all its games."""


class WorkerHandle(Protocol):
    """The driver's end of a worker. Threads may share it, one for each game."""

    shares_disk: bool

    def exchange(self, name: str, message: Message, waiting: Callable[[], None]) -> HostCall:
        """Give the game `name` a message, and wait for its next call.

        `waiting` is called every POLL_SECONDS meanwhile.
        """

    def close(self) -> None: ...


class Pool:
    """Up to `size` sound workers, each started when a game first needs it."""

    def __init__(self, start: Callable[[], WorkerHandle], size: int) -> None:
        self._start = start
        self._size = size
        self._games: dict[WorkerHandle, dict[str, Budget]] = {}
        self._lock = threading.Lock()

    def play(
        self, job: Job, log: GameLog, budget: Budget, journal: Journal, session: Session | None
    ) -> Ending:
        losses, lost_at = 0, None
        while True:
            budget.check()
            alone = losses == MAX_LOSSES - 1
            try:
                with (
                    closing(self._start())
                    if alone
                    else self._least_busy(job.name, budget) as worker,
                    closing(Host(log, budget, journal, session)) as host,
                ):
                    return self._serve(worker, host, job, log, budget)
            except WorkerLost as lost:
                losses, lost_at = losses + 1 if log.last() == lost_at else 1, log.last()
                if losses >= MAX_LOSSES:
                    return ending_of("failed", f"The game's worker keeps dying ({lost}).")
                log.add(Notice(text=f"The game's worker died ({lost}). Another takes over."))

    def close(self) -> None:
        for worker in self._games:
            worker.close()

    @contextmanager
    def _least_busy(self, play: str, budget: Budget) -> Iterator[WorkerHandle]:
        """Never one with a game that is stuck, since an endless loop starves the others there."""
        with self._lock:
            now = time.time()
            sound = {
                worker: games
                for worker, games in self._games.items()
                if not any(other.is_overdue(now) for other in games.values())
            }
            if len(sound) < self._size and all(sound.values()):
                worker = self._start()
                sound[worker] = self._games[worker] = {}
            worker = min(sound, key=lambda worker: len(sound[worker]))
            (games := sound[worker])[play] = budget
        try:
            yield worker
        except WorkerLost:
            with self._lock:
                self._games.pop(worker, None)
            worker.close()
            raise
        finally:
            with self._lock:
                del games[play]

    def _serve(
        self, worker: WorkerHandle, host: Host, job: Job, log: GameLog, budget: Budget
    ) -> Ending:
        silent = 0.0

        def waiting() -> None:
            nonlocal silent
            silent += POLL_SECONDS
            if silent > FROZEN_SECONDS + (0 if run_over(budget) else job.settings.node_timeout):
                raise WorkerLost(f"it was silent for {silent:.0f} s")

        message: Message = Assignment(job, None if worker.shares_disk else Snapshot.of(job, log))
        while True:
            call = worker.exchange(job.name, message, waiting)
            silent = 0.0
            # If this fails the game gets no answer, and so never acts on a log that home lacks.
            if call.changes:
                call.changes.apply(log)
            if call.method == FINISH:
                ending: Ending = call.arguments[0]
                return ending
            try:
                value, error = getattr(host, call.method)(*call.arguments), None
            except Exception as raised:
                value, error = None, raised
            message = Answer(value, error, unread_rows(log) if call.changes else ())
