"""Finds the camera's shift between two boards, and stitches the views into a map."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from arcloom.arena.types import SIZE, Board
from arcloom.vision.objects.cells import (
    EVERYWHERE,
    Box,
    Cells,
    Planes,
    Vector,
    agreeing,
    box_of,
    by_colour,
    clusters,
    commonest,
    mask_of,
    shifted,
    union,
)
from arcloom.vision.objects.prices import SCROLL, length
from arcloom.vision.objects.things import CLEAR, Thing
from arcloom.vision.objects.tracks import Difference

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
# The most that a sum of frames has been seen to miss, and one more.
MAX_SLIP = 3
# The edge of a light is at least this long.
MIN_EDGE = 16
# The scene fills this share of a light's box. Pieces on a plain ground fill less.
MIN_LIT = 0.4
# The views that a map keeps, at 4 kB each.
MAX_VIEWS = 64

# A camera follows nothing wider or taller than this.
MAX_FOLLOWED = SIZE // 4
STAGE = Box(0, 0, SIZE, SIZE).grown(-SIZE // 8).cells
"""A camera keeps the player in here, and a display that ignores the camera stands outside."""

_INNER = Box(1, 1, SIZE - 2, SIZE - 2).cells
# A fixed code for each pair of neighbouring colours. It is zero where they are equal.
_CODES = np.random.default_rng(0).choice([-1, 1], (16, 16)) * (1 - np.eye(16))
_CODES = _CODES.astype(np.float32)


@dataclass(frozen=True, slots=True, eq=False)
class View:
    """A board that the camera has left. `skip` holds displays that are no part of the level."""

    origin: Vector
    board: Board
    skip: Cells
    movers: tuple[Thing, ...] = ()


@dataclass(frozen=True, slots=True, eq=False)
class Map:
    """All that was seen of a level. `pixels[0, 0]` lies at `corner`; unseen cells are CLEAR."""

    pixels: NDArray[np.int8]
    corner: Vector


def find_scroll(before: Board, diff: Difference) -> Vector | None:
    """How far the camera moved in one step, or None."""
    hidden = diff.hidden
    if not _is_widespread(diff.changed):
        return None
    direct = _shift(before, diff.board, diff.old, diff.new, hidden)
    if len(diff.reel.frames) == 1 or (direct and max(map(abs, direct)) <= SIZE // 2):
        return direct
    # A long pan leaves little overlap between its ends, so its frames are added up instead.
    x, y, last, old = 0, 0, None, diff.old
    for frame in diff.reel.frames:
        new = by_colour(frame)
        if shift := _shift(before, frame, old, new, hidden, guess=last):
            x, y, last = x + shift[0], y + shift[1], shift
        before, old = frame, new
    return _lined_up((x, y), diff, hidden) if x or y else direct


def darkness(old: Planes, new: Planes, changed: Cells) -> int | None:
    """The large colour that took and gave up cells round a scene which stayed as it was."""
    if changed.bit_count() < 2 * MIN_EDGE:
        return None
    box = box_of(changed)
    if min(box.width, box.height) < MIN_EDGE:
        return None
    colour = commonest(new, EVERYWHERE)
    dark = new[colour]
    edge = (dark | old[colour]) & changed
    if edge.bit_count() < 2 * MIN_EDGE or 3 * dark.bit_count() < SIZE * SIZE:
        return None
    box = box_of(edge)
    scene, beyond = box.cells & ~dark & ~changed, EVERYWHERE ^ box.cells
    is_lit = scene.bit_count() > MIN_LIT * box.width * box.height
    is_ringed = 4 * (beyond & dark).bit_count() > 3 * beyond.bit_count()
    bearer = box.cells & changed & ~edge
    if not (is_lit and is_ringed and bearer) or sum(bool(plane & scene) for plane in new) < 3:
        return None
    span = max(max(box.width, box.height) for box in map(box_of, clusters(edge)))
    return colour if min(span - 1, box.width, box.height) >= MIN_EDGE else None


def with_view(views: tuple[View, ...], view: View) -> tuple[View, ...]:
    return (*(other for other in views[1 - MAX_VIEWS :] if other.origin != view.origin), view)


def stitch(views: tuple[View, ...], present: set[int]) -> Map:
    """Later views are drawn over earlier ones. Things with `present` ids are drawn only once."""
    xs, ys = zip(*(view.origin for view in views), strict=True)
    pixels = np.full((max(ys) - min(ys) + SIZE, max(xs) - min(xs) + SIZE), CLEAR, np.int8)

    def draw(view: View, skip: Cells) -> None:
        x, y = view.origin[0] - min(xs), view.origin[1] - min(ys)
        window = pixels[y : y + SIZE, x : x + SIZE]
        np.copyto(window, view.board.view(np.int8), where=~mask_of(skip))

    # Each pass leaves out more, so a doubtful cell shows only where no view knows better.
    draw(views[-1], 0)
    for view in views:
        draw(view, union([t.cells for t in view.movers if t.id in present], view.skip))
    for view in views:
        # A sprite's outline may have a wall's colour, and so be no part of its thing.
        draw(view, union([t.box.grown(1).cells for t in view.movers if t.id in present], view.skip))
    return Map(pixels, (min(xs), min(ys)))


def _lined_up(total: Vector, diff: Difference, hidden: Cells) -> Vector | None:
    """A sum of frames may miss a short one, so the ends decide where they overlap enough."""
    x, y = total
    if max(abs(x), abs(y)) > SIZE - SIZE // 4:
        return total
    shown = EVERYWHERE & ~hidden

    def errors(camera: Vector) -> int:
        dx, dy = -camera[0], -camera[1]
        overlap = shifted(shown, dx, dy) & shown
        return (overlap & ~agreeing(diff.old, diff.new, dx, dy)).bit_count()

    slips = sorted(range(-MAX_SLIP, MAX_SLIP + 1), key=abs)
    best = min([(x + slip, y) for slip in slips] + [(x, y + slip) for slip in slips], key=errors)
    return best if best != (0, 0) else None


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
    shown = EVERYWHERE & ~hidden
    changed = shown & ~agreeing(old, new, 0, 0)
    if not _is_widespread(changed):
        return None
    old_detail, detail = _detail(old), _detail(new)
    if (detail & changed).bit_count() < MIN_STIRRED * detail.bit_count():
        return None

    dark = darkness(old, new, changed)

    def score(camera: Vector) -> int:
        dx, dy = -camera[0], -camera[1]
        overlap = shifted(shown, dx, dy) & shown
        wrong = overlap & ~agreeing(old, new, dx, dy)
        allowed = MAX_UNEXPLAINED * (changed & overlap).bit_count()
        if (wrong & changed).bit_count() > 3 * allowed or not _is_widespread(changed & ~wrong):
            return 0
        if length(new, changed) - length(new, wrong) <= SCROLL:
            return 0
        if dark is not None:
            # A light that moves shifts its edge, and leaves the scene within it as it was.
            lit, was_lit = shown & ~new[dark], shown & ~old[dark]
            strays = wrong & lit & shifted(was_lit, dx, dy)
            if strays.bit_count() >= (changed & lit & was_lit).bit_count():
                return 0
        explained = (changed & overlap & ~wrong & detail).bit_count()
        # Pieces that slide together leave the rest behind, and nothing crosses the border.
        crossing = detail & ~overlap | old_detail & ~shifted(overlap, -dx, -dy)
        if not crossing & changed and (changed & ~overlap).bit_count() < SIZE // 8:
            if 4 * max(plane.bit_count() for plane in new) > 3 * SIZE * SIZE:
                return 0
            return explained - STRAY_PENALTY**2 * (wrong & detail).bit_count()
        wrong &= ~_followed(wrong, dx, dy)
        wrong &= ~_walker(wrong)
        if (wrong & changed).bit_count() > allowed:
            return 0
        return explained - STRAY_PENALTY * (wrong & detail).bit_count()

    if guess and score(guess) > 0:
        return guess
    scores = {camera: score(camera) for camera in _peaks(before, after)}
    best = max(scores, key=scores.__getitem__, default=None)
    return best if best and scores[best] > 0 else None


def _followed(wrong: Cells, dx: int, dy: int) -> Cells:
    """Where a piece that the camera follows is missed, and where it is found instead."""
    kept_in_view = wrong & shifted(wrong, -dx, -dy) & STAGE
    if not kept_in_view or kept_in_view.bit_count() > MAX_FOLLOWED**2:
        return 0
    box = box_of(max(clusters(kept_in_view), key=int.bit_count)).grown(1)
    return (
        box.cells | shifted(box.cells, dx, dy) if max(box.width, box.height) <= MAX_FOLLOWED else 0
    )


def _walker(wrong: Cells) -> Cells:
    """The two places of a piece that outran the camera, which stopped at the map's edge."""
    if wrong.bit_count() > MAX_FOLLOWED**2:
        return 0
    spots = [(box_of(spot), spot) for spot in sorted(clusters(wrong), key=int.bit_count)[-2:]]
    return union(spot for box, spot in spots if max(box.width, box.height) <= MAX_FOLLOWED)


def _detail(planes: Planes) -> Cells:
    """The cells, off the rim, that differ from the one to their right or below."""
    return _INNER & ~union([plane & plane >> 1 & plane >> SIZE for plane in planes if plane])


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
