"""Conditions for `add_conditional_edges`, and for `arcloom graph edge --when`."""

from langgraph.runtime import Runtime, get_runtime

from arcloom import Context, State

__all__ = ["acted", "level_is_young", "level_won"]


def acted(state: State, runtime: Runtime[Context] | None = None) -> bool:
    """An action has been played in this turn."""
    return _context(runtime).history.latest.step.index > state["step"]


def level_won(state: State, runtime: Runtime[Context] | None = None) -> bool:
    """A level was won since the player last looked."""
    return _context(runtime).history.level_start > max(state["seen"], 0)


def level_is_young(state: State, runtime: Runtime[Context] | None = None) -> bool:
    """This level has taken fewer actions than the explorer is allowed in `tiered`."""
    context = _context(runtime)
    return state["step"] - context.history.level_start < context.options.explorer_actions


def _context(runtime: Runtime[Context] | None) -> Context:
    return (runtime or get_runtime(Context)).context
