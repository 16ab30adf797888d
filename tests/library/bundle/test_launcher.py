"""The notebook's code, with this environment in place of one installed from wheels."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from arcloom.bundle import launcher
from arcloom.games import FOLDER
from arcloom.rewiring.presets import outlined
from tests.support.command import command
from tests.support.playing import wait_until
from tests.support.proxy import loopback_server
from tests.support.servers import arc_server


class Here(launcher.Installed):
    def __init__(self, **variables):
        self.python, self.folder = Path(sys.executable), Path()
        self.variables = os.environ | variables


def test_a_new_environment_sees_none_of_the_notebooks_packages(tmp_path):
    python = launcher.new_environment(tmp_path / "new", tmp_path)
    script = "import importlib.util, sys; print(sys.prefix, importlib.util.find_spec('numpy'))"
    seen = subprocess.check_output([python, "-I", "-c", script], text=True)
    assert seen == f"{tmp_path / 'new'} None\n"


def test_the_bundle_is_found_wherever_it_is_mounted(tmp_path, monkeypatch):
    monkeypatch.setenv("ARCLOOM_BUNDLE", str(tmp_path / "input"))
    with pytest.raises(RuntimeError, match="Add the dataset"):
        launcher.find_bundle()
    (folder := tmp_path / "input/datasets/me/bundle").mkdir(parents=True)
    (folder / launcher.MANIFEST).write_text(json.dumps({"version": 3, "wheels": {"3.99": []}}))
    with pytest.raises(RuntimeError, match="--python"):
        launcher.Installed(launcher.find_bundle(), tmp_path, {})


def test_a_gateway_is_waited_for_but_not_for_ever(monkeypatch):
    monkeypatch.setattr(launcher, "POLL_SECONDS", 0.01)
    replies = [None, (503, b"", None), (200, b"[]", None)]
    with loopback_server(lambda *_: replies.pop(0) if replies else (503, b"", None)) as url:
        assert launcher.wait_for(lambda: launcher.status_of(url, {}) == 200, time.time() + 60)
        assert not replies
        with pytest.raises(RuntimeError, match="never answered"):
            launcher.await_gateway(url, time.time() + 0.1)


@pytest.mark.parametrize(
    ("source", "place"),
    [
        ("me/wheels", "wheels"),
        ("me/wheels", "datasets/me/wheels"),
        ("org/qwen/Transformers/27b/1", "models/org/qwen/transformers/27b/1"),
    ],
)
def test_an_input_is_found_in_each_of_kaggles_layouts(source, place, monkeypatch):
    monkeypatch.setenv("ARCLOOM_BUNDLE", "input")
    with pytest.raises(RuntimeError, match=source):
        launcher.find_input(source)
    Path("input", place).mkdir(parents=True)
    assert launcher.find_input(source) == f"input/{place}"


@pytest.mark.parametrize("then", ["exit 1", "sleep 60"])
def test_a_server_that_dies_or_falls_silent_is_started_again(then, monkeypatch):
    monkeypatch.setattr(launcher, "POLL_SECONDS", 0.01)
    monkeypatch.setattr(launcher, "SILENT_SECONDS", 0.2)
    starts, replies = Path("starts"), [(200, b"[]", None)]
    with (
        loopback_server(lambda *_: replies.pop() if replies else None) as url,
        launcher.serving(f"echo $MODEL >> starts; {then}", url, {"MODEL": "here"}) as has_died,
    ):
        wait_until(lambda: starts.exists() and starts.read_text().startswith("here\nhere\n"))
        assert has_died()


def test_a_process_is_stopped_at_the_deadline():
    assert Here().run("-c", "import time; time.sleep(60)", stop_at=time.time() + 0.2) < 0


@pytest.mark.slow
def test_the_card_is_closed_even_if_no_swarm_lives_to_close_it(monkeypatch, home):
    monkeypatch.setattr(launcher, "MAX_STARTS", 1)
    Path("crash.py").write_text("import os\ndef player(seen):\n    os._exit(9)\n")
    with arc_server(FOLDER / "keys", competition=True) as url:
        launcher.compete(Here(ARCLOOM_PLAYER="crash.py:player"), url, time.time() + 600)
    record = json.loads((home / "runs/competition/run.json").read_text())
    assert record["card"] is None and record["scorecard"]["competition_mode"]


@pytest.mark.slow
def test_a_swarm_that_is_killed_is_resumed_on_its_card():
    Path("crash.py").write_text(
        "import os, pathlib\n"
        "def once(state):\n"
        "    if not pathlib.Path('crashed').exists():\n"
        "        pathlib.Path('crashed').touch()\n"
        "        os.kill(os.getpid(), 9)\n"
        "    return {}\n"
    )
    spec = outlined("explorer").model_dump()
    spec["nodes"]["compare"] = {"use": "crash.py:once"}
    Path("graph.json").write_text(json.dumps(spec))
    installed = Here(ARCLOOM_GRAPH="graph.json", ARCLOOM_MAX_ACTIONS="5", ARCLOOM_WORKERS="1")
    with arc_server(FOLDER, competition=True) as url:
        launcher.compete(installed, url, time.time() + 600)
    shown = command("runs", "show", "--json").json
    assert Path("crashed").exists() and shown["record"]["scorecard"]["total_actions"] == 15
    assert {game["status"] for game in shown["games"]} == {"out_of_actions"}
