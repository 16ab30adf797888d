"""Follows a schedule, with a thread for each game that plays."""

import contextvars
import time
from collections.abc import Callable, Iterator
from queue import Empty, SimpleQueue
from threading import Thread

from arcloom.run.endings import Ending
from arcloom.run.runs import Play
from arcloom.run.schedule import Schedule
from arcloom.runtime.budget import Budget

TICK_SECONDS = 0.2


def dispatch(
    schedule: Schedule, play: Callable[[Play, Budget], Ending]
) -> Iterator[tuple[Play, Ending]]:
    """Yields each game as it ends or is set aside. `play` must not raise."""
    stopped: SimpleQueue[tuple[Play, Ending]] = SimpleQueue()

    def work(game: Play, budget: Budget) -> None:
        stopped.put((game, play(game, budget)))

    while not schedule.is_over:
        for game, budget in schedule.update(time.time()):
            # In the caller's context, which is where LangChain keeps its tracers.
            context = contextvars.copy_context()
            Thread(target=context.run, args=(work, game, budget), daemon=True).start()
        try:
            game, ending = stopped.get(timeout=TICK_SECONDS)
        except Empty:
            continue
        schedule.stopped(game, ending)
        yield game, ending
