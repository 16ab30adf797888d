"""Decides where a run's games are played, and how many at once."""

import math
import os
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass

from arcloom.arena.errors import UserError
from arcloom.arena.interface import Session
from arcloom.journal.journal import Journal
from arcloom.log.game_log import GameLog
from arcloom.models.providers import Providers
from arcloom.rewiring.spec.schema import GraphSpec
from arcloom.run.checks import given_in_python
from arcloom.run.endings import Ending
from arcloom.run.runner import Job, play_game
from arcloom.run.schedule import conversations_at_once
from arcloom.runtime.budget import Budget
from arcloom.settings import Settings
from arcloom.turns.observers import is_observed
from arcloom.workers.pool import Pool
from arcloom.workers.processes import WorkerProcess

# More games than this can keep one core busy, even though each mostly waits on its model.
GAMES_A_PROCESS = 32


@dataclass(frozen=True, slots=True)
class Placement:
    play: Callable[[Job, GameLog, Budget, Session | None], Ending]
    places: int
    """How many games play at once."""


@contextmanager
def placed(
    spec: GraphSpec, games: int, settings: Settings, providers: Providers, journal: Journal
) -> Iterator[Placement]:
    """Games that wait on a model play at once, if its cache has room. Explorers get a core each."""

    def places(cores: int) -> int:
        if not spec.models:
            return min(games, settings.workers or cores)
        return min(games, settings.workers or games, conversations_at_once(settings) or games)

    def play_here(job: Job, _: GameLog, budget: Budget, session: Session | None) -> Ending:
        return play_game(job, budget, journal, providers, session)

    cores = _cores()
    computes = bool(spec.doing("acts")) or not spec.models
    processes = cores if computes else min(cores, math.ceil(places(cores) / GAMES_A_PROCESS))
    stays_here = given_in_python(spec) or is_observed()
    if settings.ray and stays_here:
        raise UserError("Callbacks and streams can't reach Ray's workers. Drop them, or --ray.")
    if settings.ray:
        from arcloom.workers.cluster import RayWorker, connected

        with connected(settings.ray) as cores, closing(Pool(RayWorker, cores, journal)) as pool:
            yield Placement(pool.play, places(cores))
    elif (computes or processes > 1) and places(cores) > 1 and not stays_here:
        with closing(Pool(WorkerProcess, processes, journal)) as pool:
            yield Placement(pool.play, places(cores))
    else:
        yield Placement(play_here, places(cores))


def _cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
