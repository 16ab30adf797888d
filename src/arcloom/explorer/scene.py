"""Boards as the explorer keeps them: one set of cells for each colour.

An imagined board shares its unchanged colours with the board that it came from, so thousands of
them cost little time and memory.
"""

from collections.abc import Iterable
from functools import lru_cache

from arcloom.arena.types import SIZE, Board
from arcloom.explorer.thresholds import MAX_COPIES
from arcloom.vision.objects.cells import Cells, beside, by_colour, points
from arcloom.vision.objects.things import Layers, Look, Thing

type Scene = tuple[Cells, ...]
type Point = tuple[int, int]


def scene_of(board: Board, hidden: Cells) -> Scene:
    """The board without its status bars."""
    shown = ~hidden
    return tuple(cells & shown for cells in by_colour(board))


def difference(first: Scene, second: Scene) -> Cells:
    changed = 0
    for old, new in zip(first, second, strict=True):
        if old != new:
            changed |= old ^ new
    return changed


def layers_in(scene: Scene, cells: Cells) -> Layers:
    return tuple((colour, part) for colour, plane in enumerate(scene) if (part := plane & cells))


def shows(scene: Scene, layers: Layers) -> bool:
    for colour, cells in layers:  # noqa: SIM110 (a generator takes twice as long)
        if scene[colour] & cells != cells:
            return False
    return True


def painted(scene: Scene, layers: Iterable[tuple[int, Cells]]) -> Scene:
    """Later layers cover earlier ones."""
    planes = list(scene)
    for colour, cells in layers:
        for other, plane in enumerate(planes):
            if plane and (covered := plane & cells):
                planes[other] = plane ^ covered
        planes[colour] |= cells
    return tuple(planes)


def placed(look: Look, x: int, y: int) -> Layers:
    """The look must fit on the board there."""
    corner = SIZE * y + x
    return tuple((colour, cells << corner) for colour, cells in look.layers)


def cells_under(thing: Thing) -> Cells:
    """Like `thing.cells`, but quicker, for a thing that lies wholly on the board."""
    return thing.look.cells << SIZE * thing.y + thing.x


def fits(look: Look, x: int, y: int) -> bool:
    _, _, width, height = look.box
    return 0 <= x <= SIZE - width and 0 <= y <= SIZE - height


def places_of(look: Look, scene: Scene) -> list[Point]:
    """Where `look` stands whole, and not as a part of a larger patch of its main colour."""
    main = look.colours[0]
    found = []
    for x, y in _outlines(dict(look.layers)[main], scene[main]):
        if fits(look, x, y) and shows(scene, placed(look, x, y)):
            found.append((x, y))
    return found


@lru_cache(maxsize=4096)
def _outlines(shape: Cells, plane: Cells) -> tuple[Point, ...]:
    """Where `shape` lies in `plane` with none of the plane's other cells beside it."""
    first, last = (shape & -shape).bit_length() - 1, shape.bit_length() - 1
    starts = plane & ~(plane << SIZE) & ~(plane << 1)
    ends = plane & ~(plane >> SIZE) & ~(plane >> 1)
    corners = (starts >> first) & (ends >> last)
    if corners.bit_count() > MAX_COPIES:
        return ()
    return tuple(
        (x, y)
        for x, y in points(corners)
        if beside(cells := shape << SIZE * y + x) & plane == cells
    )
