"""What flows between nodes. It is checkpointed each turn, so it holds small plain values only."""

import operator
from typing import Annotated, Any, TypedDict

from langchain_core.messages import ToolCall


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
    briefed: bool
    """Whether the planner has had this turn's message."""
    heard: Annotated[int, lambda old, new: new]
    """How many lines of the briefing the player has had, or -1. The rest open its next turn."""
    proposal: list[ToolCall]
    """The calls that `tools` will run. A node may change them, or empty it to send them back."""
    scratch: Annotated[dict[str, Any], operator.or_]
    """Each node's own values, under its name."""
