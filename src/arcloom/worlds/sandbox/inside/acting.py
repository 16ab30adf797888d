"""`act`, as a model's code calls it."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import islice
from numbers import Integral
from typing import Any

from arcloom.arena.types import ACTION_NAMES, CLICK, Action
from arcloom.worlds.sandbox.inside.clock import time_limit
from arcloom.worlds.sandbox.inside.limits import MAX_ACTIONS, MAX_TEXT

FORMS = "a number 0-7, a tuple (x, y) to click, or a pair (action, 'expect'); or a list of them"


class NotPlayed(Exception):
    """The batch was refused, at no cost."""


@dataclass(frozen=True, slots=True)
class Acted:
    """True if the batch ran to its end with no surprise."""

    played: int
    stopped: str

    def __bool__(self) -> bool:
        return not self.stopped


class Actor:
    def __init__(self, ask: Callable[..., dict[str, Any]]) -> None:
        self._ask = ask
        self.stopped = False
        """Whether the last batch of this call met a surprise."""

    def act(
        self,
        steps: Any,
        expect: str = "",
        *,
        because: str = "",
        allow_noops: bool = False,
        quiet: bool = False,
        stop_at_news: bool = False,
        anyway: bool = False,
    ) -> Acted:
        """`expect` is about the last step."""
        if not isinstance(expect, str):
            raise NotPlayed(f"act takes one argument: {FORMS}.")
        wanted = [_step(step) for step in islice(_listed(steps), MAX_ACTIONS + 1)]
        if len(wanted) > MAX_ACTIONS:
            raise NotPlayed(f"One call may play {MAX_ACTIONS} actions at most.")
        if expect and wanted:
            wanted[-1]["expect"] = f"{wanted[-1]['expect']};{expect}".lstrip(";")[:MAX_TEXT]
        # Or a loop that wins a level would spend the rest of its plan on the next.
        if self.stopped and not anyway:
            raise NotPlayed("The last act() stopped. Look first, or pass anyway=True.")
        with time_limit(0):
            why = str(because)[:MAX_TEXT]
            flags = {"allow_noops": bool(allow_noops), "quiet": bool(quiet)}
            flags["stop_at_news"] = bool(stop_at_news)
            answer = self._ask("act", steps=wanted, because=why, **flags)
        if "refusal" in answer:
            raise NotPlayed(answer["refusal"])
        self.stopped = bool(answer["stopped"])
        if self.stopped:
            print(answer["stopped"])
        return Acted(answer["played"], answer["stopped"])


def action_of(written: Any) -> Action:
    """From any of the ways in which models write one."""
    match written:
        case Action():
            return written
        case Integral() if 0 <= int(written) < len(ACTION_NAMES):
            return Action(int(written))
        case (Integral() as x, Integral() as y) | (6 | "ACTION6", Integral() as x, Integral() as y):
            return Action(CLICK, int(x), int(y))
        case str() if found := re.fullmatch(r"\s*(\w+)(?:\s+(\d+)\s*,\s*(\d+))?\s*", written):
            name, *point = found.groups()
            return Action.named(name, *(int(number) for number in point if number))
    raise ValueError(f"{written!r:.60} is not an action: give {FORMS}")


def _listed(steps: Any) -> Iterable[Any]:
    """A tuple of two or three is one step. Any other sequence is a batch."""
    if steps is None:
        raise NotPlayed("act was given None. Did a search find no way?")
    one = isinstance(steps, Integral | str | Mapping | Action)
    return [steps] if one or (isinstance(steps, tuple) and len(steps) in (2, 3)) else iter(steps)


def _step(written: Any) -> dict[str, Any]:
    expect = ""
    match written:
        case {"x": Integral() as x, "y": Integral() as y}:
            written, expect = (written.get("action", CLICK), x, y), written.get("expect")
        case {"action": bare}:
            written, expect = bare, written.get("expect")
        case (bare, str() as claims):
            written, expect = bare, claims
    try:
        action = action_of(written)
    except ValueError as error:
        raise NotPlayed(f"{error}.") from None
    if any(abs(number or 0) > 9_999 for number in (action.x, action.y)):
        raise NotPlayed(f"{action} is off the board.")
    claims = str(expect or "")[:MAX_TEXT]
    return {"action": action.id, "x": action.x, "y": action.y, "expect": claims}
