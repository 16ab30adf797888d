"""The narrator: a model that says what changed, from the pictures before and after."""

from collections.abc import Sequence

from arcloom.chat.conversation import conversation_of
from arcloom.runtime.context import Context
from arcloom.runtime.drawing import plain_picture


def narrate(context: Context, since: int, lines: Sequence[str]) -> str:
    """What happened between step `since` and now. `lines` is what perception measured."""
    conversation = conversation_of(context, "narrator")
    boards = (context.history.percept(since).board, context.history.latest.board)
    conversation.restart(context.prompts.render("narrator"))
    conversation.show("\n".join(lines), [plain_picture(context, board) for board in boards])
    return conversation.ask().text.strip()
