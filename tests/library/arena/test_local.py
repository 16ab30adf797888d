import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import chain

import pytest

from arcloom.arena.errors import ArenaError, GameEnded, UserError
from arcloom.arena.local import LocalArena
from arcloom.arena.types import RESET, Action, GameInfo, GameState
from arcloom.games import FOLDER
from tests.support.solutions import SOLUTIONS

ODD_GAME = """
from arcengine import ARCBaseGame, Camera, Level

print("loading")

class Oddo(ARCBaseGame):
    def __init__(self, seed=0):
        super().__init__("oddo", [Level()], Camera(background=seed))

    def step(self):
        print("stepping")
        if self.action.id.value == 2:
            raise KeyError("a bug in the game")
        self.complete_action()
"""


def add_game(folder, source=ODD_GAME, game_id="oddo-1", **metadata):
    (place := folder / game_id).mkdir(parents=True)
    (place / "oddo.py").write_text(source)
    (place / "metadata.json").write_text(json.dumps({"game_id": game_id, **metadata}))
    return GameInfo(game_id)


def bundled(name):
    return LocalArena([FOLDER]).session(GameInfo(f"{name}-v1"))


def test_a_missing_folder_or_game_gets_advice(tmp_path):
    with pytest.raises(UserError, match="games pull"):
        LocalArena([tmp_path / "typo"])
    with pytest.raises(UserError, match="--games-dir"):
        LocalArena([tmp_path]).session(GameInfo("keys-v1"))


def test_earlier_folders_and_newer_downloads_come_first(tmp_path):
    add_game(tmp_path / "a", game_id="oddo-1", date_downloaded="2025-01-01T00:00:00Z")
    add_game(tmp_path / "a", game_id="oddo-2", date_downloaded="2025-06-01T00:00:00")
    add_game(tmp_path / "b", game_id="oddo-3", date_downloaded="2026-01-01T00:00:00Z")
    games = LocalArena([tmp_path / "a", tmp_path / "b"]).games()
    assert [game.game_id for game in games] == ["oddo-2", "oddo-1", "oddo-3"]


def test_metadata_may_have_a_bom_and_broken_metadata_is_named(tmp_path, caplog):
    shutil.copytree(FOLDER / "keys", tmp_path / "keys")
    path = tmp_path / "keys/v1/metadata.json"
    path.write_text(path.read_text(), encoding="utf-8-sig", newline="\r\n")
    (tmp_path / "metadata.json").write_text("{")
    assert [game.name for game in LocalArena([tmp_path]).games()] == ["keys"]
    assert f"Skipped {tmp_path / 'metadata.json'}" in caplog.text


@pytest.mark.parametrize("baselines", [None, [], [0], [-1], [1.5], "many", [None]])
def test_a_game_with_unusable_baselines_is_offered_without_them(tmp_path, baselines):
    add_game(tmp_path, baseline_actions=baselines)
    assert LocalArena([tmp_path]).games() == [GameInfo("oddo-1")]


@pytest.mark.parametrize(("seed", "colour"), [(7, 7), (99, 15)])
def test_a_game_gets_its_seed_and_can_neither_print_nor_leave_the_palette(
    tmp_path, capsys, seed, colour
):
    game = add_game(tmp_path)
    assert LocalArena([tmp_path]).session(game, seed).send(RESET).board[0, 0] == colour
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        ("raise KeyError('sprite')", r"KeyError: 'sprite', in .*oddo.py, line 13"),
        ("raise SystemExit(3)", "SystemExit: 3, in .*line 13"),
        ("self.camera.render = lambda _: __import__('numpy').zeros((32, 32))", "frame of 32×32"),
        ("self._available_actions = [1, 9]", "offers the action 9"),
        ("self.is_action_complete = lambda: True", "gave no frames"),
    ],
)
def test_a_fault_of_the_game_is_named(tmp_path, fault, said):
    game = add_game(tmp_path, ODD_GAME.replace('raise KeyError("a bug in the game")', fault))
    session = LocalArena([tmp_path]).session(game)
    session.send(RESET)
    with pytest.raises(ArenaError, match=f"oddo-1 has a fault at ACTION2: .*{said}") as raised:
        session.send(Action(2))
        session.send(Action(2))
    assert not isinstance(raised.value, GameEnded)


@pytest.mark.parametrize("source", ["def", "", ODD_GAME.replace("[Level()]", "[]")])
def test_a_game_that_does_not_load_is_named(tmp_path, source):
    game = add_game(tmp_path, source)
    with pytest.raises(ArenaError, match="oddo-1"):
        LocalArena([tmp_path]).session(game).send(RESET)


def test_only_reset_begins_a_game_or_revives_it():
    session = bundled("trek")
    with pytest.raises(ArenaError, match="RESET first"):
        session.send(Action(4))
    for action in (RESET, Action(4), Action(2)):
        session.send(action)
    with pytest.raises(GameEnded):
        session.send(Action(4))
    assert session.send(RESET).state == GameState.NOT_FINISHED


def test_the_environment_does_not_change_the_rules(monkeypatch):
    monkeypatch.setenv("ONLY_RESET_LEVELS", "true")
    session = bundled("tile")
    for action in (RESET, *SOLUTIONS["tile"][0]):
        session.send(action)
    assert session.send(RESET).levels_completed == 0


def test_threads_keep_their_own_clicks():
    def play(_):
        session = bundled("tile")
        return [session.send(action) for action in (RESET, *chain(*SOLUTIONS["tile"]))][-1].state

    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(play, range(32))) == {GameState.WIN}


def test_playing_skips_the_toolkits_slow_imports_and_its_env_files(tmp_path):
    (tmp_path / ".env").write_text("LEAKED=yes\n")
    script = """
import os, sys
from arcloom.games import FOLDER
from arcloom.arena.local import LocalArena
from arcloom.arena.score import game_score
from arcloom.arena.types import RESET
arena = LocalArena([FOLDER])
arena.session(arena.games()[0]).send(RESET)
print(game_score([1], [1], 1, 1), os.getenv("LEAKED"), {"flask", "matplotlib"} & set(sys.modules))
"""
    environment = os.environ | {"PYTHONPATH": str(FOLDER.parents[1])}
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env=environment)
    assert printed.split() == [b"100.0", b"None", b"set()"]
