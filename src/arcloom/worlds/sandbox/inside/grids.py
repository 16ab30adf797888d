"""Ways to read a grid. Arrays are indexed `[y, x]`, and points are `(x, y)`."""

from itertools import groupby
from typing import NamedTuple

import cc3d
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike, NDArray

from arcloom.vision.objects.cells import Box
from arcloom.worlds.sandbox.inside.moments import Grid

ANY = -1
"""In a pattern or a rendering, a cell that may have any colour."""

type Point = tuple[int, int]


class Blob(NamedTuple):
    colour: int
    box: Box
    size: int
    mask: NDArray[np.bool_]

    def __repr__(self) -> str:
        return f"Blob(colour={self.colour}, box={tuple(self.box)}, size={self.size})"


def text(grid: ArrayLike, x: int = 0, y: int = 0) -> str:
    """Rows of hex digits after their y. Equal rows in a run share a line."""
    rows = [
        "".join(f"{cell:x}" if 0 <= cell < 16 else "." for cell in row)
        for row in np.asarray(grid, int).tolist()
    ]
    lines = [f"{f'x={x}':<7}" + "".join(str((x + i) % 10) for i in range(len(rows[0])))]
    for row, run in groupby(rows):
        last = y + len(list(run)) - 1
        lines.append(f"{f'y{y}-{last}' if last > y else f'y{y}':<7}{row}")
        y = last + 1
    return "\n".join(lines)


def tiles(grid: ArrayLike, size: int, x: int = 0, y: int = 0) -> Grid:
    """The commonest colour of each whole tile. The tile `[0, 0]` has its corner at x, y."""
    blocks = sliding_window_view(np.asarray(grid, int)[y:, x:], (size, size))[::size, ::size]
    colours = np.unique(blocks)
    counts = [(blocks == colour).sum(axis=(2, 3)) for colour in colours]
    commonest: Grid = colours[np.argmax(counts, axis=0)]
    return commonest


def blobs(grid: ArrayLike, diagonal: bool = False) -> list[Blob]:
    """The connected patches of each colour, or those of a mask's true cells."""
    cells = np.asarray(grid)
    # cc3d takes 0 for the background.
    values = cells if cells.dtype == bool else cells.astype(int) - cells.min() + 1
    labels = cc3d.connected_components(values, connectivity=8 if diagonal else 4)
    found = []
    for label in range(1, int(labels.max()) + 1):
        mask = labels == label
        ys, xs = (axis.tolist() for axis in np.nonzero(mask))
        box = Box(min(xs), min(ys), max(xs) + 1, max(ys) + 1)
        found.append(Blob(int(cells[ys[0], xs[0]]), box, len(xs), mask))
    return found


def find(grid: ArrayLike, pattern: ArrayLike) -> list[Point]:
    """The corner of each place that shows a pattern, or each cell of one colour."""
    wanted = np.atleast_2d(pattern)
    windows = sliding_window_view(np.asarray(grid), wanted.shape)
    ys, xs = np.nonzero(((windows == wanted) | (wanted == ANY)).all(axis=(2, 3)))
    return list(zip(xs.tolist(), ys.tolist(), strict=True))


def diff(old: ArrayLike, new: ArrayLike) -> list[tuple[int, int, int, int]]:
    """`(x, y, old colour, new colour)` for each cell that differs."""
    first, second = np.asarray(old), np.asarray(new)
    ys, xs = (axis.tolist() for axis in np.nonzero(first != second))
    return [(x, y, int(first[y, x]), int(second[y, x])) for x, y in zip(xs, ys, strict=True)]
