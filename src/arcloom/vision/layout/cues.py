"""What speaks for each lattice, which is a pitch with an offset along each axis.

Each cue is worked out for all 3,306 lattices at once. None counts plain cells, or many copies of
one thing in full, since a floor's texture would then outvote the rooms and the pieces.
"""

from collections import Counter
from collections.abc import Sequence
from math import sqrt

import numpy as np
from numpy.typing import NDArray

from arcloom.arena.types import SIZE
from arcloom.vision.layout.picture import BLANK, MAX_PITCH, PITCHES, Picture
from arcloom.vision.objects.cells import Box

type Cue = NDArray[np.floating]
type Counts = NDArray[np.integer]

# One kind of edge, corner or patch counts for no more than this many copies.
MAX_VOTES = 5
# The share of its bits that a line costs which is out of step with the others of its kind.
OUT_OF_STEP = 0.6
# A piece counts in full if it has this many cells, and is this share of a tile wide.
LARGE, WIDE = 36, 0.7
# A piece of several tiles may leave this many cells of them spare, half on each side.
MAX_SPARE = 4
# What a piece counts for if its middle is this near the border, as a display's is.
OUTLYING, RIM = 0.4, 8
# And if it is up to a cell before or after its tile's middle. Halves are mostly rounded down.
_BY_SLANT = np.array([0, 0.9, 1, 0.5, 0], np.float32)

# The pitch and offset of each ruling: the lines of a lattice along one axis.
_PITCH, _OFFSET = np.array([(pitch, offset) for pitch in PITCHES for offset in range(pitch)]).T
_FIRSTS = np.flatnonzero(_OFFSET == 0)
_RULINGS = [slice(first, first + pitch) for first, pitch in zip(_FIRSTS, PITCHES, strict=True)]
_ON_LINE = np.arange(SIZE) % _PITCH[:, None] == _OFFSET[:, None]
_LINES = np.packbits(_ON_LINE, axis=1).view(np.uint64).ravel()
_DOWN, _ACROSS = np.nonzero(_PITCH[:, None] == _PITCH)

PITCH, X, Y = _PITCH[_ACROSS], _OFFSET[_ACROSS], _OFFSET[_DOWN]
"""Of each lattice."""
_BITS = np.log2(PITCH)
# For each place and ruling, the cells since the last line and until the next.
_BEFORE = ((np.arange(SIZE + 1)[:, None] - _OFFSET) % _PITCH).astype(np.int16)
_AFTER = (-_BEFORE % _PITCH).astype(np.int16)


def cues_of(picture: Picture) -> dict[str, Cue]:
    edges = _edges(picture.board), _edges(picture.board.T)
    kinds, xs, ys = _corners(picture.board)
    rulings = [_by_ruling(*marks) for marks in edges]
    shares = [_ON_LINE @ np.bincount(at, minlength=SIZE) / (len(at) + 1) for _, at in edges]
    return {
        "edges in step": _in_step(rulings),
        "corners in step": _in_step([_by_ruling(kinds, xs), _by_ruling(kinds, ys)]),
        "edges on lines": _summed(shares) - 2 / PITCH,
        "kinds only on lines": _summed([_only_on_lines(*each) for each in rulings]) * _BITS,
        **_seating(*_pieces(picture)),
    }


def sameness(picture: Picture, pitch: int) -> Cue:
    """For each lattice of one pitch, how few kinds of tile it has beside the others.

    Tiles are of a kind if they hold the same colours, so a texture need not repeat with them.
    """
    count = SIZE // pitch + 2
    seen = np.zeros((count * pitch + pitch - 1,) * 2, np.uint16)
    seen[pitch : pitch + SIZE, pitch : pitch + SIZE] = picture.bits
    side = 1
    while step := min(side, pitch - side):
        seen = seen[step:] | seen[:-step]
        seen, side = seen[:, step:] | seen[:, :-step], side + step
    tiles = seen.reshape(count, pitch, count, pitch).transpose(1, 3, 0, 2).reshape(pitch**2, -1)
    tiles = np.sort(tiles, axis=1)
    kinds = (tiles[:, 1:] != tiles[:, :-1]).sum(axis=1) + 3
    fewer: Cue = np.log(kinds.mean() / kinds)
    return fewer


def _summed(axes: Sequence[Cue] | Cue) -> Cue:
    """From a cue for each ruling along each axis."""
    cue: Cue = axes[0][_ACROSS] + axes[1][_DOWN]
    return cue


