"""Has a run played by a process of its own, which outlives the command or page that asked.

Run as a module, it is that process for a game that must end with whoever asked.
"""

import os
import runpy
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable

from arcloom.arena.errors import UserError
from arcloom.log.events import Started
from arcloom.log.facts import SEAT_WAITING
from arcloom.log.inbox import POLL_SECONDS
from arcloom.run.runs import Play, Run


def host(
    run: Run, play: Play, cancelled: Callable[[], bool] = lambda: False, *, tied: bool = False
) -> None:
    """Resume the run in the background, and wait until it has taken up this game.

    If it is `tied`, it stops when this process ends, even by a kill.
    """
    program = [__name__, str(os.getpid())] if tied else ["arcloom"]
    command = [sys.executable, "-P", "-m", *program, "resume", str(run.folder)]
    path = run.folder / "host.txt"
    with run.log(play) as log, path.open("wb") as output:
        before = log.latest(Started)
        log.set_fact(SEAT_WAITING, False)
        process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, start_new_session=True
        )
        while log.latest(Started) == before and process.poll() is None:
            if cancelled():
                process.terminate()
                process.wait()
                raise UserError("It was cancelled before it began.")
            time.sleep(POLL_SECONDS)
        threading.Thread(target=process.wait, daemon=True).start()
        if process.returncode and log.latest(Started) == before:
            said = path.read_text(encoding="utf-8", errors="replace").splitlines()
            raise UserError(f"The game didn't start. {' '.join(said[-1:])}")


def _stop_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(POLL_SECONDS)
    os.kill(os.getpid(), signal.SIGTERM)


if __name__ == "__main__":
    threading.Thread(target=_stop_with, args=[int(sys.argv.pop(1))], daemon=True).start()
    runpy.run_module("arcloom", run_name="__main__")
