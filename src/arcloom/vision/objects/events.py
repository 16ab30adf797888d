"""What happened to things between two boards."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from arcloom.vision.objects.cells import Cells, Mask, mask_of
from arcloom.vision.objects.things import Thing, Turn


class Change(StrEnum):
    """In the order in which a line tells them."""

    SCROLLED = "scrolled"
    REDRAWN = "redrawn"
    MOVED = "moved"
    TURNED = "turned"
    SLID = "slid"
    """A part of a thing moved. The event's `thing` and `was` hold that part alone."""
    COVERED = "covered"
    UNCOVERED = "uncovered"
    RECOLOURED = "recoloured"
    VANISHED = "vanished"
    APPEARED = "appeared"
    GREW = "grew"
    SHRANK = "shrank"
    RESHAPED = "reshaped"


@dataclass(frozen=True, slots=True)
class Event:
    """`thing` is as it is now, and `was` as it was. Either is None where there is none.

    `cells` are the changed cells that the event accounts for, and `dx, dy` the shift of the
    thing's corner on the map. A thing that moved may also have changed colour, or turned: on a
    grid, its shift is then that of its tile.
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
