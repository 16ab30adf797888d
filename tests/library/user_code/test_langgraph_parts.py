import asyncio
import operator
import threading
import time
from dataclasses import dataclass
from typing import Annotated, Literal, TypedDict

import numpy as np
import pytest
from langchain.agents import create_agent
from langchain.tools import ToolRuntime
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.runnables import RunnableLambda
from langchain_core.tools import tool
from langchain_core.tracers.context import collect_runs
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import END, START, MessagesState, StateGraph
from langgraph.graph.message import add_messages
from langgraph.prebuilt import ToolNode
from langgraph.types import Command, RetryPolicy, Send, interrupt
from pydantic import BaseModel

import arcloom
from arcloom import Action, Context, Move, ScriptedModel, State, UserError, nodes, play


def walk(state, runtime):
    runtime.context.gate.play([Move(Action(3 + state["step"] % 2))], by="me")


def ending_in_a_walk(*chain, state=State):
    return (
        StateGraph(state)
        .add_sequence([("first", lambda _: None), *chain, walk])
        .add_edge(START, "first")
    )


class Counted(State, total=False):
    turns: int
    trail: Annotated[list[int], operator.add]


def count(state):
    turns = state.get("turns", 0) + np.int64(1)
    return {"turns": turns, "trail": [state["step"]], "briefing": [f"{turns} {state['trail']}"]}


@pytest.mark.parametrize("compiled", [False, True])
def test_own_keys_and_reducers_last_from_turn_to_turn(planner_with, model, told, compiled):
    graph = planner_with(before=[count], state=Counted)
    play(graph=graph.compile(InMemorySaver()) if compiled else graph, model=model, max_actions=3)
    assert "\n3 [0, 1]\n" in told[2][-1]


def test_own_keys_last_through_a_resume(planner_with, model, told):
    run = play(graph=planner_with(before=[count], state=Counted), model=model, max_actions=2).run
    arcloom.resume(
        run, graph=planner_with(before=[count], state=Counted), model=model, max_actions=3
    )
    assert "\n3 [0, 1]\n" in told[2][-1]


@dataclass
class Place:
    x: int


class AsModel(BaseModel):
    turns: int = 0
    place: Place = Place(0)


@dataclass
class AsDataclass:
    turns: int = 0
    place: Place | None = None


@pytest.mark.parametrize("schema", [AsModel, AsDataclass])
def test_a_state_need_not_extend_ours(schema):
    found = []

    def note(state):
        found.append((state.turns, state.place))
        return {"turns": state.turns + 1, "place": Place(state.turns)}

    graph = StateGraph(schema).add_sequence([note, ("me", nodes.explore)]).add_edge(START, "note")
    play(graph=graph, max_actions=3, explorer_actions=1)
    assert found[1] == (1, Place(0))


def test_async_nodes_get_config_and_a_store_that_outlasts_the_run():
    found = []

    async def remember(state, config, store):
        await asyncio.sleep(0)
        kept = await store.aget(("mine",), "turns")
        turns = kept.value["n"] + 1 if kept else 1
        await store.aput(("mine",), "turns", {"n": turns})
        found.append((turns, config["configurable"]["game"], config["metadata"]["seed"]))

    for seed in (0, 7):
        play(graph=ending_in_a_walk(remember), max_actions=1, seed=seed, strict=True)
    assert found == [(1, "keys", 0), (2, "keys", 7)]


def test_a_runnable_is_a_node(planner_with, model, told):
    chain = RunnableLambda(lambda state: state["turn"]) | (lambda n: {"briefing": [f"Turn {n}."]})
    play(graph=planner_with(before=[("chain", chain)]), model=model, max_actions=1)
    assert "Turn 1." in told.text


@pytest.mark.parametrize("awaited", [False, True])
def test_a_subgraph_adds_to_shared_keys_once(planner_with, model, told, awaited):
    async def count_later(state):
        return count(state)

    inner = (
        StateGraph(Counted).add_node("n", count_later if awaited else count).add_edge(START, "n")
    )
    graph = planner_with(before=[("inner", inner.compile())], state=Counted)
    play(graph=graph, model=model, max_actions=3, strict=True)
    assert "\n3 [0, 1]\n" in told[2][-1]
    assert told[2][-1].count("ACTION3") == told[1][-1].count("ACTION4")


def test_a_subgraphs_own_keys_stay_its_own():
    agent = create_agent(ScriptedModel(script=lambda _: "Hello."), system_prompt="Greet.")
    assert (
        play(graph=ending_in_a_walk(("agent", agent)), max_actions=2, strict=True).games[0].actions
        == 2
    )


