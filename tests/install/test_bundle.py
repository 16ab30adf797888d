"""A project from `arcloom new` is edited, used and bundled, and its notebook meets a gateway."""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from pathlib import Path

import pytest

from arcloom.games import FOLDER
from arcloom.run.runs import Run
from tests.support.command import command
from tests.support.containers import on_machine
from tests.support.model import call, current_step, following, model_server, texts
from tests.support.playing import solution, wait_until
from tests.support.proxy import fault_proxy
from tests.support.servers import arc_server

KEY = "sk-0123456789abcdefghij"
EDIT = "This line was added to the project."
LESSON = "Doors open to keys."
# `iniconfig` came with pytest, and is none of arcloom's own dependencies.
MINE = {
    "hints.md": "Mind the doors.",
    "mine/mylib/__init__.py": "",
    "mine/mylib/words.py": "import iniconfig\nWORDS = 'From mylib: 3'",
    "mine/agent.py": """
from langgraph.graph import END, START, StateGraph
from arcloom import Context, State, nodes
from mylib.words import WORDS

def mine(state):
    return {"briefing": [WORDS]}

graph = StateGraph(State, context_schema=Context)
graph.add_sequence([nodes.vision, nodes.delta, mine, nodes.plan, nodes.tools])
graph.add_edge(START, "vision")
graph.add_conditional_edges("tools", nodes.acted, {True: END, False: "plan"})
""",
    # The faked clock: it is ahead by as many seconds as a file has bytes.
    "sitecustomize.py": """
import os, time
time.time = lambda real=time.time: real() + os.stat(os.environ["CLOCK"]).st_size
""",
}
# In a model server's place: it loads until a file appears, and dies when another does.
SERVE = """
import os, select, socket, sys, threading, time
os.chdir(sys.argv[1])
while not os.path.exists("loaded"):
    time.sleep(0.1)

def relay(one, other):
    while True:
        for source in select.select([one, other], [], [])[0]:
            data = source.recv(65536)
            if os.path.exists("dying"):
                os.rename("dying", "died")
                os._exit(1)
            if not data:
                return one.close()
            (other if source is one else one).sendall(data)

listener = socket.create_server(("127.0.0.1", int(sys.argv[2])))
while True:
    ends = listener.accept()[0], socket.create_connection(("127.0.0.1", int(sys.argv[3])))
    threading.Thread(target=relay, args=ends, daemon=True).start()
"""
# What a notebook's kernel does, on a Python that can't make an environment by the usual means.
RUN_CELLS = """
import json, sys
sys.modules.update(venv=None, ensurepip=None, pip=None)
names = {}
for cell in json.load(open(sys.argv[1]))["cells"]:
    if cell["cell_type"] == "code":
        exec(cell["source"], names)
"""


def newest_python():
    """Kaggle's 3.13 where this machine has it, and its version."""
    found = subprocess.run(["uv", "python", "find", "--system", "3.13"], capture_output=True)
    ours = sys.executable, "{}.{}".format(*sys.version_info)
    return ours if found.returncode else (found.stdout.decode().strip(), "3.13")


def run_notebook(bundle, python, **variables):
    """With no index, and as root no Landlock. Returns its output and its new working folder."""
    (working := Path(f"working{len(variables)}")).mkdir()
    variables |= {"PATH": "", "HOME": str(Path("empty").resolve())}
    words = [Path(python).resolve(), "-I", "-S", "-c", RUN_CELLS, bundle / "submission.ipynb"]

    def run():
        return subprocess.check_output(words, cwd=working, env=variables, text=True, timeout=300)

    return on_machine("no Landlock" if os.geteuid() == 0 else None, run), working


def everything_in(bundle):
    for path in bundle.rglob("*.*"):
        yield path.name, path.read_bytes()
    for path in bundle.glob("dataset/arcloom-*"):
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                yield from ((Path(name).name, archive.read(name)) for name in archive.namelist())


def opened(home):
    """By the logs, since a clock that jumped any sooner would date an opening after the jump."""
    if not (home / "runs/competition/run.json").exists():
        return 0
    run, count = Run.open(home / "runs/competition"), 0
    for play in run.record.plays:
        with run.log(play) as log:
            count += log.last() >= 0
    return count


def uv_run(*words):
    run = ["uv", "run", "--no-active", "--no-compile-bytecode", *map(str, words)]
    return subprocess.check_output(run, cwd="project", text=True)


