"""Things on the board, and how they look."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray

from arena.types import SIZE
from vision.cells import Box, Cells, Mask, box_of, mask_of, shifted

type Layers = tuple[tuple[int, Cells], ...]
"""Colours, each with its cells."""

CLEAR = -1
# A patch of one colour over a tenth of the board is a floor or a wall, not a piece.
BACKDROP_SIZE = SIZE * SIZE // 10


@dataclass(frozen=True)
class Look:
    """Coloured cells, pushed into the top left corner."""

    layers: Layers

    @cached_property
    def cells(self) -> Cells:
        return sum(cells for _, cells in self.layers)

    @cached_property
    def box(self) -> Box:
        return box_of(self.cells)

    @cached_property
    def size(self) -> int:
        return self.cells.bit_count()

    @cached_property
    def colours(self) -> tuple[int, ...]:
        """The commonest first."""
        ranked = sorted(self.layers, key=lambda layer: -layer[1].bit_count())
        return tuple(colour for colour, _ in ranked)

    @cached_property
    def backdrop(self) -> bool:
        return len(self.layers) == 1 and self.size >= BACKDROP_SIZE

    @cached_property
    def kind(self) -> int:
        if self.backdrop:
            return self.colours[0]
        text = " ".join(f"{colour}:{cells:x}" for colour, cells in self.layers)
        return int.from_bytes(blake2b(text.encode(), digest_size=6).digest())

    @cached_property
    def middle(self) -> tuple[int, int]:
        """The cell of its own that is nearest to the middle of its box."""
        x, y = self.box.width // 2, self.box.height // 2
        if self.cells >> SIZE * y + x & 1:
            return x, y
        ys, xs = np.nonzero(mask_of(self.cells))
        nearest = np.argmin((xs - x) ** 2 + (ys - y) ** 2)
        return int(xs[nearest]), int(ys[nearest])

    @property
    def pixels(self) -> NDArray[np.int8]:
        """Its box as an array of colours, with CLEAR where it has no cell."""
        pixels = np.full((self.box.height, self.box.width), CLEAR, np.int8)
        for colour, cells in self.layers:
            pixels[self.box.of(mask_of(cells))] = colour
        return pixels


# Equal looks share one object, and so share their memory and their cached properties.
look_of = lru_cache(maxsize=8192)(Look)


@dataclass(frozen=True, slots=True)
class Thing:
    """A patch of one colour, or a sprite: patches that have been seen to move as one.

    `x, y` is the top left corner of its box. It has only the cells that can be seen.
    """

    id: int
    x: int
    y: int
    look: Look

    @property
    def box(self) -> Box:
        _, _, width, height = self.look.box
        return Box(self.x, self.y, self.x + width, self.y + height)

    @property
    def colour(self) -> int:
        """Its commonest colour."""
        return self.look.colours[0]

    @property
    def colours(self) -> tuple[int, ...]:
        return self.look.colours

    @property
    def size(self) -> int:
        return self.look.size

    @property
    def backdrop(self) -> bool:
        """Whether it is a large floor or wall."""
        return self.look.backdrop

    @property
    def kind(self) -> int:
        """Equal for things that look the same, in any process. Backdrops go by colour alone."""
        return self.look.kind

    @property
    def point(self) -> tuple[int, int]:
        """A cell of its own, to click."""
        x, y = self.look.middle
        return self.x + x, self.y + y

    @property
    def cells(self) -> Cells:
        return shifted(self.look.cells, self.x, self.y)

    @property
    def layers(self) -> Layers:
        return tuple((colour, shifted(cells, self.x, self.y)) for colour, cells in self.look.layers)

    @property
    def mask(self) -> Mask:
        """Its cells on the whole board, indexed `[y, x]`."""
        return mask_of(self.cells)

    def covers(self, x: int, y: int) -> bool:
        x, y = x - self.x, y - self.y
        return 0 <= x < SIZE and y >= 0 and bool(self.look.cells >> SIZE * y + x & 1)

    def __repr__(self) -> str:
        return f"Thing(id={self.id}, box={tuple(self.box)}, colours={self.colours})"


def thing_of(id: int, layers: Iterable[tuple[int, Cells]]) -> Thing:
    """The thing made of these coloured cells. At least one must be given."""
    merged: dict[int, Cells] = {}
    for colour, cells in layers:
        if cells:
            merged[colour] = merged.get(colour, 0) | cells
    x, y, _, _ = box_of(sum(merged.values()))
    corner = SIZE * y + x
    look = look_of(tuple((colour, merged[colour] >> corner) for colour in sorted(merged)))
    return Thing(id, x, y, look)
