"""The working values of tracking: a thing being followed, and its pairing across two boards."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from arcloom.arena.types import SIZE, Board
from arcloom.vision.layout.grid import Grid
from arcloom.vision.objects.cells import Cells, Planes, Vector, beside, cells_of, patches, union
from arcloom.vision.objects.things import Thing, Turn, patch_of, thing_of

# A speck of fewer cells matches by chance, so it needs an escort or a lack of rivals to move.
MIN_SIZE = 4


@dataclass(frozen=True, slots=True)
class Difference:
    """Two boards, lined up. `fresh` cells have just come into view, and so have no past."""

    frames: NDArray[np.uint8]
    old: Planes
    new: Planes
    changed: Cells
    fresh: Cells = 0
    clicked: Cells = 0
    """Where the last two clicks fell."""
    still: Cells = 0
    """Where a counter changed, and so nothing moved."""
    recent: Cells = 0
    """What the action before this one changed."""
    stride: int | None = None
    """How far things mostly move on this level."""
    click: Cells = 0
    """Where this action's click fell."""
    camera: Vector = (0, 0)
    """How far the view scrolled. The old board has been shifted to make up for it."""
    _turned: dict[Turn, Planes] = field(default_factory=dict, init=False)

    @property
    def board(self) -> Board:
        board: Board = self.frames[-1]
        return board

    def glimpsed(self, colour: int) -> Cells:
        """The cells that had the colour only in the course of an animation."""
        shown = cells_of((self.frames[:-1] == colour).any(axis=0))
        return shown & ~(self.old[colour] | self.new[colour])

    def turned(self, turn: Turn) -> Planes:
        """The old board, turned whole."""
        if turn not in self._turned:
            self._turned[turn] = [plane and turn.cells(plane) for plane in self.old]
        return self._turned[turn]


@dataclass(slots=True, eq=False)
class Track:
    """A thing being followed. Once it has moved, `whole` is its form with covered cells put back.

    `alone` says that it has moved by itself, so it is no part of whatever it pushes later.
    """

    thing: Thing
    cells: Cells
    whole: Thing | None = None
    alone: bool = False
    heading: Vector = (0, 0)
    """Its last step."""

    @property
    def form(self) -> Thing:
        return self.whole or self.thing

    @property
    def plain(self) -> bool:
        """Whether it has one colour."""
        return len(self.thing.look.layers) == 1

    @property
    def is_sprite(self) -> bool:
        return self.whole is not None or not self.plain

    def less(self, cells: Cells) -> "Track":
        """Without some of its cells."""
        layers = [(colour, layer & ~cells) for colour, layer in self.thing.layers]
        return replace(self, thing=thing_of(self.thing.id, layers), cells=self.cells & ~cells)

    def name(self, id: int) -> None:
        self.thing = Thing(id, self.thing.x, self.thing.y, self.thing.look)


@dataclass(slots=True, eq=False)
class Pair:
    """One thing before and after. Its cells are those of both."""

    was: Track
    now: Track
    shift: Vector = (0, 0)
    turn: Turn = Turn.NONE

    @classmethod
    def of(cls, was: Track, now: Track, turn: Turn = Turn.NONE) -> "Pair":
        return cls(was, now, (now.thing.x - was.form.x, now.thing.y - was.form.y), turn)

    @property
    def moved(self) -> bool:
        return self.shift != (0, 0) or bool(self.turn)

    @property
    def distance(self) -> int:
        return abs(self.shift[0]) + abs(self.shift[1])

    def shift_on(self, grid: Grid | None, stride: int | None = None) -> Vector:
        """That of its tile, if it turned or things go by tiles: a turn shifts a shape's corner."""
        (dx, dy), (_, _, width, height) = self.shift, self.was.form.look.box
        is_usual = stride and not (dx and dy) and (dx + dy) % stride == 0
        if is_usual or (self.turn and width == height and not (stride or (dx and dy)) and dx + dy):
            return dx, dy
        is_tiled = grid and (stride % grid.pitch == 0 if stride else self.turn)
        if grid and is_tiled and (start := grid.place_of(self.was.thing.box)):
            end = grid.place_of(self.now.thing.box) or (SIZE, SIZE)
            x, y = grid.pitch * (end[1] - start[1]), grid.pitch * (end[0] - start[0])
            if self.turn and max(abs(dx - x), abs(dy - y)) <= grid.pitch - min(width, height):
                return x, y
            if abs(dx - x) + abs(dy - y) == 1 and 2 * min(width, height) > grid.pitch:
                return x, y
        if stride and (self.turn or sorted(map(abs, self.was.heading)) == [0, stride]):
            x, y = stride * round(dx / stride), stride * round(dy / stride)
            slack = min(abs(width - height), (stride - 1) // 2 if self.turn else stride > 3)
            if not (x and y) and max(abs(dx - x), abs(dy - y)) <= slack:
                return x, y
        return dx, dy

    def distance_on(self, grid: Grid | None) -> int:
        """Things mostly go straight, so a slanting shift counts double."""
        dx, dy = self.shift_on(grid)
        return (abs(dx) + abs(dy)) * (2 if dx and dy and grid else 1)

    @property
    def cells(self) -> Cells:
        return self.was.cells | self.now.cells


@dataclass(slots=True)
class Matching:
    """The things that went on, those that were not found again, and those that are new."""

    pairs: list[Pair]
    gone: list[Track]
    come: list[Track]


def track_of(thing: Thing) -> Track:
    return Track(thing, thing.cells)


def tracks_in(
    board: Board, planes: Planes, within: Cells, grounds: Iterable[Track] = ()
) -> list[Track]:
    """A track for each patch. They have no ids yet.

    What is left of each of the `grounds` stays one patch, even where a piece has cut it in two.
    """
    kept = [(g.thing.colour, g.cells & planes[g.thing.colour] & within) for g in grounds]
    found = patches(board, planes, within & ~union([cells for _, cells in kept]))
    for colour, cells in kept:
        near = beside(cells)
        joining = [patch for patch in found if patch[0] == colour and patch[1] & near]
        if cells:
            found = [patch for patch in found if patch not in joining]
            found.append((colour, union([part for _, part in joining], cells)))
    found.sort(key=lambda patch: patch[1] & -patch[1])
    return [Track(patch_of(colour, cells), cells) for colour, cells in found]


def fused(tracks: Iterable[Track]) -> Track:
    """One track of several. It goes by the id of the best known, or else of the largest."""
    ranked = sorted(tracks, key=lambda track: (not track.alone, -track.thing.size))
    thing = thing_of(ranked[0].thing.id, (layer for t in ranked for layer in t.thing.layers))
    return Track(thing, thing.cells, alone=ranked[0].alone)


def encloses(outer: Cells, inner: Cells) -> bool:
    return not beside(inner) & ~(inner | outer)
