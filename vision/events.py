"""What happened to things between two boards."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from vision.cells import Cells, Mask, mask_of
from vision.things import Thing


class Change(StrEnum):
    MOVED = "moved"
    APPEARED = "appeared"
    VANISHED = "vanished"
    RECOLOURED = "recoloured"
    TURNED = "turned"
    GREW = "grew"
    SHRANK = "shrank"
    RESHAPED = "reshaped"
    SCROLLED = "scrolled"
    REDRAWN = "redrawn"


@dataclass(frozen=True, slots=True)
class Event:
    """`thing` is as it is now, and `was` as it was. Either is None where there is none.

    `cells` are the changed cells that the event accounts for.
    """

    kind: Change
    thing: Thing | None
    was: Thing | None
    cells: Cells
    dx: int = 0
    dy: int = 0

    @property
    def mask(self) -> Mask:
        return mask_of(self.cells)


class Move(NamedTuple):
    """`thing` is where it ended."""

    thing: Thing
    dx: int
    dy: int
