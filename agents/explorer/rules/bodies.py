"""Bodies: whatever has been seen to move, and how to find it again on any board."""

from collections.abc import Iterable
from typing import NamedTuple

from agents.explorer.scene import Scene, places_of
from vision.cells import around
from vision.events import Change, Event
from vision.things import Look, Thing, thing_of

type Build = tuple[int, int]
"""A body's main colour and rough size, which last while it turns or is partly covered."""
type Moved = list[tuple[Thing, Thing]]
"""Each body that moved in a step, before and after."""

# Enough for a few pieces in four facings each. Every look is searched for on every board.
MAX_LOOKS = 16
# Sizes within this ratio are one build: a quarter of a body may be hidden.
LIKE_SIZE = 0.75
# More bodies than this in one step are scenery that was redrawn.
MAX_BODIES = 6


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
        return sorted(found, key=lambda body: -body.thing.look.size)

    def _build_of(self, look: Look) -> Build | None:
        for colour, size in self._builds:
            if colour == look.colours[0] and LIKE_SIZE * size <= look.size <= size / LIKE_SIZE:
                return colour, size
        return None


def bodies_moved(events: Iterable[Event]) -> Moved:
    """Things that touch both before and after the step count as one body."""
    moved: Moved = []
    for event in events:
        was, now = event.was, event.thing
        if was and now and event.kind in (Change.MOVED, Change.TURNED) and not was.backdrop:
            near_was, near_now = around(was.cells), around(now.cells)
            for other in [m for m in moved if m[0].cells & near_was and m[1].cells & near_now]:
                moved.remove(other)
                was = thing_of(0, was.layers + other[0].layers)
                now = thing_of(0, now.layers + other[1].layers)
            moved.append((was, now))
            if len(moved) > MAX_BODIES:
                return []
    return moved
