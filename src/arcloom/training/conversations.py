"""A play's conversations as chat templates take them, with what each reply went on to win."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from arcloom.arena.score import game_score
from arcloom.log.events import ModelCall, Offered, Restarted, Said
from arcloom.log.game_log import GameLog, Logged
from arcloom.log.transcript import Message, as_sent, read_message
from arcloom.training.credit import EXPLORER, PERSON

type Json = dict[str, Any]

ROLES = {"system": "system", "human": "user", "ai": "assistant", "tool": "tool"}


@dataclass(slots=True)
class Entry:
    """A message, and the event and step at which it was said. Only a reply has a reward."""

    number: int
    step: int
    message: Message
    answers: str = ""
    """The id of the call that a tool's message answers."""
    reward: float = 0.0

    @property
    def is_reply(self) -> bool:
        return self.message.speaker == "ai"


@dataclass(slots=True)
class Conversation:
    """From one system prompt to the next compaction."""

    entries: list[Entry] = field(default_factory=list)
    logged: list[Json] = field(default_factory=list)
    tools: list[Json] = field(default_factory=list)
    has_pictures: bool = True
    """False where the model turned out to take none."""


@dataclass(frozen=True, slots=True)
class Win:
    """A level that a reply won, at `step`."""

    step: int
    actions: int
    baseline: int | None


def read_conversations(
    log: GameLog, role: str, baselines: Sequence[int] | None
) -> tuple[list[Conversation], list[Win]]:
    """Those that hold a reply, and the levels that their replies won."""
    kinds = (Said, Offered, Restarted, ModelCall)
    events: list[Logged[Any]] = [at for kind in kinds for at in log.events(kind)]
    found = [Conversation()]
    for logged in sorted(events, key=lambda logged: logged.number):
        event, now = logged.event, found[-1]
        if (getattr(event, "conversation", "") or event.role) != role:
            continue
        if isinstance(event, Restarted):
            found.append(Conversation(tools=now.tools))
        elif isinstance(event, Offered):
            offered = (*now.tools, *event.tools) if _has_reply(now) else event.tools
            now.tools = list({tool["function"]["name"]: tool for tool in offered}.values())
        elif isinstance(event, ModelCall):
            now.has_pictures = event.pictures > 0 or event.model == "seat"
        else:
            place = as_sent(now.logged, event.message)
            said = read_message(now.logged[place])
            now.entries[place : place + 1] = [Entry(logged.number, logged.step, said, said.answers)]
            del now.entries[len(now.logged) :]
    replies = [entry for one in found for entry in one.entries if entry.is_reply]
    return list(filter(_has_reply, found)), _reward(log, replies, baselines or ())


def spelt(conversation: Conversation, entries: Sequence[Entry]) -> tuple[list[Json], list[str]]:
    """The messages, and the names of their pictures. With any, all content is a list of parts."""
    shown = [entry.message.pictures if conversation.has_pictures else () for entry in entries]
    in_parts = conversation.has_pictures and any(e.message.pictures for e in conversation.entries)
    tools = {call.id: call.tool for e in conversation.entries for call in e.message.calls}
    messages = []
    for entry, pictures in zip(entries, shown, strict=True):
        said = entry.message
        parts = [{"type": "text", "text": said.text}, *({"type": "image"} for _ in pictures)]
        message: Json = {"role": ROLES[said.speaker], "content": parts if in_parts else said.text}
        if said.reasoning:  # Chat templates differ in which of the two they read.
            message |= {"thinking": said.reasoning, "reasoning_content": said.reasoning}
        if said.calls:
            message["tool_calls"] = [
                {
                    "id": c.id,
                    "type": "function",
                    "function": {"name": c.tool, "arguments": c.arguments},
                }
                for c in said.calls
            ]
        if entry.answers:
            message |= {"name": tools.get(entry.answers, ""), "tool_call_id": entry.answers}
        messages.append(message)
    return messages, [name for pictures in shown for name in pictures]


def _has_reply(conversation: Conversation) -> bool:
    return any(entry.is_reply for entry in conversation.entries)


def _reward(log: GameLog, replies: list[Entry], baselines: Sequence[int]) -> list[Win]:
    """A level's score, from 0 to 1, goes to the last reply before the action that won it."""
    wins, spent, steps = [], log.level_actions(), [reply.step for reply in replies]
    for record in log.records(1):
        place = bisect_left(steps, record.index) - 1
        if record.levels_completed <= record.level or place < 0 or record.by == PERSON:
            continue
        reply = replies[place]
        if record.by == EXPLORER and all(call.tool != "explore" for call in reply.message.calls):
            continue
        baseline = baselines[record.level] if record.level < len(baselines) else None
        score = game_score([baseline], [spent[record.level]], 1, 1) if baseline else None
        reply.reward += 1.0 if score is None else score / 100
        wins.append(Win(record.index, spent[record.level], baseline))
    return wins
