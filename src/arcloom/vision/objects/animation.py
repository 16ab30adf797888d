"""What happened between the frames of one step."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from arcloom.arena.types import Board
from arcloom.vision.objects.cells import (
    Box,
    Cells,
    Vector,
    box_of,
    by_colour,
    cells_of,
    clusters,
)
from arcloom.vision.objects.paths import Reel
from arcloom.vision.objects.things import Thing

MAX_PATHS = 24


@dataclass(frozen=True, slots=True)
class Path:
    """The corner of a thing where it started, at each bend, and where it ended."""

    thing: Thing
    points: tuple[Vector, ...]


@dataclass(frozen=True, slots=True)
class Glimpse:
    """An area that showed something on neither the board before nor the board after.

    `frame` shows most of it. It came `times` times, between the frames `first` and `last`.
    """

    box: Box
    colours: tuple[int, ...]
    first: int
    last: int
    frame: int
    times: int
    swelled: bool
    """Whether it grew in one colour until it filled the box, as a gauge does, and fell back."""


@dataclass(frozen=True, eq=False)
class Animation:
    """`things` stood on `before`. Frames count from 0."""

    before: Board
    frames: NDArray[np.uint8]
    things: tuple[Thing, ...]
    movers: frozenset[int]
    floors: frozenset[int]
    bar_cells: Cells

    @property
    def distinct(self) -> list[int]:
        """The frames that differ from the one before."""
        return self._reel.distinct

    @cached_property
    def fleeting(self) -> Cells:
        """The cells that took a colour which they had neither before nor after."""
        return cells_of(self._novel.any(axis=0)) & ~self.bar_cells

    def glimpses(self, ignoring: Cells = 0) -> list[Glimpse]:
        """The fleeting areas, largest first."""
        areas = sorted(clusters(self.fleeting & ~ignoring), key=lambda cells: -cells.bit_count())
        return [self._glimpse(box_of(area)) for area in areas]

    @property
    def paths(self) -> list[Path]:
        """Each piece that the frames show moving, in places on the screen."""
        stirred = cells_of((self.frames != self.before).any(axis=0))
        pieces = [
            thing
            for thing in self.things
            if thing.cells & stirred
            and (thing.id in self.movers or not self.floors.issuperset(thing.colours))
        ]
        pieces.sort(key=lambda thing: (thing.id not in self.movers, -thing.size))
        return [path for path in map(self.path, pieces[:MAX_PATHS]) if len(path.points) > 1]

    def path(self, thing: Thing) -> Path:
        points: list[Vector] = []
        for place in self._reel.path(thing):
            if len(points) > 1 and _goes_straight(points[-2], points[-1], place):
                points.pop()
            points.append(place)
        return Path(thing, tuple(points))

    @cached_property
    def _reel(self) -> Reel:
        return Reel(by_colour(self.before), self.frames)

    @cached_property
    def _novel(self) -> NDArray[np.bool_]:
        novel: NDArray[np.bool_] = (self.frames != self.before) & (self.frames != self.frames[-1])
        return novel

    def _glimpse(self, box: Box) -> Glimpse:
        area = np.s_[:, box.y0 : box.y1, box.x0 : box.x1]
        novel = self._novel[area]
        amounts = novel.sum(axis=(1, 2))
        shown = np.flatnonzero(amounts)
        counts = np.bincount(self.frames[area][novel])
        colours = [int(colour) for colour in np.argsort(-counts, kind="stable") if counts[colour]]
        times = 1 + int((np.diff(shown) > 1).sum())
        peak = int(amounts.argmax())
        is_filled = len(colours) == 1 and amounts[peak] == box.width * box.height
        swelled = bool(is_filled and amounts[shown[0]] < amounts[peak])
        return Glimpse(box, tuple(colours), int(shown[0]), int(shown[-1]), peak, times, swelled)


def _goes_straight(a: Vector, b: Vector, c: Vector) -> bool:
    ux, uy, vx, vy = b[0] - a[0], b[1] - a[1], c[0] - b[0], c[1] - b[1]
    return ux * vy == uy * vx and ux * vx + uy * vy > 0
