"""explore: lets the explorer, which needs no model, play for a while."""

from typing import Annotated

from pydantic import Field

from arcloom import Context
from arcloom.kit import MAX_BATCH, explorer


def explore(context: Context, n: Annotated[int, Field(ge=1, le=MAX_BATCH)]) -> str:
    played = explorer.explore(context, n)
    ending = " The level is won." if context.history.latest.level_won else ""
    return "\n".join([f"Played {played} of {n}.{ending}", *explorer.knowledge(context)])
