"""The CPU that a sweep of three arms takes, against the same three as swarms.

    python -m benchmarks.sweep

Each arm is 110 plays of two bundled games, by a scripted model that answers at once. The figures
count the command and its workers, and not the model's server. The fewer the actions, the more the
sweep's own work weighs.
"""

import argparse
import os
import resource
import subprocess
import tempfile
from pathlib import Path

from tests.support.model import model_server
from tests.support.playing import ARCLOOM
from tests.support.swarms import wandering

TEMPERATURES = (0, 1, 2)


def cpu_seconds(arguments, env):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([ARCLOOM, *map(str, arguments)], env=env, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main(seeds, actions):
    with tempfile.TemporaryDirectory() as home, model_server(wandering(), keep=False) as model:
        given = {"HOME": home, "SEEDS": seeds, "MAX_ACTIONS": actions}
        env = os.environ | model.env | {f"ARCLOOM_{name}": str(it) for name, it in given.items()}
        arms = "".join(f"[arms.t{heat}]\ntemperature = {heat}\n" for heat in TEMPERATURES)
        (file := Path(home, "three.toml")).write_text(f'games = ["keys", "tile"]\n{arms}')
        sweep = cpu_seconds(["sweep", file], env)
        swarms = sum(
            cpu_seconds(["swarm", "keys", "tile", "--temperature", heat], env)
            for heat in TEMPERATURES
        )
    print(
        f"3 arms of {2 * seeds} plays of {actions} actions: {sweep:.0f} s of CPU as a sweep, and "
        f"{swarms:.0f} s as three swarms, so {sweep / swarms:.2f} times"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=55)
    parser.add_argument("--actions", type=int, default=5)
    main(**vars(parser.parse_args()))
