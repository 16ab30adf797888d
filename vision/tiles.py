"""Finds the grid of tiles that a board is built from, and writes a board as exact text."""

import string
from collections import Counter
from dataclasses import dataclass
from itertools import groupby
from math import log2

import numpy as np
from numpy.typing import NDArray

from arena.types import SIZE, Board
from vision.cells import COLOURS, Box

MAX_TILE = 16
# The bits that it takes to write down one change of colour in a tile's pattern.
BITS_PER_EDGE = 4
# A grid is real only if it tells the board in this share of the bits that no grid takes. On the
# development games, boards with no tiles need 0.64 or more.
MIN_SAVING = 0.57
# How much cheaper a grid counts if a move is one or two tiles long, and dearer if not.
STRIDE_WEIGHT = 0.75
SYMBOLS = string.ascii_uppercase + "ghijklmnopqrstuvwxyz"
"""For patterned tiles. A plain tile goes by its colour's hex digit."""

_OUTSIDE = COLOURS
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
        padded = np.full((rows * self.size, columns * self.size), _OUTSIDE, np.uint8)
        padded[top : top + SIZE, left : left + SIZE] = board
        return padded.reshape(rows, self.size, columns, self.size).swapaxes(1, 2)


def find_tiling(board: Board, stride: int | None = None) -> Tiling | None:
    """The grid that tells the board most briefly, if one stands out.

    `stride` is how far things have been seen to move, which speaks for tiles of that size.
    """
    costs = _costs(board)
    if stride and stride <= MAX_TILE:
        for tiling in costs:
            fits = tiling.size in (stride, stride / 2)
            costs[tiling] *= STRIDE_WEIGHT if fits else 1 / STRIDE_WEIGHT
    best = min(costs, key=costs.__getitem__)
    return best if costs[best] < MIN_SAVING else None


def board_text(board: Board) -> str:
    """Every cell, in the shorter of two forms: rows of hex digits, or tiles and their legend."""
    rows = crop_text(board, Box(0, 0, SIZE, SIZE))
    costs = _costs(board)
    views = [tile_view(board, tiling) for tiling in sorted(costs, key=costs.__getitem__)[:3]]
    # Tiles are harder to read than rows, so they must be much shorter.
    short = [view for view in views if view and len(view) < MIN_SAVING * len(rows)]
    return min(short, key=len, default=rows)


def crop_text(board: Board, box: Box) -> str:
    """The cells of a box as rows of hex digits."""
    rows = _numbered([_hex(row) for row in box.of(board)], box.y0, 1)
    return f"one hex digit for each cell, from x={box.x0}\n{rows}"


def tile_view(board: Board, tiling: Tiling) -> str | None:
    """None if the board has more patterns than there are symbols."""
    legend: dict[str, str] = {}
    rows = []
    for tiles in tiling.cut(board):
        row = ""
        for tile in tiles:
            pattern = "/".join(filter(None, (_hex(line).strip(".") for line in tile)))
            if len(set(pattern) - {"/"}) == 1:
                row += pattern[0]
            elif pattern in legend or len(legend) < len(SYMBOLS):
                row += legend.setdefault(pattern, SYMBOLS[len(legend) % len(SYMBOLS)])
            else:
                return None
        rows.append(row)
    size = tiling.size
    left, top = -(-tiling.x % size), -(-tiling.y % size)
    head = f"{size}x{size} tiles, the first at x={left}; a hex digit is a tile of that colour"
    key = [f"{symbol}={pattern}" for pattern, symbol in legend.items()]
    return "\n".join([head, _numbered(rows, top, size), *key])


def _costs(board: Board) -> dict[Tiling, float]:
    """The bits that each likely grid needs, as a share of those needed with no grid."""
    # The rim often holds a status bar or a margin that is off the grid.
    board = np.pad(board[1:-1, 1:-1], 1, mode="edge")
    across = (board[:, 1:] != board[:, :-1]).sum(axis=0)
    down = (board[1:] != board[:-1]).sum(axis=1)
    plain = BITS_PER_EDGE * int(across.sum() + down.sum()) + 1
    tilings = (
        Tiling(size, x, y)
        for size in range(2, MAX_TILE + 1)
        for x in _offsets(across, size)
        for y in _offsets(down, size)
    )
    return {tiling: _bits(tiling, board) / plain for tiling in tilings}


def _offsets(edges: NDArray[np.int64], size: int) -> list[int]:
    """Where tiles may start. Tiles with gaps between them have two sets of edges."""
    strength = np.bincount(np.arange(1, SIZE) % size, edges, size)
    return [int(offset) for offset in np.argsort(-strength, kind="stable")[:2]]


def _bits(tiling: Tiling, board: Board) -> float:
    """For the patterns once each, and then for which one each tile has."""
    tiles = tiling.cut(board).reshape(-1, tiling.size, tiling.size)
    counts = Counter(tile.tobytes() for tile in tiles)
    patterns = np.frombuffer(b"".join(counts), np.uint8).reshape(-1, tiling.size, tiling.size)
    edges = sum(
        ((a != b) & (a != _OUTSIDE) & (b != _OUTSIDE)).sum()
        for a, b in ((patterns[:, 1:], patterns[:, :-1]), (patterns[..., 1:], patterns[..., :-1]))
    )
    choices = sum(count * log2(len(tiles) / count) for count in counts.values())
    return float(BITS_PER_EDGE * (edges + len(counts)) + choices)


def _hex(row: NDArray[np.uint8]) -> str:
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
