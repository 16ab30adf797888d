"""route: the shortest way that the explorer knows to a cell, or back to an earlier board."""

from typing import Annotated

from pydantic import Field

from arcloom import Context, Refusal
from arcloom.kit import MAX_BATCH, SIZE, explorer, listing, report

type Coordinate = Annotated[int, Field(ge=0, lt=SIZE)]


def route(
    context: Context,
    x: Coordinate | None = None,
    y: Coordinate | None = None,
    step: int | None = None,
    go: bool = True,
) -> str:
    brain, history = context.part(explorer.Player).brain, context.history
    if x is not None and y is not None and step is None:
        moves, aim = brain.route_to_cell(x, y), f"{x},{y}"
    elif step is not None and x is None and y is None:
        if not history.level_start <= step < len(history):
            raise Refusal(f"This level's steps are {history.level_start} to {len(history) - 1}.")
        moves, aim = brain.route_to_board(history.percept(step).board), f"the board of step {step}"
    else:
        raise Refusal("Give either x and y, or step.")
    if moves is None:
        raise Refusal(f"No way to {aim} is known.")
    if not moves:
        return f"Already at {aim}."
    way = f"The way to {aim}: {listing([move.action for move in moves])}."
    return f"{way} {report(context.gate.play(moves[:MAX_BATCH], by='planner'))}" if go else way
