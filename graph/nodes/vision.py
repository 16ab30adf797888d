"""vision: the newest board, as a picture."""

from langgraph.runtime import Runtime

from arcloom.runtime.context import Context
from arcloom.runtime.drawing import board_picture, plain_picture
from arcloom.runtime.gate import MAX_BATCH
from arcloom.runtime.state import State


def vision(state: State, runtime: Runtime[Context]) -> State:
    context = runtime.context
    history, seen = context.history, state["seen"]
    if seen == state["step"]:
        return {"pictures": []}
    if history.latest.solved is not None:
        return {"pictures": [plain_picture(context, history.latest.solved), board_picture(context)]}
    comparable = seen >= max(history.level_start, state["step"] - MAX_BATCH)
    before = history.percept(seen).board if comparable else None
    return {"pictures": [board_picture(context, before)]}
