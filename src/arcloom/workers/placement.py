"""Decides where a run's games are played, and how many at once."""

import math
import os
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager

from arcloom.arena.errors import UserError
from arcloom.rewiring.spec.schema import GraphSpec
from arcloom.run.checks import given_in_python
from arcloom.run.schedule import conversations_at_once
from arcloom.settings import Settings
from arcloom.turns.observers import is_observed
from arcloom.workers.pool import Pool
from arcloom.workers.processes import WorkerProcess

# More games than this can keep one core busy, even though each mostly waits on its model.
GAMES_A_PROCESS = 32


@contextmanager
def placed(
    specs: Sequence[GraphSpec], games: int, settings: Settings
) -> Iterator[tuple[int, Pool | None]]:
    """How many games play at once, and their workers unless they play in this process.

    Games that wait on a model play at once, if its cache has room. Explorers get a core each.
    """

    def places(cores: int) -> int:
        if not any(spec.models for spec in specs):
            return min(games, settings.workers or cores)
        return min(games, settings.workers or games, conversations_at_once(settings) or games)

    cores = _cores()
    computes = any(spec.doing("acts") or not spec.models for spec in specs)
    processes = cores if computes else min(cores, math.ceil(places(cores) / GAMES_A_PROCESS))
    stays_here = any(map(given_in_python, specs)) or is_observed()
    if settings.ray and stays_here:
        raise UserError("Callbacks and streams can't reach Ray's workers. Drop them, or --ray.")
    if settings.ray:
        from arcloom.workers.cluster import RayWorker, connected

        with connected(settings.ray) as cores, closing(Pool(RayWorker, cores)) as pool:
            yield places(cores), pool
    elif (computes or processes > 1) and places(cores) > 1 and not stays_here:
        with closing(Pool(WorkerProcess, processes)) as pool:
            yield places(cores), pool
    else:
        yield places(cores), None


def _cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
