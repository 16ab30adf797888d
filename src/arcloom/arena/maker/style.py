"""A game's looks: its colours, textures and gauges, and the painting of its backdrops."""

from collections.abc import Callable, Collection
from random import Random

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import binary_dilation

from arcloom.arena.maker.sprites import BODIES, FRAMES, padded, rows_of, sprite
from arcloom.arena.rules.model import Box, Mask, Picture
from arcloom.arena.types import SIZE

type Plane = NDArray[np.int64]

LIGHTNESS = (100, 82, 63, 43, 21, 0, 54, 70, 56, 60, 82, 88, 68, 32, 73, 51)  # CIE L*, by colour.
GREYS = range(6)
# Colours that pass for a lighter or darker shade of each.
SHADES = (
    (1, 10), (0, 2), (1, 3), (2, 4), (3, 5), (4,), (7, 15), (6,),
    (13, 12), (10,), (9, 0), (12,), (11, 8), (4, 5), (11,), (7,),
)  # fmt: skip
GROUNDS = (0, 0, 0, 1, 1, 2, 2, 3, 3, 3, 4, 4, 4, 4, 5, 5, 5, 5, 9, 10, 10, 12, 13, 15, 11)
FAINT = (15, 12)  # A hue this close in lightness to a coloured or a grey floor is used last.

