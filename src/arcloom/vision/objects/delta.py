"""Tells each changed cell once, as an event of the thing that best explains it."""

from collections.abc import Set
from itertools import product

from arcloom.vision.layout.grid import Grid
from arcloom.vision.objects.cells import COLOURS, Cells, Planes, box_of, commonest, shifted, union
from arcloom.vision.objects.events import Change, Event
from arcloom.vision.objects.things import Thing, thing_of
from arcloom.vision.objects.tracks import MIN_SIZE, Difference, Matching, Pair, Track

# Covered things that are watched, to tell whether they were picked up.
MAX_COVERED = 8
# The share of a sliding part that must be seen both to leave and to arrive. The rest is its stem.
MIN_ALIKE = 2 / 3

type Edit = tuple[Track | None, Track | None]
"""A thing before and after a change of outline, which may be only a side effect of another."""


class Teller:
    """Remembers what moving things stand on, so that a trail or a pickup is not taken for floor."""

    def __init__(self) -> None:
        self._under: Planes = [0] * COLOURS
        self._covered: list[Thing] = []

    def tell(
        self, found: Matching, diff: Difference, floors: Set[int], grid: Grid | None
    ) -> list[Event]:
        moves = [pair for pair in found.pairs if pair.moved]
        landed = union([pair.now.cells for pair in moves])
        left = union([pair.was.cells for pair in moves])
        remembered = union(self._under) if found.come else 0
        altered = self._walk(left, landed, diff)
        lost = self._lost(found, diff) if self._covered else []
        altered &= ~union([event.cells for event in lost])
        stayed = [pair for pair in found.pairs if not pair.moved and pair.cells & diff.changed]
        loose = diff.changed & ~(landed | left)
        events = [_move(pair, diff, loose, grid) for pair in moves]
        untold = altered | loose & ~union([event.cells for event in events])

        grounds = {track.thing.colour for track in _tracks(found) if track.thing.backdrop}
        edits: list[Edit] = [(old, None) for old in found.gone if not _is_whole(old, diff, grounds)]
        edits += [(None, new) for new in found.come if not _is_whole(new, diff, grounds)]
        told = [self._going(t, landed, untold) for t in found.gone if (t, None) not in edits]
        told += [_coming(t, remembered, untold) for t in found.come if (None, t) not in edits]
        for pair in stayed:
            if pair.was.cells == pair.now.cells:
                told.append(_event(Change.RECOLOURED, pair.was, pair.now, diff.changed))
            elif pair.was.thing.colour not in floors and (slide := _slide(pair, diff, untold)):
                told.append(slide)
            else:
                edits.append((pair.was, pair.now))
        pieces = [event for event in told if event]
        untold &= ~union([event.cells for event in pieces])
        return events + pieces + lost + _edits(edits, untold, grounds | floors)

    def _going(self, old: Track, landed: Cells, untold: Cells) -> Event | None:
        """None for a speck that a move has accounted for."""
        if old.cells & untold:
            return Event(Change.VANISHED, None, old.thing, old.cells)
        if old.cells & ~landed:
            return None
        self._covered = [*self._covered[1 - MAX_COVERED :], old.thing]
        return Event(Change.COVERED, None, old.thing, old.cells)

    def _walk(self, left: Cells, landed: Cells, diff: Difference) -> Cells:
        """Note what was just covered. Returns the cells that were laid bare in a new colour."""
        if not landed and not any(self._under):
            return 0
        bare, covered, altered = left & ~landed, landed & ~left & ~diff.fresh, 0
        kept = ~(bare | covered | diff.changed & ~landed)
        for colour, under in enumerate(self._under):
            if under:
                altered |= under & bare & ~diff.new[colour]
            self._under[colour] = (under and under & kept) | diff.old[colour] & covered
        return altered & diff.changed

    def _lost(self, found: Matching, diff: Difference) -> list[Event]:
        """Things that were covered, and are not there now that their cover has gone."""
        lost, covered = [], []
        cover = union([pair.now.cells for pair in found.pairs if pair.now.whole])
        for thing in self._covered:
            cells = thing.cells
            if cells & cover or not cells & diff.changed:
                covered.append(thing)
            elif not cells & diff.new[thing.colour]:
                lost.append(Event(Change.VANISHED, None, thing, cells & diff.changed))
        self._covered = covered
        return lost


def _tracks(found: Matching) -> list[Track]:
    return [*(pair.was for pair in found.pairs), *found.gone, *found.come]


def _is_whole(track: Track, diff: Difference, floors: set[int]) -> bool:
    """Whether it came or went as a piece, and did not just split from or merge with its like."""
    is_piece = track.is_sprite or track.thing.colour not in floors
    return is_piece and track.cells & diff.changed == track.cells


