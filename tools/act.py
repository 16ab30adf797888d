"""act: plays a batch of actions. The next briefing completes its answer."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from arcloom import Action, Context, Move, Refusal
from arcloom.kit import play_batch, report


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
    quiet: bool = False,
    stop_at_news: bool = False,
) -> str:
    moves = []
    for number, step in enumerate(steps, 1):
        try:
            action = Action.named(step.action, step.x, step.y)
        except ValueError as error:
            raise Refusal(f"Nothing was played. Step {number}: {error}.") from None
        moves.append(Move(action, step.expect or "", because))
    flags = {"allow_noops": allow_noops, "quiet": quiet, "stop_at_news": stop_at_news}
    return report(play_batch(context, moves, **flags))
