"""Finds the camera's shift between two boards, and stitches the views into a map."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from arena.types import SIZE, Board
from vision.cells import (
    EVERYWHERE,
    Box,
    Cells,
    Planes,
    Vector,
    box_of,
    by_colour,
    mask_of,
    shifted,
    union,
)
from vision.things import CLEAR

# A scroll by one cell redraws at least the outline of a room.
MIN_CHANGED = 2 * SIZE
# Repeating textures give many peaks of correlation, so several are checked cell by cell.
PEAKS = 6
# The share of changed cells that a shift must explain. The rest is what moved by itself.
MIN_EXPLAINED = 0.8
# The views that a map keeps, at 4 kB each.
MAX_VIEWS = 64

_INNER = Box(0, 0, SIZE - 1, SIZE - 1).cells
# A fixed code for each pair of neighbouring colours. It is zero where they are equal.
_CODES = np.random.default_rng(0).choice([-1, 1], (16, 16)) * (1 - np.eye(16))
_CODES = _CODES.astype(np.float32)


@dataclass(frozen=True, slots=True, eq=False)
class View:
    """A board that the camera has left. `skip` holds what is no part of the scenery."""

    origin: Vector
    board: Board
    skip: Cells


@dataclass(frozen=True, slots=True, eq=False)
class Map:
    """All that was seen of a level. `pixels[0, 0]` lies at `corner`; unseen cells are CLEAR."""

    pixels: NDArray[np.int8]
    corner: Vector


def find_scroll(
    before: Board, frames: NDArray[np.uint8], changed: Cells, hidden: Cells
) -> Vector | None:
    """How far the camera moved in one step, or None."""
    if not _is_widespread(changed):
        return None
    direct = _shift(before, frames[-1], hidden)
    if len(frames) == 1 or (direct and max(map(abs, direct)) <= SIZE // 4):
        return direct
    # A long pan leaves little overlap between its ends, so its frames are added up instead.
    shifts = [shift for a, b in pairwise([before, *frames]) if (shift := _shift(a, b, hidden))]
    total = sum(dx for dx, _ in shifts), sum(dy for _, dy in shifts)
    return total if total != (0, 0) else direct


def with_view(views: tuple[View, ...], view: View) -> tuple[View, ...]:
    return (*(other for other in views[1 - MAX_VIEWS :] if other.origin != view.origin), view)


def stitch(views: tuple[View, ...]) -> Map:
    """Later views are drawn over earlier ones."""
    xs, ys = zip(*(view.origin for view in views), strict=True)
    pixels = np.full((max(ys) - min(ys) + SIZE, max(xs) - min(xs) + SIZE), CLEAR, np.int8)
    for view in views:
        x, y = view.origin[0] - min(xs), view.origin[1] - min(ys)
        window = pixels[y : y + SIZE, x : x + SIZE]
        np.copyto(window, view.board.view(np.int8), where=~mask_of(view.skip))
    return Map(pixels, (min(xs), min(ys)))


def _is_widespread(cells: Cells) -> bool:
    if cells.bit_count() < MIN_CHANGED:
        return False
    box = box_of(cells)
    return min(box.width, box.height) >= SIZE // 3 and max(box.width, box.height) >= 2 * SIZE // 3


def _shift(before: Board, after: Board, hidden: Cells) -> Vector | None:
    old, new = ([plane & ~hidden for plane in by_colour(board)] for board in (before, after))
    changed = EVERYWHERE & ~hidden & ~_agreeing(old, new, 0, 0)
    if not _is_widespread(changed):
        return None
    detail = union(plane & ~(plane >> 1 & plane >> SIZE) for plane in new) & _INNER
    best, best_score = None, 0
    for dx, dy in _peaks(before, after):
        overlap = shifted(EVERYWHERE & ~hidden, dx, dy) & ~hidden
        agreeing = _agreeing(old, new, dx, dy)
        explained, wrong = agreeing & changed, overlap & ~agreeing
        if explained.bit_count() < MIN_EXPLAINED * (changed & overlap).bit_count():
            continue
        # One large piece that slides leaves the rest behind. A camera takes nearly all along.
        score = (explained & detail).bit_count() - 2 * (wrong & detail).bit_count()
        if score > best_score and _is_widespread(explained | changed & ~overlap):
            best, best_score = (-dx, -dy), score
    return best


def _agreeing(old: Planes, new: Planes, dx: int, dy: int) -> Cells:
    return union([shifted(was, dx, dy) & now for was, now in zip(old, new, strict=True) if was])


def _peaks(before: Board, after: Board) -> list[Vector]:
    """The shifts that line up the most edges. The correlation wraps, so each peak gives several."""
    old, new = (np.fft.rfft2(_edges(board)) for board in (before, after))
    match = np.fft.irfft2(new * old.conj()).ravel()
    match[0] = 0
    peaks = sorted(np.argpartition(match, -PEAKS)[-PEAKS:].tolist())
    return [
        (dx, dy)
        for y, x in (divmod(peak, SIZE) for peak in peaks)
        for dx in (x, x - SIZE)
        for dy in (y, y - SIZE)
        if (SIZE - abs(dx)) * (SIZE - abs(dy)) >= SIZE * SIZE // 4
    ]


def _edges(board: Board) -> NDArray[np.float32]:
    edges = np.zeros((SIZE, SIZE), np.float32)
    edges[:, :-1] = _CODES[board[:, :-1], board[:, 1:]]
    edges[:-1] += _CODES[board[:-1], board[1:]]
    return edges
