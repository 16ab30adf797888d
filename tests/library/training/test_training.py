"""`arcloom runs export --format sft`."""

import json
import shutil
from pathlib import Path

import pytest
from langchain.agents import create_agent
from langgraph.graph import START, StateGraph

import arcloom
from arcloom import Seen, State, nodes, starter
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
        result = arcloom.play("keys", max_actions=80, fallback="explorer", **model.settings)
    assert result.games[0].levels_completed
    [row] = rows(command("runs", "export", "--format", "sft").out.strip())
    assert (row["rewards"], row["levels_won"]) == ([0], 0)


def test_a_model_that_takes_no_pictures_gets_plain_text():
    with model_server(following(KEYS)) as model:
        arcloom.play("keys", max_actions=2, max_pictures=0, **model.settings)
    [row] = rows(command("runs", "export", "--format", "sft").out.strip())
    assert "images" not in row and all(isinstance(m["content"], str) for m in row["messages"])


def exported(*runs_and_flags):
    said = command("runs", "export", *runs_and_flags, "--format", "sft")
    assert said.code == 0, said.err
    return [rows(path) for path in said.out.splitlines()]


def in_a_row(*steps):
    return StateGraph(State).add_sequence([nodes.delta, *steps]).add_edge(START, "delta")


def test_rows_with_pictures_all_list_the_same_tools():
    with model_server(following(KEYS)) as model:
        for graph in ("planner", "lean"):
            arcloom.play("keys", max_actions=1, graph=graph, name=graph, **model.settings)
    [(first, second)] = exported("planner", "lean")
    assert first["images"] and first["tools"] == second["tools"]


def win_in_its_place(state):
    call = {"name": "act", "args": {"steps": steps_of(KEYS[:7])}, "id": "own"}
    return {"proposal": [call]} if state["step"] == 0 else {}


@pytest.mark.parametrize("graph", ["vote", in_a_row(nodes.plan, win_in_its_place, nodes.tools)])
def test_a_reply_that_was_not_played_earns_nothing_and_is_not_trained_on(graph):
    def planner(texts):
        return "act", {"steps": ["ACTION2" if len(texts) == 2 else "ACTION4"]}

    voter = arcloom.ScriptedModel(script=lambda _: ("act", {"steps": steps_of(KEYS[:7])}))
    other = arcloom.ScriptedModel(
        script=lambda texts: voter.script(texts) if len(texts) == 2 else planner(texts)
    )
    models = {"model": arcloom.ScriptedModel(script=planner), "graph": graph}
    voters = {"second": other, "third": other} if graph == "vote" else {}
    result = arcloom.play("keys", max_actions=8, role_models=voters, **models)
    assert result.games[0].levels_completed == 1
    [[row]] = exported()
    assert (row["rewards"], row["steps"], row["levels_won"]) == ([0], [7], 0)
    assert [message["role"] for message in row["messages"]] == ["system", "user", "assistant"]
    assert "Level 2 of 3" in str(row["messages"][1])
    if voters:
        assert exported("--role", "second")[0][0]["rewards"][0] == 1


def agent(state, runtime):
    tools = [arcloom.tool(starter.load("tools.act").act, return_direct=True)]
    made = create_agent(runtime.context.model("planner"), tools, system_prompt="Win.")
    made.invoke({"messages": [Seen(state, runtime.context).message()]})


def copied(state, runtime):
    chat = runtime.context.conversation("planner")
    chat.brief(state, before=[*chat.instruct("Win."), Seen(state, runtime.context).text])
    chat.run(chat.propose(), state)


@pytest.mark.parametrize("planner", [agent, copied])
def test_any_planner_is_exported(planner):
    with model_server(following(KEYS, batch=4)) as model:
        tools = [starter.load("tools.act").act]
        arcloom.play("keys", graph=in_a_row(planner), tools=tools, max_actions=7, **model.settings)
    [found] = exported("--min-levels", 1)
    assert [reward for row in found for reward in row["rewards"]] == [0, 1]
    assert all(row["tools"][0]["function"]["name"] == "act" for row in found)


def test_a_branch_counts_only_its_own_play_and_a_pair_has_equal_limits():
    with model_server(following(KEYS, batch=7)) as model:
        arcloom.play("keys", max_actions=25, name="source", **model.settings)
        model.script = lambda _: act(Action(1), Action(2))
        arcloom.fork("source", step=7, name="fair")
        arcloom.fork("source", step=7, name="short", max_actions=9)
    sft, pairs = exported("source", "fair", "short", "--min-levels", 1)
    assert [row["run"] for row in sft] == ["source"]
    assert [pair["rejected_from"] for pair in pairs] == ["fair/keys-0"]
    [[row]] = exported("short")
    assert (row["rewards"], row["levels_won"]) == ([0, 0], 0)


def test_only_the_same_export_replaces_an_earlier_one(runs):
    arcloom.play("keys", max_actions=1, name="third")
    export = ("runs", "export", "--format", "sft", "lost")
    first, second, again = (command(*export, run).out for run in ("won", "third", "won"))
    assert first == again and Path(second.strip()).parent != Path(first.split()[0]).parent
    assert len(rows(second.strip())) == 1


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


@pytest.mark.slow
def test_datasets_never_serves_an_earlier_export_from_its_cache(runs, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HOME", str(tmp_path / "hf"))
    from datasets import load_dataset

    counts = []
    for flags in ((), ("--min-levels", "1")):
        shutil.rmtree("recordings", ignore_errors=True)
        path = Path(command("runs", "export", *runs, "--format", "sft", *flags).out.split()[0])
        loaded = load_dataset(str(path.parent), "sft", split="train", cache_dir="cache")
        counts.append((len(loaded), len(rows(path))))
    assert counts[0][0] == counts[0][1] > counts[1][0] == counts[1][1]


@pytest.mark.parametrize(
    ("run", "length"), [("release_1/runs/planned", 4_300), ("release_2/home/runs/judged", 5_200)]
)
def test_what_a_release_stored_is_exported_whole_or_cut(run, length):
    shutil.copytree(Path(__file__).parents[1] / "stored" / run, "stored")
    [[whole]], [cut] = exported("stored"), exported("stored", "--max-length", length)
    assert len(cut) > 1 and [step for row in cut for step in row["steps"]] == whole["steps"]
