"""compare: how things relate to one another and to earlier boards."""

from langgraph.runtime import Runtime

from agents.comparer import Comparer
from graph.state import State
from tools.context import Context
from vision.describe import relations


def compare(state: State, runtime: Runtime[Context]) -> State:
    context = runtime.context
    found = relations(context.history.latest, context.names)
    # The conversation keeps what was said, so only news is told.
    is_same_level = state["seen"] >= context.history.level_start
    told = state["scratch"].get(context.node, []) if is_same_level else []
    return {
        "briefing": [line for line in found if line not in told],
        "scratch": {context.node: found},
    }


def judged_compare(state: State, runtime: Runtime[Context]) -> State:
    """As `compare`, and a model judges the shapes that look alike."""
    update = compare(state, runtime)
    update["briefing"] += runtime.context.part(Comparer).compare()
    return update
