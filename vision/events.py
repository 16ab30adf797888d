"""What happened to things between two boards."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from vision.cells import Cells, Mask, mask_of
from vision.matching import Pair, Track
from vision.things import Thing, Turn


class Change(StrEnum):
    MOVED = "moved"
    TURNED = "turned"
    APPEARED = "appeared"
    VANISHED = "vanished"
    COVERED = "covered"
    UNCOVERED = "uncovered"
    RECOLOURED = "recoloured"
    GREW = "grew"
    SHRANK = "shrank"
    RESHAPED = "reshaped"
    SCROLLED = "scrolled"
    REDRAWN = "redrawn"


@dataclass(frozen=True, slots=True)
class Event:
    """`thing` is as it is now, and `was` as it was. Either is None where there is none.

    `cells` are the changed cells that the event accounts for, and `dx, dy` the shift of the
    thing's corner on the map. A thing that moved may also have turned or changed colour.
    """

    kind: Change
    thing: Thing | None
    was: Thing | None
    cells: Cells = field(repr=False)
    dx: int = 0
    dy: int = 0
    turn: Turn = Turn.NONE

    @property
    def mask(self) -> Mask:
        return mask_of(self.cells)

    @property
    def subject(self) -> Thing | None:
        """None for a change to the whole view."""
        return self.thing or self.was


class Move(NamedTuple):
    """`thing` is where it ended."""

    thing: Thing
    dx: int
    dy: int


def events_of(pairs: list[Pair], changed: Cells, returned: set[int]) -> list[Event]:
    """Tell each change once. A floor that was only covered or laid bare has no event.

    `returned` holds the ids of new things that were seen in the same place earlier.
    """
    events = [_move(pair, changed) for pair in pairs if pair.moved]
    landed = sum(pair.now.cells for pair in pairs if pair.moved and pair.now)
    left = sum(pair.was.cells for pair in pairs if pair.moved and pair.was)
    floors = {
        t.thing.colour for pair in pairs for t in (pair.was, pair.now) if t and t.thing.backdrop
    }
    untold = changed & ~(landed | left)
    later = []
    for pair in pairs:
        if pair.moved or not pair.cells & changed:
            continue
        track = _either(pair)
        whole = not (pair.was and pair.now) and not track.cells & ~changed
        if pair.was and pair.now and pair.was.cells == pair.now.cells:
            events.append(
                Event(Change.RECOLOURED, pair.now.thing, pair.was.thing, pair.cells & changed)
            )
        elif whole and (track.is_sprite or track.thing.colour not in floors):
            kind = _kind(pair)
            if pair.was and not track.cells & ~landed:
                kind = Change.COVERED
            elif pair.now and not track.cells & ~left and track.thing.id in returned:
                kind = Change.UNCOVERED
            events.append(_event(kind, pair, track.cells))
        else:
            later.append(pair)
            continue
        untold &= ~pair.cells
    # Of two things that trade cells, the smaller is the figure and the larger its ground.
    for pair in sorted(
        later, key=lambda p: (_either(p).thing.colour in floors, p.cells.bit_count())
    ):
        if pair.cells & untold:
            events.append(_event(_kind(pair), pair, pair.cells & untold))
            untold &= ~pair.cells
    return events


def _move(pair: Pair, changed: Cells) -> Event:
    assert pair.was and pair.now
    was, now = pair.was.thing, pair.now.thing
    # Turning shifts the corner of a box that isn't square, though the thing goes nowhere.
    reach = abs(was.box.width - was.box.height)
    stayed = pair.turn and max(map(abs, pair.shift)) <= reach and was.box.cells & now.box.cells
    kind = Change.TURNED if stayed else Change.MOVED
    return Event(kind, now, was, pair.cells & changed, *pair.shift, pair.turn)


def _either(pair: Pair) -> Track:
    track = pair.now or pair.was
    assert track
    return track


def _kind(pair: Pair) -> Change:
    if not pair.was:
        return Change.APPEARED
    if not pair.now:
        return Change.VANISHED
    if pair.cells == pair.now.cells:
        return Change.GREW
    return Change.SHRANK if pair.cells == pair.was.cells else Change.RESHAPED


def _event(kind: Change, pair: Pair, cells: Cells) -> Event:
    return Event(
        kind, pair.now.thing if pair.now else None, pair.was.thing if pair.was else None, cells
    )
