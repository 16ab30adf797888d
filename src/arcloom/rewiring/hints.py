"""A person's hints: advice for the planner, and actions barred to the explorer."""

import re

from arcloom.arena.errors import UserError
from arcloom.arena.types import SIZE
from arcloom.log.events import Hinted

MAX_HINT = 4_000
_ACTION = re.compile(r"(?:ACTION)?\s*(?:([1-7])|6\s+(\d{1,3})\s*[, ]\s*(\d{1,3}))", re.ASCII)


def hint_from(text: str = "", bar: str = "", unbar: str = "") -> Hinted:
    hint = Hinted(text=text.strip(), bar=_action(bar), unbar=_action(unbar))
    if hint == Hinted():
        raise UserError("A hint is some advice, or an action to bar or unbar.")
    if len(hint.text) > MAX_HINT:
        raise UserError(f"A hint holds at most {MAX_HINT:,} characters.")
    return hint


def _action(typed: str) -> str:
    """As `str(Action)` writes it. ACTION6 alone means every click."""
    if not typed.strip():
        return ""
    found = _ACTION.fullmatch(typed.strip().upper())
    if found and found[1]:
        return f"ACTION{found[1]}"
    if found and max(int(found[2]), int(found[3])) < SIZE:
        return f"ACTION6 {int(found[2])},{int(found[3])}"
    raise UserError(
        f"Name one of ACTION1 to ACTION7, or a click as 'ACTION6 12,40', not {typed!r}."
    )
