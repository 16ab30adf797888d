"""Finds the grid of tiles that a board is built from, and writes a board as exact text."""

import string
from collections import Counter
from dataclasses import dataclass
from itertools import groupby
from math import log2

import numpy as np
from numpy.typing import NDArray

from arena.types import SIZE, Board
from vision.cells import COLOURS

MAX_TILE = 16
# The bits that it takes to write down one change of colour in a tile's pattern.
BITS_PER_EDGE = 4
# A grid is real only if it tells the board in this share of the bits of no grid at all.
MIN_SAVING = 0.5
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


def find_tiling(board: Board) -> Tiling | None:
    """The grid that gives the shortest description of the board, if one stands out."""
    # The rim often holds a status bar or a margin that is off the grid.
    across = (board[1:-1, 1:] != board[1:-1, :-1]).sum(axis=0)
    down = (board[1:, 1:-1] != board[:-1, 1:-1]).sum(axis=1)
    tilings = [
        Tiling(size, x, y)
        for size in range(2, MAX_TILE + 1)
        for x in _offsets(across, size)
        for y in _offsets(down, size)
    ]
    costs = {tiling: _bits(tiling, board) for tiling in tilings}
    best = min(costs, key=costs.__getitem__)
    plain = BITS_PER_EDGE * (across[1:-1].sum() + down[1:-1].sum())
    return best if costs[best] < MIN_SAVING * plain else None


def board_text(board: Board) -> str:
    """Every cell, in the shorter of two forms: rows of hex digits, or tiles and their legend."""
    rows = "x→ and y↓, one hex digit for each cell\n" + _numbered(
        [_hex(row) for row in board], 0, 1
    )
    tiling = find_tiling(board)
    tiles = tiling and tile_view(board, tiling)
    return tiles if tiles and len(tiles) < len(rows) else rows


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


def _offsets(edges: NDArray[np.int64], size: int) -> list[int]:
    """Where tiles may start. Tiles with gaps between them have two sets of edges."""
    strength = np.bincount(np.arange(2, SIZE - 1) % size, edges[1:-1], size)
    return [int(offset) for offset in np.argsort(-strength, kind="stable")[:2]]


def _bits(tiling: Tiling, board: Board) -> float:
    """For the patterns once each, and then for which one each tile has."""
    inner = np.pad(board[1:-1, 1:-1], 1, mode="edge")
    tiles = tiling.cut(inner).reshape(-1, tiling.size, tiling.size)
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
