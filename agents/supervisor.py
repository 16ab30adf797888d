"""The supervisor: a model that reviews play, and writes questions to ask before each plan."""

import re
from collections.abc import Mapping, Sequence
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, StringConstraints

from agents.planner.briefing import status_line
from agents.planner.recall import entry_line
from arcloom.chat.conversation import Overflow, conversation_of
from arcloom.log.events import Notice
from arcloom.runtime.context import Context
from arcloom.runtime.drawing import board_picture
from arcloom.runtime.signals import Halt

# The newest of each are shown, which keeps a review to a few thousand tokens.
MAX_ENTRIES = 40
MAX_MISSES = 20
MAX_FAILED = 10
# As long as a journal entry may be.
MAX_QUESTION = 4_000


def _node_name(written: str) -> str:
    words = re.findall(r"[a-z0-9-]+", written.lower())
    return "_".join(words).lstrip("0123456789_-")[:40] or "question"


class Revision(BaseModel):
    action: Literal["add", "rewrite", "retire"]
    name: Annotated[str, AfterValidator(_node_name)]
    question: Annotated[str, StringConstraints(strip_whitespace=True, max_length=MAX_QUESTION)] = ""
    reason: str = ""


class Changes(BaseModel):
    """The changes to make to the questions. It may be empty."""

    changes: list[Revision]


def advise(
    context: Context,
    since: int,
    questions: Mapping[str, str],
    failed: Sequence[str],
    *,
    won: bool,
    room: int,
) -> list[Revision]:
    """Review the play after step `since`. `failed` lists the questions that didn't help."""
    records = context.log.records(since + 1)
    review = context.prompts.render(
        "supervisor_review",
        won=won,
        actions=len(records),
        predictions=sum(bool(record.expect) for record in records),
        misses=[record for record in records if record.miss][-MAX_MISSES:],
        journal=[entry_line(entry) for entry in context.journal.best(MAX_ENTRIES)],
        questions=questions,
        failed=failed[-MAX_FAILED:],
        status=status_line(context),
    )
    conversation = conversation_of(context, "supervisor")
    conversation.restart(context.prompts.render("supervisor", room=room))
    conversation.show(review, [board_picture(context)])
    try:
        answer = conversation.ask_for(Changes)
    except (Halt, Overflow) as error:
        if isinstance(error, Halt) and error.status != "failed":
            raise
        context.log.add(Notice(text=f"The game goes on without this review. {error}".strip()))
        return []
    return answer.changes if answer else []