def test_the_built_in_nodes_work_inside_a_subgraph(planner_with, model, told):
    graph = StateGraph(State).add_node("team", planner_with().compile()).add_edge(START, "team")
    assert play(graph=graph, model=model, max_actions=3, strict=True).games[0].actions == 3
    assert told[2][-1].count("ACTION3") == told[1][-1].count("ACTION4")


def test_the_built_in_nodes_can_be_wrapped(model):
    graph = StateGraph(State)
    wrap = lambda node: lambda state, runtime: node(state, runtime)  # noqa: E731
    chain = [nodes.vision, nodes.delta, nodes.compare, nodes.plan, nodes.tools]
    graph.add_sequence([(node.__name__, wrap(node)) for node in chain]).add_edge(START, "vision")
    assert play(graph=graph, model=model, max_actions=3, strict=True).games[0].actions == 3


def test_a_role_has_a_model_object_of_its_own_also_at_resume(model):
    said = []
    graph = ending_in_a_walk(
        ("ask", lambda _, runtime: said.append(runtime.context.model("a").invoke("?").text))
    )
    given = {"model": model, "role_models": {"a": ScriptedModel(script=lambda _: "Mine.")}}
    arcloom.resume(play(graph=graph, max_actions=1, **given).run, max_actions=2, **given)
    assert said == ["Mine."] * 2


def test_an_agent_from_create_agent_plays_through_its_own_tool(steps):
    class Chat(State, total=False):
        messages: Annotated[list, add_messages]

    @tool
    def press(key: int, runtime: ToolRuntime[Context]) -> str:
        """Press a key."""
        runtime.context.gate.play([Move(Action(key))], by="agent")
        return "Pressed."

    script = ScriptedModel(
        script=lambda said: "Done." if said[-1] == "Pressed." else ("press", {"key": 3})
    )
    graph = StateGraph(Chat).add_node("ask", lambda state: {"messages": [("user", "Your turn.")]})
    graph.add_node("agent", create_agent(script, [press]))
    result = play(
        graph=graph.add_edge(START, "ask").add_edge("ask", "agent"), max_actions=2, strict=True
    )
    assert steps(result) == ["ACTION3 agent"] * 2


def test_a_plan_of_the_users_loops_through_a_tool_node_until_it_has_acted(steps):
    @tool
    def press(key: int, runtime: ToolRuntime[Context]) -> str:
        """Press a key, or with 0 none."""
        return runtime.context.gate.play([Move(Action(key))], by="mine").stopped if key else "No."

    def plan(state, runtime):
        return {"messages": runtime.context.model("planner").invoke(["Go.", *state["messages"]])}

    model = ScriptedModel(script=lambda said: ("press", {"key": 3 * (said[-1] == "No.")}))
    graph = StateGraph(MessagesState).add_sequence([plan, ("tools", ToolNode([press]))])
    graph.add_conditional_edges("tools", nodes.acted, {True: END, False: "plan"})
    result = play(graph=graph.add_edge(START, "plan"), model=model, max_actions=2)
    assert (steps(result), result.games[0].model_calls) == (["ACTION3 mine"] * 2, 4)


def test_an_agent_on_the_metered_model_is_counted_under_its_role():
    def scout(state, runtime):
        agent = create_agent(runtime.context.model("scout"))
        return {"briefing": agent.invoke({"messages": ["Look."]})["messages"][-1].text}

    model = ScriptedModel(script=lambda _: "A door.")
    (game,) = play(graph=ending_in_a_walk(scout), model=model, max_actions=2, strict=True).games
    assert (game.roles["scout"].model_calls, game.model_calls) == (2, 2)


def left(state, runtime):
    runtime.context.gate.play([Move(Action(3))], by="left")


def right(state, runtime):
    runtime.context.gate.play([Move(Action(4))], by="right")


def declared(state) -> Command[Literal["Go Left", "right"]]:
    return Command(goto="right" if state["turn"] % 2 else "Go Left")


def undeclared(state):
    return Command(goto=SIDES[state["turn"] % 2])


SIDES = ["Go Left", "right"]


def sides(how):
    graph = StateGraph(State).add_node("Go Left", left).add_node(right).add_edge(START, "choose")
    if how in (declared, undeclared):
        return graph.add_node("choose", how)
    return graph.add_node("choose", lambda _: None).add_conditional_edges("choose", *how)


