"""No node is privileged: a planner of the user's gets all that the shipped one does."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import arcloom
from arcloom import ScriptedModel, edits, play, starter
from arcloom.control.seat_client import Seat
from arcloom.log.facts import SEAT_WAITING
from arcloom.log.inbox import SEAT_CALL
from tests.support.command import command
from tests.support.playing import log_of, wait_until

HEAD = """
from langgraph.graph import END, START, MessagesState, StateGraph
from arcloom import Seen, State, nodes
"""
COPIED = """
from copied import plan
graph = StateGraph(State).add_sequence([nodes.vision, nodes.delta, ("mine", plan), nodes.tools])
graph.add_conditional_edges("tools", nodes.acted, {True: END, False: "mine"})
"""
WITH_TOOL_NODE = """
from langgraph.prebuilt import ToolNode
class Both(State, MessagesState):
    pass
def mine(state, runtime):
    context = runtime.context
    is_new = state["turn"] != state["scratch"].get("mine")
    told = [Seen(state, context).message()] if is_new else []
    model = context.model("planner").bind_tools(list(context.tools.values()))
    reply = model.invoke([*state["messages"], *told])
    return {"messages": [*told, reply], "scratch": {"mine": state["turn"]}}
def run(state, runtime):
    return ToolNode(list(runtime.context.tools.values())).invoke(state)
graph = StateGraph(Both).add_sequence([nodes.vision, nodes.delta, mine, run])
graph.add_conditional_edges("run", nodes.acted, {True: END, False: "mine"})
"""
CREATED = """
from langchain.agents import create_agent
def mine(state, runtime):
    context = runtime.context
    agent = create_agent(context.model("planner"), context.tools.values(), system_prompt="Win.")
    agent.invoke({"messages": [Seen(state, context).message()]})
graph = StateGraph(State).add_sequence([nodes.vision, nodes.delta, mine])
"""


@pytest.fixture(params=[COPIED, WITH_TOOL_NODE, CREATED], ids=["copied", "ToolNode", "created"])
def graph(request):
    Path("copied.py").write_text((starter.ROOT / "graph/nodes/plan.py").read_text())
    Path("mine.py").write_text(f'{HEAD}{request.param}graph.add_edge(START, "vision")')
    return "mine.py"


@pytest.fixture
def thinker(told):
    def script(messages):
        told.append(messages)
        if messages[-1] == "Noted.":
            return "act", {"steps": [f"ACTION{3 + len(told) // 2 % 2}"]}
        return "think", {"thought": "Hm."}

    return ScriptedModel(script=script)


def test_it_is_metered_rewired_resumed_and_forked(graph, thinker, told):
    given = {"model": thinker, "max_actions": 3}
    (game,) = play(graph=graph, name="r", model=thinker, max_actions=2).games
    assert (game.actions, game.roles["planner"].model_calls) == (2, 4)
    arcloom.rewire("r", edits.Insert(name="note", before="mine", node="compare"), wait=0)
    arcloom.rewire("r", edits.SetPrompt(name="status", text="At {{ step }}."), wait=0)
    assert arcloom.resume("r", **given).games[0].actions == 3
    assert "At 2." in told.text
    (forked,) = arcloom.fork("r", step=1, **given).games
    assert (forked.status, forked.actions) == ("out_of_actions", 3)


def test_the_seat_takes_its_place(graph, home, steps):
    with ThreadPoolExecutor() as threads:
        playing = threads.submit(play, graph=graph, name="r", model="seat", max_actions=1)
        wait_until(lambda: playing.done() or (home / "runs/r/keys-0/log.db").exists())
        with log_of("r") as log:
            wait_until(lambda: playing.done() or log.fact(SEAT_WAITING))
            assert Seat.find(home).is_taken()
            log.inbox.post(SEAT_CALL, {"tool": "act", "arguments": {"steps": ["ACTION4"]}})
    assert steps(playing.result()) == ["ACTION4 seat"]


def test_a_copy_says_what_it_does_wherever_it_is_put(model):
    for name in ("plan", "tools"):
        Path(f"my_{name}.py").write_text((starter.ROOT / f"graph/nodes/{name}.py").read_text())
    copies = [edits.Replace(name=name, node=f"my_{name}.py:{name}") for name in ("plan", "tools")]
    graph = arcloom.edited("planner", *copies)
    with pytest.raises(arcloom.UserError, match="needs a model"):
        play(graph=graph)
    assert play(graph=graph, name="r", model=model, max_actions=1).games[0].actions == 1
    assert "no way to act" in command("graph", "remove", "tools", "--run", "r").err


def test_a_copied_preset_plays(model):
    Path("graph.py").write_text((starter.ROOT / "graph/presets/critic.py").read_text())
    (game,) = play(graph="graph.py", model=model, max_actions=1).games
    assert (game.actions, set(game.roles)) == (1, {"planner", "critic"})
