"""Later releases must open what this one stored, so these names and versions are pinned.

If a test here fails, don't edit its list to fit. A new field needs a default. To rename or drop
one, raise the format's version and keep a reader for the old one.
"""

import json
import sqlite3
import zlib
from contextlib import closing
from pathlib import Path

import pytest

import arcloom
from arcloom.arena.recordings import Trace, read_actions
from arcloom.arena.types import Action
from arcloom.journal.entries import Entry
from arcloom.log.events import Event
from arcloom.records.export import IndexRow
from arcloom.records.transcript import Exchange
from arcloom.rewiring.spec.schema import Edge, GraphSpec, NodeSpec
from arcloom.run.progress import Queued
from arcloom.run.runs import Play, RunRecord
from tests.support.command import command

STORED = {
    RunRecord: "version created code_version settings graph prompt_hashes plays game_folders api"
    " card scorecard",
    Play: "game seed remote",
    GraphSpec: "version name nodes edges tools models prompts prompt_files",
    NodeSpec: "use prompt acts disabled",
    Edge: "source target when",
    Entry: "version id text game status kind data author run play seed step created",
    Exchange: "version step role api keep messages tools reply call",
    IndexRow: "version run created code_version graph model effort game_id seed status"
    " levels_completed win_levels actions level_actions baselines score model_calls input_tokens"
    " cached_tokens output_tokens cost hints earlier_entries unknown_steps verified recording"
    " trace transcript gif",
}
EVENTS = {
    "Started": "earlier_entries",
    "Ended": "status reason",
    "Notice": "text",
    "Said": "role message",
    "Offered": "role tools",
    "Restarted": "role reason",
    "ModelCall": "role model input_tokens cached_tokens output_tokens cost seconds node"
    " tool_choice pictures",
    "Turn": "number graph_version seconds",
    "GraphVersion": "version spec reason by sources",
    "Hinted": "text bar unbar",
    "Named": "thing name",
    "Sandboxed": "state detail",
    "Verified": "steps differs_at detail",
    Queued.__name__: "seconds_before given",
}
TABLES = {
    "steps": "step level time action x y actor why expect known state levels_completed win_levels"
    " available miss remark frames",
    "events": "number step time kind data",
    "pictures": "name png",
    "facts": "name value",
    "inbox": "number topic body reply",
}


def assert_reads(model, names):
    required = {name for name, field in model.model_fields.items() if field.is_required()}
    assert required <= set(names.split()) <= {*model.model_fields, *model.model_computed_fields}


@pytest.mark.parametrize("model", STORED)
def test_stored_values_keep_their_fields_and_version(model):
    assert_reads(model, STORED[model])
    if "version" in model.model_fields:
        assert model.model_fields["version"].default == (2 if model is Entry else 1)


@pytest.mark.parametrize("kind", EVENTS)
def test_events_keep_their_names_and_fields(kind):
    (event,) = [one for one in Event.__subclasses__() if one.__name__ == kind]
    assert_reads(event, EVENTS[kind])


def test_a_run_keeps_its_files_tables_and_frames(home):
    arcloom.play("tile", max_actions=1, name="old")
    [play] = json.loads((home / "runs/old/run.json").read_text())["plays"]
    assert play["game"].keys() >= {"game_id", "title", "tags", "baselines"}
    with closing(sqlite3.connect(home / "runs/old/tile-0/log.db")) as log:
        assert log.execute("PRAGMA user_version").fetchone() == (1,)
        for table, names in TABLES.items():
            assert [row[1] for row in log.execute(f"PRAGMA table_info({table})")] == names.split()
        (frames,) = log.execute("SELECT frames FROM steps WHERE step = 0").fetchone()
        assert len(zlib.decompress(frames)) == 64 * 64


def test_a_run_of_a_newer_release_is_refused(home):
    arcloom.play("tile", max_actions=1, name="new")
    path = home / "runs/new/run.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"version": 2}))
    assert "newer arcloom" in command("runs", "show", "new").err


def test_a_trace_of_version_1_is_read():
    path = Path("trace.json")
    path.write_text(
        '{"version": 1, "game_id": "g", "levels": 1, "seed": 2, "actions": [[6, 3, 4]]}'
    )
    assert read_actions(path, pytest.fail) == Trace("g", (Action(6, 3, 4),), levels=1, seed=2)
