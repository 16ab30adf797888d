"""Ends a game whose engine, node or tool never returns, so that it fails alone."""

import contextvars
import ctypes
import sys
import threading
import traceback
from collections.abc import Callable, Mapping
from concurrent.futures import thread as executors
from contextlib import ExitStack, suppress
from pathlib import Path

from arcloom.arena.interface import Session, Ticket
from arcloom.arena.types import Action, Observation
from arcloom.run.endings import Ending, ending_of
from arcloom.runtime.budget import SET_ASIDE, Budget
from arcloom.runtime.faults import is_users
from arcloom.runtime.signals import Halt
from arcloom.settings import Settings

# Time is counted in ticks, so a machine that is overloaded or suspended raises no alarm.
TICK_SECONDS = 0.25
# How long a game has to stop in, once the run is over.
GRACE_SECONDS = 3.0


class Stuck(BaseException):
    """Raised in a thread that is given up. It is no Exception, so that nothing recovers from it."""


class Watchdog:
    """The game runs in a thread of its own, and shows that it lives by checking its budget.

    The watchdog is also the game's session, and so knows when the engine is at work.
    """

    _session: Session

    def __init__(self, game: str, settings: Settings, budget: Budget) -> None:
        self._game, self._settings, self._budget = game, settings, budget
        self._silent = 0.0
        self._sending: tuple[Action, int] | None = None
        self._remote = False
        self.nodes: Mapping[str, int] = {}
        """The thread of each node that is running."""
        self.cleanup = ExitStack()
        """What to release for a thread that can't be made to end."""

    def alive(self) -> None:
        self._silent = 0.0

    def watched(self, session: Session, *, remote: bool) -> Session:
        """A server's replies have time-outs of their own, and are waited for."""
        self._session, self._remote = session, remote
        return self

    @property
    def ticket(self) -> Ticket | None:
        return self._session.ticket

    def send(self, action: Action, reasoning: str = "") -> Observation:
        self._silent, self._sending = 0.0, (action, threading.get_ident())
        try:
            return self._session.send(action, reasoning)
        finally:
            self._silent, self._sending = 0.0, None

    def run(self, play: Callable[[], Ending]) -> Ending:
        """`play` must raise nothing but Stuck."""
        endings: list[Ending] = []

        def work() -> None:
            with suppress(Stuck):
                endings.append(play())

        thread = threading.Thread(target=contextvars.copy_context().run, args=(work,), daemon=True)
        thread.start()
        overtime = 0.0
        while True:
            thread.join(TICK_SECONDS)
            if not thread.is_alive():
                return endings[0]
            halt = run_over(self._budget)
            if not (self._sending and self._remote):
                self._silent += TICK_SECONDS
                overtime += TICK_SECONDS if halt else 0.0
            if overtime > GRACE_SECONDS:
                return self._give_up(thread, halt)
            limit = self._settings.game_timeout if self._sending else self._settings.node_timeout
            if self._silent > limit:
                return self._give_up(thread, None)

    def _give_up(self, thread: threading.Thread, halt: Halt | None) -> Ending:
        sending, nodes = self._sending, dict(self.nodes)
        if sending:
            who, flag = f"The game {self._game} didn't return from {sending[0]}", "--game-timeout"
        else:
            what = f"The node {' or '.join(nodes)}" if nodes else "The graph"
            who, flag = f"{what} didn't return", "--node-timeout"
        threads = [sending[1]] if sending else [*nodes.values()]
        threads.append(thread.ident or 0)
        where = next(filter(None, map(_users_line, threads)), "")
        when = "before the run ended" if halt else f"in {self._silent:.0f} s ({flag})"
        self._end(thread, set(threads))
        if halt and not (sending or where):  # Our own code was slow, as in a long replay.
            return ending_of(halt.status)
        return ending_of("failed", f"{who} {when}.{where and f' It was at {where}.'}")

    def _end(self, thread: threading.Thread, threads: set[int]) -> None:
        """A loop in Python ends at once, and a thread that sleeps or waits if it ever wakes."""
        for ident in threads:
            ctypes.pythonapi.PyThreadState_SetAsyncExc(
                ctypes.c_ulong(ident), ctypes.py_object(Stuck)
            )
        thread.join(GRACE_SECONDS / 3)
        if thread.is_alive():
            self.cleanup.close()
            # Python would wait at its exit for the executor that runs a parallel branch.
            for stuck in (each for each in threading.enumerate() if each.ident in threads):
                executors._threads_queues.pop(stuck, None)  # type: ignore[attr-defined]


def run_over(budget: Budget) -> Halt | None:
    """Why the run has ended, if it has. A game that is set aside may take its time."""
    try:
        budget.check()
    except Halt as halt:
        return None if halt.reason == SET_ASIDE else halt
    return None


def _users_line(thread: int) -> str:
    """The innermost line of a game's or a user's file that the thread is in, if any."""
    frame = sys._current_frames().get(thread)
    for each, line in traceback.walk_stack(frame) if frame else ():
        if is_users(path := each.f_code.co_filename):
            return f"{Path(path).name}, line {line}"
    return ""
