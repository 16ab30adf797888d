"""Builds a level from what its text says, or from a board on which its actors are found."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np

from arcloom.arena.rules.model import (
    CLEAR,
    MAX_ACTORS,
    MAX_SIDE,
    TINT,
    Actor,
    H,
    Kind,
    Level,
    Mask,
    Picture,
    Rulebook,
    RuleError,
    State,
    W,
    X,
    Y,
    paste,
)
from arcloom.arena.rules.turn import Turn
from arcloom.arena.types import SIZE, Board

MAX_TERRAIN = 64  # Sorts of fixed thing in a level.
MAX_PLACED = 5_000
MAX_AREA = 500_000
MAX_COMPARED = 100_000  # Pixels of pictures sought on a board: about a second.

type Placement = tuple[Kind, int, int, dict[str, int]]


@dataclass
class Sketch:
    """A level as its text gives it."""

    line: int = 0
    origin: tuple[int, int] = (0, 0)
    limit: int = 0
    counters: dict[str, int] = field(default_factory=dict)
    rows: list[str] = field(default_factory=list)
    backdrop: list[Picture] = field(default_factory=list)
    placed: list[Placement] = field(default_factory=list)
    follow: int | None = None
    fog: tuple[int, int, int] | None = None


def build_level(book: Rulebook, sketch: Sketch) -> Level:
    (left, top), cell = sketch.origin, book.cell
    wide = max(
        SIZE, *(left + len(row) * cell for row in sketch.rows), *map(len, sketch.backdrop), 0
    )
    high = max(SIZE, top + len(sketch.rows) * cell, len(sketch.backdrop))
    if max(wide, high) > MAX_SIDE:
        raise RuleError(f"the map is over {MAX_SIDE} pixels across", sketch.line)
    backdrop = np.full((high, wide), book.background, np.int8)
    for y, pixels in enumerate(sketch.backdrop):
        np.copyto(backdrop[y, : len(pixels)], pixels, where=pixels != CLEAR)
    marked = (
        (kind, left + column * cell, top + number * cell, given)
        for number, row in enumerate(sketch.rows)
        for column, mark in enumerate(row)
        for kind, given in book.marks.get(mark, ())
    )
    return _populated(book, sketch, backdrop, [*islice(marked, MAX_PLACED + 1), *sketch.placed])


def level_on(book: Rulebook, board: Board, sketch: Sketch) -> Level:
    """Actors are lifted off the board, kinds in the order of the text. What is left is the map."""
    backdrop, unclaimed = board.astype(np.int8), board.astype(np.int8)
    found: list[Placement] = []
    compared = 0
    for kind in book.numbered:
        for given in _poses(kind):
            pixels = book.picture(book.actor(kind, 0, 0, 0, given))
            compared += pixels.size + SIZE
            if compared > MAX_COMPARED:
                raise RuleError("there are too many pictures to seek on a board", kind.line)
            for x, y in _claim(unclaimed, pixels, kind):
                found.append((kind, x, y, given))
                if "fixed" not in kind.flags:
                    ground = book.background if kind.over is None else kind.over
                    paste(backdrop, ground, pixels != CLEAR, x, y)
    return _populated(book, sketch, backdrop, [*found, *sketch.placed])


def _poses(kind: Kind) -> Iterator[dict[str, int]]:
    for look, pixels in enumerate(kind.looks):
        tinted = bool((pixels == TINT).any())
        for colour in kind.colours if tinted and kind.colours else [kind.defaults.get("colour", 0)]:
            for pose in range(8 if "turning" in kind.flags else 1):
                yield {"look": look, "colour": colour, "turns": pose % 4, "mirrored": pose // 4}


def _claim(unclaimed: Picture, pixels: Picture, kind: Kind) -> Iterator[tuple[int, int]]:
    """Each place that shows the picture, in reading order. No pixel is found twice."""
    x0, y0, x1, y1 = kind.within or (0, 0, SIZE, SIZE)
    (high, wide), shown = pixels.shape, pixels != CLEAR
    across, down = x1 - x0 - wide + 1, y1 - y0 - high + 1
    if across <= 0 or down <= 0 or not shown.any():
        return
    matches = np.ones((down, across), bool)
    for y, x in np.argwhere(shown).tolist():
        matches &= unclaimed[y0 + y : y0 + y + down, x0 + x : x0 + x + across] == pixels[y, x]
    for y, x in np.add(np.argwhere(matches), (y0, x0)).tolist():
        window = unclaimed[y : y + high, x : x + wide]
        if (window[shown] != CLEAR).all():
            window[shown] = CLEAR
            yield x, y


def _populated(book: Rulebook, sketch: Sketch, backdrop: Picture, placed: list[Placement]) -> Level:
    if len(placed) > MAX_PLACED:
        raise RuleError(f"the level has over {MAX_PLACED:,} things", sketch.line)
    actors: list[tuple[int, ...]] = []
    sorts: dict[tuple[int, ...], Mask] = {}
    area = 0
    for kind, x, y, given in placed:
        if "fixed" not in kind.flags:
            if len(actors) == MAX_ACTORS:
                raise RuleError(f"with `{kind.name}` there are over {MAX_ACTORS} actors", kind.line)
            actors.append(tuple(book.actor(kind, len(actors) + 1, x, y, given)))
            continue
        thing = book.actor(kind, 0, x, y, given)
        area += thing[W] * thing[H]
        if area > MAX_AREA:
            raise RuleError(f"the level's fixed things cover over {MAX_AREA:,} pixels", kind.line)
        pixels = book.picture(thing)
        paste(backdrop, pixels, pixels != CLEAR, thing[X], thing[Y])
        covered = pixels != CLEAR if "shaped" in kind.flags else np.ones(pixels.shape, bool)
        sort = (*thing[:X], 0, 0, book.cell, book.cell, *thing[H + 1 :])
        if sort not in sorts:
            if len(sorts) == MAX_TERRAIN:
                raise RuleError(f"the level has over {MAX_TERRAIN} sorts of fixed thing", kind.line)
            sorts[sort] = np.zeros(backdrop.shape, bool)
        paste(sorts[sort], True, covered, thing[X], thing[Y])
    terrain: list[tuple[Actor, Mask]] = list(sorts.items())
    for kind in book.numbered:
        if "fixed" in kind.flags and kind.colours and not kind.looks:
            terrain.append((book.actor(kind, 0, 0, 0, {}), np.isin(backdrop, kind.colours)))
    start = State(tuple(actors), tuple((book.counters | sketch.counters).values()))
    level = Level(backdrop, terrain, start, sketch.origin, sketch.limit, sketch.follow, sketch.fog)
    turn = Turn(book, level, start)
    turn.send("start")
    return replace(level, start=turn.state())
