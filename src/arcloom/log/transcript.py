"""Reads logged chat messages as plain values, so that no reader needs LangChain."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from arcloom.log.events import Restarted, Said
from arcloom.log.game_log import GameLog, Logged

PICTURE = "picture:"
"""In a logged message, an image's URL is this and then the picture's name."""
REPLACES = "replaces"
"""Among a logged message's `additional_kwargs`. See `Message.replaces`."""
JOINS = "joins"
"""Likewise: the id of a call. The message is sent as the end of that call's answer."""


@dataclass(frozen=True, slots=True)
class Call:
    id: str
    tool: str
    arguments: dict[str, Any]


@dataclass(frozen=True, slots=True)
class Message:
    """`speaker` is `system`, `human` (the harness), `ai` or `tool`."""

    speaker: str
    text: str
    reasoning: str = ""
    calls: tuple[Call, ...] = ()
    pictures: tuple[str, ...] = ()
    refused: bool = False
    replaces: int = 0
    """So many of the messages just before it are no longer sent."""
    answers: str = ""
    """The id of the call that a tool's message answers."""
    joins: str = ""
    """See JOINS. A message that is joined to another doesn't count for `replaces`."""

    @property
    def words(self) -> str:
        """All of it that can be read as text."""
        calls = [f"{c.tool} {json.dumps(c.arguments, ensure_ascii=False)}" for c in self.calls]
        return "\n".join(filter(None, (self.reasoning, self.text, *calls)))


def read_message(logged: dict[str, Any]) -> Message:
    content = logged["content"]
    parts = [content] if isinstance(content, str) else content
    blocks: list[dict[str, Any]] = [
        {"type": "text", "text": part} if isinstance(part, str) else part for part in parts
    ]
    urls = [block["image_url"]["url"] for block in blocks if block["type"] == "image_url"]
    calls = logged.get("tool_calls") or ()
    return Message(
        speaker=logged["type"],
        text="\n".join(block["text"] for block in blocks if block["type"] == "text"),
        reasoning=_reasoning(logged.get("additional_kwargs", {}), blocks),
        calls=tuple(Call(call["id"], call["name"], call["args"]) for call in calls),
        pictures=tuple(url.removeprefix(PICTURE) for url in urls if url.startswith(PICTURE)),
        refused=logged.get("status") == "error",
        replaces=logged.get("additional_kwargs", {}).get(REPLACES, 0),
        answers=logged.get("tool_call_id", ""),
        joins=logged.get("additional_kwargs", {}).get(JOINS, ""),
    )


def as_sent(conversation: list[dict[str, Any]], logged: dict[str, Any]) -> int:
    """Put a logged message into `conversation` as its model gets it. Returns where that is."""
    said = read_message(logged)
    del conversation[len(conversation) - said.replaces :]
    if not said.joins:
        conversation.append(logged)
        return len(conversation) - 1
    places = reversed(range(len(conversation)))
    place = next(n for n in places if conversation[n].get("tool_call_id") == said.joins)
    answer = read_message(conversation[place])
    content = content_of(f"{answer.text}\n{said.text}", answer.pictures + said.pictures)
    conversation[place] = conversation[place] | {"content": content}
    return place


def content_of(text: str, pictures: Sequence[str]) -> str | list[str | dict[str, Any]]:
    """Of a message to log. The pictures are given by their names in the log."""
    images = [{"type": "image_url", "image_url": {"url": PICTURE + name}} for name in pictures]
    return [{"type": "text", "text": text}, *images] if images else text


def current_conversation(log: GameLog, role: str) -> list[Logged[Said]]:
    """The role's messages since its last restart, with any that a later one `replaces`."""
    restarts = [logged.number for logged in log.events(Restarted) if logged.event.role == role]
    said = log.events(Said, after=max(restarts, default=0))
    return [logged for logged in said if logged.event.role == role]


def said_in(log: GameLog, steps: range) -> list[tuple[int, str, Message]]:
    """Every role's messages at these steps, each with its step and its role."""
    said = log.events(Said, steps=steps)
    return [(one.step, one.event.role, read_message(one.event.message)) for one in said]


def _reasoning(extra: dict[str, Any], blocks: list[dict[str, Any]]) -> str:
    """Each provider has its own place for it."""
    found = [extra.get("reasoning_content") or extra.get("reasoning")]
    for block in blocks:
        found += [block.get("thinking"), block.get("reasoning")]
        if block["type"] == "reasoning":
            parts = [*(block.get("summary") or ()), *(block.get("content") or ())]
            found += [part.get("text") for part in parts]
    if not any(found):
        found = [
            part.get("text") or part.get("summary") for part in extra.get("reasoning_details", ())
        ]
    return "\n".join(text for text in found if text and isinstance(text, str))
