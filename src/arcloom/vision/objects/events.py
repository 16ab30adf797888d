"""What happened to things between two boards."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from arcloom.vision.objects.cells import Cells, Mask, mask_of
from arcloom.vision.objects.things import Layers, Thing, Turn


class Change(StrEnum):
    """In the order in which a line tells them."""

    SCROLLED = "scrolled"
    REDRAWN = "redrawn"
    """So much changed that the new board is shorter to tell than the changes."""
    MOVED = "moved"
    TURNED = "turned"
    COVERED = "covered"
    UNCOVERED = "uncovered"
    RECOLOURED = "recoloured"
    VANISHED = "vanished"
    APPEARED = "appeared"
    GREW = "grew"
    SHRANK = "shrank"
    RESHAPED = "reshaped"
    """Any other change of colours. The event's `thing` and `was` hold the changed cells alone."""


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
    paint: Layers = field(default=(), repr=False)
    """The colours that it puts on the board, besides those that a shift carries from `was`."""
    loop: int = 0
    """The moves of things that took one another's places share a number, from 1."""
    altered: bool = False
    """Whether a thing that moved changed too, other than by a turn or by being covered."""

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
