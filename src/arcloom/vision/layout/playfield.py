"""Given where tiles start, finds how far the playfield reaches, and the lines between its tiles."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from arcloom.arena.types import SIZE
from arcloom.vision.layout.blocks import arrays_among
from arcloom.vision.layout.counters import Counter, counters_on
from arcloom.vision.layout.grid import Grid
from arcloom.vision.layout.picture import INLAND, MARGIN, MAX_PITCH, MIN_PITCH, Picture
from arcloom.vision.objects.cells import (
    Box,
    Cells,
    Mask,
    Vector,
    beside,
    box_of,
    mask_of,
    union,
)

# What a tile is worth to the playfield, for what it holds. Any tile costs a little.
# What may be a display, or is a panel, is a doubt: enough to end an open floor.
FLOOR, PIECE, DISPLAY, DOUBT, COST = 1, 2, -2, -0.15, 0.04
# A floor's colours each have this share of the middle of the board, margin aside.
MIN_SHARE = 0.06
# Tiles stand at most this far apart, and the lines' colour has less than this share of each.
MAX_GAP, MAX_INKED = 3, 2 / 3
# A line has its colour for this share of its length, and an open floor fills this share of the map.
MOSTLY = 0.8
# A piece fills more than this share of its tile. Less may be the end of a display.
MIN_FILL = 0.4
# No more than this share of the pieces lie across the lines.
MAX_CUT = 0.4
# A picture of the goal has this many blocks.
MIN_ARRAY = 6


def playfield(picture: Picture, pitch: int, x: int, y: int) -> Grid | None:
    """The rectangle of tiles that holds the most floor and pieces, and the least of displays."""
    whole = lattice(pitch, x, y)
    worth, tiles = _worth(picture, whole), whole.cut(picture.board)
    rows, columns = _richest(worth - COST)
    used = tiles[rows, columns][worth[rows, columns] > 0]
    if not len(used):
        return None
    grid = _part(whole, rows, columns)
    if _is_astride(picture, grid):
        return None
    if _is_open(picture, grid.box):
        grid = _part(whole, *_richest(worth + COST / 4))
    (left, top), gap = _lines(used)
    is_map = max(grid.rows, grid.columns) > 2 and grid.rows * grid.columns > MIN_PITCH
    return replace(grid, side=pitch - gap, x=grid.x + left, y=grid.y + top) if is_map else None


def lattice(pitch: int, x: int, y: int) -> Grid:
    """All the whole tiles of the board."""
    x, y = x % pitch, y % pitch
    return Grid(pitch, pitch, x, y, (SIZE - x) // pitch, (SIZE - y) // pitch)


def _part(grid: Grid, rows: slice, columns: slice) -> Grid:
    x, y, _, _ = grid.tile(rows.start, columns.start)
    return replace(
        grid, x=x, y=y, columns=columns.stop - columns.start, rows=rows.stop - rows.start
    )


def _worth(picture: Picture, grid: Grid) -> NDArray[np.float64]:
    def share(cells: Cells) -> NDArray[np.float64]:
        shares: NDArray[np.float64] = grid.cut(mask_of(cells)).sum(axis=(2, 3)) / grid.side**2
        return shares

    textures = [picture.planes[colour] for colour in picture.margin[1:]]
    counters = [
        counter
        for counter in counters_on(picture.original)
        if counter.at_border and counter.legible
    ]
    displays = union((c.box.cells for c in counters if _is_display(c, grid)), picture.status)
    panels = _panels(picture, grid)
    inner = picture.inner & ~(displays | panels)
    amounts = [(plane & inner & INLAND).bit_count() for plane in picture.planes]
    least = MIN_SHARE * sum(amounts)
    ground = union(plane for plane, n in zip(picture.planes, amounts, strict=True) if n > least)
    floor = (share(ground & inner) >= 1 / 2) | (share(union(textures, ground & inner)) == 1)
    shapes = [(box, cells & inner) for box, cells in picture.shapes]
    # A shape at the border that fits no tile is a bar or a legend.
    strays = union(cells for box, cells in shapes if not box.cells & INLAND and _is_cut(box, grid))
    filled = share(picture.figures & inner & ~strays) > MIN_FILL
    counted = union(counter.box.cells for counter in counters)
    seated = share(union(cells for box, cells in shapes if _is_seated(box, grid)) & ~counted) > 0
    pieces = seated | filled & _beside(floor | filled & (share(INLAND) > 0))
    doubts = share(counted | strays | panels) > 0
    worth: NDArray[np.float64] = (
        FLOOR * floor
        + PIECE * pieces
        + DISPLAY * (share(displays) > 0)
        + DOUBT * (doubts & ~floor & ~pieces)
    )
    return worth


def _is_open(picture: Picture, field: Box) -> bool:
    """Whether the margin is the floor: it fills the field, or the pieces stand on it."""
    outer = picture.planes[picture.margin[0]]
    small = (cells for box, cells in picture.shapes if max(box.width, box.height) <= MAX_PITCH)
    pieces = union(small) & field.cells & INLAND
    underfoot = beside(pieces) & ~pieces
    bare = (field.cells & outer).bit_count() / (field.width * field.height)
    stand_on_it = (underfoot & outer).bit_count() > MOSTLY * underfoot.bit_count()
    return bare > (2 / 3 if stand_on_it else MOSTLY)


def _is_astride(picture: Picture, grid: Grid) -> bool:
    """Whether many squares of about a tile's size lie in two, as on panels that are out of step."""
    squares = [
        p for p in picture.patches if p.size == max(p.look.box) ** 2 and p.cells & grid.box.cells
    ]
    boxes = [p.box for p in squares if grid.pitch / 2 < p.box.width <= grid.pitch]
    return sum(_is_cut(box, grid) for box in boxes) > MAX_CUT * len(boxes) + 2


