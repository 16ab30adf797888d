"""Which tiles can be seen: the view may scroll, or be dark beyond a circle round the avatar."""

import numpy as np

from arcloom.arena.types import SIZE, Board
from arcloom.explorer.thresholds import DARK_SHARE, MIN_DARK_TILES
from arcloom.explorer.tiles.avatar import Sighting
from arcloom.explorer.tiles.grid import Grid
from arcloom.explorer.tiles.state import MARGIN, WIDTH, TooLarge
from arcloom.vision.objects.cells import Mask, mask_of, union
from arcloom.vision.percept import Percept


class View:
    """For one level."""

    def __init__(self, grid: Grid, opening: Percept, sight: float) -> None:
        self.grid, self.sight = grid, sight
        self.pixels: dict[int, bytes] = {}
        """By place, the tiles that can be seen now."""
        self._opening, self._board = opening, opening.board

    def take(self, board: Board, percept: Percept) -> list[int]:
        """Returns the places that look different, or have just come into view."""
        scrolled = percept.origin != self.grid.origin
        self.grid = grid = self.grid._replace(origin=percept.origin)
        # Status bars are read as they stood on the opening board.
        status = union(
            (c.box.grown(1).cells for c in percept.counters if c.clock), percept.bar_cells
        )
        board = np.where(mask_of(status), self._opening.board, board)
        tiles, old = grid.cut(board), self.pixels
        if scrolled or not old:
            self.pixels, stale = {}, np.ones(tiles.shape[:2], bool)
        else:
            stale = np.asarray(grid.cut(board != self._board).any(axis=(2, 3)))
        self._board, changed = board, []
        top, left = divmod(grid.place(*grid.corner), WIDTH)
        for row, column in np.argwhere(stale).tolist():
            if MARGIN <= top + row < WIDTH - MARGIN and MARGIN <= left + column < WIDTH - MARGIN:
                place, pixels = (top + row) * WIDTH + left + column, tiles[row, column].tobytes()
                if old.get(place) != pixels:
                    changed.append(place)
                self.pixels[place] = pixels
        if not self.pixels:
            raise TooLarge
        return changed

    def is_lit(self, place: int, avatar: int) -> bool:
        rows, columns = place // WIDTH - avatar // WIDTH, place % WIDTH - avatar % WIDTH
        return (
            place in self.pixels
            and (abs(rows) + 0.5) ** 2 + (abs(columns) + 0.5) ** 2 <= self.sight**2
        )


def sight_in(seen: Sighting) -> float:
    """In tiles. A step in the dark changes a ring of tiles, all to or from the dark's colour."""
    grid, before, after = seen.grid, seen.before.board, seen.after.board
    changed, (ys, xs) = before != after, np.indices((SIZE, SIZE))
    spans = [np.hypot(xs - x, ys - y) / grid.pitch for x, y in (seen.was, seen.now)]
    nearest, reach = np.min(spans, axis=0), np.max(spans, axis=0)
    dark = np.bincount(before.ravel()).argmax()
    ring: Mask = changed & (nearest > 1) & ((before == dark) | (after == dark))
    if grid.cut(ring).any(axis=(2, 3)).sum() < MIN_DARK_TILES:
        return float(WIDTH)
    sight = float(np.percentile(reach[ring], 5))
    beyond = after[nearest > sight + 1]
    return sight if (beyond == dark).sum() > DARK_SHARE * beyond.size else float(WIDTH)
