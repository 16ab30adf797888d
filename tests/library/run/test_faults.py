"""Games and nodes that never return, logs that are damaged, and output that isn't ours."""

import json
import os
import shutil
import sqlite3
from pathlib import Path

import pytest

from arcloom import UserError, play, resume, swarm
from arcloom.games import FOLDER
from arcloom.results import result_of
from arcloom.run.runs import find_run
from tests.support.playing import arcloom
from tests.support.swarms import graph_with

GAME = """
import os, re, time
from arcengine import ARCBaseGame, Camera, Level

class {name}(ARCBaseGame):
    def __init__(self):
        super().__init__("{name}", [Level()], Camera(), available_actions=[1])

    def step(self):
        if self.action.id.value:
            {step}
        self.complete_action()
"""
SPIN, SLEEP = "while True: pass", "time.sleep(9_999)"


def games_with(**steps):
    """A folder with keys, and before it a game for each of `steps`."""
    shutil.copytree(FOLDER / "keys", "games/keys")
    for name, step in steps.items():
        (folder := Path("games", name)).mkdir()
        (folder / f"{name}.py").write_text(GAME.format(name=name.title(), step=step))
        (folder / "metadata.json").write_text(json.dumps({"game_id": f"{name}-1"}))
    return "games"


@pytest.fixture
def hasty(monkeypatch):
    monkeypatch.setattr("arcloom.run.watchdog.GRACE_SECONDS", 0.5)
    monkeypatch.setattr("arcloom.runtime.budget.OVERDUE_SECONDS", 0.1)


@pytest.mark.parametrize("workers", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_games_that_never_return_fail_alone(workers, hasty):
    folder = games_with(aaaa=SPIN, bbbb=SLEEP)
    timeout = 0.5 if workers == 1 else 4  # A new worker's first action imports the engine.
    *bad, good = swarm(games_dir=folder, workers=workers, game_timeout=timeout, max_actions=5).games
    assert (good.status, good.actions) == ("out_of_actions", 5)
    for game, name in zip(bad, ("aaaa", "bbbb"), strict=True):
        assert game.status == "failed" and f"{name}-1 didn't return from ACTION1" in game.reason
        assert f"{name}.py, line 11" in game.reason


@pytest.mark.slow
def test_a_game_that_never_returns_neither_outlasts_the_deadline_nor_keeps_its_place(hasty):
    folder = games_with(aaaa=SLEEP)
    limits = {"max_time": 6, "max_actions": 5, "game_timeout": 9_999}
    bad, good = swarm(games_dir=folder, workers=1, **limits).games
    assert (bad.status, good.actions) == ("failed", 5) and "before the run ended" in bad.reason


@pytest.mark.parametrize("body", [SPIN, f"import time; {SLEEP}"])
def test_a_node_that_never_returns_is_named_and_the_game_can_be_resumed(body, hasty):
    graph = graph_with(f"if not os.path.exists('mended'):\n        {body}")
    (game,) = play("keys", graph=graph, node_timeout=3, max_actions=3).games
    assert game.status == "failed" and "The node mine didn't return" in game.reason
    assert "nodes.py, line 4" in game.reason
    Path("mended").touch()
    assert resume(node_timeout=60).games[0].actions == 3


BRANCHES = f"""import time
from langgraph.graph import START, StateGraph
from arcloom import State, nodes
def asleep(state):
    {SLEEP}
graph = StateGraph(State).add_node(asleep).add_node(nodes.vision).add_node(nodes.explore)
graph.add_edge(START, "asleep").add_edge(START, "vision").add_edge(["asleep", "vision"], "explore")
"""


@pytest.mark.slow
def test_a_stuck_parallel_branch_is_named_and_the_process_still_ends():
    Path("branches.py").write_text(BRANCHES)
    done = arcloom("play", "--graph", "branches.py", "--node-timeout", 3, timeout=120)
    assert done.returncode == 1 and "The node asleep didn't return" in done.stderr
    assert "branches.py, line 5" in done.stderr


@pytest.mark.slow
def test_a_game_that_freezes_its_worker_takes_no_other_with_it(monkeypatch):
    monkeypatch.setattr("arcloom.workers.placement._cores", lambda: 2)
    monkeypatch.setattr("arcloom.workers.pool.MAX_LOSSES", 1)
    monkeypatch.setattr("arcloom.workers.pool.FROZEN_SECONDS", 8)
    monkeypatch.setattr("arcloom.workers.processes.EXIT_SECONDS", 0.1)
    folder = games_with(aaaa="re.match('(a*)*b', 'a' * 99)")
    bad, good = swarm(games_dir=folder, node_timeout=5, max_actions=5).games
    assert (bad.status, good.actions) == ("failed", 5) and "was silent" in bad.reason


@pytest.mark.slow
def test_what_a_game_writes_to_standard_output_stays_out_of_the_json():
    folder = games_with(aaaa="os.write(1, b'noise')")
    done = arcloom("play", "aaaa", "--games-dir", folder, "--max-actions", 1, "--json")
    assert json.loads(done.stdout)["games"][0]["actions"] == 1 and "noise" in done.stderr


def with_a_bad_frame(path):
    with sqlite3.connect(path) as connection:
        connection.execute("UPDATE steps SET frames = x'00' WHERE step = 1")
    connection.close()


DAMAGE = {
    "missing": Path.unlink,
    "empty": lambda path: os.truncate(path, 0),
    "cut short": lambda path: os.truncate(path, 9_000),
    "overwritten": lambda path: path.write_bytes(b"?" * 9_000),
    "a bad frame": with_a_bad_frame,
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_the_other_games_go_on_and_the_damaged_log_is_named(damage, home):
    swarm(["keys", "trek"], name="hurt", max_actions=2, workers=1)
    DAMAGE[damage](path := home / "runs/hurt/keys-0/log.db")
    keys, trek = resume(max_actions=4).games
    assert (keys.status, trek.actions) == ("failed", 4) and str(path) in keys.reason
    assert path.exists() == (damage != "missing")


def test_a_game_whose_log_is_empty_does_not_start_again(home):
    play("keys", name="hurt", max_actions=2)
    os.truncate(path := home / "runs/hurt/keys-0/log.db", 0)
    with pytest.raises(UserError, match=r"keys-0/log\.db: it is missing or empty"):
        resume(max_actions=4)
    assert path.stat().st_size == 0


def test_a_read_only_home_is_read_and_left_as_it_is(home, monkeypatch):
    played = play("keys", max_actions=2)
    monkeypatch.setattr(os, "access", lambda *_: False)  # Permissions don't bind root.
    run = find_run(home)
    with run.reading(run.one_play()) as log:
        assert len(list(log.steps())) == 3 and not list(home.rglob("log.db-*"))
    assert result_of(run) == played
