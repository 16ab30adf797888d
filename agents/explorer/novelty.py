"""How seldom a board's parts have been seen, colour by colour."""

from dataclasses import dataclass

from agents.explorer.scene import Scene
from vision.cells import Cells

TIERS = 9
CELLS = 1.0
LAYOUTS = 0.3
FADE = 0.6
FLOOR = 0.05


@dataclass(eq=False, slots=True)
class Layout:
    """Where one colour lies. Boards that agree on it share this object."""

    cells: Cells
    tiers: list[Cells]
    visits: int = 0
    tier: int = 0


class Novelty:
    """Counts on a log scale: tier k holds the cells that have had a colour about 2**k times."""

    def __init__(self, opening: Scene) -> None:
        self._tiers = [[cells] * TIERS for cells in opening]
        self._layouts: dict[tuple[int, Cells], Layout] = {}
        self._opening = opening
        self._clock = 0
        self._fades = [CELLS * FADE**tier for tier in range(TIERS)] + [0.0]

    def layouts(self, scene: Scene) -> list[Layout]:
        layouts = []
        for colour, cells in enumerate(scene):
            if cells != self._opening[colour]:
                layout = self._layouts.get((colour, cells))
                if layout is None:
                    layout = self._layouts[colour, cells] = Layout(cells, self._tiers[colour])
                layouts.append(layout)
        return layouts

    def visit(self, layouts: list[Layout]) -> None:
        self._clock += 1
        top = min(TIERS - 1, (self._clock & -self._clock).bit_length())
        for layout in layouts:
            layout.visits += 1
            tiers = layout.tiers
            for tier in range(top, 0, -1):
                tiers[tier] |= tiers[tier - 1] & layout.cells
            tiers[0] |= layout.cells

    def of(self, layouts: list[Layout]) -> float:
        total = FLOOR
        for layout in layouts:
            cells = layout.cells
            while layout.tier < TIERS and cells & layout.tiers[layout.tier] == cells:
                layout.tier += 1
            total += self._fades[layout.tier] + LAYOUTS / (1 + layout.visits) ** 0.5
        return total

    def breaks_ground(self, scene: Scene) -> bool:
        """Whether some cell has a colour that it never had before."""
        return any(cells & t[0] != cells for cells, t in zip(scene, self._tiers, strict=True))

    def forget_unvisited(self) -> None:
        self._layouts = {key: layout for key, layout in self._layouts.items() if layout.visits}
