"""reflect: after a won level, asks the planner to bring the journal up to date."""

from langgraph.runtime import Runtime

from arcloom import Context, Does, State
from memory.lessons import after_level, last_word


@Does(after_win=last_word)
def reflect(state: State, runtime: Runtime[Context]) -> State:
    return {"briefing": after_level(runtime.context, state["seen"])}
