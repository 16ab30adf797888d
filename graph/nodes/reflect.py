"""reflect: after a won level, asks the planner to bring the journal up to date.

The request rides on the planner's next message, so it costs no model call of its own.
"""

from langgraph.runtime import Runtime

from graph.state import State
from tools.context import Context


def reflect(state: State, runtime: Runtime[Context]) -> State:
    context = runtime.context
    level = context.history.latest.step.observation.levels_completed
    return {"briefing": [context.prompts.render("reflect", level=level, finished=False)]}
