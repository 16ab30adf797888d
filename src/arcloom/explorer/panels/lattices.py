"""Finds a board's panels, and guesses which must be made to look like which."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from arcloom.arena.types import SIZE, Board
from arcloom.explorer.thresholds import MAX_CELLS, MIN_CELLS
from arcloom.vision.objects.cells import EVERYWHERE, Box, Vector, by_colour, patches
from arcloom.vision.objects.things import Thing, patch_of
from arcloom.vision.percept import Percept

type Colours = tuple[int, ...]
"""Of a panel's cells, in reading order."""


class Panel(NamedTuple):
    """Cells of one size at even steps. `first` is the box of the top left one."""

    first: Box
    pitch: int
    columns: int
    rows: int

    def cell(self, column: int, row: int) -> Box:
        x0, y0, x1, y1 = self.first
        dx, dy = column * self.pitch, row * self.pitch
        return Box(x0 + dx, y0 + dy, x1 + dx, y1 + dy)

    @property
    def cells(self) -> list[Box]:
        return [self.cell(c, r) for r in range(self.rows) for c in range(self.columns)]

    @property
    def box(self) -> Box:
        return Box(*self.first[:2], *self.cell(self.columns - 1, self.rows - 1)[2:])

    def nearest(self, point: Vector) -> Vector:
        """The column and row of the nearest cell, if the panel went on for ever."""
        x0, y0, x1, y1 = self.first
        return round((point[0] - (x0 + x1 - 1) / 2) / self.pitch), round(
            (point[1] - (y0 + y1 - 1) / 2) / self.pitch
        )

    def read(self, board: Board) -> Colours:
        """Each cell's commonest colour."""
        return tuple(Counter(box.of(board).tobytes()).most_common(1)[0][0] for box in self.cells)


class Puzzle(NamedTuple):
    panel: Panel
    wanted: Colours
    palette: frozenset[int]
    picture: Box | None = None
    """Where the board shows what is wanted."""


def puzzles(percept: Percept) -> list[Puzzle]:
    """A panel of larger cells, or a part of it, may have to match a picture in the same colours."""
    found = {}
    for (panel, members), (picture, _) in product(list(_panels(percept)), repeat=2):
        wanted = picture.read(percept.board)
        palette = frozenset(wanted)
        if panel.pitch < picture.pitch or len(palette) < 2 or panel.box.cells & picture.box.cells:
            continue
        parts = [
            Panel(panel.cell(column, row), panel.pitch, picture.columns, picture.rows)
            for row in range(panel.rows - picture.rows + 1)
            for column in range(panel.columns - picture.columns + 1)
        ]
        if parts and 2 * len(wanted) >= len(members):
            x, y = picture.first.x1, picture.first.y0
            drawn = (
                palette - {int(percept.board[y, min(x, SIZE - 1)])}
                if picture.pitch > picture.first.width
                else palette
            )
            fits = {part: _fit(part.read(percept.board), wanted, drawn) for part in parts}
            part = max(
                parts,
                key=lambda p: (fits[p], len(members & {*p.cells}), -len({*p.read(percept.board)})),
            )
            shown = part.read(percept.board)
            if shown != wanted and fits[part] > 1 / 3 and drawn & {*shown}:
                found[Puzzle(part, wanted, palette | {*shown}, picture.box)] = fits[part] * len(
                    wanted
                )
    return sorted(
        found, key=lambda puzzle: (-found[puzzle], len(puzzle.palette), -puzzle.panel.first.width)
    )


def _fit(shown: Colours, wanted: Colours, drawn: frozenset[int]) -> float:
    """The share of cells that have a colour of the picture just where the picture has no hole."""
    return sum((a in drawn) == (b in drawn) for a, b in zip(shown, wanted, strict=True)) / len(
        shown
    )


def plain_puzzles(opening: Percept, percept: Percept, x: int, y: int) -> list[Puzzle]:
    """With no picture, a panel whose cells a click recolours may have to be all of one colour."""
    found, click = [], Box(x, y, x + 1, y + 1).cells
    if percept.before is None:
        return []
    for panel, _ in _panels(opening):
        old, new = panel.read(percept.before), panel.read(percept.board)
        palette = frozenset(old + new)
        clicked = [n for n, box in enumerate(panel.cells) if box.cells & click]
        if (
            any(old[n] != new[n] for n in clicked)
            and len(palette) <= 3
            and sorted(old) != sorted(new)
        ):
            found += [
                Puzzle(panel, (colour,) * len(new), palette)
                for colour in sorted(palette, key=panel.read(opening.board).count, reverse=True)
            ]
    return found


@lru_cache(maxsize=1)
def pieces(percept: Percept) -> list[Thing]:
    """The patches of one colour, whatever perception has joined them into."""
    found = patches(percept.board, by_colour(percept.board), EVERYWHERE & ~percept.bar_cells)
    return [patch_of(*patch) for patch in found if patch[1].bit_count() >= MIN_CELLS]


def _panels(percept: Percept) -> Iterator[tuple[Panel, set[Box]]]:
    """Each with the boxes of the things that make it up. Some of its cells may be odd ones."""
    sizes: dict[Vector, set[Box]] = defaultdict(set)
    for thing in pieces(percept):
        sizes[thing.box.width, thing.box.height].add(thing.box)
    for size, boxes in sizes.items():
        if not MIN_CELLS <= len(boxes) <= 2 * MAX_CELLS or min(size) < 2:
            continue
        pairs = combinations(sorted(boxes), 2)
        gaps = Counter(
            abs(b.x0 - a.x0 + b.y0 - a.y0) for a, b in pairs if a.x0 == b.x0 or a.y0 == b.y0
        )
        near = [gap for gap in sorted(gaps) if max(size) <= gap <= 3 * max(size)]
        if not near:
            continue
        pitch = max(near, key=gaps.__getitem__)
        for group in _groups(boxes, pitch):
            x0, y0, x1, y1 = (
                int(n) for n in (*np.min(list(group), 0)[:2], *np.max(list(group), 0)[:2])
            )
            panel = Panel(
                Box(x0, y0, x0 + size[0], y0 + size[1]),
                pitch,
                (x1 - x0) // pitch + 1,
                (y1 - y0) // pitch + 1,
            )
            if len(group) >= MIN_CELLS and panel.columns * panel.rows <= min(
                MAX_CELLS, 2 * len(group)
            ):
                yield panel, group


def _groups(boxes: set[Box], pitch: int) -> Iterator[set[Box]]:
    """Those that are joined by steps of one pitch, corners too."""
    left = {box[:2]: box for box in sorted(boxes)}
    while left:
        group = [left.pop(next(iter(left)))]
        for box in group:
            for dx, dy in product((-pitch, 0, pitch), repeat=2):
                if other := left.pop((box.x0 + dx, box.y0 + dy), None):
                    group.append(other)
        yield set(group)
