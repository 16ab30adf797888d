"""Turns a step's moves into events, and gives every other changed cell an event of its own.

The moves say what the board should now show. Wherever it shows something else, that is told.
"""

from collections.abc import Iterator
from itertools import islice

from arcloom.vision.layout.grid import Grid
from arcloom.vision.objects.cells import (
    COLOURS,
    Box,
    Cells,
    Planes,
    agreeing,
    around,
    box_of,
    clusters,
    islands,
    shifted,
    union,
)
from arcloom.vision.objects.events import Change, Event
from arcloom.vision.objects.prices import corners
from arcloom.vision.objects.things import Layers, Thing, joined
from arcloom.vision.objects.tracks import Difference, Pair, Track, cut

# The longest side of what a player takes in as one tile or sprite, with its outline.
SMALL = 9
# Beyond this many areas that change from one colour to another, the rest are one event.
MAX_AREAS = 32
# A change with more corners than this is told as a pattern, and a small one sooner.
PATTERN, SMALL_PATTERN = 32, 10
# Covered things that are watched, to tell whether they were picked up.
MAX_COVERED = 16


class Teller:
    """Remembers what sprites stand on, so that a trail or a pickup is not taken for floor."""

    def __init__(self) -> None:
        self.under: Planes = [0] * COLOURS
        self._covered: list[Thing] = []

    def scroll(self, dx: int, dy: int) -> None:
        self.under = [plane and shifted(plane, dx, dy) for plane in self.under]
        self._covered = []

    def tell(
        self, moves: list[Pair], olds: list[Track], news: list[Track], diff: Difference
    ) -> list[Event]:
        """`olds` and `news` are the other things near a change, before and after."""
        landed = union([pair.now.cells for pair in moves])
        left = union([pair.was.cells for pair in moves])
        bared = left & ~landed & ~diff.hidden
        expected = self._expected(bared, landed, olds, diff)
        untold = (diff.changed | bared) & ~landed & ~agreeing(expected, diff.new)
        events = [_move(pair, bared & ~untold, diff) for pair in moves]
        hidden = [t.thing for t in olds if t.cells and not t.cells & ~landed and not t.cells & left]
        events += [Event(Change.COVERED, None, thing, thing.cells) for thing in hidden]
        events += [
            Event(Change.UNCOVERED, new.thing, None, new.cells)
            for new in news
            if new.cells and not new.cells & (untold | ~bared)
        ]
        if untold:
            was = [old.thing for old in olds if old.cells & ~left] + self._covered
            now = [new.thing for new in news if new.cells]
            events += _changes(untold, was, now, expected, diff)
        self._covered = [t for t in self._covered if t.cells & (landed | ~diff.changed)] + hidden
        del self._covered[:-MAX_COVERED]
        covered = landed & ~union([t.cells for t in olds if t.whole], left)
        kept = ~(covered | bared | untold & ~union([t.cells for t in news if t.whole]))
        self.under = [u & kept | old & covered for u, old in zip(self.under, diff.old, strict=True)]
        return events

    def _expected(self, bared: Cells, landed: Cells, olds: list[Track], diff: Difference) -> Planes:
        """The old board, with what the movers stood on in their place."""
        if not bared:
            return diff.old
        expected, unknown = [plane & ~bared for plane in diff.old], bared
        beneath = [layer for old in olds if old.whole for layer in old.whole.layers]
        # Where a sprite has stood from the start, it is taken to stand on a floor that it walks on.
        near = around(bared)
        floors = [
            colour
            for colour, (under, old) in enumerate(zip(self.under, diff.old, strict=True))
            if (under | old) & landed & ~bared
            and (colour in diff.floors or old & near & ~(bared | landed))
        ]
        floors = (
            floors
            if diff.floors & {*floors}
            else [*floors, *(c for c in diff.floors if diff.old[c] & near)]
        )
        for colour, cells in [
            *beneath,
            *enumerate(self.under),
            *((c, diff.new[c]) for c in floors),
        ]:
            if cells := cells & unknown:
                expected[colour] |= cells
                unknown ^= cells
        return expected


def is_small(box: Box) -> bool:
    return max(box.width, box.height) <= SMALL


def layers_of(planes: Planes, cells: Cells) -> Layers:
    return tuple((colour, part) for colour, plane in enumerate(planes) if (part := plane & cells))


