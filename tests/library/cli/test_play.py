"""`arcloom play`, as a user runs it."""

import json
import os
import pty
import signal
import subprocess
import sys

import pytest

from arcloom import UserError, play, swarm
from arcloom.games import FOLDER
from arcloom.run.runs import find_run
from tests.support.command import command
from tests.support.model import following, model_server
from tests.support.playing import ARCLOOM, arcloom, log_of, solution, started, wait_until
from tests.support.servers import arc_server
from tests.support.solutions import SOLUTIONS


@pytest.mark.slow
def test_with_no_setup_the_explorer_wins_levels_and_says_who_plays():
    done = arcloom("play")
    assert done.returncode == 0
    assert "No model is set, so the explorer plays" in done.stderr
    assert "level 1 won in" in done.stdout
    assert "\x1b" not in done.stdout


@pytest.mark.slow
def test_json_is_all_that_is_printed():
    result = json.loads(arcloom("play", "TILE", "--json", "--max-actions", 1, "--seed", 4).stdout)
    (game,) = result["games"]
    promised = {
        "game_id": "tile-v1",
        "seed": 4,
        "status": "out_of_actions",
        "levels_completed": 0,
        "win_levels": 4,
        "actions": 1,
        "level_actions": [1],
        "score": 0,
        "model_calls": 0,
        "input_tokens": 0,
        "cached_tokens": 0,
        "output_tokens": 0,
    }
    assert promised.items() <= game.items()


@pytest.mark.slow
def test_a_terminal_gets_a_live_board():
    screen, terminal = pty.openpty()
    words = [ARCLOOM, "play", "--max-actions", "30"]
    with subprocess.Popen(words, stdout=terminal, env=os.environ | {"TERM": "xterm-256color"}):
        os.close(terminal)
        shown = b""
        while b"levels won" not in shown:
            shown += os.read(screen, 65536)
    os.close(screen)
    assert "▀" in shown.decode()


@pytest.mark.slow
def test_ctrl_c_stops_cleanly(home):
    with started("play", "--name", "cut", "--pace", 0.2, "--json") as process:
        wait_until((home / "runs/cut/run.json").exists)
        with log_of("cut") as log:
            wait_until(lambda: log.last() > 0)
            process.send_signal(signal.SIGINT)
            out, errors = process.communicate()
            assert log.pending() is None
    assert (process.returncode, json.loads(out)["games"][0]["status"]) == (0, "stopped")
    assert "arcloom resume cut" in errors
    assert "Traceback" not in errors


@pytest.mark.slow
def test_a_failed_game_exits_with_1_and_one_line_of_cause():
    with model_server(following([])) as model:
        closed = model.env
    done = arcloom("play", env=closed | {"ARCLOOM_MODEL_PATIENCE": "0"})
    assert done.returncode == 1
    assert "Check OPENAI_BASE_URL" in done.stderr


def test_bad_usage_exits_with_2_and_one_line():
    done = command("play", "kes")
    assert done.code == 2
    assert done.err == "arcloom: There is no game 'kes'. Did you mean keys?\n"


@pytest.mark.parametrize(
    ("settings", "advice"),
    [
        ({"model": "gpt"}, "PROVIDER:NAME"),
        ({"model": "openai:gpt"}, "Set OPENAI_API_KEY"),
        ({"model": "nobody:gpt"}, "nobody"),
        ({"graph": "planner"}, "needs a model"),
        ({"graph": "planer"}, "planner"),
        ({"max_actions": 0}, "--max-actions should be greater"),
        ({"max_action": 5}, "no setting 'max_action'"),
        ({"api": "localhost:8001"}, "--api should be a URL"),
        ({"api": "http://127.0.0.1:1", "games_dir": "."}, "not both"),
        ({"games_dir": "nowhere"}, "no folder"),
        ({"hints_file": "nowhere.txt"}, "Can't read the hints"),
        ({"name": "../out"}, "A run's name"),
        ({"competition": True, "seeds": 2}, "drop --seeds"),
        ({"operation_mode": "online"}, "Set ARC_API_KEY"),
        (
            {"model": "openai:mine", "openai_base_url": "http://127.0.0.1:1", "max_cost": 1},
            "needs the price",
        ),
    ],
)
def test_a_wrong_setting_is_explained_and_leaves_no_run(home, settings, advice):
    with pytest.raises(UserError, match=advice) as refused:
        play("keys", **settings)
    assert "\n" not in str(refused.value)
    assert not list(home.glob("runs/*"))


def test_a_name_is_never_reused():
    play(name="once", max_actions=1)
    with pytest.raises(UserError, match="exists"):
        play(name="once")


@pytest.fixture(scope="module")
def server():
    with arc_server(FOLDER) as url:
        yield url


@pytest.mark.parametrize("game", sorted(SOLUTIONS))
def test_the_planner_wins_over_rest_and_the_servers_scorecard_equals_ours(home, server, game):
    with model_server(following(solution(game), batch=6)) as model:
        result = play(game, api=server, tags="a, b", arc_api_key="key-123456", **model.settings)
    (ours,) = result.games
    card = find_run(home).record.scorecard
    (theirs,) = card["environments"][0]["runs"]
    assert (ours.status, ours.score, result.score) == ("won", theirs["score"], card["score"])
    assert (ours.level_actions, ours.actions) == (theirs["level_actions"], theirs["actions"])
    assert {"a", "b"} <= set(card["tags"])


def test_a_game_on_disk_is_played_there_and_the_others_over_the_api(home, server, tmp_path):
    (tmp_path / "environment_files").mkdir()
    subprocess.run(["cp", "-r", FOLDER / "tile", "environment_files"], check=True)
    swarm(arc_base_url=server, arc_api_key="key-123456", max_actions=1, workers=1)
    places = {play.game.name: play.remote for play in find_run(home).record.plays}
    assert places == {"tile": False, "keys": True, "trek": True}


def test_games_are_listed_with_what_their_baselines_are():
    assert "7 18 25 (shortest solutions)" in command("games").out


@pytest.mark.slow
def test_help_imports_none_of_the_heavy_libraries():
    heavy = "{'numpy', 'pydantic', 'langgraph'}"
    code = f"import sys, arcloom.cli.play; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