def _coming(new: Track, remembered: Cells, untold: Cells) -> Event | None:
    """None for a speck that a move has accounted for."""
    if not new.cells & (untold | ~remembered):
        return Event(Change.UNCOVERED, new.thing, None, new.cells)
    if new.cells & untold or new.thing.size >= MIN_SIZE:
        return Event(Change.APPEARED, new.thing, None, new.cells)
    return None


def _move(pair: Pair, diff: Difference, loose: Cells, grid: Grid | None) -> Event:
    was, now, (dx, dy) = pair.was.thing, pair.now.thing, pair.shift
    cells = pair.cells & diff.changed | _carried(now, dx, dy, diff, loose)
    # Turning shifts the corner of a box that isn't square, though the thing goes nowhere.
    reach = abs(was.box.width - was.box.height)
    stayed = bool(pair.turn and max(abs(dx), abs(dy)) <= reach and was.box.cells & now.box.cells)
    if (shift := pair.shift_on(grid, diff.stride)) != pair.shift:
        (dx, dy), stayed = shift, not any(shift)
    if stayed and not pair.turn:
        return Event(Change.RESHAPED, now, was, cells)
    return Event(Change.TURNED if stayed else Change.MOVED, now, was, cells, dx, dy, pair.turn)


def _carried(thing: Thing, dx: int, dy: int, diff: Difference, loose: Cells) -> Cells:
    """The loose cells that went along: an outline in a wall's colour, or a pattern of specks."""
    if not loose:
        return 0
    rim = thing.box.grown(1).cells & ~thing.cells
    if not rim & loose:
        return 0
    behind = shifted(rim, -dx, -dy)
    floor = commonest(diff.new, shifted(thing.cells, -dx, -dy) & ~thing.cells)
    carried, holes = 0, rim & thing.box.grown(-1).cells if thing.look.hollow else 0
    for colour, (old, new) in enumerate(zip(diff.old, diff.new, strict=True)):
        # Only a colour that both left and arrived. Otherwise a door beside the path would be lost.
        went = colour != floor and new & rim & diff.changed and old & behind & diff.changed
        if room := new & (rim if went else holes):
            carried |= shifted(old, dx, dy) & room
    return (carried | shifted(carried, -dx, -dy)) & loose


def _slide(pair: Pair, diff: Difference, untold: Cells) -> Event | None:
    """The move of a part, such as a door on its wire: what was lost here was gained there."""
    was, now = pair.was, pair.now
    if was.thing.backdrop or not (was.plain and now.plain):
        return None
    lost, gained = was.cells & ~now.cells & untold, now.cells & ~was.cells & untold
    if min(lost.bit_count(), gained.bit_count()) < MIN_SIZE:
        return None
    a, b = box_of(lost), box_of(gained)
    # Plain blocks that come and go are a level that rises or falls.
    if a.cells & b.cells or lost == a.cells or gained == b.cells:
        return None
    for dx, dy in product((b.x0 - a.x0, b.x1 - a.x1), (b.y0 - a.y0, b.y1 - a.y1)):
        part = shifted(lost, dx, dy) & now.cells | gained
        alike = (shifted(lost, dx, dy) & gained).bit_count()
        enough = alike >= MIN_ALIKE * max(lost.bit_count(), gained.bit_count())
        if enough and not shifted(part, -dx, -dy) & ~was.cells:
            thing = thing_of(now.thing.id, [(now.thing.colour, part)])
            cells = lost | gained | _carried(thing, dx, dy, diff, untold)
            return Event(Change.SLID, thing, thing.moved(-dx, -dy), cells, dx, dy)
    return None


def _edits(edits: list[Edit], untold: Cells, floors: set[int]) -> list[Event]:
    """Of two things that trade cells, the smaller is the figure. Its ground has no event."""
    if not untold:
        return []
    ranked = []
    for was, now in edits:
        tracks = [track for track in (was, now) if track]
        cells = union([track.cells for track in tracks])
        if cells & untold:
            ranked.append((tracks[0].thing.colour in floors, cells.bit_count(), cells, was, now))
    events = []
    for _, _, cells, was, now in sorted(ranked, key=lambda edit: edit[:2]):
        if cells & untold:
            events.append(_event(_kind(was, now), was, now, untold))
            untold &= ~cells
    return events


def _kind(was: Track | None, now: Track | None) -> Change:
    if not (was and now):
        return Change.APPEARED if now else Change.VANISHED
    if not was.cells & ~now.cells:
        return Change.GREW
    return Change.RESHAPED if now.cells & ~was.cells else Change.SHRANK


def _event(kind: Change, was: Track | None, now: Track | None, within: Cells) -> Event:
    cells = (was.cells if was else 0) | (now.cells if now else 0)
    return Event(kind, now.thing if now else None, was.thing if was else None, cells & within)
