"""Predictions that the next frame can contradict: their grammar and their grading."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from arcloom.arena.types import SIZE, Board, GameState
from arcloom.runtime.signals import Refusal
from arcloom.vision.objects.things import Thing
from arcloom.vision.percept import Percept

MAX_LENGTH = 1_000
COLOURS = 16


@dataclass(frozen=True, slots=True)
class Claim:
    """`numbers` are in the order written."""

    text: str
    kind: str
    numbers: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class _Form:
    """`judge(before, after, *numbers)` says what was seen instead, or nothing if the claim held."""

    usage: str
    judge: Callable[..., str]


@lru_cache(maxsize=1_024)
def parse_claims(text: str) -> tuple[Claim, ...]:
    """Claims are joined by `;`. Letter case and spaces don't matter."""
    if len(text) > MAX_LENGTH:
        raise Refusal(f"`expect` holds at most {MAX_LENGTH:,} characters.")
    return tuple(_parse(" ".join(part.lower().split())) for part in text.split(";") if part.strip())


def grade(claims: Sequence[Claim], before: Percept, after: Percept) -> list[str]:
    """Expected against seen, for each claim that missed."""
    return [
        f"expected `{claim.text}`, saw {seen}"
        for claim in claims
        if (seen := FORMS[claim.kind].judge(before, after, *claim.numbers))
    ]


def _parse(text: str) -> Claim:
    for kind, form in FORMS.items():
        if match := _pattern(form.usage).fullmatch(text):
            claim = Claim(text, kind, tuple(map(int, match.groups())))
            _check_ranges(claim, re.findall("[A-Z]+[01]?", form.usage))
            return claim
    usages = ", ".join(f"`{form.usage}`" for form in FORMS.values())
    raise Refusal(f"{text[:60]!r} is not a claim. Join these with `;`: {usages}.")


@lru_cache
def _pattern(usage: str) -> re.Pattern[str]:
    """Capitals stand for numbers."""
    pattern = " ?".join(map(re.escape, re.findall(r"[A-Z]+[01]?|[a-z]+|\S", usage)))
    # The look-ahead keeps `1,23,4` from being read as `1,2 3,4`.
    return re.compile(re.sub("[A-Z]+[01]?", "([+-]?[0-9]{1,4})(?![0-9])", pattern))


def _check_ranges(claim: Claim, labels: list[str]) -> None:
    named = dict(zip(labels, claim.numbers, strict=True))
    for label, number in named.items():
        low, high = 0, SIZE - 1
        if label == "V":
            high = COLOURS - 1
        elif label.startswith("D"):
            low = -high
        elif label.endswith("1"):
            low, high = named[f"{label[0]}0"] + 1, SIZE
        if not low <= number <= high:
            raise Refusal(f"In `{claim.text}`, {label} must be from {low} to {high}.")


def _settled(after: Percept) -> Board:
    """On a level-up, claims are about the solved board and not the next level's."""
    return after.board if after.solved is None else after.solved


def _changed_box(before: Percept, after: Percept) -> tuple[int, int, int, int] | None:
    ys, xs = np.nonzero((before.board != _settled(after)) & ~after.bar_mask & ~before.bar_mask)
    return (int(xs.min()), int(xs.max()) + 1, int(ys.min()), int(ys.max()) + 1) if len(xs) else None


def _changes(before: Percept, after: Percept) -> str:
    box = _changed_box(before, after)
    return "changes in {}:{},{}:{}".format(*box) if box else "a change"


def _noop(before: Percept, after: Percept) -> str:
    return "" if after.noop else _changes(before, after)


def _change(_: Percept, after: Percept) -> str:
    return "no change" if after.noop else ""


def _cell(_: Percept, after: Percept, x: int, y: int, colour: int) -> str:
    seen = _settled(after)[y, x]
    return "" if seen == colour else f"{x},{y}={seen}"


def _region(before: Percept, after: Percept, x0: int, x1: int, y0: int, y1: int) -> str:
    box = None if after.noop else _changed_box(before, after)
    if box is None:
        return "no change"
    inside = x0 <= box[0] and box[1] <= x1 and y0 <= box[2] and box[3] <= y1
    return "" if inside else _changes(before, after)


def _move(before: Percept, after: Percept, x: int, y: int, dx: int, dy: int) -> str:
    thing = before.thing_at(x, y)
    if thing is None:
        return f"no object at {x},{y} before the step"
    shift = _tracked_shift(after, x, y)
    if shift is not None:
        return "" if shift == (dx, dy) else "it move by {},{}".format(*shift)
    # The tracker can lose a thing among its twins or across a level-up; the cells still tell.
    if _drawn_at(before, after, thing, 0, 0):
        return "" if (dx, dy) == (0, 0) else "it stay where it was"
    return "" if _drawn_at(before, after, thing, dx, dy) else "it change or vanish"


def _vanish(before: Percept, after: Percept, x: int, y: int) -> str:
    thing = before.thing_at(x, y)
    if thing is None:
        return f"no object at {x},{y} before the step"
    if shift := _tracked_shift(after, x, y):
        return "it move by {},{}".format(*shift)
    if _drawn_at(before, after, thing, 0, 0):
        return "it stay where it was"
    remains = not after.level_won and any(other.id == thing.id for other in after.things)
    return "it change, but not vanish" if remains else ""


def _tracked_shift(after: Percept, x: int, y: int) -> tuple[int, int] | None:
    """How the thing that covered x,y moved, alone or as part of a sprite."""
    for event in after.events:
        if (event.dx or event.dy) and event.was and event.was.covers(x, y):
            return event.dx, event.dy
    return None


def _drawn_at(before: Percept, after: Percept, thing: Thing, dx: int, dy: int) -> bool:
    """Whether the thing's cells now lie dx,dy from where they were."""
    ys, xs = np.nonzero(thing.mask)
    if min(xs.min() + dx, ys.min() + dy) < 0 or max(xs.max() + dx, ys.max() + dy) >= SIZE:
        return False
    return bool((_settled(after)[ys + dy, xs + dx] == before.board[ys, xs]).all())


def _level(_: Percept, after: Percept) -> str:
    return "" if after.level_won else "the level go on"


def _win(_: Percept, after: Percept) -> str:
    return "" if after.step.observation.state is GameState.WIN else "the game go on"


def _die(_: Percept, after: Percept) -> str:
    return "" if after.died else "the game go on"


FORMS = {
    "noop": _Form("noop", _noop),
    "change": _Form("change", _change),
    "cell": _Form("cell X,Y=V", _cell),
    "move": _Form("move X,Y DX,DY", _move),
    "vanish": _Form("vanish X,Y", _vanish),
    "region": _Form("region X0:X1,Y0:Y1", _region),
    "level": _Form("level+1", _level),
    "win": _Form("win", _win),
    "die": _Form("die", _die),
}
