"""compare: how things relate to one another and to earlier boards."""

from langgraph.runtime import Runtime

from agents.comparer import Comparer
from arcloom import Context, Does, State
from arcloom.kit import explorer, relations

# Actions on one level between two showings of what the explorer's bookkeeping has found.
TABLE_EVERY = 60


@Does()
def compare(state: State, runtime: Runtime[Context]) -> State:
    context = runtime.context
    found = relations(context.history.latest, context.names)
    # The conversation keeps what was said, so only news is told.
    is_same_level = state["seen"] >= context.history.level_start
    told = state["scratch"].get(context.node, []) if is_same_level else []
    lines = [line for line in found if line not in told]
    if _is_dragging(state, context):
        lines.append(context.prompts.render("knowledge", lines=explorer.knowledge(context)))
    return {"briefing": lines, "scratch": {context.node: found}}


@Does(asks="comparer")
def judged_compare(state: State, runtime: Runtime[Context]) -> State:
    """As `compare`, and a model judges the shapes that look alike."""
    update = compare(state, runtime)
    update["briefing"] += runtime.context.part(Comparer).compare()
    return update


def _is_dragging(state: State, context: Context) -> bool:
    """Whether there is a planner, and the level has passed another mark since it last looked."""
    start = context.history.level_start
    marks = [max(step - start, 0) // TABLE_EVERY for step in (state["seen"], state["step"])]
    return bool(context.tools) and marks[0] != marks[1]
