"""How a run's files grow with its actions, and what it costs to resume one.

Run from the checkout: python -m benchmarks.growth --games-dir DIR --game ls20
Times are CPU times, without Python's start and imports.
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from arcloom import play, resume
from arcloom.arena.local import LocalArena
from arcloom.games import FOLDER
from arcloom.run.runs import Run, find_run
from tests.support.model import model_server
from tests.support.swarms import wandering


def bytes_an_action(run: Run) -> float:
    with run.log(run.one_play()) as log:
        actions = log.last()
    return sum(path.stat().st_size for path in run.folder.rglob("*") if path.is_file()) / actions


def engine_seconds(run: Run, games: Path) -> float:
    """For the run's actions, with nothing of ours but the session around the toolkit's engine."""
    only = run.one_play()
    with run.log(only) as log:
        actions = [record.action for record in log.records()]
    session = LocalArena([games]).session(only.game, only.seed)
    return _cpu_seconds(lambda: [session.send(action) for action in actions])


def _cpu_seconds(work: Callable[[], object]) -> float:
    began = time.process_time()
    work()
    return time.process_time() - began


def measure(title: str, game: str, games: Path, sizes: list[int], **settings: object) -> None:
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        play(game, games_dir=games, home=home, max_actions=sizes[0], **settings)
        run = find_run(home)
        engine = engine_seconds(run, games)
        resumed = _cpu_seconds(lambda: resume(home=home, max_actions=sizes[0] + 1))
        print(
            f"{title}: resuming {sizes[0]:,} actions takes {resumed:.1f} s, "
            f"{resumed / engine:.2f} times the engine's {engine:.1f} s"
        )
        for size in sizes:
            (result,) = resume(home=home, max_actions=size).games
            each = bytes_an_action(run) / 1000
            print(f"{title}: {each:.2f} kB an action at {result.actions:,}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games-dir", type=Path, default=FOLDER)
    parser.add_argument("--game", default="keys")
    parser.add_argument("--actions", type=int, nargs="+", default=[2_000, 20_000])
    parser.add_argument("--batch", type=int, default=10, help="the scripted planner's, each turn")
    parser.add_argument("--only", choices=["explorer", "planner"])
    given = parser.parse_args()
    what = (given.game, given.games_dir, given.actions)
    if given.only != "planner":
        measure("Explorer", *what)
    if given.only != "explorer":
        with model_server(wandering(given.batch), keep=False) as model:
            measure(f"Planner, {given.batch} actions a turn", *what, **model.settings)


if __name__ == "__main__":
    main()
