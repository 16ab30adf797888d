"""A board as the search for its grid sees it: a margin, ground, and the pieces on it."""

from collections import Counter
from functools import cached_property

import numpy as np

from arcloom.arena.types import SIZE, Board
from arcloom.vision.objects.cells import (
    COLOURS,
    EVERYWHERE,
    Box,
    Cells,
    box_of,
    by_colour,
    islands,
    mask_of,
    shifted,
    union,
)
from arcloom.vision.objects.things import patches_of

# Smaller tiles make a map nearly as long as the board. Three of the largest fit on it.
MIN_PITCH, MAX_PITCH = 3, SIZE // 3
PITCHES = range(MIN_PITCH, MAX_PITCH + 1)
# Displays stand within this many cells of the border.
MARGIN = 10
INLAND = Box(0, 0, SIZE, SIZE).grown(-MARGIN).cells
# A colour is ground if it has this many cells, or reaches into this many of the board's 64 blocks.
MIN_GROUND, MIN_BLOCKS = 500, 20
# A margin's texture changes colour this often along each of two sides of the board.
MIN_CHANGES = 12

BLANK = COLOURS
_OUTERMOST = [0, 1, -2, -1]


class Picture:
    """In `board`, the cells of `status` are BLANK."""

    def __init__(self, board: Board, status: Cells) -> None:
        self.original, self.status = board, status
        self.board = np.where(mask_of(status), BLANK, board).astype(np.uint16)
        self.bits = (1 << self.board.astype(np.uint32)).astype(np.uint16)
        """A bit for each cell's colour, so that `|` gives an area's colours."""
        self.planes = [plane & ~status for plane in by_colour(board)]
        self.patches = [patch for patch in patches_of(board) if not patch.cells & status]
        blocks = np.bitwise_or.reduce(self.bits.reshape(8, 8, 8, 8), axis=(1, 3))
        spread = (blocks.reshape(-1, 1) >> np.arange(COLOURS) & 1).sum(axis=0)
        self.figures = union(
            plane
            for plane, reach in zip(self.planes, spread.tolist(), strict=True)
            if reach < MIN_BLOCKS and plane.bit_count() < MIN_GROUND
        )
        self.shapes = _shapes(self.figures)

    @cached_property
    def margin(self) -> list[int]:
        """The commonest colour at the border, and those of its texture."""
        sides = np.concatenate([self.board[_OUTERMOST], self.board.T[_OUTERMOST]])
        outer = int(np.bincount(sides.ravel(), minlength=COLOURS)[:COLOURS].argmax())
        textures: Counter[int] = Counter()
        for side in sides.reshape(4, 2, SIZE):
            left, right = side[:, :-1], side[:, 1:]
            others = (left + right - outer)[(left == outer) != (right == outer)]
            textures.update(np.flatnonzero(np.bincount(others)[:COLOURS] >= MIN_CHANGES).tolist())
        return [outer, *(colour for colour, count in textures.items() if count > 1)]

    @cached_property
    def inner(self) -> Cells:
        """The cells that are neither margin nor status."""
        return EVERYWHERE & ~union((self.planes[colour] for colour in self.margin), self.status)

    @cached_property
    def areas(self) -> list[Box]:
        """What stands apart on the margin, the largest first."""
        return sorted((box for box, _ in _shapes(self.inner)), key=lambda b: -b.width * b.height)


def _shapes(cells: Cells) -> list[tuple[Box, Cells]]:
    """The islands of three cells or more."""
    across = shifted(cells, 1, 0) | shifted(cells, -1, 0)
    row = across | cells
    cells &= across | shifted(row, 0, 1) | shifted(row, 0, -1)
    return [(box_of(island), island) for island in islands(cells) if island.bit_count() > 2]
