"""What flows between nodes. It is checkpointed each turn, so it holds small plain values only."""

import operator
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Annotated, Any

from langchain_core.messages import ToolCall
from langgraph.managed.base import ManagedValue
from typing_extensions import TypedDict  # LangGraph's, so that a state can extend theirs too.


@dataclass
class Progress:
    """`context.turn`: how far the turn has got."""

    seated: bool = False
    """A person or an outside agent plays it."""
    briefed: bool = False
    """The planner's conversation has had its briefing."""
    heard: int = -1
    """How many lines of the briefing the player has had, or -1. The rest open its next turn."""
    proposer: str = ""
    """The node that last set the state's `proposal`."""
    updates: dict[str, Any] = field(default_factory=dict)
    """What the seat's tools wrote to the state, for the next turn."""


TURN = ContextVar[Progress]("turn")


class _Briefed(ManagedValue[bool]):
    @staticmethod
    def get(scratchpad: object) -> bool:
        return TURN.get(Progress()).briefed


class _Heard(ManagedValue[int]):
    @staticmethod
    def get(scratchpad: object) -> int:
        return TURN.get(Progress()).heard


class State(TypedDict, total=False):
    """The loop sets these at the start of each turn. `scratch`, and keys that you add, last."""

    turn: int
    """Counts from 1."""
    step: int
    """The newest step when the turn began. `runtime.context.history.percept(step)` has it."""
    seen: int
    """The newest step that the player has been told of; -1 before its first briefing."""
    briefing: Annotated[list[str], operator.add]
    """Lines for the player. What a node returns is appended."""
    pictures: list[str]
    """The names in the log of the pictures that go with it."""
    proposal: list[ToolCall]
    """The calls that `tools` will run. A node may change them, or empty it to send them back."""
    scratch: Annotated[dict[str, Any], operator.or_]
    """Each node's own values, under its name."""
    briefed: Annotated[bool, _Briefed]
    heard: Annotated[int, _Heard]
    """These two are read from `context.turn`, and aren't stored."""
