"""Finds shapes equal up to rotation, reflection, scale or colour, and panels nearly equal."""

from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations
from math import gcd

import numpy as np
from numpy.typing import NDArray

from arcloom.arena.types import SIZE
from arcloom.vision.objects.cells import (
    Box,
    Cells,
    beside,
    box_of,
    cells_of,
    encloses,
    islands,
    union,
)
from arcloom.vision.objects.things import CLEAR, Look, Thing, Turn, joined, thing_of
from arcloom.vision.percept import Percept

# Shapes of fewer cells, once scaled down, match by chance.
MIN_SHAPE = 4
# A panel holds a picture of at least 3 by 3, and two of them must fit on the board.
MIN_PANEL, MAX_PANEL = 3, SIZE * SIZE // 2
# Panels nearly match if they differ in no more than this share of their cells.
MAX_MISMATCH = 1 / 4
# A shape or a size that is this common is a texture, and comparing its copies tells nothing.
MAX_COPIES = 12


@dataclass(frozen=True, slots=True)
class Lookalike:
    """`second` is `first` after `turn`, `scale` times as large, and in other colours or not.

    A glyph of several patches on one plate is given as one thing, with its largest patch's id.
    """

    first: Thing
    second: Thing
    turn: Turn
    scale: float
    recoloured: bool


@dataclass(frozen=True, slots=True)
class NearMatch:
    """Two areas of one size. `mismatch` holds the cells of `second` that differ from `first`."""

    first: Box
    second: Box
    mismatch: Cells


def lookalikes(percept: Percept) -> list[Lookalike]:
    """Each shape against the first of its family; the rarest families first. No plain blocks."""
    families: dict[bytes, list[Thing]] = defaultdict(list)
    for figure in _figures(percept):
        if family := _family(figure.look):
            families[family].append(figure)
    ranked = sorted(families.values(), key=lambda family: (len(family), -family[0].size))
    return [
        Lookalike(family[0], other, *_relation(family[0].look, other.look))
        for family in ranked
        if len(family) <= MAX_COPIES
        for other in family[1:]
    ]


def near_matches(percept: Percept) -> list[NearMatch]:
    """Pairs of panels that differ in a few cells; the largest panels first."""
    by_size: dict[tuple[int, int], list[Box]] = defaultdict(list)
    for box in _panels(percept):
        by_size[box.width, box.height].append(box)
    matches = []
    for boxes in by_size.values():
        for first, second in combinations(boxes if len(boxes) <= MAX_COPIES else [], 2):
            differs = np.zeros((SIZE, SIZE), bool)
            second.of(differs)[:] = first.of(percept.board) != second.of(percept.board)
            limit = MAX_MISMATCH * first.width * first.height
            if 0 < differs.sum() <= limit and not first.cells & second.cells:
                matches.append(NearMatch(first, second, cells_of(differs)))
    return sorted(matches, key=lambda m: (-m.first.width * m.first.height, m.mismatch.bit_count()))


def _figures(percept: Percept) -> list[Thing]:
    """The things, with loose pieces of a glyph or a shape put together, and sprites' emblems."""
    things = [thing for thing in percept.things if not thing.backdrop]
    cells = {thing.id: thing.cells for thing in things}
    figures = {thing.id: thing for thing in things}
    floors = {thing.colour for thing in percept.things if thing.backdrop}
    for host in (thing for thing in things if thing.look.hollow):
        box, shell = host.box.cells, cells[host.id]
        inner = [
            t
            for t in things
            if t is not host and cells[t.id] & box and encloses(shell, cells[t.id])
        ]
        filled = union((cells[thing.id] for thing in inner), shell)
        if not inner:
            continue
        if filled != box:
            if not floors.intersection(thing.colour for thing in inner):
                figures[host.id] = joined([host, *inner])
            continue
        # A plate's own shape is only the negative of what is drawn on it.
        if any(thing.colour not in floors for thing in inner):
            figures.pop(host.id, None)
        for colour in {thing.colour for thing in inner}:
            pieces = [thing for thing in inner if thing.colour == colour]
            glyph = joined(pieces)
            if glyph.box.width == glyph.box.height and len({p.look for p in pieces}) > 1:
                figures = {id: t for id, t in figures.items() if t not in pieces} | {
                    glyph.id: glyph
                }
    emblems = [
        thing_of(thing.id, [layer])
        for thing in things
        for layer in thing.layers
        if layer[0] != thing.colour and cells[thing.id] == thing.box.cells
    ]
    return [*figures.values(), *emblems]


@lru_cache(maxsize=1024)
def _family(look: Look) -> bytes:
    """Equal for shapes that match. Empty for a plain block or a speck."""
    shape = reduced(look.pixels != CLEAR)
    if shape.sum() < MIN_SHAPE or shape.all():
        return b""
    return min(bytes(turned.shape) + turned.tobytes() for turned in (t.of(shape) for t in Turn))


def reduced[T: np.generic](pixels: NDArray[T]) -> NDArray[T]:
    """At the smallest scale that loses nothing."""
    rows = np.flatnonzero((pixels[1:] != pixels[:-1]).any(axis=1)) + 1
    columns = np.flatnonzero((pixels[:, 1:] != pixels[:, :-1]).any(axis=0)) + 1
    scale = gcd(*pixels.shape, *rows.tolist(), *columns.tolist())
    return pixels[::scale, ::scale]


@lru_cache(maxsize=1024)
def _relation(first: Look, second: Look) -> tuple[Turn, float, bool]:
    """The turn and the scale from one to the other, and whether it is recoloured too."""
    a, b = first.pixels, second.pixels
    shape, wanted = reduced(a != CLEAR), reduced(b != CLEAR)
    fitting = [turn for turn in Turn if np.array_equal(turn.of(shape), wanted)]
    exact = [turn for turn in fitting if np.array_equal(turn.of(reduced(a)), reduced(b))]
    scale = max(b.shape) / max(a.shape)
    return (exact or fitting)[0], scale, not exact


def _panels(percept: Percept) -> list[Box]:
    """Boxes with a picture inside: frames, plates, and groups of things that stand close."""
    floors = {thing.colour for thing in percept.things if thing.backdrop}
    pieces = union(thing.cells for thing in percept.things if thing.colour not in floors)
    boxes = [thing.box for thing in percept.things if thing.cells != thing.box.cells]
    for near in (pieces, beside(pieces)):
        boxes += [box_of(island & pieces) for island in islands(near)]
    things = [thing.cells for thing in percept.things if not thing.backdrop]
    return [
        box
        for box in dict.fromkeys(boxes)
        if min(box.width, box.height) >= MIN_PANEL
        and box.width * box.height <= MAX_PANEL
        and _holds_several(box, things)
    ]


def _holds_several(box: Box, things: list[Cells]) -> bool:
    """A plate and at least two things on it. Single shapes are for `lookalikes`."""
    outside = ~box.cells
    return sum(not cells & outside for cells in things) >= 3
