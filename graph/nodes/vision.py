"""vision: the newest board, as a picture."""

from langgraph.runtime import Runtime

from arcloom import Context, Does, State
from arcloom.kit import MAX_BATCH, board_picture, plain_picture

# Pixels for each cell. At 8 the board is 512 pixels wide, which no server shrinks.
SCALE = 8
# Numbers along the top and the left, from which a model reads x and y.
RULERS = True


@Does()
def vision(state: State, runtime: Runtime[Context]) -> State:
    context = runtime.context
    history, seen = context.history, state["seen"]
    if seen == state["step"]:
        return {"pictures": []}
    # What has changed since the player last looked is ringed, and a solved board is shown first.
    comparable = seen >= max(history.level_start, state["step"] - MAX_BATCH)
    before = history.percept(seen).board if comparable else None
    board = board_picture(context, before, scale=SCALE, rulers=RULERS)
    solved = history.latest.solved
    return {"pictures": [board] if solved is None else [plain_picture(context, solved), board]}
