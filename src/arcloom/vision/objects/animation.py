"""What happened between the frames of one step."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from arcloom.arena.types import Board
from arcloom.vision.layout.camera import find_scroll
from arcloom.vision.objects.cells import (
    Box,
    Cells,
    Planes,
    Vector,
    box_of,
    by_colour,
    cells_of,
    clusters,
)
from arcloom.vision.objects.events import Change, Event
from arcloom.vision.objects.things import BACKDROP_SIZE, Thing
from arcloom.vision.objects.tracker import Tracker
from arcloom.vision.objects.tracks import Difference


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


@dataclass(frozen=True, eq=False)
class Animation:
    """`things` stood on `before`. Frames count from 0."""

    before: Board
    frames: NDArray[np.uint8]
    things: tuple[Thing, ...]
    movers: frozenset[int]
    floors: frozenset[int]
    bar_cells: Cells

    @cached_property
    def distinct(self) -> list[int]:
        """The frames that differ from the one before."""
        differs = (self.frames[1:] != self.frames[:-1]).any(axis=(1, 2))
        return [0, *(np.flatnonzero(differs) + 1).tolist()]

    @cached_property
    def fleeting(self) -> Cells:
        """The cells that took a colour which they had neither before nor after."""
        return cells_of(self._novel.any(axis=0)) & ~self.bar_cells

    def glimpses(self, ignoring: Cells = 0) -> list[Glimpse]:
        """The fleeting areas, largest first."""
        areas = sorted(clusters(self.fleeting & ~ignoring), key=lambda cells: -cells.bit_count())
        return [self._glimpse(box_of(area)) for area in areas]

    @cached_property
    def paths(self) -> list[Path]:
        """Each thing that moved, followed frame by frame. Places are as on the first board."""
        things: dict[int, Thing] = {}
        points: dict[int, list[Vector]] = defaultdict(list)
        for event, (x, y) in self._moves():
            assert event.thing and event.was
            things.setdefault(event.thing.id, event.was)
            place = event.thing.x + x, event.thing.y + y
            route = points[event.thing.id]
            route += [] if route else [(place[0] - event.dx, place[1] - event.dy)]
            if len(route) > 1 and _goes_straight(route[-2], route[-1], place):
                route.pop()
            route.append(place)
        return [Path(thing, tuple(points[id])) for id, thing in things.items()]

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
        return Glimpse(
            box, tuple(colours), int(shown[0]), int(shown[-1]), int(amounts.argmax()), times
        )

    def _moves(self) -> list[tuple[Event, Vector]]:
        """Each move, with the camera's origin at the time."""
        tracker, hidden = Tracker(self.things, self.movers, self.floors), self.bar_cells
        board, old, moves = self.before, by_colour(self.before), []
        for index in self.distinct:
            frame = self.frames[index]
            diff = Difference(
                frame[None], old, by_colour(frame), cells_of(frame != board) & ~hidden
            )
            if scroll := find_scroll(board, diff, hidden):
                events = tracker.scroll(diff, scroll, hidden)
            else:
                events = tracker.update(diff, hidden)
            moves += [(event, tracker.origin) for event in events if _is_journey(event, diff.new)]
            board, old = frame, diff.new
        return moves


def _is_journey(event: Event, planes: Planes) -> bool:
    """A move, unless of a scrap in a wall's colour, such as a sprite's outline."""
    if event.kind is not Change.MOVED or event.thing is None:
        return False
    return any(planes[colour].bit_count() < BACKDROP_SIZE for colour in event.thing.colours)


def _goes_straight(a: Vector, b: Vector, c: Vector) -> bool:
    ux, uy, vx, vy = b[0] - a[0], b[1] - a[1], c[0] - b[0], c[1] - b[1]
    return ux * vy == uy * vx and ux * vx + uy * vy > 0
