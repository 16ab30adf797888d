"""The graph that `langgraph.json` exports, run as LangGraph's server runs it."""

import asyncio
import json
from importlib import import_module
from pathlib import Path

import pytest
from langgraph.checkpoint.memory import InMemorySaver

from tests.support.model import following, model_server
from tests.support.playing import log_of, solution

THREAD = {"configurable": {"thread_id": "one"}}


@pytest.fixture
def served():
    config = json.loads((Path(__file__).parents[3] / "langgraph.json").read_text())
    module, name = config["graphs"]["arcloom"].split(":")
    graph = getattr(import_module(module), name)
    assert (graph.checkpointer, graph.store) == (None, None)
    return graph.copy({"checkpointer": InMemorySaver()})


def test_it_draws_the_nodes_of_a_turn(served):
    assert {"turn:vision", "turn:delta"} <= served.get_graph(xray=True).nodes.keys()


def test_it_plays_a_logged_run_and_streams_each_node(served, monkeypatch):
    async def nodes_run():
        stream = served.astream({"game": "tile"}, THREAD, stream_mode="updates", subgraphs=True)
        return {node async for _, update in stream for node in update}

    with model_server(following(solution("tile"))) as model:
        for name, value in (model.env | {"ARCLOOM_SANDBOX": "off"}).items():
            monkeypatch.setenv(name, value)
        assert {"open_game", "vision", "reflect", "plan", "tools"} <= asyncio.run(nodes_run())
    progress = served.get_state(THREAD).values
    with log_of(progress["run"]) as log:
        assert progress["status"] == log.ending().status == "won"
        assert progress["actions"] == log.last() == len(solution("tile"))


def test_it_can_be_held_before_a_turn(served):
    held = served.invoke({"game": "keys", "max_actions": 5}, THREAD, interrupt_before=["turn"])
    assert held["status"] == "playing"
    assert served.invoke(None, THREAD)["actions"] == 5


def test_a_wrong_game_is_explained(served):
    progress = served.invoke({"game": "nope"}, THREAD)
    assert (progress["status"], "nope" in progress["reason"]) == ("failed", True)
