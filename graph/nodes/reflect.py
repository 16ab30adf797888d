"""reflect: after a won level, asks the planner to bring the journal up to date.

The request rides on the planner's next message, so it costs no model call of its own.
"""

from langgraph.runtime import Runtime

from arcloom.journal.entries import OBSERVATION
from arcloom.journal.events import Noted
from arcloom.runtime.context import Context
from arcloom.runtime.state import State


def reflect(state: State, runtime: Runtime[Context]) -> State:
    context = runtime.context
    notes = context.log.events(Noted, steps=range(state["seen"] + 1, len(context.history)))
    if ("planner", OBSERVATION) in {(one.event.author, one.event.entry["kind"]) for one in notes}:
        return {}  # It wrote in the very call that won.
    level = context.history.latest.step.observation.levels_completed
    return {"briefing": [context.prompts.render("reflect", level=level, finished=False)]}