def areas_of(cells: Cells, old: Planes, new: Planes, grid: Grid | None) -> Iterator[Cells]:
    """Each area that went from one colour to another, or a small pattern that changed as one."""
    tiles = [grid.tile(*at).cells for at in grid.places_under(cells, MAX_AREAS)] if grid else []
    spots = [cells & tile for tile in tiles] + clusters(cells & ~union(tiles))[:MAX_AREAS]
    for spot in filter(None, spots):
        parts = list(_transitions(spot, old, new))
        longest = 0 if spot & union(tiles) else SMALL_PATTERN if is_small(box_of(spot)) else PATTERN
        if len(parts) > 1 and sum(map(corners, parts)) > longest:
            cells ^= spot
            yield spot
    for part in _transitions(cells, old, new):
        areas = list(islice(islands(part), MAX_AREAS))
        yield from filter(None, [*areas, part & ~union(areas)])


def _transitions(cells: Cells, old: Planes, new: Planes) -> Iterator[Cells]:
    for _, drawn in layers_of(new, cells):
        parts = [part for _, part in layers_of(old, drawn)]
        yield from filter(None, [*parts, drawn & ~union(parts)])


def _move(pair: Pair, bared: Cells, diff: Difference) -> Event:
    was, now, (dx, dy) = pair.was, pair.now, pair.shift
    carried = 0
    if not pair.turn and was.cells:
        carried = union([shifted(cells, dx, dy) & diff.new[c] for c, cells in was.thing.layers])
    bared &= was.cells
    paint = layers_of(diff.new, now.cells & ~carried | bared)
    kind = Change.MOVED if dx or dy else Change.TURNED
    cells = (now.cells | bared) & diff.changed
    altered = bool(
        now.whole
        and not pair.turn
        and now.whole.look != was.form.look
        and was.cells
        and now.thing.look != was.thing.look
    )
    return Event(kind, now.thing, was.thing, cells, dx, dy, pair.turn, paint, pair.loop, altered)


def _changes(
    untold: Cells, olds: list[Thing], news: list[Thing], old: Planes, diff: Difference
) -> list[Event]:
    """Whole pieces that came or went, and then all else area by area."""
    was, now = (
        [(thing, thing.cells) for thing in things if not diff.floors.issuperset(thing.colours)]
        for things in (olds, news)
    )
    was = [
        (thing, cells)
        for thing, cells in was
        if union([c & old[n] for n, c in thing.layers]) & untold
    ]
    was_floor = union([old[colour] for colour in diff.floors]) | ~union(old)
    events = []
    for island in islice(islands(untold), MAX_AREAS):
        gone, come = (
            [thing for thing, cells in side if cells & island and not cells & ~diff.changed]
            for side in (was, now)
        )
        whole, behind, floor = (gone, diff.new, diff.new_floor) if gone else (come, old, was_floor)
        # A piece that takes the one colour of a larger piece is more exactly told as recoloured.
        is_over = not island & ~floor or len(layers_of(behind, island)) > 1
        if not (gone and come) and is_over and not island & ~union([t.cells for t in whole]):
            untold ^= island
            for thing in [joined(whole)] if is_small(box_of(island)) else whole:
                cells = thing.cells & island
                sides = (Change.VANISHED, None, thing) if gone else (Change.APPEARED, thing, None)
                events.append(Event(*sides, cells, paint=layers_of(diff.new, cells)))
    standing = {(thing.id, cells): thing for thing, cells in was}
    for thing, cells in now:
        if (same := standing.get((thing.id, cells))) and (cells := cells & untold):
            untold ^= cells
            events.append(
                Event(Change.RECOLOURED, thing, same, cells, paint=layers_of(diff.new, cells))
            )
    for area in areas_of(untold, old, diff.new, diff.grid):
        before = [thing for thing, cells in was if cells & area]
        after = [thing for thing, cells in now if cells & area]
        kind, thing, earlier = _subject(area, before, after, olds, news)
        if kind is Change.RESHAPED:
            host = (after or [thing for thing in news if thing.cells & area])[0]
            thing = cut(host.id, diff.new, area)
            earlier = cut(host.id, old, area) if area & union(old) == area else None
            kind = kind if earlier else Change.APPEARED
        events.append(Event(kind, thing, earlier, area, paint=layers_of(diff.new, area)))
    return events


def _subject(
    area: Cells, before: list[Thing], after: list[Thing], olds: list[Thing], news: list[Thing]
) -> tuple[Change, Thing | None, Thing | None]:
    """The kind of change, and the one piece that it happened to, as it is and as it was."""
    pieces = [*before, *after]
    if len({thing.id for thing in pieces}) == 1:
        was, now = (next((t for t in side if t.id == pieces[0].id), None) for side in (olds, news))
        if was and now and not (before and after):
            return Change.GREW if after else Change.SHRANK, now, was
        if not (was and now) and pieces[0].cells == area:
            return Change.APPEARED if now else Change.VANISHED, now, was
    return Change.RESHAPED, None, None
