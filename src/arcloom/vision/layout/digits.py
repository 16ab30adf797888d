"""Reads numbers that are drawn in digits.

A glyph is compared after each run of equal rows or columns is cut to one, so a font is known at any
scale, and a blocky one at any size and weight of stroke.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from arcloom.arena.types import SIZE
from arcloom.vision.objects.cells import Box, Cells, Mask, box_of, mask_of, union

# No font is legible below five rows, and the tallest are 7 rows at three times the scale.
MIN_HEIGHT, MAX_HEIGHT = 5, 21
MAX_DIGITS = 6
SLASH = "/"

# The usual ways to draw each digit on 3x5, 4x5 to 4x7 and 5x7 cells, with rows as hex numbers.
_FONTS = {
    "0": "75557 25552 35556 65553 69996 69bd96 6bd96",
    "1": "11111 26227 62227 26222 62222 13111 31111 2622227 26a22f",
    "2": "71747 61247 61347 25247 71247 e168f e1687 69124f 6924f e124f f1687 69168f",
    "3": "71717 71317 61216 61616 71216 61316 e161e e171e f171f 692196 6916196 69296 f2196",
    "4": "55711 45711 45722 13571 55311 99f11 aaf22 26af2 8af22 359f1 1359f1 99711",
    "5": "74717 74616 74716 34616 f8e1e f8e196 f8f1e",
    "6": "74757 34757 44757 34652 24652 34756 68e96 78e96 248e96 698e96",
    "7": "71111 71222 71244 71122 75111 f1244 f1248 f1222",
    "8": "75757 25252 35756 75257 69696",
    "9": "75717 75716 75711 25316 25312 35716 69716 6971e 697124 697196",
}
_WIDE_FONTS = {
    "0": "0e11131519110e 0e1111110e 0e1315190e 0e1115110e",
    "1": "040c040404040e 040c14041f 040c041f",
    "2": "0e11010204081f 0e11010608101f 0e11010e101f 0e1102041f 1e010e101f 0e1106081f",
    "3": "1f02040201110e 0e11010601110e 1e01010e01011e 1f01020601110e 1e0106011e 0e1106110e",
    "4": "02060a121f0202 11111f0101 12121f0202 060a121f02 030509111f01",
    "5": "1f101e0101110e 1f10101e01011e 1f101e011e",
    "6": "0608101e11110e 0e10101e11110e 0e11101e11110e 0708101e11110e 0f101e110e",
    "7": "1f010204080808 1f0102040810 1f01020404",
    "8": "0e11110e11110e",
    "9": "0e11110f01020c 0e11110f01010e 0e11110f01110e 0e11110f01021c 0e110f011e",
}


@dataclass(frozen=True, slots=True)
class Word:
    """Glyphs of one colour and height, side by side. `value` is None unless all are digits."""

    box: Box
    colour: int
    value: int | None
    plain: bool
    """Whether it can hardly be anything but a number, as a lone ring, rod or hook can."""


def words_among(colour: int, shapes: list[Cells]) -> Iterator[Word]:
    """`shapes` are the islands of one colour. A slash parts two words."""
    glyphs = [(box, cells) for cells in shapes if _is_glyph_sized(box := box_of(cells))]
    row: list[tuple[Box, str]] = []
    for box, cells in sorted(glyphs, key=lambda glyph: (glyph[0].y0, glyph[0].y1, glyph[0].x0)):
        sign = _sign(cells >> SIZE * box.y0 + box.x0)
        if row and (sign == SLASH or not _follows(row[-1][0], box)):
            yield _word(colour, row)
            row = []
        if sign != SLASH:
            row.append((box, sign))
    if row:
        yield _word(colour, row)


def _is_glyph_sized(box: Box) -> bool:
    return MIN_HEIGHT <= box.height <= MAX_HEIGHT and box.width <= box.height


def _follows(left: Box, right: Box) -> bool:
    """A narrow 1 leaves the rest of its place empty."""
    slack = sum(max(0, 3 * left.height // 5 - box.width) for box in (left, right))
    level = (left.y0, left.y1) == (right.y0, right.y1)
    return level and right.x0 - left.x1 <= 2 * left.height // 5 + slack


def _word(colour: int, row: list[tuple[Box, str]]) -> Word:
    box, text = box_of(union(box.cells for box, _ in row)), "".join(sign for _, sign in row)
    value = int(text) if text.isdigit() and len(text) <= MAX_DIGITS else None
    plain = bool(set(text) - set("017")) or len(set(text)) > 1
    return Word(box, colour, value, value is not None and plain)


@lru_cache(maxsize=512)
def _sign(cells: Cells) -> str:
    """The digit or slash that these cells, pushed into the corner, show; or else `?`."""
    box = box_of(cells)
    mask = box.of(mask_of(cells))
    if mask.all():
        return "1" if 3 * box.width <= box.height else "?"
    sign = _SIGNS.get(_skeleton(mask), "?")
    # A square ring or corner is a piece.
    return "?" if box.width == box.height and sign in "07" else sign


def _skeleton(mask: Mask) -> bytes:
    for _ in range(2):
        mask = mask[np.r_[True, (mask[1:] != mask[:-1]).any(axis=1)]].T
    return bytes(mask.shape) + mask.tobytes()


def _drawn(rows: list[int]) -> Mask:
    mask: Mask = np.array(rows)[:, None] >> np.arange(max(rows).bit_length())[::-1] & 1 > 0
    return mask[:, : mask.shape[1] - int(mask.any(axis=0)[::-1].argmax())]


_SIGNS = {
    **{_skeleton(np.eye(side, dtype=bool)[::-1]): SLASH for side in (3, 4, 5)},
    **{
        _skeleton(_drawn([int(row, 16) for row in glyph])): digit
        for digit, glyphs in _FONTS.items()
        for glyph in glyphs.split()
    },
    **{
        _skeleton(_drawn(list(bytes.fromhex(glyph)))): digit
        for digit, glyphs in _WIDE_FONTS.items()
        for glyph in glyphs.split()
    },
}
