"""One hypothesis about movement, and the stride that it forecasts on a board."""

from dataclasses import dataclass, field
from typing import NamedTuple

from arcloom.explorer.rules.bodies import Build
from arcloom.explorer.rules.terrain import Encounter
from arcloom.explorer.scene import Point, Scene, layers_in
from arcloom.explorer.thresholds import FIRST_WEIGHT, RECENCY
from arcloom.vision.objects.things import Look, Thing


@dataclass(eq=False, slots=True)
class Shift:
    """A control moves bodies of this build by dx, dy."""

    build: Build
    dx: int
    dy: int
    step: int = -1
    """The latest step that bore it out."""
    floor: int = 0
    """The colour that the body last uncovered."""
    places: list[Point] = field(default_factory=list)
    """Where it last left its bodies, which tells them from their twins."""
    turns: dict[Look, Look] = field(default_factory=dict)
    """The looks that it has turned, and what into."""
    pivot: Point = (0, 0)
    """Of a turn on the spot, in half widths and half heights."""
    held: int = 0
    missed: int = 0
    weight: float = FIRST_WEIGHT

    def weigh(self, *, held: bool) -> None:
        self.held += held
        self.missed += not held
        self.weight += RECENCY * (held - self.weight)

    def observe(self, was: Thing, now: Thing, after: Scene, step: int) -> None:
        if self.step != step:
            self.places, self.step = [], step
        self.places.append((now.x, now.y))
        if now.look != was.look and now.look in was.look.turns:
            self.turns[was.look] = now.look
        if uncovered := layers_in(after, was.cells & ~now.cells):
            self.floor = max(uncovered, key=lambda layer: layer[1].bit_count())[0]

    def look_after(self, look: Look) -> Look:
        """A step makes a body face one way; a control that goes nowhere turns it further."""
        if not self.turns or look in self.turns:
            return self.turns.get(look, look)
        was, now = next(reversed(self.turns.items()))
        if self.dx or self.dy:
            return now if now in look.turns else look
        return next((new for new, turn in look.turns.items() if turn == was.turns[now]), look)


class Stride(NamedTuple):
    """One body's part in a forecast. `passes` is None where the colours ahead are untested."""

    shift: Shift
    body: Thing
    end: Thing
    encounter: Encounter
    passes: bool | None

    def arrived(self, after: Scene) -> bool:
        """Whether the body's main colour has come to most of the cells forecast."""
        main = self.body.colour
        cells, old = dict(self.end.layers).get(main, 0), dict(self.body.layers)[main]
        cells = cells & ~old or cells
        return (cells & after[main]).bit_count() > cells.bit_count() / 2
