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
from arcloom.rewiring.presets import PRESETS
from tests.support.command import command
from tests.support.proxy import loopback_server
from tests.support.servers import arc_server


class Here(launcher.Installed):
    uses_python = True

    def __init__(self, **variables):
        self.python, self.folder = Path(sys.executable), Path()
        self.variables = os.environ | variables


def test_a_new_environment_sees_none_of_the_notebooks_packages(tmp_path):
    python = launcher.new_environment(tmp_path / "new")
    script = "import importlib.util, sys; print(sys.prefix, importlib.util.find_spec('numpy'))"
    seen = subprocess.check_output([python, "-I", "-c", script], text=True)
    assert seen == f"{tmp_path / 'new'} None\n"


def test_the_bundle_is_found_wherever_it_is_mounted(tmp_path, monkeypatch):
    monkeypatch.setenv("ARCLOOM_BUNDLE", str(tmp_path / "input"))
    with pytest.raises(RuntimeError, match="Add the dataset"):
        launcher.find_bundle()
    (folder := tmp_path / "input/datasets/me/bundle").mkdir(parents=True)
    (folder / launcher.MANIFEST).write_text(json.dumps({"version": 2, "wheels": {"3.99": []}}))
    with pytest.raises(RuntimeError, match="--python"):
        launcher.Installed(launcher.find_bundle(), tmp_path, {})


def test_a_gateway_is_waited_for_but_not_for_ever(monkeypatch):
    monkeypatch.setattr(launcher, "POLL_SECONDS", 0.01)
    replies = [None, (503, b"", None), (200, b"[]", None)]
    with loopback_server(lambda *_: replies.pop(0) if replies else (503, b"", None)) as url:
        assert launcher.wait_for(lambda: launcher.status_of(url, {}) == 200, time.time() + 60)
        assert not replies
        with pytest.raises(RuntimeError, match="never answered"):
            launcher.compete(Here(), url, time.time() + 0.1)


def test_games_do_not_wait_for_a_model_server_that_died():
    with loopback_server(lambda *_: (503, b"", None)) as url, launcher.serving("exit 1") as alive:
        launcher.await_model(installed := Here(OPENAI_BASE_URL=url), alive, time.time() + 600)
    assert installed.variables["ARCLOOM_MODEL_PATIENCE"] == "0"


def test_a_process_is_stopped_at_the_deadline():
    assert Here().run("-c", "import time; time.sleep(60)", deadline=time.time() + 0.2) < 0


@pytest.mark.slow
@pytest.mark.parametrize("holds", [True, False])
def test_the_rehearsal_warns_when_the_sandbox_does_not_hold(holds, monkeypatch, capsys):
    check = launcher.SANDBOX_CHECK.replace("find_leak()", f"find_leak(confined={holds})")
    monkeypatch.setattr(launcher, "SANDBOX_CHECK", check)
    launcher.rehearse(Here())
    said = capsys.readouterr()
    assert ("WITHOUT PYTHON" in said.err) == ("code inside it could" in said.out) == (not holds)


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
    spec = PRESETS["explorer"].model_dump()
    spec["nodes"]["compare"] = {"use": "crash.py:once"}
    Path("graph.json").write_text(json.dumps(spec))
    installed = Here(ARCLOOM_GRAPH="graph.json", ARCLOOM_MAX_ACTIONS="5", ARCLOOM_WORKERS="1")
    with arc_server(FOLDER, competition=True) as url:
        launcher.compete(installed, url, time.time() + 600)
    shown = command("runs", "show", "--json").json
    assert Path("crashed").exists() and shown["record"]["scorecard"]["total_actions"] == 15
    assert {game["status"] for game in shown["games"]} == {"out_of_actions"}
