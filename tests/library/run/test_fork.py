"""`arcloom fork`: a branch has all that its source had at that step, and nothing from later."""

import hashlib
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from langgraph.graph import StateGraph

import arcloom
from arcloom import Move, UserError, edited, edits
from arcloom.games import FOLDER
from arcloom.records.branches import branches_of
from arcloom.run.runs import find_run
from tests.support.command import command
from tests.support.model import Answer, act, call, following, in_order, model_server, texts
from tests.support.playing import log_of, solution
from tests.support.proxy import Fault, fault_proxy
from tests.support.servers import arc_server

KEYS = solution("keys")


def remembering(word):
    return Answer(
        calls=[
            ("think", {"text": f"thought-{word}"}),
            ("notes", {"text": f"note-{word}"}),
            ("observe", {"text": f"lesson-{word}"}),
        ]
    )


@pytest.fixture
def source():
    """Ten steps, with something to remember at steps 2 and 8. Yields the model's server."""
    script = in_order(
        act(*KEYS[:2]),
        remembering("two"),
        act(*KEYS[2:4]),
        remembering("four"),
        act(*KEYS[4:7]),
        act(KEYS[7]),
        remembering("eight"),
        act(*KEYS[8:10]),
    )
    with model_server(script) as model:
        arcloom.play("keys", max_actions=10, name="source", **model.settings)
        model.script = following(KEYS)
        model.requests.clear()
        yield model


def fingerprint(folder):
    files = [path for path in sorted(folder.rglob("*")) if path.is_file()]
    return {path: hashlib.sha256(path.read_bytes()).digest() for path in files}


@pytest.mark.slow
def test_a_fork_remembers_the_past_and_not_the_future(home, source):
    before = fingerprint(home / "runs/source")
    said = command("fork", "source", "--step", 4, "--name", "branch", "--json")
    [game] = said.json["games"]
    sent = json.dumps(source.requests)
    assert "thought-two" in sent and "lesson-two" in sent
    assert not any(f"-{word}" in sent for word in ("four", "eight"))
    assert (home / "runs/branch/keys-0/notes.md").read_text() == "note-two"
    assert (game["actions"], game["model_calls"], len(source.requests)) == (10, 2, 2)
    assert game["forked_from"] == {"run": "source", "play": "keys-0", "step": 4, "lacks": []}
    assert command("verify", "branch").code == command("verify", "branch", "--audit").code == 0
    assert fingerprint(home / "runs/source") == before
    assert "(forked)" in command("runs").out and "Forked from source" in said.err


def test_a_fork_inside_a_batch_is_told_what_was_played(home, source):
    arcloom.fork("source", step=5, max_actions=7, name="branch")
    answer = texts(source.requests[0])[-1]
    assert "1 actions were played" in answer and "Step 5." in answer
    assert (home / "runs/branch/keys-0/notes.md").read_text() == "note-four"
    assert command("verify", "branch").code == 0


def test_a_fork_takes_another_model_and_prompt_at_a_level(source, monkeypatch):
    monkeypatch.setenv("ARCLOOM_MODEL", "openai:from-the-environment")
    Path("mine.md").write_text("Play like a cat.")
    flags = ("source", "--level", 2, "--max-actions", 8)
    assert command("fork", *flags, "--prompt", "planner=mine.md").code == 0
    assert command("fork", *flags, "--model", "openai:other").code == 0
    cat, other = source.requests
    assert (cat["model"], other["model"]) == ("scripted", "other")
    assert "like a cat" in json.dumps(cat) and "like a cat" not in json.dumps(other)
    assert "Step 7." in texts(other)[-1]


def test_a_fork_of_a_version_1_run_says_what_it_lacks(home, source):
    with closing(sqlite3.connect(home / "runs/source/keys-0/log.db")) as log:
        log.execute("DROP TABLE snapshots")
    [game] = arcloom.fork("source", step=4, name="branch").games
    assert game.forked_from.lacks == ["the graph's state"] and "lacks" in game.caveats[0]
    assert (home / "runs/branch/keys-0/notes.md").read_text() == "note-two"
    assert "thought-two" in json.dumps(source.requests[0])


def test_a_fork_finds_a_server_that_has_moved(source, monkeypatch):
    with model_server(following(KEYS)) as moved:
        monkeypatch.setenv("OPENAI_BASE_URL", moved.url)
        arcloom.fork("source", step=8)
    assert (len(moved.requests), len(source.requests)) == (1, 0)


def counter(state, runtime):
    """Plays by its own count, and leaves a file for each step."""
    context, count = runtime.context, state.get("scratch", {}).get("count", 0)
    context.folder.mkdir(exist_ok=True)
    (context.folder / f"{count}.txt").write_text(str(context.seed))
    (context.folder / f"{count - 2}.txt").unlink(missing_ok=True)
    context.gate.play([Move(KEYS[count])], by="counter")
    return {"scratch": {"count": count + 1}}


