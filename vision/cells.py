"""Sets of cells as Python integers: cell x,y is bit `64 * y + x`.

Tracking is mostly shifting, intersecting and counting small sets. On integers each of those takes
a tenth of the time that numpy needs to start a call.
"""

from collections.abc import Iterator
from typing import NamedTuple

import cc3d
import numpy as np
from numpy.typing import NDArray

from arena.types import SIZE, Board

type Cells = int
type Mask = NDArray[np.bool_]

COLOURS = 16
EVERYWHERE: Cells = (1 << SIZE * SIZE) - 1
_ROW = (1 << SIZE) - 1
_LEFT_OF = [((1 << width) - 1) * (EVERYWHERE // _ROW) for width in range(SIZE + 1)]
_ALL_COLOURS = np.arange(COLOURS, dtype=np.uint8)[:, None]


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
        x0, y0, x1, y1 = self.grown(0)
        return (_LEFT_OF[x1] ^ _LEFT_OF[x0]) & ((1 << SIZE * y1) - (1 << SIZE * y0))

    def grown(self, margin: int) -> "Box":
        """With a margin all round, cut to the board."""
        x0, y0, x1, y1 = self.x0 - margin, self.y0 - margin, self.x1 + margin, self.y1 + margin
        return Box(*(0 if edge < 0 else SIZE if edge > SIZE else edge for edge in (x0, y0, x1, y1)))

    def of[T: np.generic](self, array: NDArray[T]) -> NDArray[T]:
        return array[self.y0 : self.y1, self.x0 : self.x1]

    def __str__(self) -> str:
        return f"{self.x0},{self.y0} {self.width}x{self.height}"


def cells_of(mask: Mask) -> Cells:
    return int.from_bytes(np.packbits(mask, bitorder="little").tobytes(), "little")


def mask_of(cells: Cells) -> Mask:
    packed = np.frombuffer(cells.to_bytes(SIZE * SIZE // 8, "little"), np.uint8)
    return np.unpackbits(packed, bitorder="little").view(bool).reshape(SIZE, SIZE)


def by_colour(board: Board) -> list[Cells]:
    """The cells of each colour."""
    return _rows(board.reshape(-1) == _ALL_COLOURS)


def components(board: Board, within: Cells) -> list[tuple[int, Cells]]:
    """The colour and cells of each side-connected patch of one colour, in reading order."""
    if not within:
        return []
    labels, count = cc3d.connected_components(
        (board + 1) * mask_of(within), connectivity=4, return_N=True, out_dtype=np.uint16
    )
    patches = _rows(labels.reshape(-1) == np.arange(1, count + 1, dtype=np.uint16)[:, None])
    return [(board.item(patch.bit_length() - 1), patch) for patch in patches]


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


def islands(cells: Cells) -> Iterator[Cells]:
    """The groups of cells that touch by a side or a corner, in reading order."""
    while cells:
        island, grown = 0, cells & -cells
        while grown != island:
            island, grown = grown, around(grown) & cells
        cells ^= island
        yield island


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


def _rows(masks: Mask) -> list[Cells]:
    packed, length = np.packbits(masks, bitorder="little").tobytes(), SIZE * SIZE // 8
    return [
        int.from_bytes(packed[start : start + length], "little")
        for start in range(0, len(packed), length)
    ]