@pytest.fixture
def project(tmp_path):
    assert command("new", "project").code == 0
    with Path("project/prompts/planner.md").open("a") as prompt:
        prompt.write(f"\n{EDIT}\n")
    assert "passed" in uv_run("pytest")
    return tmp_path / "project"


def test_a_model_that_loads_for_long_and_dies_once_plays_every_game(project, tmp_path, home):
    for name, text in MINE.items():
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text(text)
    for version in "abc":
        about = shutil.copytree(FOLDER / "keys/v1", tmp_path / "games/keys" / version)
        about /= "metadata.json"
        about.write_text(about.read_text().replace("keys-v1", f"keys-{version}"))
    (weights := tmp_path / "input/models/org/qwen/transformers/27b/1").mkdir(parents=True)
    (weights / "serve.py").write_text(SERVE)
    (clock := tmp_path / "clock").touch()
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (python, version), moves, may_die = newest_python(), solution("keys"), []

    def script(request):
        if "42042" not in "".join(texts(request)):
            return call("python", code="print(6 * 7007)")
        if may_die and current_step(request) > 0:
            may_die.pop().touch()
        return following(moves, batch=25)(request)

    with (
        arc_server("games", competition=True) as url,
        fault_proxy(url) as gateway,
        model_server(script) as model,
        ThreadPoolExecutor() as thread,
    ):
        (project / ".env").write_text(
            f"OPENAI_BASE_URL=http://127.0.0.1:{port}/v1\nOPENAI_API_KEY={KEY}\n"
            "ARCLOOM_MODEL=openai:scripted\nARCLOOM_TEMPERATURE=0.6\nARCLOOM_WORKERS=3\n"
        )
        upstream = model.url.rpartition(":")[2].partition("/")[0]
        with (project / "pyproject.toml").open("a") as file:
            file.write(
                '[tool.arcloom.bundle]\nkaggle-model = "org/qwen/transformers/27b/1"\n'
                f"serve = '{sys.executable} -IS $MODEL/serve.py $MODEL {port} {upstream}'\n"
            )
        uv_run("arcloom", "journal", "add", LESSON)
        flags = ["--gateway", gateway.url, "--python", version, "--hints", "hints.md", "--journal"]
        flags += ["--include", "sitecustomize.py", "--graph", "mine/agent.py:graph"]
        uv_run("arcloom", "bundle", "--out", bundle := tmp_path / "input/bundle", *flags)
        for name, content in everything_in(bundle):
            assert name not in (".env", "journal.db") and KEY.encode() not in content
        project.rename(tmp_path / "gone")
        kaggle = {"ARCLOOM_BUNDLE": str(tmp_path / "input"), "CLOCK": str(clock)}

        (weights / "loaded").touch()
        said, working = run_notebook(bundle / "notebook", python, **kaggle)
        print(said)
        assert "with Python (--sandbox on)" in said and "each of 110 games" in said
        [saved] = working.iterdir()
        assert saved.name == "submission.parquet" and not gateway.requests
        assert saved.read_bytes().startswith(b"PAR1") and b"end_of_game" in saved.read_bytes()

        (weights / "loaded").unlink()
        may_die.append(weights / "dying")
        rerun = {"KAGGLE_IS_COMPETITION_RERUN": "1", "ARCLOOM_HOME": str(home := home / "rerun")}
        began, jumps = time.monotonic(), []
        running = thread.submit(run_notebook, bundle / "notebook", python, **kaggle, **rerun)
        try:
            for games in (1, 2, 3):
                wait_until(lambda n=games: opened(home) == n or running.done(), seconds=120)
                if games < 3:
                    jumps.append(time.monotonic())
                    os.truncate(clock, 600 * games)
        finally:
            (weights / "loaded").touch()
        said, working = running.result()
        print(said)

    def faked(at):
        return at - began + 600 * sum(jump < at for jump in jumps)

    commands = [faked(sent.at) for sent in gateway.applied]
    assert commands[0] < 300 and max(b - a for a, b in pairwise(commands)) < 900
    assert (weights / "died").exists() and not list(working.iterdir())
    told = "\n".join(texts(model.requests[-1]))
    assert all(words in told for words in (EDIT, LESSON, "Mind the doors.", "From mylib: 3"))
    assert model.requests[0]["temperature"] == 0.6
    card = json.loads((home / "runs/competition/run.json").read_text())["scorecard"]
    assert card["competition_mode"] and card["score"] == 100
    assert card["total_actions"] == 3 * len(moves)
