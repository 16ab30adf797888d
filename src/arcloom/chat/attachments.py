"""Turns logged messages, which name their pictures, into the messages that a request holds."""

import base64
from collections.abc import Callable, Sequence
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, messages_from_dict

from arcloom.log.game_log import GameLog
from arcloom.log.transcript import PICTURE, Message

MADE_FOR = "made_for"
"""In a reply's metadata: what its reasoning and signatures hold good for."""

_PNG = "data:image/png;base64,"


def restored(logged: dict[str, Any]) -> BaseMessage:
    (message,) = messages_from_dict([{"type": logged["type"], "data": logged}])
    return message


def naming_pictures(message: BaseMessage, log: GameLog) -> BaseMessage:
    """With its PNGs kept in the log, and named as the planner's are."""
    if message.type not in ("human", "tool") or isinstance(message.content, str):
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
    fill: Callable[[int, int], list[BaseMessage]],
) -> list[BaseMessage]:
    """With the newest `kept` pictures in place. `fill` gets a message's index, and how many go."""
    gone = max(sum(len(said.pictures) for said in plain) - kept, 0)
    sent: list[BaseMessage] = []
    waiting: list[BaseMessage] = []
    for place, (message, said) in enumerate(zip(messages, plain, strict=True)):
        # Nothing may come between the answers to one reply's calls.
        if waiting and message.type != "tool":
            sent, waiting = sent + waiting, []
        if count := len(said.pictures):
            message, *after = fill(place, min(gone, count))
            waiting += after
            gone = max(gone - count, 0)
        sent.append(message)
    return sent + waiting


def filled(
    log: GameLog, message: BaseMessage, said: Message, gone: int, in_answers: bool
) -> list[BaseMessage]:
    """Without its first `gone` pictures, and with the others' bytes in place of their names.

    Unless the server takes pictures `in_answers`, those of a tool's answer follow it as the user's.
    """
    words = message.model_copy(update={"content": said.text or "(a picture)"})
    if gone == len(said.pictures):
        return [words]
    blocks: Any = message.content
    content = []
    for block in blocks:
        if block["type"] != "image_url":
            content.append(block)
        elif (gone := gone - 1) < 0:
            png = log.picture(block["image_url"]["url"].removeprefix(PICTURE))
            url = _PNG + base64.b64encode(png).decode()
            content.append({"type": "image_url", "image_url": {"url": url}})
    # Anthropic takes only text in an answer that is marked as an error.
    if message.type == "tool" and (said.refused or not in_answers):
        return [words, HumanMessage([block for block in content if block["type"] == "image_url"])]
    return [message.model_copy(update={"content": content})]
