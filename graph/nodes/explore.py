"""explore: plays a burst of actions with no model."""

from langgraph.runtime import Runtime

from arcloom import Context, Does, State
from arcloom.kit import explorer

# Long enough that the graph's own cost, some 10 ms a turn, is small beside the engine's.
BURST = 100


@Does(acts=True)
def explore(state: State, runtime: Runtime[Context]) -> State:
    context = runtime.context
    # The burst ends where `tiered` would hand the level to the planner.
    until_handover = context.options.explorer_actions + context.history.level_start - state["step"]
    actions = min(BURST, until_handover) if until_handover > 0 else BURST
    explorer.explore(context, actions, context.gate.controls.wants_turn_end)
    return {}
