"""How seldom a board's parts have been seen.

Colours are counted apart, so a new mix of familiar parts is dull, while one piece in a new place
is not, whatever the rest of the board does.
"""

from dataclasses import dataclass

from arcloom.explorer.scene import Scene
from arcloom.explorer.thresholds import LAYOUT_WEIGHT, LEAST_NOVELTY, NOVELTY_FADE, TIERS
from arcloom.vision.objects.cells import Cells

_FADES = [NOVELTY_FADE**tier for tier in range(TIERS)] + [0.0]


@dataclass(eq=False, slots=True)
class Layout:
    """Where one colour lies. Boards that agree on it share this object."""

    cells: Cells
    tiers: list[Cells]
    """Its colour's counts: tier k holds the cells that have had it about 2 ** k times."""
    visits: int = 0
    tier: int = 0
    """The first tier that lacks one of its cells, when last looked at."""


class Novelty:
    def __init__(self, opening: Scene) -> None:
        self._opening = opening
        self._tiers = [[cells] * TIERS for cells in opening]
        self._layouts: dict[tuple[int, Cells], Layout] = {}
        self._clock = 0

    def layouts(self, scene: Scene) -> list[Layout]:
        """Of the colours that differ from the opening board."""
        layouts = []
        for colour, cells in enumerate(scene):
            if cells != self._opening[colour]:
                layout = self._layouts.get((colour, cells))
                if layout is None:
                    layout = self._layouts[colour, cells] = Layout(cells, self._tiers[colour])
                layouts.append(layout)
        return layouts

    def visit(self, layouts: list[Layout]) -> None:
        """Cells rise to tier k only at every 2 ** (k - 1)th visit, so no counter is needed."""
        self._clock += 1
        top = min(TIERS - 1, (self._clock & -self._clock).bit_length())
        for layout in layouts:
            layout.visits += 1
            tiers = layout.tiers
            for tier in range(top, 0, -1):
                tiers[tier] |= tiers[tier - 1] & layout.cells
            tiers[0] |= layout.cells

    def has_new_cell(self, scene: Scene) -> bool:
        """Whether some cell has a colour that it never had before."""
        return any(cells & t[0] != cells for cells, t in zip(scene, self._tiers, strict=True))

    def forget_unvisited(self) -> None:
        self._layouts = {key: layout for key, layout in self._layouts.items() if layout.visits}


def novelty_of(layouts: list[Layout]) -> float:
    total = LEAST_NOVELTY
    for layout in layouts:
        cells = layout.cells
        while layout.tier < TIERS and cells & layout.tiers[layout.tier] == cells:
            layout.tier += 1
        total += _FADES[layout.tier] + LAYOUT_WEIGHT / (1 + layout.visits) ** 0.5
    return total
