"""Real TRL on a real small model. Run it with a Python that has arcloom's extra `train`.

It takes about half an hour of one core. ARCLOOM_TEST_TRAINING names a folder in which to keep the
games, the demonstrations and the tuned model between runs.
"""

import faulthandler
import json
import os
import shutil
import subprocess
import sys
from itertools import groupby
from pathlib import Path

import pytest

from arcloom.rewiring.spec.files import read_spec

EXAMPLES = Path(__file__).parents[2] / "examples"
# Every row repeats the prompt and the tools, and those of `lean` would double the time.
PROMPT = "Play an unknown game on a 64×64 grid. Call `act` with the available actions."
# Few games are played by clicks, and a model that sees few leaves out x and y.
MORE_CLICK_ROWS = 5


def python(*arguments):
    subprocess.run([sys.executable, *map(str, arguments)], check=True)


def has_click(line):
    replies = [message for message in json.loads(line)["messages"] if "tool_calls" in message]
    return "ACTION6" in json.dumps(replies)


@pytest.fixture(autouse=True)
def patience():
    faulthandler.cancel_dump_traceback_later()  # The suite's limit for one test is far too short.


@pytest.fixture(scope="session")
def store(tmp_path_factory):
    """It has 30 made games in `train`, 20 others in `unseen`, and the graph `short.json`."""
    pytest.importorskip("trl")
    given = os.environ.get("ARCLOOM_TEST_TRAINING")
    store = Path(given).resolve() if given else tmp_path_factory.mktemp("training")
    if not (store / "unseen").exists():
        flags = ("--out", store / "train", "--count", 50, "--seed", 7000)
        python("-m", "arcloom", "games", "make", *flags)
        (store / "unseen").mkdir()
        for game in sorted((store / "train").glob("*/"))[30:]:
            shutil.move(game, store / "unseen")
    spec = read_spec("lean").but(tools=("act",), prompts={"planner": PROMPT})
    (store / "short.json").write_text(spec.model_dump_json())
    return store


@pytest.fixture(scope="session")
def tuned(store):
    """SmolLM2 after examples/train_sft.py, on each game's first row and some with clicks."""
    faulthandler.cancel_dump_traceback_later()
    if not (store / "demos").exists():
        flags = ("--out", store / "demos", "--graph", store / "short.json", "--max-length", 900)
        python("-m", "arcloom", "games", "demonstrate", store / "train", *flags)
    if not (store / "tuned" / "model.safetensors").exists():
        shutil.copytree(store / "demos", store / "few", dirs_exist_ok=True)
        lines = (store / "demos" / "sft.jsonl").read_text().splitlines(keepends=True)
        few = []
        for _, (first, *later) in groupby(lines, lambda line: json.loads(line)["game_id"]):
            few += [first, *[line for line in later if has_click(line)][:MORE_CLICK_ROWS]]
        (store / "few" / "sft.jsonl").write_text("".join(few))
        python(EXAMPLES / "train_sft.py", store / "few", "--out", store / "tuned")
    return store / "tuned"
