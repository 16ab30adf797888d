"""The agent's conditions by name, and a router that is made of several."""

from collections.abc import Callable
from dataclasses import dataclass

from langgraph.runtime import Runtime

from arcloom import starter
from arcloom.runtime.context import Context
from arcloom.runtime.state import State

type Condition = Callable[[State, Runtime[Context]], bool]

ELSE = "else"


def conditions_by_name() -> dict[str, Condition]:
    listed = starter.load("graph.conditions")
    return {name: getattr(listed, name) for name in listed.__all__}


@dataclass(frozen=True)
class FirstOf:
    conditions: tuple[Condition, ...]

    def __call__(self, state: State, runtime: Runtime[Context]) -> str:
        return next((holds.__name__ for holds in self.conditions if holds(state, runtime)), ELSE)


def first_of(*conditions: Condition) -> FirstOf:
    """A router that gives the name of the first condition that holds, or "else"."""
    return FirstOf(conditions)
