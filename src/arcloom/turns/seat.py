"""The seat's turn, which the loop plays in place of the graph's own player."""

from collections.abc import Iterator
from contextlib import contextmanager

from langgraph.runtime import Runtime

from agents.planner.planner import Planner
from arcloom.models.providers import SEAT
from arcloom.rewiring.spec.schema import FIXED_ROLES, PLANNER
from arcloom.rewiring.spec.toolset import PLANNER_TOOLS, TOOLS, available
from arcloom.runtime.context import Context
from arcloom.runtime.state import State
from arcloom.runtime.tool import Tool
from graph.nodes.delta import delta
from graph.nodes.vision import vision


def play_seat(context: Context, state: State) -> None:
    """Brief the seat with what the graph has said so far, and run its calls until one acts."""
    context.node = SEAT
    if not state["pictures"] and not state["briefing"]:
        runtime = Runtime(context=context)
        state = state | vision(state, runtime) | delta(state, runtime)
    with _as_planner(context):
        planner = context.part(Planner)
        planner.brief(state["briefing"], state["pictures"])
        steps = len(context.history)
        while len(context.history) == steps:
            planner.plan()
            planner.use_tools()


@contextmanager
def _as_planner(context: Context) -> Iterator[None]:
    """The planner's helpers keep the model that they had."""
    models, tools = context.models, context.tools
    helpers = dict.fromkeys(FIXED_ROLES, models[PLANNER]) if PLANNER in models else {}
    context.tools = tools or _planner_tools(context)
    context.models = helpers | models | {PLANNER: SEAT}
    try:
        yield
    finally:
        context.models, context.tools = models, tools


def _planner_tools(context: Context) -> dict[str, Tool]:
    return {name: Tool.of(TOOLS[name], name) for name in PLANNER_TOOLS if available(name, context)}
