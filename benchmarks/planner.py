"""What the harness costs for each one-action turn, with an instant scripted model over HTTP.

python -m benchmarks.planner [--turns 2000] [--window 128000] [--game ls20 --games-dir DIR]
                             [--thought TOKENS] [--beside CHECKOUT]

The game plays in a process of its own, whose CPU and memory are read at each request. The CPU
includes the local engine's. With --beside, another checkout plays the same game at the same time.
Linux only.
"""

import argparse
import itertools
import json
import os
import random
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from arcloom.arena.types import RESET, Action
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

    def __init__(self, thought):
        self._thought = thought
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
        step = current_step(request)
        thought = {"reasoning": random.Random(step).randbytes(2 * self._thought).hex()}
        return Answer(calls=act(Action(3 + step % 2)).calls, extra=thought if self._thought else {})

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
    parser.add_argument("--thought", type=int, default=0, help="Tokens of reasoning in each reply.")
    parser.add_argument("--beside", help="The folder of another checkout.")
    given = parser.parse_args()
    checkouts = [str(Path(__file__).parent.parent), *filter(None, [given.beside])]
    with ThreadPoolExecutor() as threads:
        for checkout, found in zip(
            checkouts, threads.map(measure, checkouts, [given] * 2), strict=True
        ):
            print(checkout)
            report(*found, given.window)


def measure(checkout, given):
    source = ["--games-dir", given.games_dir] if given.games_dir else []
    flags = ["--max-actions", given.turns, "--context-window", given.window, "--json", *source]
    probe = Probe(given.thought)
    with (
        tempfile.TemporaryDirectory() as home,
        model_server(probe, keep=False) as model,
    ):
        env = model.env | {"ARCLOOM_HOME": home, "PYTHONPATH": checkout}
        with started("play", given.game, *flags, env=env) as process:
            probe.pid = process.pid
            (game,) = json.loads(process.communicate()[0])["games"]
    return game, probe.samples


def report(game, samples, window):
    share = sum(sample.repeated for sample in samples) / sum(sample.size for sample in samples)
    print(f"{game['actions']} actions, {game['model_calls']} model calls, {game['status']}")
    print(f"median CPU a turn: {median_cpu(samples):.1f} ms")
    print(f"bytes that repeat the previous request's prefix: {share:.1%}")
    print(f"largest request: {max(s.tokens for s in samples):,} of {window:,} tokens")
    for compacts, stretch in itertools.groupby(samples, lambda sample: sample.compacts):
        if not compacts and len(turns := list(stretch)) > 1:
            memory = turns[-1].memory_mb
            print(f"  {len(turns)} turns: median {median_cpu(turns):.1f} ms, {memory:.0f} MB")


def median_cpu(samples):
    return statistics.median(b.cpu_ms - a.cpu_ms for a, b in itertools.pairwise(samples))


if __name__ == "__main__":
    main()