WAYS = {
    "a declared Command": declared,
    "an undeclared Command": undeclared,
    "a condition with a map": (lambda state: state["turn"] % 2, dict(enumerate(SIDES))),
    "a condition with none": (lambda state: SIDES[state["turn"] % 2],),
}


@pytest.mark.parametrize("how", WAYS.values(), ids=WAYS)
def test_the_users_own_code_routes_a_turn(how, steps):
    result = play(graph=sides(how), max_actions=2, strict=True)
    assert steps(result) == ["ACTION4 right", "ACTION3 left"]


@pytest.mark.parametrize("how", WAYS.values(), ids=WAYS)
def test_a_node_can_be_inserted_after_one_that_routes(how, steps):
    ran = []
    insert = arcloom.edits.Insert(name="spy", after="choose", node=lambda s: ran.append(s["step"]))
    result = play(graph=arcloom.edited(sides(how), insert), max_actions=2, strict=True)
    assert (steps(result), ran) == (["ACTION4 right", "ACTION3 left"], [0, 1])


def test_parallel_branches_run_at_once_and_join(model, told):
    together = threading.Barrier(2, timeout=60)

    def branch(state, runtime):
        together.wait()
        return {"briefing": [f"<{runtime.context.node}>"]}

    graph = (
        StateGraph(State).add_node("a", branch).add_node("b", branch).add_node("c", lambda _: None)
    )
    graph.add_sequence([nodes.plan, nodes.tools]).add_edge(START, "a").add_edge(START, "b")
    graph.add_edge("b", "c").add_edge(["a", "c"], "plan")
    play(graph=graph, model=model, max_actions=1, strict=True)
    assert (len(told), "<a>\n<b>" in told.text) == (1, True)


def test_send_maps_a_node_over_values():
    class Squares(State, total=False):
        squares: Annotated[list[int], operator.add]

    found = []
    graph = StateGraph(Squares).add_node("square", lambda n: {"squares": [n * n]})
    graph.add_sequence([("sum", lambda state: found.append(state["squares"])), walk])
    graph.add_conditional_edges(START, lambda _: [Send("square", n) for n in (2, 3)], ["square"])
    play(graph=graph.add_edge("square", "sum"), max_actions=1, strict=True)
    assert found == [[4, 9]]


def test_only_one_parallel_branch_may_play():
    graph = StateGraph(State).add_node(left).add_node(right)
    (game,) = play(graph=graph.add_edge(START, "left").add_edge(START, "right"), strict=True).games
    assert (game.status, game.actions, "in parallel" in game.reason) == ("failed", 1, True)


def test_a_retry_policy_holds_until_the_node_has_acted():
    tries = []

    def flaky(state, runtime):
        tries.append(state["step"])
        if len(tries) > 1:
            walk(state, runtime)
        raise ConnectionError

    policy = RetryPolicy(initial_interval=0, jitter=False, max_attempts=9)
    graph = StateGraph(State).add_node(flaky, retry_policy=policy).add_edge(START, "flaky")
    (game,) = play(graph=graph, strict=True).games
    assert (tries, game.actions, game.status) == ([0, 0], 1, "failed")


@tool
def shout(word: str) -> str:
    """Say it louder."""
    return word.upper()


@tool
async def whisper(word: str) -> str:
    """Say it softly."""
    return word.lower()


@tool
def repeat(word: str, context: Context, runtime: ToolRuntime[Context]) -> str:
    """Say it again."""
    return f"{word} {context.seed} {runtime.state['turn']} {runtime.context.seed}"


def dated(word: str, runtime: ToolRuntime[Context]) -> str:
    """Say when."""
    return f"{word} {runtime.state['turn']}"


async def echo(word: str) -> str:
    """Say it back."""
    return f"<{word}>"


@pytest.mark.parametrize(
    ("given", "name", "reply"),
    [
        (shout, "shout", "HEY"),
        (whisper, "whisper", "hey"),
        (repeat, "repeat", "Hey 0 1 0"),
        (dated, "dated", "Hey 1"),
        (echo, "echo", "<Hey>"),
    ],
)
def test_langchain_tools_and_async_functions_are_tools(given, name, reply, told):
    calls = [(name, {}), (name, {"word": "Hey"}), ("act", {"steps": ["ACTION3"]})]
    model = ScriptedModel(script=lambda messages: told.append(messages) or calls.pop(0))
    play(model=model, tools=[given], max_actions=1, strict=True)
    assert ("required" in told[1][-1], told[2][-1]) == (True, reply)


