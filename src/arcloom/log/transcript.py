"""Reads logged chat messages as plain values, so that no reader needs LangChain."""

import json
from dataclasses import dataclass
from typing import Any

from arcloom.log.events import Restarted, Said
from arcloom.log.game_log import GameLog, Logged

PICTURE = "picture:"
"""In a logged message, an image's URL is this and then the picture's name."""
REPLACES = "replaces"
"""Among a logged message's `additional_kwargs`. See `Message.replaces`."""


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
    )


def current_conversation(log: GameLog, role: str) -> list[Logged[Said]]:
    """The role's messages since its last restart, with any that a later one `replaces`."""
    restarts = [logged.number for logged in log.events(Restarted) if logged.event.role == role]
    said = log.events(Said, after=max(restarts, default=0))
    return [logged for logged in said if logged.event.role == role]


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
