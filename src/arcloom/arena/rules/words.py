"""Reads the lines of a text of rules, and the numbers, names and pictures in them."""

import keyword
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from arcloom.arena.rules.effects import checked
from arcloom.arena.rules.model import (
    CLEAR,
    MAX_LINE,
    MAX_SIDE,
    MAX_TEXT,
    TINT,
    Box,
    Picture,
    RuleError,
)
from arcloom.arena.types import SIZE

PIXEL_VALUES = {".": CLEAR, "*": TINT} | {f"{colour:x}": colour for colour in range(16)}


class Line(NamedTuple):
    """A row of a map has the word `|`, and keeps its case and its spaces."""

    number: int
    word: str
    rest: str


@contextmanager
def blaming(line: int) -> Iterator[None]:
    try:
        yield
    except RuleError as error:
        raise RuleError(error.reason, error.line or line) from None


def lines_of(text: str) -> list[Line]:
    if len(text) > MAX_TEXT:
        raise RuleError(f"the text is over {MAX_TEXT:,} characters")
    lines: list[Line] = []
    for number, raw in enumerate(re.split(r"\r\n|\r|\n", text.removeprefix("\ufeff")), 1):
        raw = raw.strip()
        if len(raw) > MAX_LINE:
            raise RuleError(f"the line is over {MAX_LINE} characters", number)
        if raw.startswith("|"):
            lines.append(Line(number, "|", raw[1:]))
        elif mark := re.fullmatch(r"(?i:mark)\s+(\S)\s([^#]*).*", raw):
            lines.append(Line(number, "mark", mark[1] + mark[2].lower()))
        elif said := raw.partition("#")[0].strip().lower():
            if lines and lines[-1].word in ("on", "else") and lines[-1].rest.endswith((":", ";")):
                lines[-1] = lines[-1]._replace(rest=f"{lines[-1].rest} {said}")
                if len(lines[-1].rest) > 4 * MAX_LINE:
                    raise RuleError("the rule is too long: split it up", lines[-1].number)
            else:
                word = re.split(r"[\s:]", said)[0]
                lines.append(Line(number, word, said[len(word) :].strip()))
    return lines


def words_in(text: str) -> list[str]:
    return text.replace(",", " ").split()


def numbers(text: str, count: int | None, low: int, high: int) -> tuple[int, ...]:
    """`count` is None for one or more."""
    words = words_in(text)
    well_formed = all(re.fullmatch(r"-?[0-9]+", word) for word in words)
    if well_formed and words and count in (None, len(words)):
        values = tuple(map(int, words))
        if low <= min(values) and max(values) <= high:
            return values
    wanted = "a number" if count == 1 else f"{count or 'some'} numbers"
    raise RuleError(f"expected {wanted} from {low} to {high}, not `{text.strip()}`")


def box_in(text: str) -> Box:
    x0, y0, x1, y1 = numbers(text, 4, 0, SIZE)
    if x0 >= x1 or y0 >= y1:
        raise RuleError("a box is `x0 y0 x1 y1`, with x1 and y1 just past its far corner")
    return x0, y0, x1, y1


def new_name(text: str) -> str:
    if not re.fullmatch(r"[a-z][a-z0-9_]*", text) or keyword.iskeyword(text):
        raise RuleError(
            f"`{text}` can't be a name: use letters, digits and _, and no Python keyword"
        )
    return text


def settings_in(text: str) -> dict[str, int]:
    """From `a=1 b=2`. A name alone is 0."""
    found = {}
    for word in words_in(re.sub(r"\s*=\s*", "=", text)):
        name, equals, value = word.partition("=")
        if equals and not re.fullmatch(r"-?[0-9]+", value):
            raise RuleError(f"`{name}` needs a whole number, not `{value}`")
        found[new_name(name)] = checked(name, int(value or 0))
    return found


def picture_in(text: str) -> Picture:
    rows = text.split()
    if strange := set("".join(rows)) - set(PIXEL_VALUES):
        raise RuleError(f"`{min(strange)}` is not a pixel: use 0-9, a-f, `.` or `*`")
    if len({len(row) for row in rows}) != 1 or max(len(rows), len(rows[0])) > MAX_SIDE:
        raise RuleError(f"a picture needs rows of one length, and at most {MAX_SIDE} pixels a side")
    return np.array([[PIXEL_VALUES[mark] for mark in row] for row in rows], np.int8)
