"""A worker process on this machine.

It is a program of its own, since `multiprocessing` would run the user's script again in each.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue

from arcloom.workers.host import HostCall, Message
from arcloom.workers.pool import POLL_SECONDS, WorkerLost

# A worker has nothing left to do when it is closed, so only a stuck one takes this long.
EXIT_SECONDS = 5.0


class WorkerProcess:
    shares_disk = True

    def __init__(self) -> None:
        # There is a worker on each core already, so numpy's own threads would only contend.
        environment = {"OPENBLAS_NUM_THREADS": "1", **os.environ}
        environment["PYTHONPATH"] = os.pathsep.join(sys.path)
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-u", "-m", "arcloom.workers.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment,
            # Ctrl-C reaches it through the driver, as a stop between two actions.
            start_new_session=True,
        )
        self._calls: defaultdict[str, SimpleQueue[HostCall]] = defaultdict(SimpleQueue)
        self._writing = threading.Lock()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def exchange(self, name: str, message: Message, waiting: Callable[[], None]) -> HostCall:
        assert self._process.stdin
        calls = self._calls[name]
        with self._writing, suppress(OSError, ValueError):
            self._process.stdin.write(pickle.dumps((name, message)))
            self._process.stdin.flush()
        while self._reader.is_alive() or not calls.empty():
            with suppress(Empty):
                return calls.get(timeout=POLL_SECONDS)
            waiting()
        self.close()
        raise WorkerLost(f"exit code {self._process.returncode}")

    def close(self) -> None:
        assert self._process.stdin
        with suppress(OSError):
            self._process.stdin.close()
        try:
            self._process.wait(EXIT_SECONDS)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()

    def _read(self) -> None:
        assert self._process.stdout
        with self._process.stdout as pipe, suppress(EOFError, pickle.UnpicklingError):
            while True:
                name, call = pickle.load(pipe)
                self._calls[name].put(call)
