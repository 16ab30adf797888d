"""The planner's way through the gate."""

from collections.abc import Sequence
from itertools import groupby
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from arena.types import Action
from tools.context import Context
from tools.gate import Move, Outcome
from tools.signals import Refusal


class PlannedStep(BaseModel):
    model_config = ConfigDict(extra="forbid")

    action: str = Field(description="RESET or ACTION1 to ACTION7")
    x: int | None = Field(default=None, description="Column, for ACTION6 only")
    y: int | None = Field(default=None, description="Row, for ACTION6 only")
    expect: str | None = None


def _bare_name(step: Any) -> Any:
    return {"action": step} if isinstance(step, str) else step


def act(
    context: Context,
    steps: list[Annotated[PlannedStep, BeforeValidator(_bare_name)]],
    because: str = "",
    allow_noops: bool = False,
) -> str:
    moves = []
    for number, step in enumerate(steps, 1):
        try:
            action = Action.named(step.action, step.x, step.y)
        except ValueError as error:
            raise Refusal(f"Nothing was played. Step {number}: {error}.") from None
        moves.append(Move(action, step.expect or "", because))
    return report(context.gate.play(moves, by="planner", allow_noops=allow_noops))


def report(outcome: Outcome) -> str:
    """How far a batch got. What each step did comes with the next observation."""
    total = len(outcome.played) + len(outcome.unplayed)
    parts = [f"Played {len(outcome.played)} of {total}.", outcome.stopped]
    if outcome.unplayed:
        parts.append(f"Not played: {listing([move.action for move in outcome.unplayed])}.")
    return " ".join(filter(None, parts))


def listing(actions: Sequence[Action]) -> str:
    """Such as `ACTION1 ×3, ACTION6 4,9`."""
    runs = [(action, len(list(same))) for action, same in groupby(actions)]
    return ", ".join(f"{action} ×{count}" if count > 1 else str(action) for action, count in runs)
