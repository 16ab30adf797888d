"""110 games at once, against the toolkit's server and a scripted model that takes a second.

Run from the checkout: python -m benchmarks.swarm [--games-dir DIR]
The swarm, the server and the model share the machine, so run it on a quiet one.
"""

import argparse
import json
import math
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from arcloom.arena.local import LocalArena
from arcloom.games import FOLDER
from arcloom.log.events import Turn
from arcloom.run.runs import find_run
from tests.support.model import model_server
from tests.support.playing import ARCLOOM
from tests.support.proxy import fault_proxy
from tests.support.servers import arc_server
from tests.support.swarms import wandering

LATENCY = 1.0
RATE_LIMIT = 600


@dataclass(frozen=True)
class Measure:
    games: int
    turns: int
    seconds: float
    """From the first game's opening to the last turn's end."""
    cpu_seconds: float
    megabytes: float


def measure(
    home: Path, url: str, flags: list[object], latency: float = LATENCY, under: Sequence[str] = ()
) -> Measure:
    """Run the swarm on a new journal. Every game must use up its actions, with no complaint."""
    with model_server(wandering(), latency, keep=False) as model:
        command = [*under, ARCLOOM, "swarm", "--json", "--api", url, *map(str, flags)]
        env = os.environ | model.env | {"ARCLOOM_HOME": str(home)}
        with (
            tempfile.TemporaryFile("w+") as out,
            subprocess.Popen(command, stdout=out, env=env) as p,
        ):
            *_, usage = os.wait4(p.pid, 0)
            out.seek(0)
            games = json.load(out)["games"]
    assert {(game["status"], game["reason"]) for game in games} == {("out_of_actions", "")}, games
    run, opened, turns = find_run(home), [], []
    for play in run.record.plays:
        with run.log(play) as log:
            opened.append(log.records(0, 1)[0].time)
            turns += [logged.time for logged in log.events(Turn)]
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
    cpu = usage.ru_utime + usage.ru_stime
    return Measure(len(games), len(turns), max(turns) - min(opened), cpu, megabytes)


def report(title: str, found: Measure) -> None:
    print(
        f"{title}: {found.games} games, no failures, {found.turns:,} turns in "
        f"{found.seconds:.0f} s, so {found.turns / found.seconds:.1f} a second; "
        f"{found.cpu_seconds / found.turns * 1000:.0f} ms of the swarm's CPU a turn, start "
        f"included; {found.megabytes:.0f} MB in its largest process",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games-dir", type=Path, default=FOLDER)
    parser.add_argument("--games", type=int, default=110, help="at least; seeds make up the number")
    parser.add_argument("--actions", type=int, default=30, help="one a turn")
    parser.add_argument("--no-limit", action="store_true", help="skip the run with a rate limit")
    given = parser.parse_args()
    seeds = math.ceil(given.games / len(LocalArena([given.games_dir]).games()))
    flags: list[object] = ["--seeds", seeds, "--max-actions"]
    with tempfile.TemporaryDirectory() as folder, arc_server(given.games_dir) as url:
        report("No limit", measure(Path(folder) / "free", url, [*flags, given.actions]))
        if given.no_limit:
            return
        with fault_proxy(url) as proxy:  # It only counts.
            flags += [given.actions // 2, "--rate-limit", RATE_LIMIT]
            report(f"{RATE_LIMIT} a minute", measure(Path(folder) / "limited", proxy.url, flags))
        print(f"The busiest minute had {proxy.busiest()} of {len(proxy.requests):,} requests.")
        assert proxy.busiest() <= RATE_LIMIT


if __name__ == "__main__":
    main()
