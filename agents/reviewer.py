"""The reviewer: reads the log afresh, and proposes experiments.

read ─► ask ⇄ tools
"""

from functools import cache

from langgraph.graph import END, START, StateGraph

from agents.subagent import Consultation, Helper, Subgraph
from arcloom.runtime.context import Context
from tools.look import look
from tools.python import python
from tools.search import search

# Enough to check a few doubts. A review that takes longer costs more than the probes it saves.
MAX_REPLIES = 6

_REVIEWER = Helper("reviewer", [look, search, python], MAX_REPLIES)


def reviewer(context: Context, request: str) -> str:
    return _REVIEWER.consult(context, reviewer_graph(), request)


@cache
def reviewer_graph() -> Subgraph:
    graph = StateGraph(Consultation, context_schema=Context)
    graph.add_node("read", _REVIEWER.read)
    graph.add_node("ask", _REVIEWER.ask)
    graph.add_node("tools", _REVIEWER.use_tools)
    graph.add_edge(START, "read")
    graph.add_edge("read", "ask")
    graph.add_conditional_edges("ask", lambda state: state["calling"], {True: "tools", False: END})
    graph.add_edge("tools", "ask")
    return graph.compile(checkpointer=False, name="reviewer")
