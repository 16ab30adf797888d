"""Writes a board, a part of one or a whole level as text, cell by cell or tile by tile."""

import string
from collections import Counter
from dataclasses import dataclass
from itertools import batched, groupby, pairwise

import numpy as np
from numpy.typing import NDArray

from arcloom.arena.types import SIZE, Board
from arcloom.vision.layout.grid import Grid, Place
from arcloom.vision.layout.grid_search import find_grid
from arcloom.vision.layout.picture import MIN_PITCH
from arcloom.vision.objects.cells import COLOURS, Box, Vector
from arcloom.vision.words.wording import colours

# Tiles are harder to read than rows, so they must take less than this share of the text.
MAX_SHARE = 0.57
# With more patterns than this, a reader does better with the rows.
MAX_PATTERNS = 16
# Columns stand in groups of this many, so that none has to be counted far.
GROUP = 5
SYMBOLS = string.ascii_uppercase + "ghijkmnpqstuvwz"
"""For patterned tiles. They can't be taken for a colour's hex digit, a row or an axis."""

OUTSIDE = COLOURS
_DIGITS = "0123456789abcdef."


@dataclass(frozen=True, slots=True)
class Tiling:
    """Square tiles, one of which has its top left cell at `x, y`."""

    size: int
    x: int
    y: int

    def cut(self, board: Board) -> NDArray[np.uint8]:
        """Indexed `[row, column, y, x]`. Tiles that overhang the board are padded with 16."""
        left, top = -self.x % self.size, -self.y % self.size
        columns, rows = -(-(SIZE + left) // self.size), -(-(SIZE + top) // self.size)
        padded = np.full((rows * self.size, columns * self.size), OUTSIDE, np.uint8)
        padded[top : top + SIZE, left : left + SIZE] = board
        return padded.reshape(rows, self.size, columns, self.size).swapaxes(1, 2)


def board_text(board: Board) -> str:
    """Every cell, in the shorter of two forms: rows of hex digits, or tiles and their legend."""
    rows = crop_text(board, Box(0, 0, SIZE, SIZE))
    grid = find_grid(board)
    view = grid and tile_view(board, Tiling(grid.pitch, grid.x, grid.y))
    return view if view and len(view) < MAX_SHARE * len(rows) else rows


def crop_text(board: Board, box: Box) -> str:
    """The cells of a box as rows of hex digits."""
    rows = _numbered([hex_row(row) for row in box.of(board)], box.y0, 1)
    return f"one hex digit for each cell, from x={box.x0}\n{rows}"


def ruled_crop(board: Board, box: Box, grid: Grid | None) -> str:
    """As `crop_text`, in runs that each stand under their first x: tiles' widths, or else fives."""
    width, start = (grid.pitch, grid.x) if grid and grid.pitch > MIN_PITCH else (GROUP, 0)
    cuts = [box.x0, *(x for x in range(box.x0 + 1, box.x1) if (x - start) % width == 0), box.x1]
    rows, y = [["", *(f"x{x}" for x in cuts[:-1])]], box.y0
    for row, run in groupby(" " * box.x0 + hex_row(cells) for cells in box.of(board)):
        last = y + len(list(run)) - 1
        rows.append(
            [f"y{y}" if last == y else f"y{y}-{last}", *(row[a:b] for a, b in pairwise(cuts))]
        )
        y = last + 1
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [" ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    return "\n".join(["one hex digit for each cell", *lines])


def tile_view(board: Board, tiling: Tiling) -> str | None:
    """None if the board has too many patterns."""
    legend: dict[str, str] = {}
    rows = []
    for tiles in tiling.cut(board):
        row = ""
        for tile in tiles:
            pattern = "/".join(filter(None, (hex_row(line).strip(".") for line in tile)))
            if len(set(pattern) - {"/"}) == 1:
                row += pattern[0]
            elif pattern in legend or len(legend) < MAX_PATTERNS:
                row += legend.setdefault(pattern, SYMBOLS[len(legend) % len(SYMBOLS)])
            else:
                return None
        rows.append(row)
    size = tiling.size
    left, top = -(-tiling.x % size), -(-tiling.y % size)
    head = f"{size}x{size} tiles, the first at x={left}; a hex digit is a tile of that colour"
    key = [f"{symbol}={pattern}" for pattern, symbol in legend.items()]
    return "\n".join([head, _numbered(rows, top, size), *key])


def hex_row(row: NDArray[np.uint8]) -> str:
    return "".join(_DIGITS[value] for value in row.tolist())


def _numbered(rows: list[str], top: int, height: int) -> str:
    """Each row after its y. Equal rows in a run share a line."""
    lines, y = [], top
    for row, run in groupby(rows):
        end = y + height * len(list(run))
        first, last = max(y, 0), min(end, SIZE) - 1
        lines.append(f"y{first}-{last} {row}" if last > first else f"y{first} {row}")
        y = end
    return "\n".join(lines)


def map_text(pixels: NDArray[np.int8], corner: Vector, grid: Grid, origin: Vector) -> str:
    """A whole level, whose `pixels` start at `corner`, by tile. `grid` is seen from `origin`."""
    pitch, side, rows = grid.pitch, grid.side, []
    left, top = grid.x + origin[0] - corner[0], grid.y + origin[1] - corner[1]
    first_row, first_column = grid.first[0] - top // pitch, grid.first[1] - left // pitch
    legend: dict[bytes, tuple[str, str]] = {}
    for y in range(top % pitch, len(pixels) - side + 1, pitch):
        symbols = []
        for x in range(left % pitch, pixels.shape[1] - side + 1, pitch):
            cells = pixels[y : y + side, x : x + side].ravel().tolist()
            ranked = [colour for colour, _ in Counter(cells).most_common()]
            if min(ranked) < 0:
                symbols.append("?")
                continue
            entry = SYMBOLS[min(len(legend), len(SYMBOLS) - 1)], colours(ranked)
            symbols.append(legend.setdefault(bytes([ranked[0], *sorted(ranked)]), entry)[0])
        rows.append(symbols)
    counts = Counter(symbol for row in rows for symbol in row if symbol != "?")
    # The two commonest recede, as floor and walls do on any map.
    plain = dict(zip(sorted(counts, key=lambda symbol: -counts[symbol]), ".#", strict=False))
    lines = ruled(
        ["".join(plain.get(s, s) for s in row) for row in rows], (first_row, first_column)
    )
    key = [f"{plain.get(symbol, symbol)} {words}" for symbol, words in legend.values()]
    head = "The level so far, with its own symbols, by the tiles' colours; ? is unseen"
    return "\n".join([head, *lines, *key])


def ruled(rows: list[str], first: Place) -> list[str]:
    """A map's rows under their columns' numbers. Equal rows in a run share a line."""
    named, (row, left) = [], first
    for symbols, run in groupby(rows):
        last = row + len(list(run)) - 1
        cells = " | ".join(" ".join(group) for group in batched(symbols, GROUP))
        named.append((f"r{row}" if last == row else f"r{row}..{last}", cells))
        row = last + 1
    width = max(len(name) for name, _ in named) + 1
    starts = range(left, left + len(rows[0]), GROUP)
    columns = " " * width + "".join(f"c{start}".ljust(2 * GROUP + 2) for start in starts)
    return [columns.rstrip(), *(name.ljust(width) + cells for name, cells in named)]
