import json
import logging
from datetime import datetime
from pathlib import Path

import pytest
from arcengine import FrameData, GameAction
from PIL import Image

import arcloom
from arcloom.arena.rest.wire import click_data
from arcloom.arena.toolkit import toolkit_module
from arcloom.games import FOLDER
from arcloom.log.events import Restarted
from arcloom.records.export import FORMATS
from tests.support.command import command
from tests.support.model import Answer, Error, count_pictures, following, in_order, model_server
from tests.support.playing import log_of, solution


def lines_of(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


def requests_in(transcript):
    """As docs/experiments.md has it."""
    messages, tools = {}, {}
    for line in lines_of(transcript):
        role = line["role"]
        messages[role] = messages.get(role, [])[: line["keep"]] + line["messages"]
        tools[role] = tools[role] if line["tools"] is None else line["tools"]
        yield messages[role], tools[role]


def as_received(requests):
    return [(sent.get("messages") or sent["input"], sent.get("tools", [])) for sent in requests]


def test_a_recording_is_what_the_toolkit_would_have_written(monkeypatch):
    monkeypatch.setenv("RECORDINGS_DIR", "films")
    arcloom.play("tile", max_actions=12, name="mine")
    [path] = command("runs", "export").out.split()
    assert path == "films/tile-v1.mine.0.recording.jsonl"

    metadata = json.loads((FOLDER / "tile/v1/metadata.json").read_text())
    info = toolkit_module("models").EnvironmentInfo(**metadata, local_dir=str(FOLDER / "tile/v1"))
    game = toolkit_module("local_wrapper").LocalEnvironmentWrapper(
        info, logging.getLogger("toolkit"), "card", save_recording=True, recordings_dir="theirs"
    )
    with log_of("mine") as log:
        records = log.records()
    for record in records[1:]:
        game.step(GameAction[record.action.name], data=click_data(record.action))

    theirs = lines_of(next(Path("theirs").rglob("*.jsonl")))
    for ours, official, record in zip(lines_of(path), theirs, records, strict=True):
        played = datetime.fromisoformat(ours["timestamp"]).timestamp()
        assert played == pytest.approx(record.time, abs=1e-3)
        assert ours["data"]["action_input"]["reasoning"] == {"text": record.why}
        for data in (ours["data"], official["data"]):
            data["guid"] = data["action_input"]["reasoning"] = None
        assert ours["data"] == official["data"]
        ours["data"]["action_input"]["id"] = GameAction.from_name(record.action.name)
        FrameData.model_validate(ours["data"])


def test_the_index_names_each_plays_files_and_they_replay():
    result = arcloom.swarm(["tile"], seeds=2, max_actions=8, workers=1, name="two")
    command("verify", "--game", "tile-1")
    assert command("runs", "export", "--format", "Trace, gif", "--out", "data").code == 0
    assert command("runs", "export", "--format", "index", "--out", "data").code == 0
    rows = lines_of("data/two.index.jsonl")
    assert [(row["seed"], row["verified"]) for row in rows] == [(0, None), (1, True)]
    for row, game in zip(rows, result.games, strict=True):
        assert (row["score"], row["recording"]) == (game.score, None)
        assert lines_of(Path("data", row["trace"]))[0]["seed"] == game.seed
        assert command("verify", Path("data", row["trace"])).code == 0
        with Image.open(Path("data", row["gif"])) as gif:
            assert gif.n_frames >= 9


@pytest.mark.parametrize("api", ["chat", "responses"])
def test_a_transcript_holds_exactly_what_the_server_received(api):
    """Through a slip, reasoning, dropped pictures, other roles, a compaction and a resume."""
    thinking = Answer("No call, in 中文.", extra={"reasoning": "Hm."})
    script = in_order(Answer("Noted."), thinking, then=following(solution("keys"), batch=2))
    given = {"openai_api": api, "max_pictures": 4, "context_window": 10_000, "max_actions": 8}
    given |= {"model_patience": 0}
    with model_server(script) as model:
        arcloom.play("keys", name="told", graph="classic", **model.settings, **given)
        arcloom.resume("told", max_actions=24)
    with log_of("told") as log:
        assert sum(logged.event.role == "planner" for logged in log.events(Restarted)) > 1
    [path] = command("runs", "export", "--format", "transcript").out.split()
    assert list(requests_in(path)) == as_received(model.requests)
    assert Path(path).stat().st_size < len(json.dumps(model.requests))
    planner = [line for line in lines_of(path) if line["role"] == "planner"]
    assert "ACTION" in json.dumps(planner[-1]["reply"])


def test_a_transcript_leaves_out_requests_that_were_refused():
    script = following(solution("tile"))

    def blind(request):
        refusal = Error(500, "image input is not supported")
        return refusal if count_pictures(request) else script(request)

    with model_server(blind) as model:
        arcloom.play("tile", model_patience=0, **model.settings)
    [path] = command("runs", "export", "--format", "transcript").out.split()
    assert count_pictures(model.requests[0])
    answered = [request for request in model.requests if not count_pictures(request)]
    assert list(requests_in(path)) == as_received(answered)


def test_a_bad_format_or_folder_gets_one_line():
    arcloom.play("tile", max_actions=2)
    Path("file").write_text("")
    for flags in (("--format", "mp4"), ("--out", "file"), ("--game", "keys")):
        said = command("runs", "export", *flags)
        assert (said.code, said.err.count("\n")) == (2, 1)


def test_an_export_replaces_its_own_kind_of_file_and_no_other():
    with model_server(following(solution("tile"))) as model:
        arcloom.play("tile", max_actions=1, **model.settings)
    paths = command("runs", "export", "--format", "all").out.split()
    assert command("runs", "export", "--format", "all").out.split() == paths
    for name, path in zip(FORMATS, map(Path, paths), strict=True):
        path.write_text('{"version": 1, "mine": true}')
        assert "another kind of file" in command("runs", "export", "--format", name).err
        assert "mine" in path.read_text()
