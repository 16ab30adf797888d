"""Finds the camera's shift between two boards, and stitches the views into a map."""

from dataclasses import dataclass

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
from vision.tracks import Difference

# A scroll by one cell redraws at least the outline of a room.
MIN_CHANGED = 2 * SIZE
# Even on a texture that repeats with the shift, it changes this share of the details.
MIN_STIRRED = 1 / 8
# Repeating textures give many peaks of correlation, so several are checked cell by cell.
PEAKS = 4
MIN_PEAK = 0.7
# The share of changed cells that a shift may leave unexplained: what moved by itself.
MAX_UNEXPLAINED = 0.2
# A camera takes nearly every detail along, so one left behind outweighs this many that came.
STRAY_PENALTY = 4
# The views that a map keeps, at 4 kB each.
MAX_VIEWS = 64

_INNER = Box(1, 1, SIZE - 2, SIZE - 2).cells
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


def find_scroll(before: Board, diff: Difference, hidden: Cells) -> Vector | None:
    """How far the camera moved in one step, or None."""
    if not _is_widespread(diff.changed):
        return None
    direct = _shift(before, diff.board, diff.old, diff.new, hidden)
    if len(diff.frames) == 1 or (direct and max(map(abs, direct)) <= SIZE // 2):
        return direct
    # A long pan leaves little overlap between its ends, so its frames are added up instead.
    x, y, last, old = 0, 0, None, diff.old
    for frame in diff.frames:
        new = by_colour(frame)
        if shift := _shift(before, frame, old, new, hidden, guess=last):
            x, y, last = x + shift[0], y + shift[1], shift
        before, old = frame, new
    return (x, y) if x or y else direct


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
    return min(box.width, box.height) >= SIZE // 3 and max(box.width, box.height) >= SIZE // 2


def _shift(
    before: Board,
    after: Board,
    old: Planes,
    new: Planes,
    hidden: Cells,
    guess: Vector | None = None,
) -> Vector | None:
    """`guess` is taken, with no search, if it fits."""
    stage = EVERYWHERE & ~hidden
    changed = stage & ~_agreeing(old, new, 0, 0)
    if not _is_widespread(changed):
        return None
    old_detail, detail = _detail(old), _detail(new)
    if (detail & changed).bit_count() < MIN_STIRRED * detail.bit_count():
        return None

    def score(camera: Vector) -> int:
        dx, dy = -camera[0], -camera[1]
        overlap = shifted(stage, dx, dy) & stage
        wrong = overlap & ~_agreeing(old, new, dx, dy)
        if (wrong & changed).bit_count() > MAX_UNEXPLAINED * (changed & overlap).bit_count():
            return 0
        # Pieces that slide together leave the rest behind, and nothing crosses the border.
        crossing = detail & stage & ~overlap or old_detail & stage & ~shifted(overlap, -dx, -dy)
        penalty = STRAY_PENALTY if crossing else STRAY_PENALTY**2
        explained = changed & overlap & ~wrong
        if not _is_widespread(changed & ~wrong):
            return 0
        return (explained & detail).bit_count() - penalty * (wrong & detail).bit_count()

    if guess and score(guess) > 0:
        return guess
    scores = {camera: score(camera) for camera in _peaks(before, after)}
    best = max(scores, key=scores.__getitem__, default=None)
    return best if best and scores[best] > 0 else None


def _detail(planes: Planes) -> Cells:
    """The cells, off the rim, that differ from the one to their right or below."""
    return _INNER & ~union([plane & plane >> 1 & plane >> SIZE for plane in planes if plane])


def _agreeing(old: Planes, new: Planes, dx: int, dy: int) -> Cells:
    return union([shifted(was, dx, dy) & now for was, now in zip(old, new, strict=True) if was])


def _peaks(before: Board, after: Board) -> list[Vector]:
    """The camera shifts that line up the most edges. Correlation wraps, so a peak gives several."""
    old, new = np.fft.rfft2(np.stack([_edges(before), _edges(after)]))
    match = np.fft.irfft2(old * new.conj()).ravel().round()
    match[0] = 0
    peaks = np.flatnonzero(match > MIN_PEAK * match.max())
    peaks = peaks[np.argsort(-match[peaks], kind="stable")[:PEAKS]]
    return [
        (dx, dy)
        for y, x in (divmod(peak, SIZE) for peak in peaks.tolist())
        for dx in (x, x - SIZE)
        for dy in (y, y - SIZE)
        if (SIZE - abs(dx)) * (SIZE - abs(dy)) >= SIZE * SIZE // 4
    ]


def _edges(board: Board) -> NDArray[np.float32]:
    edges = np.zeros((SIZE, SIZE), np.float32)
    edges[:, :-1] = _CODES[board[:, :-1], board[:, 1:]]
    edges[:-1] += _CODES[board[:-1], board[1:]]
    return edges
