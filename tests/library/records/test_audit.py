"""`arcloom verify --audit`."""

import shutil
from pathlib import Path

import pytest

import arcloom
from arcloom.arena.types import Action
from arcloom.games import FOLDER
from arcloom.log.events import Hinted
from tests.support.command import command
from tests.support.model import act, call, in_order, model_server
from tests.support.playing import log_of


def oracle(context) -> str:
    """Tells the way."""
    return "Left."


def test_all_that_came_from_outside_the_frames_is_listed():
    Path("hints.md").write_text("Doors matter.")
    command("journal", "add", "Walls block.")
    given = {"hints_file": "hints.md", "tools": [oracle], "prompts": {"status": "Be quick."}}
    with model_server(in_order(act(Action(1)))) as model:
        arcloom.play("keys", max_actions=1, name="told", **model.settings, **given)
    with log_of("told") as log:
        log.add(Hinted(text="Go \x1b[2J left."))
    said = command("verify", "--audit")
    assert said.code == 0 and "\x1b" not in said.out
    for words in ("Doors matter.", "Walls block.", ":oracle", "Be quick.", "live hint at step 1"):
        assert words in said.out


def test_it_needs_no_game():
    shutil.copytree(FOLDER / "tile", "games/tile")
    arcloom.play("tile", games_dir="games", max_actions=2)
    shutil.rmtree("games")
    [found] = command("verify", "--audit", "--json").json["games"]
    assert found["passed"] and found["inputs"] == []


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ("UPDATE steps SET actor = '' WHERE step = 2", "Step 2 has no actor"),
        ("DELETE FROM steps WHERE step = 2", "Step 2 is missing"),
        ("DELETE FROM steps WHERE step = 4", "step 4, which is missing"),
        ("UPDATE steps SET time = time + 60 WHERE step = 4", "known before its intent"),
        ("UPDATE steps SET level = 1 WHERE step = 3", "Step 3 is counted on another level"),
    ],
)
def test_a_record_that_breaks_a_rule_fails(change, fault):
    arcloom.play("keys", max_actions=4, name="bent")
    with log_of("bent") as log:
        log.connection.execute(change)
    said = command("verify", "--audit")
    assert said.code == 1 and fault in said.out


@pytest.mark.slow
@pytest.mark.parametrize(("sandbox", "code"), [("on", 0), ("unsafe", 1)])
def test_code_must_have_run_in_the_sandbox(sandbox, code):
    with model_server(in_order(call("python", code="1"), act(Action(1)))) as model:
        arcloom.play("keys", max_actions=1, sandbox=sandbox, **model.settings)
    said = command("verify", "--audit")
    assert said.code == code and "1 call" in said.out
