"""Shortens the planner's conversation in one large step, into a summary and its notes."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from agents.planner.briefing import status_line, system_prompt
from agents.planner.recall import Recall
from arcloom.chat.conversation import Conversation, Overflow
from arcloom.log.events import Hinted
from arcloom.log.facts import SUMMARY
from arcloom.models.repair import NO_REPLY, excerpt
from arcloom.runtime.drawing import board_picture
from arcloom.runtime.step_lines import step_lines
from arcloom.vision.words.describe import scene
from tools.notes import MAX_NOTES, read_notes, write_notes

RECENT_STEPS = 10
RECENT_HINTS = 5
_NOTES_HEADING = re.compile(r"^[#*\s]*notes[*:\s]*$", re.IGNORECASE | re.MULTILINE)


def compact(
    conversation: Conversation, tools: Sequence[dict[str, Any]], recall: Recall, reason: str
) -> None:
    context = conversation.context
    log, newest = context.log, len(context.history) - 1
    summary, *notes = _NOTES_HEADING.split(_summarise(conversation, tools), maxsplit=1)
    if notes and notes[0].strip():
        write_notes(context, notes[0].strip()[: _room(conversation)])
    summary = excerpt(summary.strip(), conversation.window // 4) or log.fact(SUMMARY)
    hints = [logged.event.text for logged in log.events(Hinted) if logged.event.text]
    text = context.prompts.render(
        "compacted",
        summary=summary,
        notes=read_notes(context),
        hints=hints[-RECENT_HINTS:],
        steps=step_lines(context, newest + 1 - RECENT_STEPS, newest + 1),
        scene=scene(context.history.latest, context.names),
    )
    # Before the transaction: on a cluster, reading the journal sends the log's changes home.
    entries = recall.read(afresh=True)
    with log.transaction():
        log.set_fact(SUMMARY, summary)
        conversation.restart(system_prompt(context), reason)
        conversation.tell("\n".join([*entries, text]))
        conversation.show(status_line(context), [board_picture(context)])


def _room(conversation: Conversation) -> int:
    """The characters of notes that a small window can carry."""
    return min(MAX_NOTES, conversation.window // 4)


def _summarise(conversation: Conversation, tools: Sequence[dict[str, Any]]) -> str:
    """Asked within the conversation, which the provider has cached, as long as that fits."""
    context = conversation.context
    request = context.prompts.render("compact", notes=read_notes(context), room=_room(conversation))
    transcript = "\n".join(f"{said.speaker}: {said.words}" for said in conversation.plain[1:])
    with suppress(Overflow):
        conversation.tell(request)
        # Some servers can't forbid a call, and then the model may make one instead.
        if (summary := conversation.ask(tools, "none").text).strip() not in ("", NO_REPLY):
            return summary
    # Without tools, pictures and the middle of the story, it is a fraction of the size.
    aside = Conversation(context, "summariser")
    aside.restart(system_prompt(context))
    quarter = len(transcript) // 4
    aside.tell(f"{transcript[: quarter // 2]}\n[...]\n{transcript[-quarter:]}")
    aside.tell(request)
    try:
        return aside.ask().text.removeprefix(NO_REPLY)
    except Overflow:
        return ""
