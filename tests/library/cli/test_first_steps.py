"""What a new user types, and what the commands say to do next."""

import shutil
from pathlib import Path

import pytest
from rich.console import Console

from arcloom import play
from arcloom.cli.views import board_view
from arcloom.games import FOLDER
from arcloom.run.runs import find_run
from tests.support.command import command
from tests.support.model import Error, call, model_server


def test_the_usual_flags_give_help_and_the_version():
    assert "--max-actions" in command("play", "-h").out
    assert command("--version").out.startswith("arcloom 0.")


@pytest.mark.parametrize(
    ("typed", "games"),
    [
        ("play --game tile", ["tile-v1"]),
        ("swarm tile trek --workers 1", ["tile-v1", "trek-v1"]),
        ("swarm tile --game trek --workers 1", ["tile-v1", "trek-v1"]),
    ],
)
def test_games_are_named_with_or_without_the_flag(typed, games):
    result = command(*typed.split(), "--max-actions", 1, "--json").json
    assert [game["game_id"] for game in result["games"]] == games


def test_a_folder_of_games_is_not_passed_over_for_a_bundled_one():
    shutil.copytree(FOLDER / "tile", "mine/tile")
    said = command("play", "--games-dir", "mine")
    assert said.code == 2
    assert "Name a game" in said.err


def test_the_list_of_games_says_where_the_official_ones_are():
    assert "arcloom games pull" in command("games", "list").err
    assert not command("games", "--games-dir", FOLDER).err


def test_a_run_that_reached_its_limit_says_how_to_play_on():
    said = command("play", "--max-actions", 1, "--name", "short")
    assert "arcloom ui short" in said.err
    assert "arcloom resume short --max-actions N" in said.err
    assert command("resume", "short", "--max-actions", 2, "--json").json["games"][0]["actions"] == 2


def test_a_misspelt_setting_is_pointed_out():
    Path(".env").write_bytes(b"\xef\xbb\xbfarcloom_max_costs=5\r\n")
    said = command("play", "--max-actions", 1)
    assert said.code == 2 and "'ARCLOOM_MAX_COSTS'. Did you mean ARCLOOM_MAX_COST?" in said.err
    Path(".env").write_text("ARC_APIKEY=x\nARCLOOM_GATEWAY=x")
    said = command("play", "--max-actions", 1)
    assert said.code == 0 and said.err.count("Did you mean ARC_API_KEY?") == 1


def test_a_mistyped_model_is_mended_as_the_message_says(monkeypatch):
    def script(request):
        known = request["model"] == "right"
        return call("act", steps=[{"action": "ACTION1"}]) if known else Error(404, "No such model.")

    with model_server(script) as model:
        monkeypatch.setenv("OPENAI_BASE_URL", model.url)
        failed = command("play", "--model", "openai:rihgt", "--name", "slip", "--max-actions", 1)
        assert "arcloom graph model PROVIDER:NAME --run RUN" in failed.err
        command("graph", "model", "openai:right", "--run", "slip")
        resumed = command("resume", "--json")
    assert resumed.json["games"][0]["actions"] == 1
    assert "rihgt" not in resumed.err


def test_a_run_is_found_by_default_or_suggested():
    play(name="demo", max_actions=1)
    assert command("inspect").out.startswith("0 RESET")
    assert "Did you mean demo?" in command("runs", "show", "Demo").err


def test_a_hint_needs_no_quotes():
    play(name="demo", max_actions=1)
    assert "queued" in command("hint", "demo", "go", "left").out


def test_the_live_board_leaves_room_for_the_echo_of_ctrl_c(home):
    (game,) = play(max_actions=1).games
    run, console = find_run(home), Console(width=20)
    with run.log(run.one_play()) as log, console.capture() as shown:
        console.print(board_view(log, game, 20, 24))
    last_line = shown.get().splitlines()[-1]
    assert last_line.startswith("ACTION")
    assert len(last_line + "^C") < 20
