"""Hypotheses about the ground: which colours stop a body."""

from dataclasses import dataclass
from typing import NamedTuple

from arcloom.explorer.rules.bodies import Moved
from arcloom.explorer.scene import Scene, cells_under, layers_in
from arcloom.vision.objects.cells import shifted, union
from arcloom.vision.objects.things import Layers, Thing

EDGE = 16
"""Stands for the board's edge among the colours ahead of a body."""


class Encounter(NamedTuple):
    """A body of one colour steps into cells of some colours."""

    mover: int
    ahead: frozenset[int]


@dataclass(slots=True)
class Passage:
    passed: int = 0
    stopped: int = 0
    step: int = 0


class Terrain:
    def __init__(self) -> None:
        self.passages: dict[Encounter, Passage] = {}
        self.walls: dict[tuple[int, int], Passage] = {}
        """By mover and colour, where that colour alone can have stopped it."""
        self._floors: set[tuple[int, int]] = set()

    def passes(self, encounter: Encounter) -> bool | None:
        """None where the colours ahead are untested."""
        if passage := self.passages.get(encounter):
            return passage.passed >= passage.stopped
        untested = self._untested(encounter)
        if not untested:
            return True
        return False if any(pair in self.walls for pair in untested) else None

    def note(self, encounter: Encounter, step: int, *, passed: bool) -> bool:
        """Returns whether that changed the verdict."""
        verdict = self.passes(encounter)
        passage = self.passages.setdefault(encounter, Passage())
        passage.step = step
        if passed:
            passage.passed += 1
            self._floors.update(self._untested(encounter))
        else:
            passage.stopped += 1
            if len(suspects := self._untested(encounter)) == 1:
                self.walls.setdefault(suspects[0], passage)
        return verdict != self.passes(encounter)

    def _untested(self, encounter: Encounter) -> list[tuple[int, int]]:
        pairs = [(encounter.mover, colour) for colour in encounter.ahead]
        return [pair for pair in pairs if pair not in self._floors]


def encounter_of(body: Thing, end: Thing, scene: Scene) -> Encounter:
    """The colours where the body lands and, for a stride longer than the body, half way."""
    cells, swept = cells_under(body), cells_under(end)
    dx, dy = end.x - body.x, end.y - body.y
    _, _, width, height = end.look.box
    if abs(dx) > width or abs(dy) > height:
        swept |= shifted(cells, dx // 2, dy // 2)
    swept ^= swept & cells
    ahead = [colour for colour, plane in enumerate(scene) if plane and plane & swept]
    return Encounter(body.look.colours[0], frozenset(ahead))


def hidden_by(moved: Moved, before: Scene, under: Layers) -> Layers:
    """What lies under the bodies after a real step, given what did before it."""
    if not moved:
        return under
    left, covered = union(was.cells for was, _ in moved), union(now.cells for _, now in moved)
    still = ~(left & ~covered)
    kept = [(colour, part) for colour, cells in under if (part := cells & still)]
    return (*kept, *layers_in(before, covered & ~left))
