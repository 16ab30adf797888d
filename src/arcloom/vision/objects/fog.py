"""Darkness that follows a light, and whose edge only seems to carry things with it."""

from arcloom.arena.types import SIZE
from arcloom.vision.objects.cells import EVERYWHERE, Cells, Planes, box_of, clusters, commonest

# The edge of a light is at least this long.
MIN_EDGE = 16
# Once darkness has shown this often on a level, any long edge of its colour is taken for it.
TIMES_TO_BELIEVE = 2


class Fog:
    """What one level has shown of its darkness."""

    def __init__(self) -> None:
        self._colour, self._times = 0, 0

    def find(self, old: Planes, new: Planes, changed: Cells) -> Cells:
        """The cells that it took and gave up."""
        if changed.bit_count() < MIN_EDGE:
            return 0
        if self._times >= TIMES_TO_BELIEVE:
            edge = (old[self._colour] | new[self._colour]) & changed
            return edge if _span(edge) > MIN_EDGE * 3 // 4 else 0
        colour = darkness(old, new, changed)
        if colour is None:
            return 0
        self._colour, self._times = colour, 1 + self._times * (colour == self._colour)
        return (old[colour] | new[colour]) & changed


def darkness(old: Planes, new: Planes, changed: Cells) -> int | None:
    """The large colour that took and gave up cells round a scene which stayed as it was."""
    if changed.bit_count() < 2 * MIN_EDGE:
        return None
    colour = commonest(new, EVERYWHERE)
    dark = new[colour]
    edge = (dark | old[colour]) & changed
    if edge.bit_count() < 2 * MIN_EDGE or 3 * dark.bit_count() < SIZE * SIZE:
        return None
    box = box_of(edge)
    if min(box.width, box.height) < MIN_EDGE:
        return None
    scene, beyond = box.cells & ~dark & ~changed, EVERYWHERE ^ box.cells
    is_lit = 4 * scene.bit_count() > box.width * box.height
    is_ringed = 4 * (beyond & dark).bit_count() > 3 * beyond.bit_count()
    bearer = box.cells & changed & ~edge
    if not (is_lit and is_ringed and bearer) or sum(bool(plane & scene) for plane in new) < 3:
        return None
    return colour if _span(edge) > MIN_EDGE else None


def _span(edge: Cells) -> int:
    """The length of its longest stretch."""
    boxes = [box_of(part) for part in clusters(edge)]
    return max((max(box.width, box.height) for box in boxes), default=0)