def _edges(board: NDArray[np.uint16]) -> tuple[Counts, Counts]:
    """The colours and the x of each upright one. A slanting one has no two cells in line."""
    left, right = board[:, :-1], board[:, 1:]
    kinds = np.where((left != right) & ((left | right) < BLANK), left * BLANK + right, 0)
    ys, xs = np.nonzero((kinds[1:] == kinds[:-1]) & (kinds[1:] > 0))
    return kinds[ys, xs], xs + 1


def _corners(board: NDArray[np.uint16]) -> tuple[Counts, Counts, Counts]:
    a, b, c, d = board[:-1, :-1], board[:-1, 1:], board[1:, :-1], board[1:, 1:]
    ys, xs = np.nonzero(((a != b) | (c != d)) & ((a != c) | (b != d)) & ((a | b | c | d) < BLANK))
    return (a << 12 | b << 8 | c << 4 | d)[ys, xs], xs + 1, ys + 1


def _by_ruling(kinds: Counts, places: Counts) -> tuple[Counts, Counts]:
    """For each kind, how many lines of the board show it, and how many of each ruling's do."""
    known, rows = np.unique(kinds, return_inverse=True)
    lines = np.zeros((len(known), SIZE), bool)
    lines[rows, places] = True
    packed = np.packbits(lines, axis=1).view(np.uint64)
    return np.bitwise_count(packed), np.bitwise_count(packed & _LINES)


def _in_step(axes: list[tuple[Counts, Counts]]) -> Cue:
    """How well like lines keep step with each pitch, along the axis where they do so less.

    Outlines and shadows don't lie on the tiles' edges, but they do recur with them.
    """
    votes = []
    for counts, ruled in axes:
        most = np.maximum.reduceat(ruled, _FIRSTS, axis=1)
        each = (most - 1 - OUT_OF_STEP * (counts - most)).clip(0)
        votes.append((each * np.minimum(1, MAX_VOTES / counts)).sum(axis=0))
    cue: Cue = np.sqrt(np.minimum(*votes)[PITCH - PITCHES.start] * _BITS)
    return cue


def _only_on_lines(counts: Counts, ruled: Counts) -> Cue:
    """Any enlarged picture has these, tiled or not, and they raise the other cues too far."""
    votes: Cue = ((ruled == counts) * np.minimum(counts, MAX_VOTES)).sum(axis=0)
    return votes / sqrt(len(counts) + 1)


def _pieces(picture: Picture) -> tuple[list[Box], list[float]]:
    """Boxes and what each counts for: the shapes on the ground, and each patch."""
    patches = [
        patch
        for patch in picture.patches
        if patch.size > 2 and min(size := patch.look.box[2:]) > 1 and max(size) <= MAX_PITCH
    ]
    copies = Counter(patch.colour for patch in patches)
    boxes = [box for box, _ in picture.shapes] + [patch.box for patch in patches]
    weights = [min(1, cells.bit_count() / LARGE) for _, cells in picture.shapes]
    weights += [min(1, p.size / LARGE) * min(1, MAX_VOTES / copies[p.colour]) for p in patches]
    return boxes, weights


def _seating(boxes: list[Box], worth: list[float]) -> dict[str, Cue]:
    """How many pieces sit in the middle of a tile, span whole tiles, and are cut."""
    edges = np.array(boxes, np.int16).reshape(-1, 2, 2).T
    starts, ends = edges[:, :1], edges[:, 1:]
    is_inland = (abs(starts + ends - SIZE) < SIZE - 2 * RIM).all(axis=(0, 1))
    weights = (np.where(is_inland, 1, OUTLYING) * worth).astype(np.float32)
    weights /= np.sqrt(weights.sum() + 1 / 2)
    # Indexed by axis, ruling and piece.
    before, after = _BEFORE[starts[:, 0]], _AFTER[ends[:, 0]]
    lengths, pitch = (ends - starts).swapaxes(1, 2), _PITCH.astype(np.int16)
    fits = before + lengths <= pitch
    fill = np.minimum(1, lengths / np.float32(WIDE * _PITCH)) ** 2
    centred = fill * fits * _BY_SLANT[np.clip(before - after, -2, 2) + 2]
    spans = ~fits & (before + after == 0)
    spills = (abs(before - after) <= 1) & (before + after <= np.minimum(MAX_SPARE, pitch // 2))
    # `einsum`, because `@` would wake threads that then spin for longer than all of this takes.
    spanning, cut = np.einsum("n,kanr->kar", weights, np.array([spans, ~(fits | spans | spills)]))
    across, down = centred[0] * weights[:, None], centred[1]
    pairs = [np.einsum("nx,ny->yx", across[:, own], down[:, own]).ravel() for own in _RULINGS]
    return {
        "pieces centred": np.concatenate(pairs) * _BITS,
        "pieces spanning tiles": _summed(spanning) * _BITS,
        "pieces cut": _summed(cut),
    }
