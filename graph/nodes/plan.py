"""plan: the planner hears this turn's briefing, and proposes its calls."""

from langchain_core.messages import ToolCall
from langgraph.runtime import Runtime

from agents.planner.planner import Planner
from arcloom.chat.calls import open_calls
from arcloom.runtime.context import Context
from arcloom.runtime.state import State


def plan(state: State, runtime: Runtime[Context]) -> State:
    update = brief(state, runtime)
    planner = runtime.context.part(Planner)
    planner.plan()
    calls = open_calls(planner.conversation)
    update["proposal"] = [ToolCall(name=c.tool, args=c.arguments, id=c.id) for c in calls]
    return update


def brief(state: State, runtime: Runtime[Context]) -> State:
    """The first half of `plan`, for a graph in which others read the planner's conversation."""
    planner, lines = runtime.context.part(Planner), state["briefing"]
    if not state["briefed"]:
        planner.brief(lines, state["pictures"])
    else:
        if open_calls(planner.conversation):  # A node sent the proposal back.
            planner.use_tools([])
        if unheard := lines[state["heard"] :]:
            planner.conversation.tell("\n".join(unheard))
    return {"briefed": True, "heard": len(lines)}
