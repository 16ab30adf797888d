"""Draws grids of cells, with axes, outlines and text, as palette images."""

import io
from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from arcloom.vision.objects.cells import COLOURS, Mask, Vector
from arcloom.vision.pictures.palette import Palette

type Pixels = NDArray[np.uint8]

# Inks that follow the 16 colours of the game. No palette comes near the last three.
WHITE, BLACK, PAPER, UNSEEN, HIGHLIGHT = range(COLOURS, COLOURS + 5)
_INKS = ((255, 255, 255), (0, 0, 0), (236, 230, 214), (24, 52, 48), (0, 255, 200))
TEXT_HEIGHT = 11
MARGIN = 24
# Axis numbers stand at least this many pixels apart.
_NUMBER_ROOM = 22


class Canvas:
    """A grid of cells `scale` pixels wide, with numbered axes along its top and left."""

    def __init__(self, cells: NDArray[np.integer], scale: int, corner: Vector = (0, 0)) -> None:
        self.scale = scale
        self.pixels = _rulers(*cells.shape, scale, corner).copy()
        self.grid = self.pixels[MARGIN - 6 : -6, MARGIN:-6]
        inks = np.where((cells < 0) | (cells >= COLOURS), UNSEEN, cells).astype(np.uint8)
        self.grid.reshape(len(cells), scale, -1)[:] = inks.repeat(scale, axis=1)[:, None]

    def ring(self, mask: Mask) -> None:
        """Line the outside of the mask's border, in mint, so that all of it stays in view."""
        sides = np.zeros((4, *mask.shape), bool)
        sides[0, 1:], sides[1, :-1] = mask[:-1], mask[1:]
        sides[2, :, 1:], sides[3, :, :-1] = mask[:, :-1], mask[:, 1:]
        self.line_sides(list(sides & ~mask), np.full(mask.shape, HIGHLIGHT, np.uint8))

    def line_sides(self, sides: Sequence[Mask], inks: Pixels, *, dotted: bool = False) -> None:
        """Line the top, bottom, left and right of the cells in each of four masks."""
        height, width = inks.shape
        blocks = self.grid.reshape(height, self.scale, width, self.scale)
        along = np.s_[:: 2 if dotted else 1]
        places = (np.s_[:1], along), (np.s_[-1:], along), (along, np.s_[:1]), (along, np.s_[-1:])
        for side, (rows, columns) in zip(sides, places, strict=True):
            ys, xs = np.divmod(np.flatnonzero(side), width)
            blocks[ys, rows, xs, columns] = inks[ys, xs, None, None]


@lru_cache(maxsize=8)
def _rulers(height: int, width: int, scale: int, corner: Vector) -> Pixels:
    """An empty frame with its numbered axes."""
    pixels = np.full((height * scale + MARGIN, width * scale + MARGIN + 6), PAPER, np.uint8)
    pixels[MARGIN - 7 : -5, MARGIN - 1 : -5] = BLACK
    every = next(n for n in (1, 2, 4, 8, 16, 32, 64) if n * scale >= _NUMBER_ROOM)
    for column in range(-corner[0] % every, width, every):
        x, text = MARGIN + column * scale + scale // 2, str(corner[0] + column)
        pixels[MARGIN - 10 : MARGIN - 6, x] = BLACK
        write(pixels, text, x - text_width(text) // 2, 2, BLACK)
    for row in range(-corner[1] % every, height, every):
        y, text = MARGIN - 6 + row * scale + scale // 2, str(corner[1] + row)
        pixels[y, MARGIN - 4 : MARGIN] = BLACK
        write(pixels, text, MARGIN - 5 - text_width(text), y - TEXT_HEIGHT // 2, BLACK)
    return pixels


@cache
def contrasting(palette: Palette) -> Pixels:
    """For each colour, the ink that reads best on it."""
    brightness = np.array(palette) @ (0.299, 0.587, 0.114)
    return np.array([BLACK if value > 128 else WHITE for value in brightness], np.uint8)


def write(pixels: Pixels, text: str, x: int, y: int, ink: int | np.uint8) -> None:
    """With its top left corner at x, y, cut to the picture."""
    x, y, glyphs = max(x, 0), max(y, 0), _glyphs(text)
    window = pixels[y : y + glyphs.shape[0], x : x + glyphs.shape[1]]
    window[glyphs[: window.shape[0], : window.shape[1]]] = ink


def text_width(text: str) -> int:
    return int(_glyphs(text).shape[1])


def sheet(panels: Sequence[tuple[str, Canvas]], columns: int) -> Pixels:
    """Panels of one size in rows, each under its caption."""
    height, width = panels[0][1].pixels.shape
    height += TEXT_HEIGHT + 4
    rows = -(-len(panels) // columns)
    pixels = np.full((rows * height, min(columns, len(panels)) * width), PAPER, np.uint8)
    for index, (caption, canvas) in enumerate(panels):
        y, x = index // columns * height, index % columns * width
        pixels[y + TEXT_HEIGHT + 4 : y + height, x : x + width] = canvas.pixels
        write(pixels, caption, x + MARGIN, y + 3, BLACK)
    return pixels


def image(pixels: Pixels, palette: Palette) -> Image.Image:
    picture = Image.fromarray(pixels)
    picture.putpalette([value for colour in (*palette, *_INKS) for value in colour])
    return picture


def png(pixels: Pixels, palette: Palette) -> bytes:
    file = io.BytesIO()
    image(pixels, palette).save(file, "PNG", compress_level=2)
    return file.getvalue()


@cache
def _font() -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default_imagefont()


@lru_cache(maxsize=2048)
def _glyphs(text: str) -> Mask:
    # The built-in bitmap font has Latin-1 only.
    text = text.encode("latin-1", "replace").decode("latin-1")
    stamp = Image.new("1", (max(1, int(_font().getlength(text))), TEXT_HEIGHT))
    ImageDraw.Draw(stamp).text((0, 0), text, fill=1, font=_font())
    return np.array(stamp)
