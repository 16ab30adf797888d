"""tools: runs the proposal's calls in order. LangGraph's ToolNode would run them all at once."""

from langgraph.runtime import Runtime

from agents.planner.planner import Planner
from arcloom.chat.calls import call_of, run_calls
from arcloom.runtime.context import Context
from arcloom.runtime.state import State


def tools(state: State, runtime: Runtime[Context]) -> State:
    context = runtime.context
    context.state = state
    if state["briefed"]:
        context.part(Planner).use_tools(state["proposal"])
        return {"proposal": []}
    # A node of the user's proposed these, and reads the replies in the briefing.
    calls = [call_of(call) for call in state["proposal"]]
    with context.gate.credited_to(context.proposer):
        replies = [reply for _, reply, _ in run_calls(context, context.tools, calls)]
    drawn = [context.log.keep_picture(png) for reply in replies for png in reply.pictures]
    return {
        "proposal": [],
        "heard": len(state["briefing"]),
        "briefing": [reply.text for reply in replies],
        "pictures": drawn or state["pictures"],
    }
