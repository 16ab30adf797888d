"""The grid that the avatar walks on, over the whole board."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arcloom.arena.types import SIZE, Board
from arcloom.explorer.tiles.state import WIDTH
from arcloom.vision.objects.cells import Mask, Vector


class Grid(NamedTuple):
    """Square tiles, one of which has its corner at `x, y` on the level's map."""

    pitch: int
    x: int
    y: int
    origin: Vector = (0, 0)
    """Where the board lies on that map. A place stays the same when the view scrolls."""

    @property
    def corner(self) -> Vector:
        """Of the first tile that is wholly on the board."""
        return (self.x - self.origin[0]) % self.pitch, (self.y - self.origin[1]) % self.pitch

    def cut[T: np.generic](self, cells: NDArray[T]) -> NDArray[T]:
        """The whole tiles, indexed `[row, column, y, x]`."""
        pitch, (x, y) = self.pitch, self.corner
        rows, columns = (SIZE - y) // pitch, (SIZE - x) // pitch
        whole = cells[y : y + rows * pitch, x : x + columns * pitch]
        return whole.reshape(rows, pitch, columns, pitch).swapaxes(1, 2)

    def place(self, x: int, y: int) -> int:
        """Of the tile that holds a cell of the board."""
        column = (x + self.origin[0] - self.x) // self.pitch + self._margin
        return ((y + self.origin[1] - self.y) // self.pitch + self._margin) * WIDTH + column

    def middle(self, place: int) -> Vector:
        """It may lie off the board."""
        row, column = (
            (n - self._margin) * self.pitch + self.pitch // 2 for n in divmod(place, WIDTH)
        )
        return self.x + column - self.origin[0], self.y + row - self.origin[1]

    @property
    def _margin(self) -> int:
        """It puts the level's first view in the middle of the places."""
        return (WIDTH - SIZE // self.pitch) // 2


def fit(board: Board, pitch: int, changes: list[Mask], likely: Vector) -> Grid:
    """The grid on which those changes touch the fewest tiles, and then has the fewest patterns."""

    def variety(grid: Grid) -> tuple[int, int]:
        patterns = {tile.tobytes() for row in grid.cut(board) for tile in row}
        away = [(offset - guess) % pitch for offset, guess in zip(grid.corner, likely, strict=True)]
        return len(patterns), sum(min(gap, pitch - gap) for gap in away)

    costs = sum((_touched(changed, pitch) for changed in changes), np.zeros((pitch, pitch), int))
    grids = [Grid(pitch, x, y) for x, y in np.argwhere(costs.min() == costs.T).tolist()]
    return min(grids, key=variety) if len(grids) > 1 else grids[0]


def _touched(changed: Mask, pitch: int) -> NDArray[np.int64]:
    """By the grid's offset `[y, x]`: the tiles with a change, and one more for any beyond them."""
    sums = np.pad(changed.cumsum(0).cumsum(1), (1, 0))
    rows = sums[pitch:] - sums[:-pitch]
    inside = rows[:, pitch:] - rows[:, :-pitch]
    inside = np.pad(inside, (0, -len(inside) % pitch))
    tiles = inside.reshape(-1, pitch, len(inside) // pitch, pitch)
    costs: NDArray[np.int64] = (tiles > 0).sum((0, 2)) + (tiles.sum((0, 2)) < sums[-1, -1])
    return costs
