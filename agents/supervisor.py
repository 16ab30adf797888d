"""The supervisor: a model that reviews play, and writes questions to ask before each plan."""

from pydantic import BaseModel

from arcloom import Context
from arcloom.kit import Halt, Overflow, Revision, Trials, board_picture, entry_line, status_line

# The newest of each are shown, which keeps a review to a few thousand tokens.
MAX_ENTRIES = 40
MAX_MISSES = 20
MAX_FAILED = 10
# Each question costs a model call in every turn.
MAX_QUESTIONS = 3


class Changes(BaseModel):
    """The changes to make to the questions. It may be empty."""

    changes: list[Revision]


def advise(context: Context, trials: Trials, since: int) -> list[Revision]:
    """Review the play after step `since`."""
    records = context.log.records(since + 1)
    review = context.prompts.render(
        "supervisor_review",
        won=context.history.level_start > since,
        actions=len(records),
        predictions=sum(bool(record.expect) for record in records),
        misses=[record for record in records if record.miss][-MAX_MISSES:],
        journal=[entry_line(entry) for entry in context.journal.best(MAX_ENTRIES)],
        questions=trials.questions(),
        failed=trials.failed()[-MAX_FAILED:],
        status=status_line(context),
    )
    chat = context.conversation("supervisor")
    chat.restart(context.prompts.render("supervisor", room=MAX_QUESTIONS))
    chat.tell(review, [board_picture(context)])
    try:
        answer = chat.ask_for(Changes)
    except (Halt, Overflow) as error:
        if isinstance(error, Halt) and error.status != "failed":
            raise
        context.notify(f"The game goes on without this review. {error}".strip())
        return []
    return answer.changes if answer else []
