"""`arcloom runs export --format sft`."""

import json
import shutil
from pathlib import Path

import pytest

import arcloom
from arcloom.arena.types import Action
from tests.support.command import command
from tests.support.model import Answer, act, following, in_order, model_server, steps_of
from tests.support.playing import solution

KEYS = solution("keys")
THOUGHT = {"reasoning_content": "The door is up there."}


def rows(path):
    return [json.loads(line) for line in Path(path).read_text(encoding="utf-8").splitlines()]


@pytest.fixture
def runs():
    """`lost` goes astray after step 2, and `won`, forked there, wins the level."""
    with model_server(in_order(act(*KEYS[:2]), act(*[Action(2)] * 5))) as model:
        arcloom.play("keys", max_actions=7, name="lost", **model.settings)
        model.script = in_order(
            Answer(calls=[("act", {"steps": steps_of(KEYS[2:7])})], extra=THOUGHT)
        )
        arcloom.fork("lost", step=2, name="won")
    return "lost", "won"


def test_conversations_have_tools_pictures_reasoning_and_rewards(runs):
    sft, pairs = command("runs", "export", *runs, "--format", "sft").out.splitlines()
    lost, won = rows(sft)
    assert (lost["rewards"], won["rewards"], won["steps"]) == ([0, 0], [0, 1], [0, 2])
    roles = [message["role"] for message in won["messages"]]
    assert roles == ["system", "user", "assistant", "tool", "assistant"]
    *_, answer, reply = won["messages"]
    assert answer["name"] == "act" and reply["thinking"] == THOUGHT["reasoning_content"]
    assert reply["tool_calls"][0]["function"]["arguments"] == {"steps": steps_of(KEYS[2:7])}
    assert "act" in [tool["function"]["name"] for tool in won["tools"]]
    assert json.dumps(won["messages"]).count('{"type": "image"}') == len(won["images"]) > 0
    [pair] = rows(pairs)
    assert (pair["chosen"], pair["rejected"]) == ([reply], lost["messages"][-1:])
    assert pair["prompt"] == won["messages"][:-1] and pair["images"] == won["images"]


def test_plays_are_filtered_by_levels_and_efficiency(runs):
    export = ("runs", "export", *runs, "--format", "sft")
    for flags in (("--min-levels", 1), ("--min-efficiency", 1)):
        assert [row["run"] for row in rows(command(*export, *flags).out.split()[0])] == ["won"]
    said = command(*export, "--min-efficiency", 1.1)
    assert said.code == 2 and "nothing to train on" in said.err


def test_a_level_that_the_fallback_won_earns_the_model_nothing():
    with model_server(in_order(act(KEYS[0]))) as model:
        result = arcloom.play("keys", max_actions=40, fallback="explorer", **model.settings)
    assert result.games[0].levels_completed
    [row] = rows(command("runs", "export", "--format", "sft").out.strip())
    assert (row["rewards"], row["levels_won"]) == ([0], 0)


def test_a_model_that_takes_no_pictures_gets_plain_text():
    with model_server(following(KEYS)) as model:
        arcloom.play("keys", max_actions=2, max_pictures=0, **model.settings)
    [row] = rows(command("runs", "export", "--format", "sft").out.strip())
    assert row["images"] == [] and all(isinstance(m["content"], str) for m in row["messages"])


@pytest.mark.slow
def test_hugging_face_datasets_loads_it(runs, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HOME", str(tmp_path / "hf"))
    from datasets import load_dataset, load_from_disk

    paths = command("runs", "export", *runs, "--format", "sft").out.splitlines()
    for path in map(Path, paths):
        loaded = load_dataset(str(path.parent), path.stem, split="train")[-1]
        written = rows(path)[-1]
        assert [image.format for image in loaded.pop("images")] == ["PNG"] * len(
            written.pop("images")
        )
        assert loaded.pop("score", 0) == pytest.approx(written.pop("score", 0))
        assert loaded == written
        assert len(load_dataset("json", data_files=str(path), split="train")) == len(rows(path))
    load_dataset(str(path.parent)).save_to_disk("moved")
    shutil.rmtree("recordings")
    assert load_from_disk("moved")["train"][0]["images"][0].width
