"""The seat's turn in a graph whose own player isn't a planner that the seat could stand in for."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any

from langgraph.graph import START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from arcloom import nodes
from arcloom.models.providers import SEAT
from arcloom.runtime.context import Context
from arcloom.runtime.signals import TurnOver
from arcloom.runtime.state import State
from arcloom.runtime.tools import default_tools, offered


def play_seat(context: Context, state: State) -> None:
    """The agent briefs the seat with what the graph has said so far, or else in its own way."""
    context.node = SEAT
    with suppress(TurnOver):
        _briefing(looks=not state["pictures"] and not state["briefing"]).invoke(
            state, context=context
        )


@contextmanager
def offering_tools(context: Context) -> Iterator[None]:
    """The seat gets the agent's tools where the graph has none."""
    if context.tools or not context.turn.seated:
        yield
        return
    context.tools = offered(default_tools().values(), context)
    try:
        yield
    finally:
        context.tools = {}


@cache
def _briefing(*, looks: bool) -> CompiledStateGraph[State, Context, State, State]:
    steps: list[Any] = [nodes.vision, nodes.delta, nodes.brief] if looks else [nodes.brief]
    graph = StateGraph(State, context_schema=Context).add_sequence(steps)
    return graph.add_edge(START, steps[0].__name__).compile(checkpointer=False)
