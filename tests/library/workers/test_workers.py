"""Explorers in worker processes."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from filelock import FileLock

from arcloom import resume, rewire, swarm
from arcloom.api import prepare
from arcloom.games import FOLDER
from arcloom.log.events import Notice
from arcloom.rewiring.edits import SetModel
from arcloom.run.runs import find_run
from arcloom.runtime.budget import Budget
from arcloom.workers.pool import Pool
from arcloom.workers.processes import WorkerProcess
from tests.support.model import model_server
from tests.support.playing import log_of, started, wait_until
from tests.support.proxy import fault_proxy
from tests.support.servers import arc_server
from tests.support.swarms import audit, graph_with, wandering


@pytest.mark.slow
def test_a_script_with_no_main_guard_plays_once_and_as_threads_would():
    graph = graph_with("print('worker', os.getpid())")
    Path("script.py").write_text(
        "import arcloom, os\n"
        "print('script', os.getpid())\n"
        f"arcloom.swarm(name='far', graph={graph!r}, max_actions=30, workers=2, fresh=True)\n"
    )
    done = subprocess.run([sys.executable, "script.py"], capture_output=True, text=True)
    _, script = done.stdout.split()
    workers = set(done.stderr.split()) - {"worker"}
    assert workers and script not in workers
    assert resume("far").games == swarm(graph=graph, max_actions=30, workers=1, fresh=True).games


@pytest.mark.slow
def test_a_game_that_kills_its_workers_fails_alone(home):
    graph = graph_with("'tile' in str(runtime.context.folder) and os.kill(os.getpid(), 9)")
    with arc_server(FOLDER) as url, fault_proxy(url) as proxy:
        keys, tile, trek = swarm(graph=graph, api=proxy.url, max_actions=30, workers=3).games
        run = find_run(home)
        assert sorted(audit(run, proxy).values()) == [0, 30, 30]
    assert (keys.status, tile.status, trek.status) == ("out_of_actions", "failed", "out_of_actions")
    assert "exit code -9" in tile.reason


@pytest.mark.slow
def test_workers_stop_at_sigterm_and_die_with_a_killed_driver(home):
    env = {"ARCLOOM_PACE": "0.05"}
    flags = ("--game", "keys,trek", "--name", "cut", "--workers", 2, "--json")
    with started("swarm", *flags, env=env) as process:
        wait_until((home / "runs/cut/run.json").exists)
        with log_of("cut", "keys") as log:
            wait_until(lambda: log.last() > 0)
            process.send_signal(signal.SIGTERM)
            out, _ = process.communicate()
            assert [game["status"] for game in json.loads(out)["games"]] == ["stopped"] * 2
            assert log.pending() is None
            stopped_at = log.last()
    with started("resume") as process, log_of("cut", "keys") as log:
        wait_until(lambda: log.last() > stopped_at)
        os.kill(process.pid, signal.SIGKILL)
        process.communicate(timeout=30)  # Workers hold its standard error for as long as they live.
    with FileLock(home / "runs/cut/keys-0/lock", timeout=5):
        assert not find_run(home).is_live()


@pytest.mark.slow
def test_a_game_on_a_copy_of_its_files_can_be_compacted(monkeypatch):
    monkeypatch.setattr(WorkerProcess, "shares_disk", False)  # As on a Ray cluster.
    tiered = {"graph": "tiered", "explorer_actions": 1, "context_window": 8_000}
    with model_server(wandering()) as model:
        result = swarm(["keys", "trek"], max_actions=6, workers=2, **tiered, **model.settings)
    assert [game.status for game in result.games] == ["out_of_actions"] * 2
    assert any(request.get("tool_choice") == "none" for request in model.requests)


@pytest.mark.slow
def test_under_a_cap_a_worker_refuses_a_model_with_no_price():
    settings = {"max_cost": 1, "openai_base_url": "http://127.0.0.1:1"}
    prepared = prepare(["keys", "trek"], name="capped", max_actions=1, workers=2, **settings)
    rewire("capped", SetModel(model="openai:mine"), wait=0)
    prepared.drive()
    with log_of("capped", "keys") as log:
        assert "needs the price of openai:mine" in log.events(Notice)[0].event.text


def test_a_game_cannot_start_a_run(home):
    graph = graph_with("import arcloom; arcloom.play()")
    (game,) = swarm(["keys"], graph=graph, max_actions=1, name="outer").games
    assert (game.status, game.actions) == ("failed", 0) and "can't start a run" in game.reason
    assert [folder.name for folder in (home / "runs").iterdir()] == ["outer"]


@pytest.mark.slow
def test_planners_share_a_process_until_there_are_too_many(monkeypatch):
    workers = []

    def new_worker():
        workers.append(WorkerProcess())
        return workers[-1]

    monkeypatch.setattr("arcloom.workers.placement.WorkerProcess", new_worker)
    monkeypatch.setattr("arcloom.workers.placement._cores", lambda: 8)
    monkeypatch.setattr("arcloom.workers.placement.GAMES_A_PROCESS", 2)
    with model_server(wandering()) as model:
        swarm(["keys", "trek"], max_actions=2, **model.settings)
        assert not workers
        result = swarm(max_actions=2, **model.settings)
    assert len(workers) == 2 and [game.actions for game in result.games] == [2, 2, 2]


def test_no_game_starts_in_a_worker_that_a_stuck_one_holds():
    pool, budget = Pool(object, size=1), Budget()
    stuck, early, late = "stuck", "early", "late"
    with pool._least_busy(stuck, budget) as held:
        with pool._least_busy(early, Budget()) as worker:
            assert worker is held
        budget.stop_by = 0
        with pool._least_busy(late, Budget()) as worker:
            assert worker is not held