def test_a_game_is_streamed_and_stops_when_its_reader_does(model):
    updates = arcloom.stream(model=model, name="r")
    first = [next(iter(next(updates))) for _ in range(4)]
    updates.close()
    assert first == ["vision", "delta", "compare", "plan"]
    assert arcloom.resume("r", model=model, max_actions=1).games[0].actions == 1


def test_a_node_writes_to_the_custom_stream():
    graph = ending_in_a_walk(("tell", lambda state, writer: writer(state["turn"])))
    assert list(arcloom.stream(graph=graph, max_actions=2, stream_mode="custom")) == [1, 2]


def test_interrupt_holds_the_game_for_an_answer(steps):
    def ask(state, runtime):
        runtime.context.gate.play([Move(Action(interrupt("Which key?")))], by="asked")

    def reply():
        for key in (4, 3):
            asked.acquire(timeout=90)
            while arcloom.answer("r", key)[0].outcome == "refused":
                time.sleep(0.02)

    asked = threading.Semaphore(0)
    graph = StateGraph(State).add_sequence([("first", lambda _: asked.release()), ask])
    threading.Thread(target=reply, daemon=True).start()
    result = play(graph=graph.add_edge(START, "first"), name="r", max_actions=2, max_time=90)
    assert steps(result) == ["ACTION4 asked", "ACTION3 asked"]


class Watcher(BaseCallbackHandler):
    def __init__(self):
        self.seen = []

    def on_chain_start(self, serialized, inputs, *, name=None, metadata=None, **_):
        self.seen.append((name, metadata["game"], metadata["seed"]))

    def on_chat_model_start(self, serialized, messages, *, metadata=None, **_):
        self.seen.append(("model", metadata["game"], metadata["seed"]))

    def on_tool_start(self, serialized, input_str, *, metadata=None, **_):
        self.seen.append((serialized["name"], metadata["game"], metadata["seed"]))


def test_callbacks_see_each_node_model_call_and_tool_once(model):
    watcher = Watcher()
    play(model=model, callbacks=[watcher], max_actions=1, seed=5)
    for name in ("turn", "vision", "plan", "model", "tools", "act"):
        assert watcher.seen.count((name, "keys", 5)) == 1


def test_callbacks_see_every_game_of_a_swarm():
    watcher = Watcher()
    arcloom.swarm(["keys", "trek"], callbacks=[watcher], max_actions=2, workers=2)
    assert {("explore", "keys", 0), ("explore", "trek", 0)} <= set(watcher.seen)


def test_collect_runs_collects_the_turns(model):
    with collect_runs() as collected:
        play(model=model, max_actions=2)
    assert [run.name for run in collected.traced_runs].count("turn") == 2


class Clashing(TypedDict):
    step: str


def without_exit():
    graph = StateGraph(State).add_sequence([nodes.plan, nodes.tools]).add_edge(START, "plan")
    return graph.add_edge("tools", "plan")


def both_at_once():
    graph = StateGraph(State).add_sequence([nodes.plan, nodes.tools]).add_node(nodes.explore)
    return graph.add_edge(START, "plan").add_edge(START, "explore")


REFUSED = {
    "arcloom's Context": lambda: StateGraph(State, Place).add_node(walk).add_edge(START, "walk"),
    "no way to act": lambda: StateGraph(State).add_node(nodes.delta).add_edge(START, "delta"),
    "no node would run": lambda: (
        StateGraph(State).add_sequence([nodes.plan, nodes.explore]).add_edge(START, "plan")
    ),
    "never end the turn": without_exit,
    "parallel branches": both_at_once,
    "entrypoint": lambda: StateGraph(State).add_node(walk),
    "unknown node": lambda: ending_in_a_walk().add_edge("walk", "nowhere"),
    "must take the state": lambda: ending_in_a_walk(("odd", lambda state, runtime, board: None)),
    "step is arcloom's own": lambda: ending_in_a_walk(state=Clashing),
    "call interrupt": lambda: ending_in_a_walk().compile(interrupt_before=["walk"]),
    "needs a map": lambda: ending_in_a_walk().add_conditional_edges("walk", nodes.acted),
    "Call it from a node": lambda: create_agent(ScriptedModel(script=str)),
    "but not 'prompts'": lambda: ending_in_a_walk().add_node(left, metadata={"prompts": {}}),
    "but not 'Tool'": lambda: ending_in_a_walk().add_node(left, metadata={"Tool": []}),
}


@pytest.mark.parametrize("reason", REFUSED)
def test_what_cannot_work_is_refused_before_a_run_is_made(reason, model, home):
    with pytest.raises(UserError, match=reason):
        play(graph=REFUSED[reason](), model=model)
    assert not (home / "runs").exists()
