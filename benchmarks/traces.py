"""Winning traces through the whole planner graph, against the toolkit's REST server.

python -m benchmarks.traces GAMES_DIR TRACES_DIR

A scripted model plays each trace, so this proves the plumbing and says nothing of skill.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from arcloom import play
from arcloom.arena.recordings import read_actions
from arcloom.run.runs import find_run
from tests.support.model import following, model_server
from tests.support.servers import arc_server


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", type=Path)
    parser.add_argument("traces", type=Path)
    given = parser.parse_args()
    levels = wrong = 0
    with tempfile.TemporaryDirectory() as home, arc_server(given.games) as url:
        for path in sorted(given.traces.glob("*.json")):
            trace = read_actions(path, print)
            with model_server(following(trace.actions, batch=25), keep=False) as model:
                (ours,) = play(trace.game_id, api=url, home=home, **model.settings).games
            (theirs,) = find_run(Path(home)).record.scorecard["environments"][0]["runs"]
            fields = ("score", "actions", "level_actions", "levels_completed")
            equal = all(getattr(ours, field) == theirs[field] for field in fields)
            levels += ours.levels_completed
            wrong += not (equal and ours.status == "won")
            print(
                f"{ours.game_id}: {ours.status}, {ours.levels_completed} levels,"
                f" {ours.actions} actions, score {ours.score:.2f},"
                f" scorecard {'equal' if equal else 'DIFFERS'} {ours.reason}",
                flush=True,
            )
    print(f"{levels} levels won; {wrong} games lost or scored differently")
    sys.exit(bool(wrong))


if __name__ == "__main__":
    main()
