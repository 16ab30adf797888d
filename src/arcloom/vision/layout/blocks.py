"""Arrays of equal blocks, such as a board of lamps or a small picture of the goal."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from arcloom.vision.layout.grid import Grid
from arcloom.vision.layout.picture import INLAND
from arcloom.vision.objects.cells import Cells, Vector
from arcloom.vision.objects.things import Thing

# Blocks of one array stand at most this far apart, which leaves room for a frame round each.
MAX_SPACE = 4
# An array has this many blocks, and they fill this share of it.
MIN_BLOCKS, MIN_FILL = 3, 0.55
# Fewer blocks are listed one by one, and more are too long to spell out.
PANEL_BLOCKS = range(5, 50)


def panels_among(things: Iterable[Thing], grid: Grid | None, status: Cells) -> list[Grid]:
    """The arrays that are told block by block: those beside the grid, or all if there is none."""
    taken, panels = status | (grid.box.cells if grid else 0), []
    for array in arrays_among(thing for thing in things if len(thing.colours) == 1):
        cells = array.box.cells
        is_panel = array.rows * array.columns in PANEL_BLOCKS and cells & INLAND
        if is_panel and not cells & taken and (grid or min(array.rows, array.columns) > 2):
            panels.append(array)
            taken |= array.box.grown(2).cells
    return panels


def arrays_among(patches: Iterable[Thing]) -> list[Grid]:
    """The largest first. A grid's tiles are the blocks themselves."""
    by_side: dict[int, set[Vector]] = defaultdict(set)
    for patch in patches:
        if 1 < patch.look.box.width == patch.look.box.height:
            by_side[patch.look.box.width].add((patch.x, patch.y))
    arrays = [array for side, corners in by_side.items() for array in _arrays(side, corners)]
    return sorted(arrays, key=lambda array: (-array.box.width * array.box.height, array.box))


def _arrays(side: int, corners: set[Vector]) -> Iterable[Grid]:
    steps = Counter(
        step
        for x, y in sorted(corners)
        for step in range(side, side + MAX_SPACE + 1)
        if (x + step, y) in corners or (x, y + step) in corners
    )
    for pitch, _ in steps.most_common(1):
        while corners:
            group = [min(corners)]
            corners.remove(group[0])
            for x, y in group:
                near = {(x + dx, y + dy) for dx in (-pitch, 0, pitch) for dy in (-pitch, 0, pitch)}
                group += near & corners
                corners -= near
            xs, ys = zip(*group, strict=True)
            columns, rows = ((max(each) - min(each)) // pitch + 1 for each in (xs, ys))
            if len(group) >= max(MIN_BLOCKS, MIN_FILL * columns * rows):
                yield Grid(pitch, side, min(xs), min(ys), columns, rows)
