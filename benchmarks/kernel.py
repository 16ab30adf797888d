"""What the Python kernel costs, in CPU time and memory.

Run from the checkout, on Linux: python -m benchmarks.kernel
"""

import os
import random
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from arcloom.arena.types import RESET, Action
from arcloom.runtime.context import Context
from arcloom.runtime.gate import Move
from arcloom.worlds.sandbox.selfcheck import find_leak
from tests.support.playing import game_context
from tests.support.worlds import KEYS
from tools.python import python
from tools.world_model import world_model

STEPS = 2_000
CALLS = 200
SEARCH = (
    "search((0, 0), lambda s: [(1, (s[0] + 1, s[1])), (2, (s[0], s[1] + 1))], (220, 220).__eq__)"
)


def cpu_seconds(pid: int | None) -> float:
    """Of the harness, its ended children, and the living kernel."""
    times = os.times()
    kernel = int(Path(f"/proc/{pid}/schedstat").read_text().split()[0]) / 1e9 if pid else 0
    return time.process_time() + times.children_user + times.children_system + kernel


def report(title: str, work: Callable[[], object], pid: int | None = None, times: int = 1) -> None:
    before = cpu_seconds(pid)
    for _ in range(times):
        work()
    print(f"{title}: {1000 * (cpu_seconds(pid) - before) / times:.1f} ms of CPU")


def megabytes(pid: int) -> int:
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") >> 20


def wander(context: Context) -> None:
    dice = random.Random(0)
    while len(context.history) <= STEPS:
        action = RESET if context.history.latest.died else Action(dice.choice((2, 3, 4)))
        context.gate.play([Move(action)], "explorer")


def main() -> None:
    report("Self-check", find_leak, times=5)
    with TemporaryDirectory() as folder, game_context(Path(folder), max_actions=3_000) as context:
        pid = int(python(context, "import os; os.getpid()").text)
        started = int(Path(f"/proc/{pid}/schedstat").read_text().split()[0]) / 1e6
        print(f"Start: {started:.0f} ms of CPU, {megabytes(pid)} MB")
        report("A call", lambda: python(context, "board[0, 0]"), pid, CALLS)
        report("A second idle", lambda: time.sleep(1), pid)
        wander(context)
        report(f"Taking in {STEPS} steps", lambda: python(context, "0"), pid)
        print(f"With them: {megabytes(pid)} MB")
        verdicts = []
        report(
            "Checking a world model on them",
            lambda: verdicts.append(world_model(context, KEYS)),
            pid,
        )
        print(verdicts[0].text)
        report("Searching 97,000 states", lambda: python(context, SEARCH), pid)


if __name__ == "__main__":
    main()
