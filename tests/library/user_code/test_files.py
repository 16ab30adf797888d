"""A graph in a file of the user's, from the command line."""

import json
import re
from pathlib import Path

import pytest

import arcloom
from tests.support import playing
from tests.support.command import command
from tests.support.model import Answer, following, model_server, offers, texts
from tests.support.playing import log_of, solution, started, wait_until

TEAM = '''
import os
from langchain_core.tools import tool
from langgraph.graph import END, START, StateGraph
from arcloom import Refusal, State, nodes

class Mine(State, total=False):
    judged: int
    approved: bool

@tool
def weather() -> str:
    """Say how it looks."""
    return "Fine."

def never_undo(moves, context):
    if any(move.action.id == 7 for move in moves):
        raise Refusal("No undo.")

def critic(state, runtime):
    judged = state.get("judged", 0) + 1
    verdict = runtime.context.model("critic").invoke(f"Batch {judged} in {os.getpid()}").text
    return {"judged": judged, "approved": verdict == "OK"}

def note(state):
    return {"briefing": [f"Judged so far: {state.get('judged')}."]}

def is_late(state):
    return state["step"] > 0

builder = StateGraph(Mine).add_sequence([nodes.vision, nodes.delta, nodes.plan, critic])
builder.add_node(nodes.tools, metadata={"tools": ["act", weather], "vetoes": [never_undo]})
builder.add_edge(START, "vision")
builder.add_conditional_edges("critic", lambda state: "tools" if state["approved"] else "plan")
builder.add_conditional_edges("tools", nodes.acted, {True: END, False: "plan"})
team = builder.compile()
'''


@pytest.fixture(autouse=True)
def team_file(home):
    Path("team.py").write_text(TEAM)


def script(request):
    return following(solution("keys"), batch=1)(request) if offers(request, "act") else Answer("OK")


def batches(model):
    asked = [re.fullmatch(r"Batch (\d+) in (\d+)", texts(r)[-1]) for r in list(model.requests)]
    return [(int(found[1]), found[2]) for found in asked if found]


def test_it_is_drawn_and_saved_as_a_spec_that_plays():
    drawn = command("graph", "show", "team.py:team").out
    assert "critic -> tools or any node by condition" in drawn
    assert "team.py:weather" in drawn
    assert command("graph", "show", "team.py:team", "--mermaid").out.count("-. condition .->") == 1
    edit = ("graph", "insert", "note", "--after", "delta", "--node", "team.py:note")
    assert json.loads(command(*edit, "--graph", "team.py:team").out)["version"] == 2
    command(*edit, "--graph", "team.py:team", "--out", "g.json")
    command("graph", "edge", "delta", "plan", "--when", "team.py:is_late", "--graph", "g.json")
    assert Path("team.py").read_text() == TEAM
    with model_server(script) as model:
        arcloom.play(graph="g.json", max_actions=2, strict=True, **model.settings)
    planned = [request for request in model.requests if offers(request, "weather")]
    assert ["Judged so far" in texts(request)[-1] for request in planned] == [True, False]


@pytest.mark.slow
def test_it_is_rewired_live_killed_and_resumed():
    with model_server(script) as model:
        flags = ("--graph", "team.py:team", "--name", "r", "--pace", "0.2")
        with started("play", "keys", *flags, env=model.env) as process:
            wait_until(lambda: len(batches(model)) >= 2)
            edit = ("insert", "note", "--after", "delta", "--node", "team.py:note")
            assert command("graph", *edit, "--run", "r", "--wait", "90").code == 0
            wait_until(lambda: "Judged so far: " in str(model.requests[-1]))
            process.kill()
        before = len(batches(model))
        Path("team.py").unlink()
        resumed = playing.arcloom("resume", "r", "--json", "--max-actions", "25", env=model.env)
    (game,) = json.loads(resumed.stdout)["games"]
    assert (game["actions"], game["roles"]["critic"]["model_calls"] >= 25) == (25, True)
    with log_of("r") as log:
        assert [record.action for record in log.records(1)] == solution("keys")[:25]
    assert batches(model)[before][0] in (before, before + 1)
    assert "Judged so far: " in texts(model.requests[-2])[-1]


@pytest.mark.slow
def test_it_plays_on_worker_processes(monkeypatch):
    monkeypatch.setattr("arcloom.workers.placement.GAMES_A_PROCESS", 1)
    monkeypatch.setattr("arcloom.workers.placement._cores", lambda: 2)
    with model_server(script) as model:
        result = arcloom.swarm(
            ["keys"], graph="team.py:team", seeds=2, max_actions=3, **model.settings
        )
    assert [game.roles["critic"].model_calls for game in result.games] == [3, 3]
    assert len({process for _, process in batches(model)}) == 2


def test_under_watch_a_graph_takes_its_files_new_shape():
    text = """
from pathlib import Path
from langgraph.graph import START, StateGraph
from arcloom import State, nodes
def one(seen):
    Path(__file__).write_text(Path(__file__).read_text().replace('"first"', '"second"'))
    return 3
graph = StateGraph(State).add_node("first", nodes.player(one)).add_edge(START, "first")
"""
    Path("mine.py").write_text(text)
    (game,) = arcloom.play(graph="mine.py", watch=True, max_actions=2).games
    assert game.actions_by == {"first": 1, "second": 1}


@pytest.mark.parametrize(
    ("flags", "advice"),
    [
        (("--graph", "team.py:absent"), "has no graph 'absent'"),
        (("--graph", "team.py:note"), "--player"),
        (("--graph", "team.py:team"), "--model"),
        (("--graph", "absent.py:graph"), "No such file"),
        (("--player", "team.py:never_undo"), "one argument"),
        (("--player", "team.py"), "FILE.py:function"),
        (("--perceiver", "team.py:Mine"), "no method see"),
    ],
)
def test_a_wrong_name_is_explained(flags, advice, home):
    said = command("play", *flags)
    assert (said.code, advice in said.err, (home / "runs").exists()) == (2, True, False)


def test_a_spec_is_not_written_with_a_function_that_is_missing():
    said = command(
        "graph", "insert", "x", "--after", "delta", "--node", "team.py:no", "--out", "g.json"
    )
    assert (said.code, Path("g.json").exists()) == (2, False)


@pytest.mark.parametrize("old_model", ["python:ScriptedModel", "seat"])
def test_a_spec_with_a_model_that_is_gone_says_what_to_give(old_model):
    spec = json.loads(command("graph", "show", "--json").out)
    Path("g.json").write_text(json.dumps(spec | {"models": {"planner": old_model}}))
    said = command("play", "--graph", "g.json")
    assert (said.code, "--model" in said.err) == (2, True)


def test_a_spec_saved_from_a_scripted_run_asks_for_a_model(model):
    run = arcloom.play(model=model, max_actions=1).run
    assert "--model PROVIDER:NAME" in command("graph", "save", "g.json", "--run", run).err
    assert "--model PROVIDER:NAME" in command("play", "--graph", "g.json").err
