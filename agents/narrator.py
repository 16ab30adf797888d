"""The narrator: a model that says what changed, from the pictures before and after."""

from collections.abc import Sequence

from arcloom import Context
from arcloom.kit import plain_picture


def narrate(context: Context, since: int, lines: Sequence[str]) -> str:
    """What happened between step `since` and now. `lines` is what perception measured."""
    chat = context.conversation("narrator")
    boards = (context.history.percept(since).board, context.history.latest.board)
    chat.restart(context.prompts.render("narrator"))
    chat.tell("\n".join(lines), [plain_picture(context, board) for board in boards])
    return chat.ask().text.strip()
