"""Status bars: thin strips that run down, cell by cell, as actions are spent."""

from dataclasses import dataclass, replace

from arena.types import SIZE
from vision.cells import Box, Cells, box_of, islands, shifted


@dataclass(frozen=True, slots=True)
class Bar:
    """`value` is the length still to run, in cells; `change` is what this step did to it."""

    box: Box
    colour: int
    spent_colour: int
    value: int
    change: int = 0
    spent: int = 0
    actions: int = 0

    @property
    def rate(self) -> float:
        """Cells spent per action so far."""
        return self.spent / self.actions if self.actions else 0.0

    @property
    def steps_left(self) -> int | None:
        return round(self.value / self.rate) if self.spent else None


class BarFinder:
    def __init__(self) -> None:
        self.bars: tuple[Bar, ...] = ()

    def update(self, old: list[Cells], new: list[Cells], changed: Cells) -> Cells:
        for island in islands(changed & ~Box(1, 1, SIZE - 1, SIZE - 1).cells):
            box = box_of(island)
            if island.bit_count() > 4 or any(bar.box.cells & island for bar in self.bars):
                continue
            a = next(c for c, cells in enumerate(old) if cells & island)
            b = next(c for c, cells in enumerate(new) if cells & island)
            for line in (Box(0, box.y0, SIZE, box.y1), Box(box.x0, 0, box.x1, SIZE)):
                near = shifted(line.cells, 1, 1) | shifted(line.cells, -1, -1)
                if (line.cells & old[a]).bit_count() > 30 and not near & changed & ~line.cells:
                    self.bars += (Bar(line, a, b, (line.cells & old[a]).bit_count()),)
        bars, hidden = [], 0
        for bar in self.bars:
            value = (bar.box.cells & new[bar.colour]).bit_count()
            spent = bar.spent + max(0, bar.value - value)
            bars.append(
                replace(
                    bar, value=value, change=value - bar.value, spent=spent, actions=bar.actions + 1
                )
            )
            hidden |= bar.box.cells
        self.bars = tuple(bars)
        return hidden
