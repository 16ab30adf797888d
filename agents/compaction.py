"""When the planner's conversation is shortened, and what it starts again from.

It happens seldom and in one large step, since providers cache a conversation that only grows.
"""

import re
from contextlib import suppress

from agents.coach import Coach
from agents.planner import system_prompt
from arcloom import State
from arcloom.kit import NO_REPLY, Chat, Overflow, excerpt, status_line
from memory.notes import MAX_NOTES, read_notes, write_notes
from memory.recall import recalled

# The share of the window at which to compact. The rest is room for a reply, and for the summary.
FULL = 0.75
# A compaction that would free less of the window than this would be needed again at once.
LEAST_SAVING = 1 / 8
RECENT_HINTS = 5
_NOTES_HEADING = re.compile(r"^[#*\s]*notes[*:\s]*$", re.IGNORECASE | re.MULTILINE)


def is_due(chat: Chat) -> bool:
    return chat.share_used > FULL and chat.size.grown > LEAST_SAVING * chat.window


def compact(chat: Chat, state: State, reason: str) -> None:
    """Start again from the journal, a summary, the notes, the graph's recap and this briefing."""
    context = chat.context
    room = min(MAX_NOTES, chat.window // 4)
    summary, *notes = _NOTES_HEADING.split(_summarise(chat, room), maxsplit=1)
    if notes and notes[0].strip():
        write_notes(context, notes[0].strip()[:room])
    kept = context.prompts.render(
        "compacted",
        summary=chat.keep_summary(excerpt(summary.strip(), chat.window // 4)),
        notes=read_notes(context),
        hints=context.advice()[-RECENT_HINTS:],
        **{"steps": [], "scene": ""} | context.recap(state),
    )
    journal = recalled(context, afresh=True)
    with context.log.transaction():
        chat.restart(system_prompt(context), reason)
        chat.tell("\n".join([*journal, kept]))
        chat.brief(state, after=[status_line(context)])
    context.part(Coach).forget()


def _summarise(chat: Chat, room: int) -> str:
    """Asked within the conversation, which the provider has cached, as long as that fits."""
    context = chat.context
    request = context.prompts.render("compact", notes=read_notes(context), room=room)
    transcript = "\n".join(f"{said.speaker}: {said.words}" for said in chat.plain[1:])
    with suppress(Overflow):
        chat.tell(request)
        reply = chat.ask(context.tool_schemas(), "none")
        # Some servers can't forbid a call, and then the model may play on instead.
        plays_on = reply.tool_calls and not _NOTES_HEADING.search(reply.text)
        if not plays_on and reply.text.strip() not in ("", NO_REPLY):
            return reply.text
    # Without tools, pictures and the middle of the story, it is a fraction of the size.
    aside, quarter = context.conversation("summariser"), len(transcript) // 4
    aside.restart(system_prompt(context))
    aside.tell(f"{transcript[: quarter // 2]}\n[...]\n{transcript[-quarter:]}")
    aside.tell(request)
    with suppress(Overflow):
        return aside.ask().text.removeprefix(NO_REPLY)
    return ""
