"""Hypotheses about changes in place: some cause turns these cells into those."""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass

from arcloom.arena.types import SIZE
from arcloom.explorer.rules.motion import Effect
from arcloom.explorer.scene import Point, Scene, layers_in, shows
from arcloom.explorer.thresholds import MAX_REPAINTS
from arcloom.vision.objects.cells import Cells, shifted
from arcloom.vision.objects.things import Layers


@dataclass(eq=False, slots=True)
class Repaint:
    """`anchor` is the corner of the thing that was clicked, so that its twins can share this."""

    before: Layers
    after: Layers
    anchor: Point
    step: int
    held: int = 1
    missed: int = 0


class Repaints:
    def __init__(self) -> None:
        self.known: dict[Hashable, list[Repaint]] = defaultdict(list)
        self.version = 0

    def match(self, cause: Hashable, anchor: Point, scene: Scene) -> tuple[Repaint, Layers] | None:
        """The latest sound repaint whose cells look as they did then, and what it would paint."""
        for repaint in self.known.get(cause, ()):
            if repaint.held > repaint.missed:
                dx, dy = anchor[0] - repaint.anchor[0], anchor[1] - repaint.anchor[1]
                # One cell rules most of them out, far sooner than shifting them all would.
                colour, cells = repaint.before[0]
                probe = cells.bit_length() - 1 + SIZE * dy + dx
                likely = probe >= 0 and scene[colour] >> probe & 1
                if likely and shows(scene, _moved(repaint.before, dx, dy)):
                    return repaint, _moved(repaint.after, dx, dy)
        return None

    def add(self, cause: Hashable, anchor: Point, cells: Cells, effect: Effect) -> None:
        old, new = layers_in(effect.before, cells), layers_in(effect.after, cells)
        known = self.known[cause]
        if old and all((repaint.before, repaint.after) != (old, new) for repaint in known):
            known.insert(0, Repaint(old, new, anchor, effect.step))
            del known[MAX_REPAINTS:]
            self.version += 1


def _moved(layers: Layers, dx: int, dy: int) -> Layers:
    if not dx and not dy:
        return layers
    return tuple((colour, shifted(cells, dx, dy)) for colour, cells in layers)
