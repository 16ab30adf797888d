"""Turns a step's moves into events, and gives every other changed cell an event of its own.

The moves say what the board should now show. Wherever it shows something else, that is told.
"""

from arcloom.vision.objects.cells import (
    COLOURS,
    Cells,
    Planes,
    agreeing,
    around,
    shifted,
    union,
)
from arcloom.vision.objects.changes import changes
from arcloom.vision.objects.events import Change, Event
from arcloom.vision.objects.things import Thing, layers_of
from arcloom.vision.objects.tracks import Difference, Pair, Track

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
            events += changes(untold, was, now, expected, diff)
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
        # Where a sprite has stood from the start, it is taken to stand on what it walks on.
        near = around(bared) & ~(bared | landed)
        walked = [
            colour
            for colour, (under, old) in enumerate(zip(self.under, diff.old, strict=True))
            if (under | old) & landed & ~bared and (colour in diff.floors or old & near)
        ]
        if diff.floors.isdisjoint(walked):
            walked += [colour for colour in diff.floors if diff.old[colour] & near]
        layers = [layer for old in olds if old.whole for layer in old.whole.layers]
        layers += [*enumerate(self.under), *((colour, diff.new[colour]) for colour in walked)]
        expected, unknown = [plane & ~bared for plane in diff.old], bared
        for colour, cells in layers:
            if cells := cells & unknown:
                expected[colour] |= cells
                unknown ^= cells
        return expected


def _move(pair: Pair, bared: Cells, diff: Difference) -> Event:
    was, now, (dx, dy) = pair.was, pair.now, pair.shift
    carried = 0
    if not pair.turn and was.cells:
        carried = union([shifted(cells, dx, dy) & diff.new[c] for c, cells in was.thing.layers])
    bared &= was.cells
    paint = layers_of(diff.new, now.cells & ~carried | bared)
    kind = Change.MOVED if dx or dy else Change.TURNED
    cells = (now.cells | bared) & diff.changed
    expected = was.form.look.ways[pair.turn] if pair.turn else was.form.look
    altered = now.form.look != expected and now.thing.look != was.thing.look and bool(was.cells)
    return Event(kind, now.thing, was.thing, cells, dx, dy, pair.turn, paint, pair.loop, altered)
