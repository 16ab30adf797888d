from typing import Literal

from langgraph.graph import END, START, StateGraph
from langgraph.types import Command

from arcloom import State, nodes


class Counted(State, total=False):
    turns: int


def count(state):
    turns = state.get("turns", 0) + 1
    return {"briefing": [f"Count {turns}."], "turns": turns}


def judge(state) -> Command[Literal["plan", "tools"]]:
    return Command(goto="tools" if state["proposal"] else "plan")


def after_count(state):
    return "plan" if state["turns"] else END


def tally(state):
    turns = state["scratch"].get("tally", 0) + 1
    return {"briefing": [f"Tally {turns}."], "scratch": {"tally": turns}}


def colour_at(x: int, y: int, context) -> str:
    """The colour of one cell."""
    return f"Colour {context.history.latest.board[y, x]}."


def anything_goes(moves, context):
    pass


def left(seen):
    return 3


graph = StateGraph(Counted)
graph.add_sequence([nodes.delta, ("Count", count)])
graph.add_node(nodes.plan, metadata={"tools": ["act", "think", colour_at], "vetoes": [anything_goes]})
graph.add_node(judge).add_node(nodes.tools).add_edge("plan", "judge")
graph.add_edge(START, "delta")
graph.add_conditional_edges("Count", after_count)
graph.add_conditional_edges("tools", nodes.acted, {True: END, False: "plan"})
