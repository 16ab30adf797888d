"""Things on the board, and how they look."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property, lru_cache
from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray

from arcloom.arena.types import SIZE, Board
from arcloom.vision.objects.cells import (
    EVERYWHERE,
    Box,
    Cells,
    Mask,
    Planes,
    Vector,
    box_of,
    by_colour,
    cells_of,
    islands,
    mask_of,
    patches,
    points,
    shifted,
)

type Layers = tuple[tuple[int, Cells], ...]
"""Colours, each with its cells."""

CLEAR = -1
# A patch of one colour over a tenth of the board is a floor or a wall, not a piece.
BACKDROP_SIZE = SIZE * SIZE // 10
# The longest side of what a player takes in as one tile or sprite, with its outline.
SMALL = 9


class Turn(StrEnum):
    """The eight ways to lay a shape down."""

    NONE = ""
    RIGHT = "rotated 90 cw"
    LEFT = "rotated 90 ccw"
    HALF = "rotated 180"
    MIRRORED = "mirrored left-right"
    FLIPPED = "mirrored top-bottom"
    TRANSPOSED = "mirrored on the falling diagonal"
    ANTI_TRANSPOSED = "mirrored on the rising diagonal"

    def of[T: np.generic](self, array: NDArray[T]) -> NDArray[T]:
        swap_axes, y_step, x_step = _TURNS[self]
        return (array.T if swap_axes else array)[::y_step, ::x_step]

    def cells(self, cells: Cells) -> Cells:
        """Where they lie when the whole board is turned."""
        return cells_of(self.of(mask_of(cells))) if self else cells

    def box(self, box: Box) -> Box:
        """Likewise."""
        swap_axes, y_step, x_step = _TURNS[self]
        x0, y0, x1, y1 = (box.y0, box.x0, box.y1, box.x1) if swap_axes else box
        x0, x1 = (x0, x1) if x_step > 0 else (SIZE - x1, SIZE - x0)
        y0, y1 = (y0, y1) if y_step > 0 else (SIZE - y1, SIZE - y0)
        return Box(x0, y0, x1, y1)

    @property
    def inverse(self) -> "Turn":
        return {Turn.RIGHT: Turn.LEFT, Turn.LEFT: Turn.RIGHT}.get(self, self)


_TURNS = {
    Turn.NONE: (False, 1, 1),
    Turn.RIGHT: (True, 1, -1),
    Turn.LEFT: (True, -1, 1),
    Turn.HALF: (False, -1, -1),
    Turn.MIRRORED: (False, 1, -1),
    Turn.FLIPPED: (False, -1, 1),
    Turn.TRANSPOSED: (True, 1, 1),
    Turn.ANTI_TRANSPOSED: (True, -1, -1),
}


@dataclass(frozen=True)
class Look:
    """Coloured cells, pushed into the top left corner."""

    layers: Layers
    cells: Cells = field(init=False, compare=False, repr=False)
    size: int = field(init=False, compare=False, repr=False)
    backdrop: bool = field(init=False, compare=False, repr=False)
    _hash: int = field(init=False, compare=False, repr=False)

    def __post_init__(self) -> None:
        cells = sum([cells for _, cells in self.layers])
        size = cells.bit_count()
        backdrop = len(self.layers) == 1 and size >= BACKDROP_SIZE
        vars(self).update(cells=cells, size=size, backdrop=backdrop, _hash=hash(self.layers))

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def box(self) -> Box:
        return box_of(self.cells)

    @cached_property
    def colours(self) -> tuple[int, ...]:
        """The commonest first."""
        if len(self.layers) == 1:
            return (self.layers[0][0],)
        ranked = sorted(self.layers, key=lambda layer: -layer[1].bit_count())
        return tuple(colour for colour, _ in ranked)

    @cached_property
    def hollow(self) -> bool:
        """Whether its box has room for something else, away from the box's border."""
        inner = Box(1, 1, self.box.width - 1, self.box.height - 1)
        return inner.width > 0 and inner.height > 0 and bool(inner.cells & ~self.cells)

    @cached_property
    def is_compound(self) -> bool:
        """Whether it is made of several patches."""
        return len(self.layers) > 1 or next(islands(self.cells)) != self.cells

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

    @cached_property
    def ways(self) -> "dict[Turn, Look]":
        """Its look after each turn."""
        pixels = self.pixels
        return {turn: _look_from(turn.of(pixels), self.colours) for turn in Turn}

    @cached_property
    def turns(self) -> "dict[Look, Turn]":
        """Each other look that it has when rotated or reflected."""
        looks = {self: Turn.NONE}
        for turn, look in self.ways.items():
            looks.setdefault(look, turn)
        del looks[self]
        return looks

    def places(self, planes: Planes, within: Cells) -> list[Vector]:
        """Each corner at which the board shows this look, on cells of `within`."""
        corners = Box(0, 0, SIZE + 1 - self.box.width, SIZE + 1 - self.box.height).cells
        shown = [(planes[colour] & within, cells) for colour, cells in self.layers]
        for plane, cells in shown:
            # Testing cell by cell soon leaves so few corners that testing each whole is quicker.
            while cells and corners & (corners - 1):
                offset = cells.bit_length() - 1
                corners &= plane >> offset
                cells ^= 1 << offset
                if cells:
                    first = cells & -cells
                    corners &= plane >> first.bit_length() - 1
                    cells ^= first
        return [
            (x, y)
            for x, y in points(corners)
            if all(plane >> SIZE * y + x & cells == cells for plane, cells in shown)
        ]


