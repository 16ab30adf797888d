import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from arcloom.cli import app
from arena.errors import UserError


def journal(*arguments):
    return CliRunner().invoke(app, ["journal", *arguments], catch_exceptions=False).stdout


def listed(*arguments):
    entries = json.loads(journal("list", "--json", *arguments))
    return [(entry["text"], entry["game"], entry["status"]) for entry in entries]


def test_entries_are_added_found_edited_and_removed():
    door = journal("add", "The door needs a key.", "--game", "Maze").strip()
    journal("add", "Probe each action once.")
    journal("add", "Red kills.", "--game", "other", "--status", "Refuted")
    assert len(listed("--game", "maze")) == 2
    assert listed("--status", "refuted") == [("Red kills.", "other", "refuted")]
    journal("edit", door, "The door needs its key.", "--status", "verified")
    assert listed("--search", "DOOR key") == [("The door needs its key.", "maze", "verified")]
    assert door in journal("search", "door")
    journal("rm", door)
    assert listed("--search", "door") == []


def test_an_export_moves_to_another_home_and_imports_once(monkeypatch):
    journal("add", "雪 is slippery.", "--game", "maze")
    before = journal("export")
    journal("export", "entries.jsonl")
    monkeypatch.setenv("ARCLOOM_HOME", "elsewhere")
    journal("import", "entries.jsonl")
    journal("import", "entries.jsonl")
    assert journal("export") == before


def test_bad_input_changes_nothing():
    kept = journal("add", "Kept.").strip()
    Path("bad.jsonl").write_text('{"text": "Fine."}\n{"text": "Odd.", "status": "sure"}\n')
    with pytest.raises(UserError, match=r"line 2: .* status"):
        journal("import", "bad.jsonl")
    with pytest.raises(UserError, match="no entry 'missing'"):
        journal("rm", kept, "missing")
    with pytest.raises(UserError, match="text"):
        journal("edit", kept, " ")
    assert listed() == [("Kept.", None, "assumed")]


def test_an_entry_cannot_drive_the_terminal():
    journal("add", "\x1b]0;title\x07[bold]loud[/bold]")
    shown = journal("list")
    assert "\x1b" not in shown
    assert "[bold]loud[/bold]" in shown