def _is_display(counter: Counter, grid: Grid) -> bool:
    """A row of like pieces, one to a tile, looks like pips."""
    places = [box_of(pip) for pip in counter.pips[:3]]
    is_row = len(places) > 2 and sum(places[1][:2]) - sum(places[0][:2]) != grid.pitch
    return counter.sure or is_row


def _room(box: Box, grid: Grid) -> list[tuple[int, int, int]]:
    """Along each axis, the cells from a tile's edge to the box, in the box, and on to an edge."""
    return [
        ((start - first) % grid.pitch, end - start, (first - end) % grid.pitch)
        for start, end, first in ((box.x0, box.x1, grid.x), (box.y0, box.y1, grid.y))
    ]


def _is_cut(box: Box, grid: Grid) -> bool:
    """Whether it lies in several tiles, and not in the middle of them."""
    return any(a + length > grid.pitch and abs(a - b) > 1 for a, length, b in _room(box, grid))


def _is_seated(box: Box, grid: Grid) -> bool:
    """Whether it nearly fills its tiles."""
    return all(abs(a - b) <= 1 and 4 * a <= grid.pitch for a, _, b in _room(box, grid))


def _panels(picture: Picture, grid: Grid) -> Cells:
    """What stands beside the playfield with tiles of its own, such as a picture of the goal."""
    areas = picture.areas
    apart = [
        box
        for box in areas[1:]
        if max(box.width, box.height) > MARGIN
        and not box.cells & areas[0].cells
        and not grid.is_aligned(box)
        # Rooms of one playfield keep step with one another.
        and sum((a - b) % grid.pitch == 0 for a, b in zip(box, areas[0], strict=True)) < 3
    ]
    blocks = [p for p in picture.patches if p.look.box.width < grid.pitch - 2]
    arrays = [
        array.box.grown(2)
        for array in arrays_among(p for p in blocks if p.cells & picture.figures)
        if array.rows * array.columns >= MIN_ARRAY
        and min(array.rows, array.columns) > 1
        and array.pitch < grid.pitch
    ]
    return union(box.cells for box in (*apart, *arrays))


def _beside(tiles: Mask) -> Mask:
    """The tiles, and those that share a side with one."""
    near = tiles.copy()
    for view, own in ((near, tiles), (near.T, tiles.T)):
        view[1:] |= own[:-1]
        view[:-1] |= own[1:]
    return near


def _richest(worth: NDArray[np.float64]) -> tuple[slice, slice]:
    """The rows and columns of the rectangle with the greatest sum."""
    sums = np.zeros((worth.shape[0] + 1, worth.shape[1] + 1))
    sums[1:, 1:] = worth.cumsum(axis=0).cumsum(axis=1)
    # Indexed by the top row, the row after the last, and the column after the last.
    bands = (sums - sums[:, None]) * (1 - np.tri(len(sums)))[..., None]
    gains = bands - np.minimum.accumulate(bands, axis=2)
    top, bottom, right = map(int, np.unravel_index(gains.argmax(), gains.shape))
    return slice(top, bottom), slice(int(bands[top, bottom, : right + 1].argmin()), right)


def _lines(tiles: NDArray[np.uint16]) -> tuple[Vector, int]:
    """How far in each tile starts along each axis, and how wide the lines between tiles are."""
    pitch = tiles.shape[-1]
    for row in tiles[:, -1], tiles[:, 0]:
        inked = tiles == np.bincount(row.ravel()).argmax()
        faces = inked[inked.mean(axis=(1, 2)) < MAX_INKED]
        if len(faces) < max(MIN_PITCH, len(tiles) / 3):
            continue
        across, down = (np.median(faces.mean(axis=axis), axis=0) > MOSTLY for axis in (1, 2))
        leads = int(across.argmin()), int(down.argmin())
        gap, other = leads[0] + int(across[::-1].argmin()), leads[1] + int(down[::-1].argmin())
        if 0 < gap == other <= min(MAX_GAP, pitch // 3):
            return leads, gap
    return (0, 0), 0