# Equal looks share one object, and so share their memory and their cached properties.
look_of = lru_cache(maxsize=4096)(Look)


def _look_from(pixels: NDArray[np.int8], colours: Iterable[int]) -> Look:
    """The inverse of `Look.pixels`."""
    rows = np.full((len(pixels), SIZE), CLEAR, np.int8)
    rows[:, : pixels.shape[1]] = pixels
    return look_of(tuple((colour, cells_of(rows == colour)) for colour in sorted(colours)))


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
        return tuple.__new__(Box, (self.x, self.y, self.x + width, self.y + height))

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

    def moved(self, dx: int, dy: int) -> "Thing":
        return Thing(self.id, self.x + dx, self.y + dy, self.look)

    def covers(self, x: int, y: int) -> bool:
        x, y = x - self.x, y - self.y
        return 0 <= x < SIZE and y >= 0 and bool(self.look.cells >> SIZE * y + x & 1)

    def __repr__(self) -> str:
        return f"Thing(id={self.id}, box={tuple(self.box)}, colours={self.colours})"


@lru_cache(maxsize=2048)
def patch_of(colour: int, cells: Cells) -> Thing:
    """As `thing_of`, for one colour and with no id yet."""
    if cells & (cells - 1):
        x, y, _, _ = box_of(cells)
    else:
        y, x = divmod(cells.bit_length() - 1, SIZE)
    return Thing(0, x, y, look_of(((colour, cells >> SIZE * y + x),)))


def patches_of(board: Board) -> tuple[Thing, ...]:
    """All of a board's. A level's first board is asked for by several, and again at each RESET."""
    return _patches_of(board.tobytes())


@lru_cache(maxsize=4)
def _patches_of(cells: bytes) -> tuple[Thing, ...]:
    board = np.frombuffer(cells, np.uint8).reshape(SIZE, SIZE)
    return tuple(patch_of(*patch) for patch in patches(board, by_colour(board), EVERYWHERE))


def thing_of(id: int, layers: Iterable[tuple[int, Cells]]) -> Thing:
    """The thing made of these coloured cells. At least one must be given, and the first counts."""
    merged: dict[int, Cells] = {}
    whole = 0
    for colour, cells in layers:
        if cells := cells & ~whole:
            merged[colour] = merged.get(colour, 0) | cells
            whole |= cells
    x, y, _, _ = box_of(whole)
    corner = SIZE * y + x
    look = look_of(tuple((colour, merged[colour] >> corner) for colour in sorted(merged)))
    return Thing(id, x, y, look)


def layers_of(planes: Planes, cells: Cells) -> Layers:
    return tuple((colour, part) for colour, plane in enumerate(planes) if (part := plane & cells))


def cut(id: int, planes: Planes, cells: Cells) -> Thing:
    """The thing that a board shows on these cells."""
    return thing_of(id, layers_of(planes, cells))


def is_small(box: Box) -> bool:
    return max(box.width, box.height) <= SMALL


def joined(things: list[Thing]) -> Thing:
    """One thing of several, with the id of the largest."""
    if len(things) == 1:
        return things[0]
    id = max(things, key=lambda thing: thing.size).id
    return thing_of(id, (layer for thing in things for layer in thing.layers))
