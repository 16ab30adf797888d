"""Sets of cells as Python integers: cell x,y is bit `64 * y + x`.

Tracking is mostly shifting, intersecting and counting small sets. On integers each of those takes
a tenth of the time that numpy needs to start a call.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache, reduce
from operator import or_
from typing import NamedTuple

import cc3d
import numpy as np
from numpy.typing import NDArray

from arcloom.arena.types import SIZE, Board

type Cells = int
type Planes = list[Cells]
"""A board as the cells of each colour."""
type Vector = tuple[int, int]
type Mask = NDArray[np.bool_]

COLOURS = 16
EVERYWHERE: Cells = (1 << SIZE * SIZE) - 1
_ROW = (1 << SIZE) - 1
_LEFT_OF = [((1 << width) - 1) * (EVERYWHERE // _ROW) for width in range(SIZE + 1)]
# Up to this many cells are split by flooding them, which beats a call to the labeller.
_MAX_FLOODED = 128
# Boxes recur: each tile's, and each thing's from step to step. An entry takes under 1 kB.
_REMEMBERED = 2048
_COLOUR_BITS = np.array([[8], [4], [2], [1]], np.uint8)


class Box(NamedTuple):
    """Half-open: x1 and y1 lie just outside."""

    x0: int
    y0: int
    x1: int
    y1: int

    @property
    def width(self) -> int:
        return self.x1 - self.x0

    @property
    def height(self) -> int:
        return self.y1 - self.y0

    @property
    def cells(self) -> Cells:
        """Those of its cells that are on the board."""
        return _cells_in(self)

    def grown(self, margin: int) -> "Box":
        """With a margin all round, cut to the board."""
        return _grown(self, margin)

    def of[T: np.generic](self, array: NDArray[T]) -> NDArray[T]:
        return array[self.y0 : self.y1, self.x0 : self.x1]

    def __str__(self) -> str:
        return f"{self.x0}:{self.x1},{self.y0}:{self.y1}"


@lru_cache(_REMEMBERED)
def _cells_in(box: Box) -> Cells:
    x0, y0, x1, y1 = box.grown(0)
    return (_LEFT_OF[x1] ^ _LEFT_OF[x0]) & ((1 << SIZE * y1) - (1 << SIZE * y0))


@lru_cache(_REMEMBERED)
def _grown(box: Box, margin: int) -> Box:
    x0, y0, x1, y1 = box
    return Box(_cut(x0 - margin), _cut(y0 - margin), _cut(x1 + margin), _cut(y1 + margin))


def cells_of(mask: Mask) -> Cells:
    """The mask is as wide as the board, and may be less high."""
    return int.from_bytes(np.packbits(mask, bitorder="little").tobytes(), "little")


def mask_of(cells: Cells) -> Mask:
    packed = np.frombuffer(cells.to_bytes(SIZE * SIZE // 8, "little"), np.uint8)
    return np.unpackbits(packed, bitorder="little").view(bool).reshape(SIZE, SIZE)


def by_colour(board: Board) -> Planes:
    planes = [EVERYWHERE]
    # Each bit of the colour number splits every set in two.
    for ones in _rows((board.reshape(-1) & _COLOUR_BITS).astype(bool)):
        zeros = EVERYWHERE ^ ones
        planes = [half for plane in planes for half in (plane & zeros, plane & ones)]
    return planes


def patches(board: Board, planes: Planes, within: Cells) -> list[tuple[int, Cells]]:
    """The colour and cells of each connected patch of one colour, in reading order.

    Corners join only patches that are one cell thin. So a diagonal line is one patch, and the
    squares of a chessboard are many.
    """
    found, many = [], 0
    for colour, plane in enumerate(planes):
        if not (cells := plane & within):
            continue
        if _has_one_top(cells):
            found.append((colour, cells))
        elif cells.bit_count() <= _MAX_FLOODED:
            found += [(colour, part) for part in _flooded(cells, beside)]
        else:
            many |= cells
    found += _components(board, many) if many else []
    thin: dict[int, Cells] = {}
    for colour, cells in found:
        pairs = cells & cells >> SIZE
        if not pairs & pairs >> 1 & _LEFT_OF[SIZE - 1]:
            thin[colour] = thin.get(colour, 0) | cells
    for colour, loose in thin.items():
        if _meet_at_a_corner(loose):
            found = [patch for patch in found if not patch[1] & loose]
            found += [(colour, part) for part in islands(loose)]
    return sorted(found, key=_reading_order)


def commonest(planes: Sequence[Cells], cells: Cells) -> int:
    """The colour that most of the cells have."""
    counts = [(plane & cells).bit_count() for plane in planes]
    return counts.index(max(counts))


def union(sets: Iterable[Cells], start: Cells = 0) -> Cells:
    return reduce(or_, sets, start)


def shifted(cells: Cells, dx: int, dy: int) -> Cells:
    """What leaves the board is lost."""
    if abs(dx) >= SIZE:
        return 0
    if dx:
        cells &= _LEFT_OF[SIZE - dx] if dx > 0 else EVERYWHERE ^ _LEFT_OF[-dx]
    offset = SIZE * dy + dx
    return (cells << offset) & EVERYWHERE if offset > 0 else cells >> -offset


def beside(cells: Cells) -> Cells:
    """The cells, and those that share a side with one."""
    across = (cells & _LEFT_OF[SIZE - 1]) << 1 | (cells >> 1) & _LEFT_OF[SIZE - 1]
    return (cells | across | cells << SIZE | cells >> SIZE) & EVERYWHERE


def around(cells: Cells) -> Cells:
    """The cells, and those that share a side or a corner with one."""
    cells |= (cells & _LEFT_OF[SIZE - 1]) << 1 | (cells >> 1) & _LEFT_OF[SIZE - 1]
    return (cells | cells << SIZE | cells >> SIZE) & EVERYWHERE


def encloses(outer: Cells, inner: Cells) -> bool:
    return not beside(inner) & ~(inner | outer)


def islands(cells: Cells) -> Iterator[Cells]:
    """The groups of cells that touch by a side or a corner, in reading order."""
    return _flooded(cells, around)


def flooded(seed: Cells, within: Cells, reach: int = SIZE * SIZE) -> Cells:
    """The seed, and all of `within` that it reaches by sides or corners in so many steps."""
    for _ in range(reach):
        if (grown := around(seed) & within | seed) == seed:
            break
        seed = grown
    return seed


def agreeing(old: Planes, new: Planes, dx: int = 0, dy: int = 0) -> Cells:
    """The cells of `new` that have the colour which a shift brings them from `old`."""
    pairs = zip(old, new, strict=True)
    return union([shifted(was, dx, dy) & now for was, now in pairs if was and now])


def clusters(cells: Cells) -> list[Cells]:
    """As `islands`, but across gaps of up to two cells."""
    return [island & cells for island in islands(around(cells))]


def box_of(cells: Cells) -> Box:
    y0 = ((cells & -cells).bit_length() - 1) // SIZE
    y1 = (cells.bit_length() - 1) // SIZE + 1
    columns, rows = cells >> SIZE * y0, y1 - y0
    while rows > 1:
        rows = (rows + 1) // 2
        columns = columns >> SIZE * rows | columns & ((1 << SIZE * rows) - 1)
    return Box((columns & -columns).bit_length() - 1, y0, columns.bit_length(), y1)


def points(cells: Cells) -> Iterator[tuple[int, int]]:
    """Each x, y, in reading order."""
    while cells:
        first = cells & -cells
        y, x = divmod(first.bit_length() - 1, SIZE)
        yield x, y
        cells ^= first


def _cut(edge: int) -> int:
    return 0 if edge < 0 else SIZE if edge > SIZE else edge


def _flooded(cells: Cells, grow: Callable[[Cells], Cells]) -> Iterator[Cells]:
    while cells:
        part, grown, runs = 0, cells & -cells, cells & _LEFT_OF[SIZE - 1]
        while grown != part:
            # The carry of a sum runs along a row in one go, and the last column stops it.
            part, grown = grown, grow(grown | (runs + (grown & runs) ^ runs) & runs) & cells
        cells ^= part
        yield part


def _components(board: Board, within: Cells) -> list[tuple[int, Cells]]:
    labels, count = cc3d.connected_components(
        (board + 1) * mask_of(within), connectivity=4, return_N=True, out_dtype=np.uint16
    )
    found = _rows(labels.reshape(-1) == np.arange(1, count + 1, dtype=np.uint16)[:, None])
    return [(board.item(cells.bit_length() - 1), cells) for cells in found]


def _reading_order(patch: tuple[int, Cells]) -> int:
    return (patch[1] & -patch[1]).bit_length()


def _has_one_top(cells: Cells) -> bool:
    """Whether just one run of cells has none above it, which proves that they are connected.

    That holds for most floors, and is ten times quicker than labelling them.
    """
    inner = _LEFT_OF[SIZE - 1]
    starts, ends = cells & ~((cells & inner) << 1), cells & ~(cells >> 1 & inner)
    bare = cells & ~(cells << SIZE)
    # A carry from a run's start reaches its end only if every cell on the way is bare.
    tops = ((bare & ~ends) + starts) & ends & bare
    return not tops & (tops - 1)


def _meet_at_a_corner(cells: Cells) -> bool:
    right, below = cells >> 1, cells >> SIZE
    checkered = (cells ^ right) & (cells ^ below) & (right ^ below >> 1)
    return bool(checkered & _LEFT_OF[SIZE - 1])


def _rows(masks: Mask) -> list[Cells]:
    packed, length = np.packbits(masks, bitorder="little").tobytes(), SIZE * SIZE // 8
    return [
        int.from_bytes(packed[start : start + length], "little")
        for start in range(0, len(packed), length)
    ]
