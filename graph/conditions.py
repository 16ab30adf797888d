"""The built-in conditions: for `add_conditional_edges`, and for an edge's `when` in a spec."""

from collections.abc import Callable
from dataclasses import dataclass

from langgraph.runtime import Runtime, get_runtime

from arcloom.runtime.context import Context
from arcloom.runtime.state import State

type Condition = Callable[[State, Runtime[Context]], bool]

ELSE = "else"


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


CONDITIONS: dict[str, Condition] = {
    condition.__name__: condition for condition in (acted, level_won, level_is_young)
}


@dataclass(frozen=True)
class FirstOf:
    conditions: tuple[Condition, ...]

    def __call__(self, state: State, runtime: Runtime[Context]) -> str:
        return next((holds.__name__ for holds in self.conditions if holds(state, runtime)), ELSE)


def first_of(*conditions: Condition) -> FirstOf:
    """A router that gives the name of the first condition that holds, or "else"."""
    return FirstOf(conditions)


def _context(runtime: Runtime[Context] | None) -> Context:
    return (runtime or get_runtime(Context)).context
