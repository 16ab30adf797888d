"""Bodies: whatever has been seen to move, and how to find it again on any board."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from arcloom.explorer.scene import Point, Scene, cells_under, places_of
from arcloom.explorer.thresholds import LIKE_SIZE, MAX_BODIES, MAX_LOOKS
from arcloom.vision.objects.cells import Cells, around
from arcloom.vision.objects.events import Change, Event
from arcloom.vision.objects.things import Look, Thing, thing_of

type Build = tuple[int, int]
"""A body's main colour and rough size, which last while it turns or is partly covered."""
type Moved = list[tuple[Thing, Thing]]
"""Each body that moved in a step, before and after."""


class Body(NamedTuple):
    build: Build
    thing: Thing


class Bodies:
    """The looks and builds that moved most recently."""

    def __init__(self) -> None:
        self._looks: dict[Look, Build] = {}
        self._builds: list[Build] = []

    def note(self, look: Look) -> Build:
        build = self._build_of(look) or (look.colours[0], look.size)
        self._builds = [build, *(other for other in self._builds if other != build)][:MAX_LOOKS]
        self._looks[look] = self._looks.pop(look, build)
        if len(self._looks) > MAX_LOOKS:
            del self._looks[next(iter(self._looks))]
        return build

    def on(self, scene: Scene, things: Iterable[Thing]) -> list[Body]:
        """By their exact looks, and failing that by build among `things`. The largest first."""
        found = [
            Body(build, Thing(0, x, y, look))
            for look, build in self._looks.items()
            for x, y in places_of(look, scene)
        ]
        missing = set(self._builds) - {body.build for body in found}
        colours = {colour for colour, _ in missing}
        for thing in things if missing else ():
            if thing.look.colours[0] in colours:
                build = self._build_of(thing.look)
                if build and build in missing:
                    found.append(Body(build, thing))
        return _whole(found)

    def _build_of(self, look: Look) -> Build | None:
        for colour, size in self._builds:
            if colour == look.colours[0] and LIKE_SIZE * size <= look.size <= size / LIKE_SIZE:
                return colour, size
        return None


def _whole(found: list[Body]) -> list[Body]:
    """Without the looks that a body had while partly covered, which match inside the whole one."""
    whole, taken = [], defaultdict[Build, Cells](int)
    for body in sorted(found, key=lambda body: -body.thing.look.size):
        if (cells := cells_under(body.thing)) & ~taken[body.build]:
            whole.append(body)
            taken[body.build] |= cells
    return whole


def pivot_of(was: Thing, now: Thing) -> Point | None:
    """The corner or middle of its box that stayed put, in half widths and half heights."""
    for x, y in ((0, 0), (2, 0), (0, 2), (2, 2), (1, 1)):
        if corner_after(was, now.look, (x, y)) == (now.x, now.y):
            return x, y
    return None


def way_of(was: Thing, now: Thing) -> Point:
    """How far it went, which is nowhere if it turned on the spot."""
    turned = now.look in was.look.turns and pivot_of(was, now)
    return (0, 0) if turned else (now.x - was.x, now.y - was.y)


def corner_after(body: Thing, look: Look, pivot: Point) -> Point:
    """Where the body's corner lies once it has taken that look on the spot."""
    old, new = body.look.box, look.box
    return (
        body.x + pivot[0] * (old.width - new.width) // 2,
        body.y + pivot[1] * (old.height - new.height) // 2,
    )


def bodies_moved(events: Iterable[Event]) -> Moved:
    """Things that touch both before and after the step count as one body."""
    parts = [
        (event.was, event.thing)
        for event in events
        if event.kind in (Change.MOVED, Change.TURNED)
        if event.was and event.thing and not event.was.backdrop
    ]
    moved: Moved = []
    for was, now in parts:
        near_was, near_now = around(was.cells), around(now.cells)
        for other in [m for m in moved if m[0].cells & near_was and m[1].cells & near_now]:
            moved.remove(other)
            was = thing_of(0, was.layers + other[0].layers)
            now = thing_of(0, now.layers + other[1].layers)
        moved.append((was, now))
        if len(moved) > MAX_BODIES:
            return []
    return moved
