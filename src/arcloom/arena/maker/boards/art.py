"""The pictures of a tile game, and the panels that show its model and its legend."""

from collections.abc import Sequence
from random import Random

import numpy as np

from arcloom.arena.maker.boards.puzzle import REACHES, Cell
from arcloom.arena.maker.sprites import glyphs, inked, kind, over, padded, place, sprite
from arcloom.arena.maker.style import Style
from arcloom.arena.rules.model import TINT, Box, Picture

VALUES = 5  # The most that a tile can take.
SWATCH = 4  # The pitch of the model.


class Art:
    """A value shows as a colour, as a colour with a glyph, or as the way that a shape is turned."""

    def __init__(self, rng: Random, style: Style, pitch: int, turned: bool) -> None:
        self.style, self.pitch = style, pitch
        self.side = side = pitch - rng.choice((1, 2) if pitch < 9 else (2, 3))
        self.colours = [style.ink(on_accent=turned) for _ in range(VALUES)]
        body = rng.choice(("square", "square", "disc"))
        detail = rng.choice(("", "", "corners", "ring", "glint", "cap"))
        faces = [sprite(body, side, c, detail, style.accent) for c in self.colours]
        self.swatches = [sprite("square", 3, colour) for colour in self.colours]
        if turned:
            (glyph,) = glyphs(rng, 3, 1, lopsided=True)
            scale = np.ones((max((side - 1) // 3, 1),) * 2, bool)
            masks = [np.rot90(glyph, -n) for n in range(VALUES)]
            ink, ground = self.colours[0], style.accent
            faces = [padded(inked(np.kron(m, scale), ink, ground), side, ground) for m in masks]
            self.swatches = [inked(mask, ink) for mask in masks]
        elif side > 6 and rng.random() < 0.4:
            marks = [padded(inked(g, style.accent), side) for g in glyphs(rng, side - 4, VALUES)]
            faces = [
                over(m, sprite(body, side, c)) for m, c in zip(marks, self.colours, strict=True)
            ]
        self.faces = [padded(face, pitch) for face in faces]
        self.symbols = [inked(glyph, style.accent) for glyph in glyphs(rng, 3, VALUES)]
        self.marker = style.ink()

    def button(self, name: str, colour: int) -> Picture:
        return padded(sprite(name, 5 if self.side > 4 else self.side, colour), self.pitch)

    def badge(self, reach: str) -> Picture:
        """A small map of the tiles that change."""
        mask = np.array([[REACHES[reach][1](x, y) for x in (1, 0, 1)] for y in (1, 0, 1)])
        return padded(inked(mask, self.style.floor, self.style.accent), self.pitch)

    def frame(self, name: str, colour: int) -> Picture:
        return sprite(name, self.pitch, colour)

    def kinds(self) -> list[str]:
        return [
            kind("swatch fixed", *self.swatches),
            kind("symbol fixed", *self.symbols),
            kind("plate fixed", sprite("square", 1, TINT)),
        ]

    def panels(
        self, box: Box, model: dict[Cell, int], code: Sequence[int] | None, rng: Random
    ) -> list[str]:
        """The model, in symbols if there is a `code` from values to them, and then the legend."""
        x0, y0, x1, y1 = box
        wide, high = (SWATCH * (max(cell[n] for cell in model) + 1) + 1 for n in (0, 1))
        entries = rng.sample(range(len(code)), len(code)) if code else []
        flat = x1 - x0 > y1 - y0
        rows = min(len(entries), (y1 - y0 - 3) // 5) if flat else len(entries)
        key_wide, key_high = (12 * -(-len(entries) // rows), 5 * rows) if code else (0, 0)
        if flat:
            x, y = (x0 + x1 - wide - key_wide - 4 * bool(code)) // 2, (y0 + y1 - high) // 2
            key_x, key_y = x + wide + 4, (y0 + y1 - key_high) // 2
        else:
            x, y = (x0 + x1 - wide) // 2, (y0 + y1 - high - key_high - 4 * bool(code)) // 2
            key_x, key_y = (x0 + x1 - 11) // 2, y + high + 4
        lines = [
            self._plate(x - 1, y - 1, wide + 2, high + 2, self.style.rim),
            self._plate(x, y, wide, high),
        ]
        for (column, row), value in model.items():
            name, look = ("symbol", code[value]) if code else ("swatch", value)
            lines.append(place(name, x + 1 + SWATCH * column, y + 1 + SWATCH * row, look=look))
        for number, value in enumerate(entries):
            x, y = key_x + 12 * (number // rows), key_y + 5 * (number % rows)
            lines += [self._plate(x, y, 11, 5), self._plate(x + 5, y + 2, 1, 1, self.style.rim)]
            lines.append(place("symbol", x + 1, y + 1, look=code[value] if code else 0))
            lines.append(place("swatch", x + 7, y + 1, look=value))
        return lines

    def _plate(self, x: int, y: int, w: int, h: int, colour: int | None = None) -> str:
        return place("plate", x, y, w=w, h=h, colour=self.style.floor if colour is None else colour)
