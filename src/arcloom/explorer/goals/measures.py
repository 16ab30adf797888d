"""How far a board is from a goal: 1 on the opening board, and 0 when the goal is reached."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from arcloom.arena.types import SIZE
from arcloom.explorer.scene import Scene
from arcloom.explorer.thresholds import MAX_GAP
from arcloom.vision.objects.cells import Cells, cells_of, mask_of, union
from arcloom.vision.objects.things import Layers

# Distances are whole quarter cells, and the board's diagonal fits in this many binary digits.
DIGITS = 9


@dataclass(frozen=True, slots=True)
class Pull:
    """The moving cells of one colour belong in a region."""

    colour: int
    region: Cells
    counted: Cells
    """Everywhere but where scenery has that colour."""
    marks: Cells
    """The cells of the region that had that colour to begin with."""
    size: int
    reach: float
    """The number of moving cells, and their mean distance from the region at the start."""

    def gap(self, scene: Scene, under: Layers) -> float:
        """Cells that have gone out of sight count as being as far off as at the start."""
        cells = scene[self.colour] & self.counted
        # A mover that lies on a mark of its own colour can't be told from it, but has arrived.
        covered = union(hidden for colour, hidden in under if colour == self.colour)
        shown = (cells ^ self.marks) | (cells & self.marks & covered)
        lost = max(0, self.size - shown.bit_count())
        return min(MAX_GAP, (distance(cells, self.region) / self.reach + lost) / self.size)


def distance(cells: Cells, region: Cells) -> int:
    """The sum of each cell's distance from the region."""
    return sum([(cells & bits).bit_count() << n for n, bits in enumerate(_distances(region))])


@lru_cache(maxsize=256)
def _distances(region: Cells) -> tuple[Cells, ...]:
    """Every cell's distance from the region, as one set of cells for each binary digit."""
    steps = (np.arange(SIZE)[:, None] - np.arange(SIZE)).astype(np.int16) ** 2
    squared = np.where(mask_of(region), 0, 2 * SIZE * SIZE).astype(np.int16)
    for _ in "xy":
        squared = (squared[:, None, :] + steps).min(axis=2).T
    quarters = (4 * np.sqrt(squared)).astype(int)
    return tuple(cells_of(quarters >> digit & 1 == 1) for digit in range(DIGITS))
