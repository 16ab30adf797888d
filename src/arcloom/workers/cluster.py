"""Workers on a Ray cluster. They are sent the library and the agent, and need no shared disk."""

import logging
import os
import shutil
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from queue import SimpleQueue
from tempfile import TemporaryDirectory
from typing import Any

import ray
from ray._private import ray_constants

import arcloom
from arcloom import starter
from arcloom.arena.errors import UserError
from arcloom.workers.host import Assignment, HostCall, Message
from arcloom.workers.pool import POLL_SECONDS, WorkerLost
from arcloom.workers.worker import Worker

# Each of an actor's games holds one of its threads.
GAMES_AN_ACTOR = 1_000


@contextmanager
def connected(address: str) -> Iterator[int]:
    """Yields the cluster's CPUs. A connection that the user's script made is used, and kept."""
    is_ours = not ray.is_initialized()
    if is_ours:
        os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
        # Under `uv run`, Ray would send every node the whole current folder, with `.env` in it.
        # Its switch for that is read on import, which the user's script may have done already.
        ray_constants.RAY_ENABLE_UV_RUN_RUNTIME_ENV = False
        try:
            with _project() as project:
                code = {"py_modules": [arcloom], "working_dir": project}
                ray.init(
                    address, runtime_env=code, logging_level=logging.ERROR, log_to_driver=False
                )
        except (ConnectionError, ValueError, RuntimeError) as error:
            problem = str(error).strip().splitlines()[0]
            raise UserError(f"Can't join the Ray cluster at {address}: {problem}") from None
    try:
        yield max(1, int(ray.cluster_resources().get("CPU", 0)))
    finally:
        if is_ours:
            ray.shutdown()


@contextmanager
def _project() -> Iterator[str]:
    """The five folders and nothing else, marked so that a worker which stands there plays them."""
    with TemporaryDirectory() as project:
        Path(project, "pyproject.toml").write_text('[tool.arcloom]\nagent = "agent"\n')
        for folder in starter.FOLDERS:
            shutil.copytree(starter.ROOT / folder, Path(project, "agent", folder))
        yield project


class Actor:
    """The driver asks for each game's next call, so nothing has to reach the driver's machine."""

    def __init__(self) -> None:
        self._calls: defaultdict[str, SimpleQueue[HostCall]] = defaultdict(SimpleQueue)
        self._worker = Worker(lambda name, call: self._calls[name].put(call))

    def exchange(self, name: str, message: Message) -> HostCall:
        calls = self._calls[name]
        self._worker.tell(name, message)
        return calls.get()


class RayWorker:
    shares_disk = False

    def __init__(self) -> None:
        # It reserves no CPU, so that its games find a place even when a node has been lost.
        self._actor: Any = (
            ray.remote(Actor)
            .options(num_cpus=0, scheduling_strategy="SPREAD", max_concurrency=GAMES_AN_ACTOR)
            .remote()
        )

    def exchange(self, name: str, message: Message, waiting: Callable[[], None]) -> HostCall:
        if isinstance(message, Assignment):
            message = _without_home_keys(message)
        try:
            reply = self._actor.exchange.remote(name, message)
            while not ray.wait([reply], timeout=POLL_SECONDS)[0]:
                waiting()
            call: HostCall = ray.get(reply)
        except ray.exceptions.RayError as error:
            raise WorkerLost(f"Ray's {type(error).__name__}") from None
        return call

    def close(self) -> None:
        ray.kill(self._actor)


def _without_home_keys(assignment: Assignment) -> Assignment:
    """Only the driver talks to the ARC server and to the journal."""
    settings = assignment.job.settings.model_copy(update={"arc_api_key": None, "journal": None})
    return replace(assignment, job=replace(assignment.job, settings=settings))