@pytest.mark.slow
def test_branches_have_the_state_and_files_of_that_step_and_fork_again(home):
    graph = edited("explorer", edits.Replace(name="explore", node=counter))
    arcloom.play("keys", graph=graph, max_actions=7, name="source")
    result = arcloom.fork("source", step=3, seed=5, seeds=2, max_actions=4, workers=1, name="twins")
    assert [game.seed for game in result.games] == [5, 6]
    files = home / "runs/twins/keys-6/files"
    assert {path.name: path.read_text() for path in files.iterdir()} == {"2.txt": "0", "3.txt": "6"}
    [again] = arcloom.fork("twins", game="keys-6", step=2, max_actions=7, name="again").games
    assert again.levels_by == {"counter": 1}
    twins = find_run(home, "twins")
    related = branches_of(home, twins, twins.one_play("keys-6"))
    assert [(one.run, one.relation, one.parts_at) for one in related] == [
        ("source", "source", 3),
        ("again", "branch", 2),
        ("twins", "sibling", 3),
    ]


@pytest.mark.slow
def test_an_explorers_run_forks_in_its_disguise_and_to_a_model():
    arcloom.play("tile", max_actions=6, disguise=True, seed=3, name="source")
    arcloom.fork("source", step=3, seed=4, name="other")
    assert command("verify", "other").code == 0
    with model_server(following(solution("tile"))) as model:
        [game] = arcloom.fork("source", step=0, max_actions=2, **model.settings).games
    assert game.actions_by == {"planner": 2}


def test_an_edited_file_is_played_as_it_is_now():
    def write(actor):
        Path("me.py").write_text(
            "from arcloom import Action, Move\n\ndef me(state, runtime):\n"
            f"    runtime.context.gate.play([Move(Action(1))], by={actor!r})\n"
        )

    write("old")
    graph = edited("explorer", edits.Replace(name="explore", node="me.py:me"))
    arcloom.play("keys", graph=graph, max_actions=3, name="source")
    write("new")
    assert arcloom.fork("source", step=1).games[0].actions_by == {"old": 1, "new": 2}


@pytest.mark.slow
def test_a_remote_run_with_lost_replies_forks_on_disk():
    lost = [Fault.NONE] * 3 + [Fault.DROP, Fault.NONE, Fault.ERROR, Fault.ERROR_AFTER]
    with arc_server(FOLDER) as url, fault_proxy(url, lost) as proxy:
        arcloom.play("keys", api=proxy.url, max_actions=15, seed=3, name="far")
    [game] = arcloom.fork("far", step=12, name="near").games
    assert (game.status, game.actions) == ("out_of_actions", 15)
    assert command("verify", "near").code == 0
    with log_of("near") as log:
        assert sum(not record.known for record in log.records()) == 3


@pytest.mark.slow
def test_what_cannot_be_forked_is_refused_and_leaves_no_run(home):
    with model_server(following(KEYS)) as model:
        arcloom.play("keys", name="won", **model.settings)
    for flags, words in {
        (): "--step N or --level L",
        ("--step", 1, "--level", 1): "--step N or --level L",
        ("--step", -1): "0 to 50",
        ("--step", 50): "was won",
        ("--level", 4): "reached 1 to 3",
        ("--step", 9, "--max-actions", 9): "from the game's start",
        ("--step", 1, "--disguise"): "keeps its source's",
        ("--step", 1, "--competition"): "on disk",
        ("--step", 1, "--prompt", "planner"): "NAME=FILE",
        ("--step", 1, "--graph", "missing.json"): "missing.json",
        ("--step", 1, "--name", "won"): "exists",
    }.items():
        said = command("fork", "won", *flags)
        assert said.code == 2 and words in said.err
    assert [path.name for path in (home / "runs").iterdir()] == ["won"]


def test_a_model_made_in_python_is_given_again():
    model = arcloom.ScriptedModel(script=lambda _: ("act", {"steps": [{"action": "ACTION3"}]}))
    arcloom.play("keys", model=model, max_actions=2, name="source")
    with pytest.raises(UserError, match="made in Python"):
        arcloom.fork("source", step=1)
    assert arcloom.fork("source", step=1, model=model).games[0].model_calls == 1


class Counted(arcloom.State):
    count: int


def test_a_graphs_own_keys_are_as_they_were():
    def walk(state, runtime):
        count = state.get("count", 0)
        runtime.context.gate.play([Move(KEYS[count])], by="me")
        return {"count": count + 1}

    graph = StateGraph(Counted).add_node("walk", walk).set_entry_point("walk")
    arcloom.play("keys", graph=graph, max_actions=5, name="source")
    assert arcloom.fork("source", step=2, max_actions=7).games[0].levels_completed == 1


@pytest.mark.slow
def test_a_file_that_the_models_code_rewrote_is_as_it_was(home):
    def write(text):
        return call("python", code=f"open('map.txt', 'w').write({text!r})")

    script = in_order(write("early"), act(*KEYS[:4]), write("late"), act(KEYS[4]))
    with model_server(script) as model:
        arcloom.play("keys", max_actions=5, name="source", **model.settings)
        model.script = in_order(
            call("python", code="print(open('map.txt').read() * 2)"), act(KEYS[2])
        )
        arcloom.fork("source", step=2, max_actions=3)
    assert "earlyearly" in texts(model.requests[-1])[-1]
