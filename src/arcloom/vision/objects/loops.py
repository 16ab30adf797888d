"""Things that each take the next one's place: round a loop, or along a row and back to its start.

Each of them only seems to change colour, so it is the whole pattern that shows a move.
"""

from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import count, pairwise
from math import dist

from arcloom.vision.objects import prices
from arcloom.vision.objects.cells import Box, Cells, Planes, Vector, shifted
from arcloom.vision.objects.things import cut
from arcloom.vision.objects.tracks import Difference, Pair, Track, track_of

# The search for one loop gives up after this many steps. A loop of 100 beads takes about 300.
MAX_TRIES = 1500
MAX_SLOTS = 200
# The next bead is at most this many times as far off as the nearest.
SLACK = 1.6


def loops_among(tracks: list[Track], diff: Difference) -> Iterator[Pair]:
    """The moves of each loop that is shorter to tell than its recolourings."""
    swapped = diff.changed & ~(diff.old_floor | diff.new_floor)
    if 2 * swapped.bit_count() < diff.changed.bit_count():
        return
    if prices.length(diff.new, swapped) <= 4 * prices.LOOP:
        return
    slots = _slots(tracks, swapped, diff)
    changed = [at for at, cells in slots.items() if cells & swapped]
    if len(changed) <= prices.LOOP or len(slots) > MAX_SLOTS:
        return
    search = _Search(slots, diff)
    for number in count(1):
        if len(changed) <= prices.LOOP or not (loop := search.loop(changed)):
            return
        for start, end in pairwise([*loop, loop[0]]):
            parts = [track.thing for track in tracks if track.cells & slots[start]]
            main = max(parts, key=lambda part: (part.cells & slots[start]).bit_count())
            was, now = cut(main.id, diff.old, slots[start]), cut(main.id, diff.new, slots[end])
            shift = end[0] - start[0], end[1] - start[1]
            yield Pair(track_of(was), track_of(now), shift, loop=number)
        changed = [at for at in changed if at not in loop]
        search.used.update(loop)


def _slots(tracks: list[Track], swapped: Cells, diff: Difference) -> dict[Vector, Cells]:
    """The places that hold a piece before and after: tiles, or boxes of the commonest size."""
    grid, boxes = diff.grid, list[Box]()
    if grid and grid.places_under(swapped, MAX_SLOTS):
        boxes = [grid.tile(*place) for place in grid.places]
    else:
        sizes = Counter(t.thing.look.box for t in tracks if t.cells & swapped)
        size = max(sizes, key=lambda box: sizes[box] * box.width * box.height, default=None)
        boxes = [t.thing.box for t in tracks if t.cells and t.thing.look.box == size]
    slots, taken = {}, diff.hidden | diff.fresh
    for box in boxes:
        cells = box.cells & (diff.changed | ~diff.old_floor)
        if cells & ~diff.old_floor and cells & ~diff.new_floor and not cells & taken:
            slots[box.x0, box.y0] = cells
            taken |= cells
    return slots


class _Search:
    def __init__(self, slots: dict[Vector, Cells], diff: Difference) -> None:
        def look(planes: Planes, at: Vector) -> tuple[Cells, ...]:
            return tuple(
                shifted(part, -at[0], -at[1]) if (part := plane & slots[at]) else 0
                for plane in planes
            )

        self.used: set[Vector] = set()
        self._slots, self._tries = list(slots), 0
        self._old = cache(lambda at: look(diff.old, at))
        self._new = cache(lambda at: look(diff.new, at))
        self._onward = cache(self._heirs)

    def loop(self, changed: list[Vector]) -> list[Vector]:
        """The one that saves most, if any saves more than its price."""
        if Counter(map(self._old, changed)) != Counter(map(self._new, changed)):
            return []
        # With two looks, lamps that are switched make a loop by chance.
        worth = 1 if len(set(map(self._old, changed))) > 2 else 0.5
        wanted, best, most = set(changed), list[Vector](), 0.0
        self._tries = MAX_TRIES
        for start in dict.fromkeys([changed[0], changed[-1]]):
            for loop in self._closed([start]):
                jumps = start not in self._onward(loop[-1])
                ends = pairwise(loop if jumps else loop + loop[:2])
                ways = [(b[0] - a[0], b[1] - a[1]) for a, b in ends]
                bends = sum(a != b for a, b in pairwise(ways))
                saved = worth * len(wanted.intersection(loop)) - prices.LOOP - prices.BEND * bends
                # Only a straight row wraps round.
                if saved > most and not (jumps and (bends or len(best) == len(wanted))):
                    best, most = loop, saved
        return best

    def _closed(self, path: list[Vector]) -> Iterator[list[Vector]]:
        self._tries -= 1
        if len(path) > 2 and self._old(path[-1]) == self._new(path[0]):
            yield path
        (x, y), (u, v) = path[-1], path[-2:][0]
        for at in sorted(self._onward((x, y)), key=lambda at: at != (2 * x - u, 2 * y - v)):
            if self._tries > 0 and at not in path and at not in self.used:
                yield from self._closed([*path, at])

    def _heirs(self, at: Vector) -> list[Vector]:
        """The neighbours that now show what it showed."""
        others = sorted((dist(at, other), other) for other in self._slots if other != at)
        reach = max(SLACK * others[0][0], others[1][0])
        return [
            other for gap, other in others[:8] if gap <= reach and self._new(other) == self._old(at)
        ]
