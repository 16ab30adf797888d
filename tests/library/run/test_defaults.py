"""Defaults that can't give a surprise bill, and a record of all that decides a run's play."""

import json
import random
from pathlib import Path

import pytest

import arcloom
from arcloom.run.runs import find_run
from arcloom.runtime.prompts import Prompts, verbatim
from arcloom.settings import Settings
from tests.support.command import command
from tests.support.model import model_server
from tests.support.swarms import wandering

# The scripted server reports 20 tokens for each reply, so a call costs $8.
DEAR = {"price_input": 0, "price_output": 400_000, "sandbox": "off"}


@pytest.fixture
def model():
    with model_server(wandering()) as server:
        yield server


def calls(said):
    return said.json["games"][0]["model_calls"]


def test_a_priced_model_stops_at_20_dollars_until_the_cap_is_lifted(model, monkeypatch, caplog):
    [game] = arcloom.play(max_actions=8, **DEAR, **model.settings).games
    assert (game.status, game.cost) == ("out_of_budget", 24) and "stops at $20" in caplog.text
    said = command("resume", "--json")
    assert calls(said) == 3 and "--max-cost N" in said.err
    assert calls(command("resume", "--max-cost", 30, "--json")) == 4
    said = command("resume", "--max-cost", "None", "--max-actions", 6, "--json")
    assert calls(said) == 6 and "stops at" not in said.err
    assert arcloom.fork(step=1, max_actions=5).games[0].cost == 32


@pytest.mark.parametrize("line", ["MAX_COST=10", "MAX_GAME_COST=10", "MAX_GAME_OUTPUT_TOKENS=30"])
def test_a_lower_cap_in_the_environment_binds_at_resume(model, line):
    arcloom.play(max_actions=1, max_cost=99, **DEAR, **model.settings)
    Path(".env").write_text(f"ARCLOOM_{line}")
    said = command("resume", "--max-actions", 9, "--json")
    assert (calls(said), said.json["games"][0]["status"]) == (2, "out_of_budget")


def test_every_listing_of_a_score_says_that_a_fallback_played(model):
    given = {"max_actions": 3, "sandbox": "off", **model.settings}
    arcloom.play(name="own", **given)
    assert arcloom.play(name="not", max_tokens=1, fallback="explorer", **given).marks == [
        "fallback"
    ]
    for listing in ((), ("show", "not"), ("explain", "not"), ("compare", "own", "not")):
        assert "0.00 (fallback)" in command("runs", *listing).out


def test_a_model_with_no_price_needs_no_cap_and_hears_of_none(model, caplog):
    assert arcloom.play(max_actions=1, **model.settings).games[0].actions == 1
    assert "stops at" not in caplog.text


@pytest.mark.parametrize("flag", ["--graph", "--model", "--player"])
def test_two_of_what_plays_are_pointed_to_a_sweep(flag):
    said = command("swarm", flag, "a", flag, "b")
    assert said.code == 2 and "arcloom sweep" in said.err


def test_a_change_to_what_a_player_imports_is_recorded_and_named_at_resume(home):
    Path("kit_of_mine").mkdir()
    Path("kit_of_mine/moves.py").write_text("from . import numbers\nFIRST = numbers.ONE")
    Path("kit_of_mine/numbers.py").write_text("ONE = 1\n")
    Path("unused.py").write_text("")
    Path("mine.py").write_text(
        "import arcloom\ndef walk(seen):\n"
        "    from kit_of_mine.moves import FIRST\n    return arcloom.Action(FIRST)"
    )
    said = command("play", "--player", "mine.py:walk", "--max-actions", 1)
    assert said.code == 0 and "explorer" not in said.err
    files = find_run(home).record.files
    own = {Path(name).name for name in files if Path(name).is_absolute()}
    assert own == {"mine.py", "moves.py", "numbers.py"}
    assert {"graph/nodes/plan.py", "prompts/planner.md"} <= files.keys()
    Path("kit_of_mine/numbers.py").write_bytes(b"\xef\xbb\xbfONE = 1\r\n")
    assert arcloom.resume(max_actions=2).caveats == []
    Path("kit_of_mine/numbers.py").write_text("ONE = 2\n")
    assert (
        "Resumed after a change to kit_of_mine/numbers.py." in arcloom.resume(max_actions=3).caveats
    )


def test_a_prompt_is_recorded_as_it_was_rendered_from(home, model, monkeypatch):
    Path("short.md").write_text("Be brief.")
    for name, value in model.settings.items():
        monkeypatch.setenv(Settings.variable(name), str(value))
    hashes = set()
    for flags in ([], ["--graph", "lean"], ["--prompt", "Planner=short.md"]):
        assert command("play", "--max-actions", 1, "--sandbox", "off", *flags).code == 0
        hashes.add(find_run(home).record.prompt_hashes["planner"])
    assert len(hashes) == 3 and "Be brief." in json.dumps(model.requests[-1])
    assert "missing.md" in command("play", "--prompt", "planner=missing.md").err


def test_any_text_can_be_a_prompt():
    draw, shipped = random.Random(0), Prompts().texts
    pieces = ["{", "}", "%", "#", "'", " ", "\n", "-", "raw", "{% endraw %}", '{{"steps": [1]}}']
    for _ in range(200):
        text = "".join(draw.choices(pieces, k=8))
        prompts = Prompts({"resumed": verbatim(text)}, shipped=shipped)
        assert prompts.render("resumed") == text.strip()
    with pytest.raises(arcloom.UserError, match=r"arcloom\.verbatim"):
        Prompts({"planner": "{#7}"})
