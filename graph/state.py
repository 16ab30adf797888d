"""What flows between nodes. It is checkpointed each turn, so it holds small plain values only."""

import operator
from typing import Annotated, Any, TypedDict


class State(TypedDict, total=False):
    turn: int
    """Counts from 1."""
    step: int
    """The newest step when the turn began. `runtime.context.history.percept(step)` has it."""
    seen: int
    """The newest step that the planner has been told of; -1 before its first message."""
    briefing: Annotated[list[str], operator.add]
    """Lines for the planner's next message. What a node returns is appended."""
    pictures: list[str]
    """The names in the log of the pictures that go with it."""
    briefed: bool
    """Whether the planner has had this turn's message."""
    scratch: Annotated[dict[str, Any], operator.or_]
    """Each node's own values, under its name. They last from turn to turn, and across resume."""