# Each takes the pixel's place from the grid's corner, and the grid's pitch.
TEXTURES: dict[str, Callable[[Plane, Plane, int], Mask]] = {
    "plain": lambda x, y, n: x != x,
    "lines": lambda x, y, n: (x % n == 0) | (y % n == 0),
    "chequer": lambda x, y, n: (x // n + y // n) % 2 == 0,
    "dots": lambda x, y, n: (x % n == n // 2) & (y % n == n // 2),
    "stripes": lambda x, y, n: y // n % 2 == 0,
    "speckle": lambda x, y, n: (x * x * 7 + y * y * 13 + x * y * 5 + x * 3) % 23 == 0,
    "studs": lambda x, y, n: (x % n > 0) & (x % n < n - 1) & (y % n > 0) & (y % n < n - 1),
    "bricks": lambda x, y, n: (y % 3 == 2) | ((x + y // 3 * 3) % 6 == 0),
    "hatch": lambda x, y, n: (x + y) % 4 == 0,
    "waves": lambda x, y, n: (y + x // 2 % 2) % 6 == 0,
}
FLOORS = ("plain", "plain", "plain", "lines", "chequer", "dots", "stripes", "speckle", "studs")
WALLS = ("plain",) * 5 + ("speckle", "bricks", "hatch", "waves", "dots", "lines")
EDGES = ("bare", "bare", "outline", "outline", "shadow", "ragged", "slab", "double")
METERS = ("edge", "edge", "edge", "short", "digits", "pips", "unmetered")
LOOKS = frozenset((*TEXTURES, *EDGES, *METERS))
SIDES = ("top", "bottom", "left", "right")


class Style:
    """`area` is the part of the board that gauges and panels have left for play."""

    def __init__(self, rng: Random, looks: Collection[str]) -> None:
        def pick(options: tuple[str, ...]) -> str:
            return rng.choice([option for option in options if option in looks])

        self.rng = rng
        self.floor = rng.choice(GROUNDS)
        self.wall = rng.choice([c for c in GROUNDS if _apart(c, self.floor) >= 18])
        self.floor_texture, self.wall_texture = pick(FLOORS), pick(WALLS)
        self.edge, self.meter = pick(EDGES), pick(METERS)
        self.floor_shade = self._shade(self.floor, self.wall)
        self.wall_shade = self._shade(self.wall, self.floor)
        if self.floor not in GREYS and self.floor_texture in ("lines", "studs", "stripes"):
            self.floor_texture = pick(("plain", "dots"))  # Two strong hues would drown the sprites.
        rims = [c for c in (*GREYS, 9) if c != self.wall and _apart(c, self.floor) >= 30]
        self.rim = rng.choice(rims or [self.wall])
        self.accent = 0 if LIGHTNESS[self.floor] < 50 else 5
        spent = {self.floor, self.wall, self.floor_shade, self.accent}
        hues = [c for c in rng.sample(range(6, 16), 10) if c not in spent]
        faint = [
            c for c in hues if c == self.rim or _apart(c, self.floor) < FAINT[self.floor in GREYS]
        ]
        greys = [c for c in GREYS if c not in spent and _apart(c, self.floor) > 30]
        self._inks = [c for c in hues if c not in faint] + greys + faint
        self._bodies = rng.sample(BODIES, len(BODIES))
        self._frames = rng.sample(FRAMES, len(FRAMES))
        self.area: Box = (0, 0, SIZE, SIZE)
        self.gauges: list[str] = []
        self._add_meter()

    def _shade(self, colour: int, unlike: int) -> int:
        return self.rng.choice([c for c in SHADES[colour] if c != unlike] or [colour])

    def ink(self, on_accent: bool = False) -> int:
        """A colour that stands out from the floor. None comes twice until all have come."""
        clear = [c for c in self._inks[:5] if on_accent and _apart(c, self.accent) >= 35]
        self._inks.append(self._inks.pop(self._inks.index((clear or self._inks)[0])))
        return self._inks[-1]

    def dull(self) -> int:
        """The grey nearest to the floor that is neither floor nor wall."""
        spent = (self.floor_shade, self.wall, self.accent)
        greys = [c for c in GREYS if c not in spent and _apart(c, self.floor) > 12]
        grey = min(greys or [self.accent], key=lambda c: _apart(c, self.floor))
        self._inks = [c for c in self._inks if c != grey]
        return grey

    def frame(self) -> str:
        return _next_of(self._frames)

    def token(self, side: int, colour: int, small: bool = False) -> Picture:
        """A picture of an outline that this game hasn't used yet."""
        inner = side - 2 if side > (4 if small else 6) else side
        detail = self.rng.choice(("", "core", "core", "glint")) if inner > 3 else ""
        return padded(sprite(_next_of(self._bodies), inner, colour, detail, self.accent), side)

    def take(self, thickness: int, sides: tuple[str, ...] = SIDES) -> Box:
        """Cuts a strip off the area, on whichever axis has more to spare."""
        x0, y0, x1, y1 = self.area
        roomier = SIDES[:2] if y1 - y0 > x1 - x0 else SIDES[2:] if y1 - y0 < x1 - x0 else SIDES
        strip, self.area = {
            "top": ((x0, y0, x1, y0 + thickness), (x0, y0 + thickness, x1, y1)),
            "bottom": ((x0, y1 - thickness, x1, y1), (x0, y0, x1, y1 - thickness)),
            "left": ((x0, y0, x0 + thickness, y1), (x0 + thickness, y0, x1, y1)),
            "right": ((x1 - thickness, y0, x1, y1), (x0, y0, x1 - thickness, y1)),
        }[self.rng.choice([side for side in sides if side in roomier] or sides)]
        return strip

    def gauge(self, style: str, shows: str, colour: int | None = None) -> None:
        """Finds room for a gauge, whose style may also be `edge` or `short`, both bars."""
        rng = self.rng
        visible = [c for c in range(16) if _apart(c, self.wall) > 20]
        on = rng.choice(visible) if colour is None or colour == self.wall else colour
        off = rng.choice([c for c in (*GREYS, self.wall) if _apart(c, on) > 20])
        if style == "digits":
            x0, y0, x1, _ = self.take(7, SIDES[:2])
            left = rng.choice((x0 + 1, (x0 + x1) // 2 - 6, x1 - 12))
            box = left, y0 + 1, left + 11, y0 + 6
        elif style == "edge":
            box = self.take(rng.choice((1, 1, 2)))
        else:
            x0, y0, x1, y1 = self.take(4)
            before, after = rng.randint(1, 12), rng.randint(1, 12)
            flat = x1 - x0 > y1 - y0
            box = (x0 + before, y0 + 1, x1 - after, y1 - 1)
            box = box if flat else (x0 + 1, y0 + before, x1 - 1, y1 - after)
        word = style if style in ("digits", "pips") else "bar"
        way = " backwards" if word != "digits" and rng.random() < 0.35 else ""
        self.gauges.append(f"{word} {' '.join(map(str, box))} colours {on} {off}{way}: {shows}")

    def _add_meter(self) -> None:
        if self.meter == "pips":
            self.gauge("pips", "((limit - steps) * 12 + limit - 1) // limit, 12")
        elif self.meter != "unmetered":
            fills = self.meter != "digits" and self.rng.random() < 0.2
            self.gauge(self.meter, "steps, limit" if fills else "limit - steps, limit")
        if self.meter in ("edge", "unmetered") and self.rng.random() < 0.25:
            self.gauge("pips", "stage, stages")

    def limit(self, baseline: int) -> int:
        """Actions allowed on a level: room to try things, but not to wander."""
        return 0 if self.meter == "unmetered" else (baseline * 5 // 2 + 27) // 8 * 8

    def backdrop(self, floor: Mask, origin: tuple[int, int], pitch: int) -> Picture:
        height, width = floor.shape
        x, y = np.meshgrid(np.arange(width) - origin[0], np.arange(height) - origin[1])
        walls = TEXTURES[self.wall_texture](x, y, pitch)
        if self.edge in ("slab", "double"):
            walls &= binary_dilation(floor, np.ones((3, 3)), pitch)
        pixels = np.where(walls, self.wall_shade, self.wall).astype(np.int8)
        near = binary_dilation(floor, np.ones((3, 3)))
        match self.edge:
            case "outline":
                pixels[near] = self.rim
            case "double":
                pixels[binary_dilation(near)] = self.rim
                pixels[near] = self.wall
            case "slab":
                pixels[binary_dilation(near, iterations=2)] = self.rim
            case "shadow":
                pixels[np.roll(floor, (1, 1), (0, 1)) | np.roll(floor, (2, 1), (0, 1))] = self.rim
            case "ragged":
                pixels[near | (binary_dilation(near) & ((x * x + y * 3 + x * y) % 5 < 2))] = (
                    self.rim
                )
        marked = TEXTURES[self.floor_texture](x, y, pitch)
        pixels[floor] = np.where(marked, self.floor_shade, self.floor)[floor]
        return pixels


def backdrop_lines(pixels: Picture) -> list[str]:
    return [f"backdrop {row}" for row in rows_of(pixels)]


def _apart(one: int, other: int) -> int:
    return abs(LIGHTNESS[one] - LIGHTNESS[other])


def _next_of[T](deck: list[T]) -> T:
    deck.append(deck.pop(0))
    return deck[-1]
