"""The grid of tiles that a playfield is built on."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from arcloom.arena.types import SIZE
from arcloom.vision.objects.cells import Box, Cells, Vector, points

type Place = tuple[int, int]
"""A tile's row and column."""


@dataclass(frozen=True, slots=True)
class Grid:
    """The tiles in view, the first of which has its top left cell at `x, y`.

    Tiles are `side` cells wide and `pitch` apart: lines between them belong to none. They are named
    as on the level's first board, so after a scroll the first is not row 0, column 0.
    """

    pitch: int
    side: int
    x: int
    y: int
    columns: int
    rows: int
    first: Place = (0, 0)

    @property
    def box(self) -> Box:
        gap = self.pitch - self.side
        width, height = self.columns * self.pitch - gap, self.rows * self.pitch - gap
        return Box(self.x, self.y, self.x + width, self.y + height)

    @property
    def places(self) -> list[Place]:
        row, column = self.first
        return [(row + r, column + c) for r in range(self.rows) for c in range(self.columns)]

    def tile(self, row: int, column: int) -> Box:
        x = self.x + (column - self.first[1]) * self.pitch
        y = self.y + (row - self.first[0]) * self.pitch
        return Box(x, y, x + self.side, y + self.side)

    def point(self, row: int, column: int) -> Vector:
        """The x, y of a tile's middle, to click."""
        x, y, _, _ = self.tile(row, column)
        return x + self.side // 2, y + self.side // 2

    def at(self, x: int, y: int) -> Place:
        """The tile that holds a cell, or ends just before it."""
        row, column = self.first
        return row + (y - self.y) // self.pitch, column + (x - self.x) // self.pitch

    def place_of(self, box: Box) -> Place | None:
        """The one tile in view that holds the box, with the lines round it."""
        row, column = place = self.at((box.x0 + box.x1 - 1) // 2, (box.y0 + box.y1 - 1) // 2)
        in_view = (
            0 <= row - self.first[0] < self.rows and 0 <= column - self.first[1] < self.columns
        )
        fits = not box.cells & ~self.tile(*place).grown(self.pitch - self.side).cells
        return place if in_view and fits else None

    def places_under(self, cells: Cells, limit: int) -> list[Place]:
        """The tiles, with the lines after them, that hold the cells. Nothing beyond the limit."""
        cells &= self.box.cells
        places: list[Place] = []
        while cells and len(places) < limit:
            places.append(self.at(*next(points(cells))))
            x, y, _, _ = self.tile(*places[-1])
            cells &= ~Box(x, y, x + self.pitch, y + self.pitch).cells
        return [] if cells else sorted(places)

    def is_aligned(self, box: Box) -> bool:
        """Whether the box is made of whole tiles."""
        first, last = (
            self.tile(*self.at(box.x0, box.y0)),
            self.tile(*self.at(box.x1 - 1, box.y1 - 1)),
        )
        return box == (first.x0, first.y0, last.x1, last.y1)

    def cut[T: np.generic](self, board: NDArray[T]) -> NDArray[T]:
        """The tiles' cells, indexed `[row, column, y, x]`."""
        pitch = self.pitch
        box = Box(self.x, self.y, self.x + self.columns * pitch, self.y + self.rows * pitch)
        area = box.of(board if max(box) <= SIZE else np.pad(board, (0, pitch), "edge"))
        tiles = area.reshape(self.rows, pitch, self.columns, pitch).swapaxes(1, 2)
        return tiles[..., : self.side, : self.side]

    def part(self, box: Box) -> "Grid":
        """The tiles that a box within the grid touches."""
        (top, left), (bottom, right) = self.at(box.x0, box.y0), self.at(box.x1 - 1, box.y1 - 1)
        x, y, _, _ = self.tile(top, left)
        return Grid(self.pitch, self.side, x, y, right + 1 - left, bottom + 1 - top, (top, left))

    def scrolled(self, camera: Vector) -> "Grid":
        """All the whole tiles on the screen, once the camera has moved."""
        column, x = divmod(self.x - camera[0], self.pitch)
        row, y = divmod(self.y - camera[1], self.pitch)
        columns, rows = ((SIZE + self.pitch - self.side - start) // self.pitch for start in (x, y))
        first = self.first[0] - row, self.first[1] - column
        return Grid(self.pitch, self.side, x, y, columns, rows, first)
