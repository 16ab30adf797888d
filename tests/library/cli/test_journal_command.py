import json
from itertools import product
from pathlib import Path

import pytest
from typer.testing import CliRunner

from arcloom.arena.errors import UserError
from arcloom.cli import app
from arcloom.journal.stores import open_journal
from tests.library.journal.views import view, write
from tests.support.model import Answer, in_order, model_server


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


@pytest.fixture
def learnt(home):
    """Two runs have written of two games."""
    with open_journal(str(home / "journal.db")) as opened:
        for run, game, author in product(("one", "two"), ("maze", "cave"), ("planner", "explorer")):
            write(view(opened, game, run), f"{run} {game} {author}", author)


def test_entries_are_changed_in_bulk_and_brought_back(learnt):
    before = listed()
    journal("edit", "--run", "one", "--in-game", "maze", "--status", "refuted")
    assert [text for text, *_ in listed("--status", "refuted", "--author", "User")] == [
        "one maze planner",
        "one maze explorer",
    ]
    journal("rm", "--author", "explorer", "--game", "cave")
    assert (len(listed()), len(listed("--removed"))) == (6, 2)
    assert "and 1 more" in journal("log")
    journal("undo")
    journal("undo")
    assert listed() == before


@pytest.mark.parametrize("flags", [(), ("--run", " "), ("--game", ""), ("--search", " ")])
def test_a_blank_choice_removes_nothing(learnt, flags):
    with pytest.raises(UserError, match="Give either"):
        journal("rm", *flags)


def test_an_earlier_text_is_shown_and_restored():
    id_ = journal("add", "First.", "--game", "my-game", "--claim", "ACTION5: noop").strip()
    journal("edit", id_, "Second.")
    journal("rm", id_)
    assert "edited by user\n        my-game, assumed: Second." in journal("show", id_)
    first, *_ = json.loads(journal("show", id_, "--json"))["history"]
    journal("restore", id_, str(first["change"]))
    assert listed() == [("First.", "my-game", "assumed")]
    with pytest.raises(UserError, match="A claim reads"):
        journal("edit", id_, "--claim", "it moves")


def test_what_list_prints_is_imported_for_another_game(learnt):
    Path("maze.json").write_text(journal("list", "--game", "maze", "--json"))
    journal("import", "maze.json", "--game", "twin")
    journal("import", "maze.json", "--game", "twin")
    assert len(listed("--game", "twin")) == len(listed("--game", "maze")) == 4
    journal("undo")
    assert listed("--game", "twin") == []


def test_an_export_keeps_the_evidence_and_can_be_markdown(learnt, monkeypatch):
    journal("export", "all.jsonl")
    monkeypatch.setenv("ARCLOOM_HOME", "elsewhere")
    journal("import", "all.jsonl")
    journal("export", "read.MD", "--run", "two")
    assert Path("read.MD").read_text().count("  - For: two, cave-0, step 1") == 2


def test_tidy_changes_nothing_until_it_is_accepted():
    for text in ("Red kills.", "The red kills!", "Walls block.", "The walls block"):
        journal("add", text, "--game", "maze")
    with pytest.raises(UserError, match="Nothing has been proposed"):
        journal("tidy", "--accept")
    assert "2. Merge 2 entries" in journal("tidy")
    assert len(listed()) == 4
    journal("tidy", "--accept", "2")
    assert [text for text, *_ in listed()] == ["Red kills.", "The red kills!", "Walls block."]


def test_tidy_asks_the_model_that_is_set_and_outlasts_a_bad_reply(monkeypatch):
    ids = [journal("add", text, "--game", "maze").strip() for text in ("Red kills.", "Lava burns.")]
    advice = json.dumps({"merges": [{"ids": ids, "text": "Both."}]})
    with model_server(in_order(Answer("No idea."), Answer(advice))) as model:
        for name, value in model.env.items():
            monkeypatch.setenv(name, value)
        assert journal("tidy") == journal("tidy", "--model", "none") == ""
        assert "1. Merge 2 entries" in journal("tidy")


def test_an_edit_in_an_export_is_a_persons_word(home):
    with open_journal(str(home / "journal.db")) as opened:
        write(view(opened), "Held once.", "explorer", key="rule")
        Path("all.jsonl").write_text(journal("export").replace("Held once.", "Mine."))
        journal("import", "all.jsonl")
        write(view(opened, run="later"), "Held twice.", "explorer", key="rule")
    assert listed() == [("Mine.", "maze", "assumed")]


@pytest.mark.parametrize("name", ["all.jsonl", "all.md"])
def test_an_export_replaces_only_an_export(home, name):
    for text in ("One.", "Two."):
        journal("add", text)
        journal("export", name)
    assert "Two." in Path(name).read_text()
    Path(name).write_text("# Journal\n\nDear diary")
    for other in (name, str(home / "journal.db")):
        with pytest.raises(UserError, match="another kind of file"):
            journal("export", other)
    assert len(listed()) == 2
