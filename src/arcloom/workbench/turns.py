"""Finds the turn that played a step, and all that was said in it."""

import json
import threading
from bisect import bisect_left
from collections.abc import Hashable
from functools import lru_cache
from typing import Any

from arcloom.log.events import (
    Answered,
    Dispositions,
    Ended,
    Event,
    Hinted,
    ModelCall,
    Notice,
    Restarted,
    Said,
    Turn,
)
from arcloom.log.game_log import END, Logged
from arcloom.log.transcript import read_message
from arcloom.workbench.library import Opened
from arcloom.workbench.replies import for_page

SHOWN: tuple[type[Event], ...] = (
    Said,
    ModelCall,
    Restarted,
    Notice,
    Hinted,
    Answered,
    Dispositions,
    Ended,
)
_reading = threading.Lock()


def events_of[E: Event](game: Opened, kind: type[E]) -> list[Logged[E]]:
    """All of one kind. Each call reads only those logged since the last."""
    with _reading:
        kept = _kept(game.key, kind.__name__)
        kept += game.log.events(kind, after=kept[-1].number if kept else 0)
        return list(kept)


@lru_cache(maxsize=16)
def _kept(log: Hashable, kind: str) -> list[Logged[Any]]:
    return []


def turn_at(game: Opened, step: int) -> dict[str, Any]:
    """The steps `first` to `last` share this answer. While it is `open`, it may still grow.

    Turns that played nothing go with the next one that did. What follows the newest action goes
    with that action, so the model's present thoughts show beside the present board. Those events
    have numbers above `ends`.
    """
    turns, newest = events_of(game, Turn), game.log.last()
    here = _first_to_reach(turns, max(min(step, newest), 1))
    since = turns[here - 1].step if here else 0
    after = turns[_first_to_reach(turns, since)].number if since else 0
    turn = turns[here] if here < len(turns) else None
    closing = turn if turn and turn.step < newest else None
    last, until = (closing.step, closing.number) if closing else (newest, END)
    events = [
        logged
        for kind in SHOWN
        for logged in game.log.events(kind, after, range(since, last + 1))
        if logged.number < until
    ]
    return {
        "first": since + 1 if since else 0,
        "last": last,
        "open": closing is None,
        "ends": turn and turn.number,
        "turn": turn and turn.event.model_dump(),
        "events": [_shown(logged) for logged in sorted(events, key=lambda e: e.number)],
    }


def _first_to_reach(turns: list[Logged[Turn]], step: int) -> int:
    return bisect_left(turns, step, key=lambda turn: turn.step)


def _shown(logged: Logged[Event]) -> dict[str, Any]:
    event = logged.event
    place = {"kind": type(event).__name__, "number": logged.number, "step": logged.step}
    if isinstance(event, Answered):
        return event.model_dump() | place | {"value": _as_text(event.value)}
    if isinstance(event, Notice):
        return place | {"text": for_page(event.text)}
    if not isinstance(event, Said):
        return event.model_dump() | place
    message = read_message(event.message)
    calls = [
        {"tool": call.tool, "arguments": {k: _as_text(v) for k, v in call.arguments.items()}}
        for call in message.calls
    ]
    return place | {
        "role": event.role,
        "speaker": message.speaker,
        "text": message.text,
        "reasoning": message.reasoning,
        "calls": calls,
        "pictures": message.pictures,
        "refused": message.refused,
        "joined": bool(message.joins),
    }


def _as_text(value: object) -> str:
    """A model's arguments may hold NaN, which no browser reads as JSON."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
