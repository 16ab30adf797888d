"""Percepts as PNG pictures."""

import io
from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from arena.types import Board
from vision.palette import PALETTE, Palette
from vision.percept import Percept


def board_png(
    percept: Percept,
    before: Board | None = None,
    names: Mapping[int, str] | None = None,
    palette: Palette = PALETTE,
) -> bytes:
    return grid_png(percept.board, palette)


def grid_png(array: ArrayLike, palette: Palette = PALETTE) -> bytes:
    image = Image.fromarray(np.asarray(array, np.uint8).repeat(8, 0).repeat(8, 1))
    image.putpalette([value for colour in palette for value in colour])
    image.save(file := io.BytesIO(), "PNG")
    return file.getvalue()
