"""Turns logged messages, which name their pictures, into the messages that a request holds."""

import base64
from collections.abc import Callable, Sequence
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, messages_from_dict

from arcloom.log.game_log import GameLog
from arcloom.log.transcript import PICTURE, Message

MADE_FOR = "made_for"
"""In a reply's metadata: what its reasoning and signatures hold good for."""

_PNG = "data:image/png;base64,"


def restored(logged: dict[str, Any]) -> BaseMessage:
    (message,) = messages_from_dict([{"type": logged["type"], "data": logged}])
    return message


def naming_pictures(message: BaseMessage, log: GameLog) -> BaseMessage:
    """A user's message with its PNGs kept in the log, and named as the planner's are."""
    if message.type != "human" or isinstance(message.content, str):
        return message
    blocks = [dict(block) for block in message.content_blocks]
    if not all(b["type"] == "text" or b.get("mime_type") == "image/png" for b in blocks):
        return message
    for place, block in enumerate(blocks):
        if "base64" in block:
            name = log.keep_picture(base64.b64decode(str(block["base64"])))
            blocks[place] = {"type": "image_url", "image_url": {"url": PICTURE + name}}
    return message.model_copy(update={"content": blocks})


def unsealed(
    messages: Sequence[BaseMessage], plain: Sequence[Message], seal: str, unmarked: str
) -> list[BaseMessage]:
    """A reply that wasn't made for `seal` keeps only its words and calls, which any model takes."""
    return [
        AIMessage(said.text, tool_calls=message.tool_calls)
        if isinstance(message, AIMessage)
        and message.response_metadata.get(MADE_FOR, unmarked) != seal
        else message
        for message, said in zip(messages, plain, strict=True)
    ]


def with_pictures(
    messages: Sequence[BaseMessage],
    plain: Sequence[Message],
    kept: int,
    fill: Callable[[int, int], BaseMessage],
) -> list[BaseMessage]:
    """With the newest `kept` pictures in place. `fill` gets a message's index, and how many go."""
    sent = list(messages)
    for place in reversed(range(len(sent))):
        if count := len(plain[place].pictures):
            sent[place] = fill(place, max(count - kept, 0))
            kept = max(kept - count, 0)
    return sent


def filled(log: GameLog, message: BaseMessage, said: Message, gone: int) -> BaseMessage:
    """Without its first `gone` pictures, and with the others' bytes in place of their names."""
    if gone == len(said.pictures):
        return message.model_copy(update={"content": said.text or "(a picture)"})
    blocks: Any = message.content
    content = []
    for block in blocks:
        if block["type"] != "image_url":
            content.append(block)
        elif (gone := gone - 1) < 0:
            png = log.picture(block["image_url"]["url"].removeprefix(PICTURE))
            url = _PNG + base64.b64encode(png).decode()
            content.append({"type": "image_url", "image_url": {"url": url}})
    return message.model_copy(update={"content": content})
