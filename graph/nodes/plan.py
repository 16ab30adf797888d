"""plan: the planner hears this turn's briefing, and proposes its calls."""

from langgraph.runtime import Runtime

from agents.coach import Coach
from agents.compaction import compact, is_due
from agents.planner import briefed
from arcloom import Context, Does, State
from arcloom.kit import Overflow


@Does(asks="planner", briefs=True, proposes=True)
def plan(state: State, runtime: Runtime[Context]) -> State:
    chat, coach = briefed(state, runtime.context), runtime.context.part(Coach)
    if is_due(chat):
        compact(chat, state, "The conversation filled the window.")
    try:
        return {"proposal": chat.propose(force=coach.forces())}
    except Overflow:
        compact(chat, state, "The server said that the conversation was too long.")
        return {"proposal": chat.propose(force=coach.forces())}


@Does(briefs=True)
def brief(state: State, runtime: Runtime[Context]) -> State:
    """The first half of `plan`, for a graph in which others read the planner's conversation."""
    briefed(state, runtime.context)
    return {}
