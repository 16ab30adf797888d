"""What the harness costs for each one-action turn, with an instant scripted model over HTTP.

python -m benchmarks.planner [--turns 2000] [--window 128000] [--game ls20 --games-dir DIR]

The game plays in a process of its own, whose CPU and memory are read at each request. The CPU
includes the local engine's. Linux only.
"""

import argparse
import itertools
import json
import os
import statistics
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from arena.types import RESET, Action
from tests.support.model import Answer, act, count_tokens, current_step, model_server, offers, texts
from tests.support.playing import started


@dataclass
class Sample:
    cpu_ms: float
    memory_mb: float
    size: int
    repeated: int
    tokens: int
    compacts: bool


class Probe:
    """A script that paces to and fro, and measures each request."""

    def __init__(self):
        self.pid = None
        self.samples = []
        self._last = ""

    def __call__(self, request):
        # As a provider's cache sees it: the tools, and then the messages.
        body = json.dumps([request.get("tools"), request["messages"]])
        repeated = len(os.path.commonprefix([self._last, body]))  # noqa: RUF071
        self._last = body
        compacts = not offers(request, "act")
        sample = Sample(*self._usage(), len(body), repeated, count_tokens(request), compacts)
        self.samples.append(sample)
        if compacts:
            return Answer("Summary\nI am pacing.\nNotes\nNothing is known.")
        if "GAME OVER: only" in texts(request)[-1]:
            return act(RESET)
        return act(Action(3 + current_step(request) % 2))

    def _usage(self):
        clock = (~self.pid << 3) | 2  # What clock_getcpuclockid(3) returns.
        pages = int(Path(f"/proc/{self.pid}/statm").read_text().split()[1])
        return time.clock_gettime(clock) * 1e3, pages * os.sysconf("SC_PAGESIZE") / 1e6


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=50)
    parser.add_argument("--window", type=int, default=128_000)
    parser.add_argument("--game", default="keys")
    parser.add_argument("--games-dir")
    given = parser.parse_args()
    source = ["--games-dir", given.games_dir] if given.games_dir else []
    flags = ["--max-actions", given.turns, "--context-window", given.window, "--json", *source]
    probe = Probe()
    with (
        tempfile.TemporaryDirectory() as home,
        model_server(probe, keep=False) as model,
        started("play", given.game, *flags, env=model.env | {"ARCLOOM_HOME": home}) as process,
    ):
        probe.pid = process.pid
        (game,) = json.loads(process.communicate()[0])["games"]
    samples = probe.samples
    share = sum(sample.repeated for sample in samples) / sum(sample.size for sample in samples)
    print(f"{game['actions']} actions, {game['model_calls']} model calls, {game['status']}")
    print(f"median CPU a turn: {median_cpu(samples):.1f} ms")
    print(f"bytes that repeat the previous request's prefix: {share:.1%}")
    print(f"largest request: {max(s.tokens for s in samples):,} of {given.window:,} tokens")
    for compacts, stretch in itertools.groupby(samples, lambda sample: sample.compacts):
        if not compacts and len(turns := list(stretch)) > 1:
            memory = turns[-1].memory_mb
            print(f"  {len(turns)} turns: median {median_cpu(turns):.1f} ms, {memory:.0f} MB")


def median_cpu(samples):
    return statistics.median(b.cpu_ms - a.cpu_ms for a, b in itertools.pairwise(samples))


if __name__ == "__main__":
    main()
