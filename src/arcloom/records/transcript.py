"""Rebuilds every request that a game's models answered, from its log."""

import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import takewhile, zip_longest
from typing import Any, Literal

from langchain_core.messages import BaseMessage
from pydantic import BaseModel

from arcloom.chat.attachments import MADE_FOR, filled, restored, unsealed, with_pictures
from arcloom.log.events import Event, ModelCall, Offered, Restarted, Said
from arcloom.log.game_log import GameLog, Logged
from arcloom.log.transcript import Message, as_sent, read_message
from arcloom.models.openai_chat import OpenAIChat
from arcloom.models.providers import SEAT

type Json = dict[str, Any]


class Exchange(BaseModel):
    """One line of a transcript. `messages` and `reply` are in the form of the `api`.

    The request held the first `keep` messages of the role's previous request, then `messages`.
    `tools` is None where they are as in that request. So a transcript grows only linearly.
    """

    version: Literal[1] = 1
    step: int
    role: str
    api: Literal["chat", "responses"]
    keep: int
    messages: list[Json]
    tools: list[Json] | None
    reply: list[Json]
    call: ModelCall


class _Wire(OpenAIChat):
    """The class that sent the requests also spells them here. It sends nothing."""

    def spell(self, messages: list[BaseMessage], tools: list[Json]) -> tuple[list[Json], Any]:
        body = self.body(messages, tools=tools)
        return body.get("messages") or body.get("input") or [], body.get("tools", [])


@dataclass
class _Role:
    logged: list[Json] = field(default_factory=list)
    said: list[BaseMessage] = field(default_factory=list)
    plain: list[Message] = field(default_factory=list)
    tools: list[Json] = field(default_factory=list)
    last_messages: list[Json] = field(default_factory=list)
    last_tools: list[Json] | None = None

    def filled(self, log: GameLog, inside: bool, place: int, gone: int) -> list[BaseMessage]:
        return filled(log, self.said[place], self.plain[place], gone, inside)


def exchanges(log: GameLog, settings: Mapping[str, Any]) -> Iterator[Exchange]:
    """`settings` are the run's. A seat, or another provider's model, is put in the chat form."""
    openai_api = settings.get("openai_api")
    openai_api = openai_api or ("chat" if settings.get("openai_base_url") else "responses")
    roles: dict[str, _Role] = defaultdict(_Role)
    for step, event, reply in _in_order(log):
        role = roles[getattr(event, "conversation", "") or event.role]
        if isinstance(event, Restarted):
            role.logged, role.said, role.plain = [], [], []
        elif isinstance(event, Offered):
            role.tools = event.tools
        elif isinstance(event, Said):
            place = as_sent(role.logged, event.message)
            role.said[place:] = map(restored, role.logged[place:])
            role.plain[place:] = map(read_message, role.logged[place:])
        elif role.said:  # A probe of the server is paid for, but is part of no conversation.
            api = openai_api if event.model.lower().startswith("openai:") else "chat"
            wire = _wire(event.model.partition(":")[2].strip() or event.model, api)
            pictures = sys.maxsize if event.model == SEAT else event.pictures
            seal = (reply or {}).get("response_metadata", {}).get(MADE_FOR, event.model)
            sent = unsealed(role.said, role.plain, seal, event.model)
            fill = partial(role.filled, log, event.pictures_in_answers)
            sent = with_pictures(sent, role.plain, pictures, fill)
            messages, tools = wire.spell(sent, role.tools)
            last = roles[event.role]
            same = takewhile(bool, map(dict.__eq__, messages, last.last_messages))
            keep = len(list(same))
            yield Exchange(
                step=step,
                role=event.role,
                api=api,
                keep=keep,
                messages=messages[keep:],
                tools=None if tools == last.last_tools else tools,
                reply=wire.spell([restored(reply)], [])[0] if reply else [],
                call=event,
            )
            last.last_messages, last.last_tools = messages, tools


def _in_order(
    log: GameLog,
) -> Iterator[tuple[int, Said | Offered | Restarted | ModelCall, Json | None]]:
    """The events with their steps. A call comes with its reply, unless a crash lost that."""
    kinds: tuple[type[Event], ...] = (Said, Offered, Restarted, ModelCall)
    events: list[Logged[Any]] = [logged for kind in kinds for logged in log.events(kind)]
    events.sort(key=lambda logged: logged.number)
    for logged, following in zip_longest(events, events[1:]):
        yield logged.step, logged.event, _reply(following.event) if following else None


def _reply(event: Event) -> Json | None:
    return event.message if isinstance(event, Said) and event.message["type"] == "ai" else None


@cache
def _wire(model: str, api: str) -> _Wire:
    options: Json = {"model": model, "api_key": "none", "use_responses_api": api == "responses"}
    return _Wire(**options, store=False)
