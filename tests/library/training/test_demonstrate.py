"""`arcloom games demonstrate`."""

import json
import re
import shutil
from pathlib import Path

import pytest

from arcloom.arena.recordings import Trace, write_trace
from arcloom.games import FOLDER
from tests.support.command import command
from tests.support.playing import solution
from tests.support.solutions import SOLUTIONS


@pytest.fixture(autouse=True)
def games():
    for game in ("keys", "tile"):
        shutil.copytree(FOLDER / game, f"games/{game}")
        trace = Trace(f"{game}-v1", tuple(solution(game)), len(SOLUTIONS[game]))
        write_trace(Path(f"games/{game}/v1/solution.json"), trace)


def demonstrated(*flags):
    said = command("games", "demonstrate", "games", "--out", "out", *flags)
    assert said.out.strip() == "out/sft.jsonl", said.err
    return list(map(json.loads, Path("out/sft.jsonl").read_text().splitlines())), said.err


def batches(row):
    calls = [call for message in row["messages"] for call in message.get("tool_calls", ())]
    return [call["function"]["arguments"]["steps"] for call in calls]


def test_they_win_in_batches_and_predict_only_what_they_have_seen():
    (keys, tile), _ = demonstrated()
    assert (sum(keys["rewards"]), sum(tile["rewards"])) == (3, 4) and "images" not in keys
    assert sum(map(len, batches(keys))) == len(solution("keys")) > 2 * len(batches(keys))
    tried = set()
    for batch in batches(keys):
        assert all(step["action"] in tried for step in batch if step["expect"] != "change")
        tried |= {step["action"] for step in batch}
    assert "move" in str(batches(keys)) and "missed" not in str(keys["messages"][1:])
    assert not Path(".arcloom").exists()


def test_long_ones_are_cut_between_turns_and_each_piece_begins_with_the_board():
    shutil.rmtree("games/tile")
    flags = ("--graph", "lean", "--disguise", "--max-pictures", 9)
    (whole,), _ = demonstrated(*flags)
    pieces, _ = demonstrated(*flags, "--max-length", 4_000)
    assert len(pieces) > 2
    assert [batch for piece in pieces for batch in batches(piece)] == batches(whole)
    briefings = [message["content"][0]["text"] for message in whole["messages"][1::2]]
    for piece in pieces:
        system, opening, *_, last = piece["messages"]
        assert (system, last["role"]) == (whole["messages"][0], "assistant")
        text, *pictures = opening["content"]
        status = re.search(rf"Step {piece['steps'][0]}\. Level.*", text["text"])[0]
        assert status in briefings[whole["steps"].index(piece["steps"][0])]
        assert pictures and text["text"].count("map: row R") == 1
        assert json.dumps(piece["messages"]).count('{"type": "image"}') == len(piece["images"])


def test_a_wrong_solution_is_left_out_and_other_files_are_left_alone():
    write_trace(Path("games/keys/v1/solution.json"), Trace("keys-v1", tuple(solution("keys")[:3])))
    rows, warned = demonstrated()
    assert [row["game_id"] for row in rows] == ["tile-v1"] and "keys-v1 is left out" in warned
    Path("README.md").write_text("Mine.")
    assert command("games", "demonstrate", "games", "--out", ".").code == 2
    assert Path("README.md").read_text() == "Mine." and not Path("sft.jsonl").exists()
    assert "solution.json" in command("games", "demonstrate", FOLDER).err


def test_a_small_window_keeps_what_was_played_until_it_filled(monkeypatch):
    shutil.rmtree("games/tile")
    monkeypatch.setenv("ARCLOOM_CONTEXT_WINDOW", "4000")
    (row,), warned = demonstrated("--graph", "lean")
    played = sum(map(len, batches(row)))
    assert played < len(solution("keys")) and f"ends after {played} actions" in warned
