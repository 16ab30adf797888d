"""What a text of rules is read into, and the limits that keep any text safe to run."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

VERSION = 1
MAX_TEXT = 200_000
MAX_LINE = 400
MAX_KINDS = 64
MAX_NAMES = 32  # Of properties, and of counters.
MAX_GAUGES = 16
MAX_LEVELS = 16
MAX_ACTORS = 400
MAX_SIDE = 160  # Of a map or a picture, in pixels.
MAX_NUMBER = 1_000_000
MAX_FRAMES = 100
MAX_PICTURES = 1_000  # Kept ready to draw.
MAX_DEPTH = 64  # Rules that set off rules. Python's own stack takes several times as many.
MAX_WORK = 500_000  # For one action, in terms evaluated and actors looked at: about a second.

CLEAR, TINT = -1, 16  # In a picture: a pixel that isn't drawn, and one in the actor's `colour`.
KEYS = {"up": 1, "down": 2, "left": 3, "right": 4, "interact": 5, "click": 6, "undo": 7}
HEADINGS = ((0, -1), (1, 0), (0, 1), (-1, 0))  # By quarter turns clockwise.

# An actor is a row of numbers, which is quick to copy and to hash. Its own properties follow these.
ID, KIND, X, Y, W, H, LOOK, COLOUR, TURNS, MIRRORED, SOLID, HIDDEN = range(12)
BUILT_IN = (
    "id",
    "kind",
    "x",
    "y",
    "w",
    "h",
    "look",
    "colour",
    "turns",
    "mirrored",
    "solid",
    "hidden",
)

type Actor = Sequence[int]
type Picture = NDArray[np.int8]
type Mask = NDArray[np.bool_]
type Box = tuple[int, int, int, int]
type Code = Callable[[Any], Any]
"""A checked expression or effect, as a function of the `Turn` under way."""


class RuleError(ValueError):
    """A mistake in a text of rules, found on reading or on running it. Line 0 is the whole text."""

    def __init__(self, reason: str, line: int = 0) -> None:
        super().__init__(reason, line)
        self.reason, self.line = reason, line

    def __str__(self) -> str:
        return f"line {self.line}: {self.reason}" if self.line else self.reason


@dataclass(frozen=True, slots=True)
class State:
    """All that changes in a level. States that differ only in `steps` are equal."""

    actors: tuple[tuple[int, ...], ...]
    counters: tuple[int, ...]
    steps: int = field(default=0, compare=False)


class Branch(NamedTuple):
    """An `on` line, or an `else` line after it."""

    line: int
    condition: Code | None
    effects: tuple[Code, ...]


@dataclass(slots=True)
class Rule:
    """`owner` is None for the game's own. `only` holds the keys or kinds that it is limited to."""

    owner: int | None
    only: frozenset[int]
    branches: list[Branch] = field(default_factory=list)
    cost: int = 0


@dataclass(slots=True)
class Kind:
    name: str
    number: int
    line: int
    looks: list[Picture] = field(default_factory=list)
    defaults: dict[str, int] = field(default_factory=dict)
    flags: set[str] = field(default_factory=set)
    layer: int = 0
    colours: tuple[int, ...] = ()
    over: int | None = None
    within: Box | None = None


@dataclass(frozen=True, slots=True)
class Gauge:
    """A bar, a row of pips or digits, drawn over everything else."""

    style: str
    box: Box
    colours: tuple[int, int]
    backwards: bool
    value: Code
    full: Code
    line: int


@dataclass(slots=True)
class Rulebook:
    """All of a game but its levels."""

    actions: tuple[int, ...] = (1, 2, 3, 4, 5, 6)
    cell: int = 1
    background: int = 0
    glide: int = 1
    kinds: dict[str, Kind] = field(default_factory=dict)
    numbered: list[Kind] = field(default_factory=list)
    shaped: set[int] = field(default_factory=set)
    properties: list[str] = field(default_factory=lambda: list(BUILT_IN))
    counters: dict[str, int] = field(default_factory=dict)
    marks: dict[str, list[tuple[Kind, dict[str, int]]]] = field(default_factory=dict)
    rules: dict[str, list[Rule]] = field(default_factory=dict)
    gauges: list[Gauge] = field(default_factory=list)
    ignored: list[Box] = field(default_factory=list)
    pictures: dict[tuple[int, ...], Picture] = field(default_factory=dict)

    def actor(self, kind: Kind, number: int, x: int, y: int, given: dict[str, int]) -> list[int]:
        values = {"id": number, "kind": kind.number, "x": x, "y": y} | kind.defaults | given
        actor = [values.get(name, 0) for name in self.properties]
        self.fit(actor)
        actor[W], actor[H] = values.get("w", actor[W]), values.get("h", actor[H])
        return actor

    def fit(self, actor: list[int]) -> None:
        """Gives the actor the size of its picture, or of a cell if it has none."""
        looks = self.numbered[actor[KIND]].looks
        actor[TURNS] %= 4
        high, wide = looks[actor[LOOK] % len(looks)].shape if looks else (self.cell, self.cell)
        actor[W], actor[H] = (high, wide) if actor[TURNS] % 2 else (wide, high)

    def picture(self, actor: Actor) -> Picture:
        """Mirrored, then turned, then repeated or cut to the actor's size. Don't change it."""
        key = (actor[KIND], *actor[W:SOLID])
        if (pixels := self.pictures.get(key)) is None:
            pixels = self._posed(actor)
            if len(self.pictures) < MAX_PICTURES:
                self.pictures[key] = pixels
        return pixels

    def _posed(self, actor: Actor) -> Picture:
        looks = self.numbered[actor[KIND]].looks
        if not looks:
            return np.full((actor[H], actor[W]), CLEAR, np.int8)
        pixels = looks[actor[LOOK] % len(looks)]
        if actor[MIRRORED]:
            pixels = pixels[:, ::-1]
        if actor[TURNS]:
            pixels = np.rot90(pixels, -actor[TURNS])
        if pixels.shape != (actor[H], actor[W]):
            rows, columns = np.ogrid[: actor[H], : actor[W]]
            pixels = pixels[rows % pixels.shape[0], columns % pixels.shape[1]]
        return np.where(pixels == TINT, np.int8(actor[COLOUR] % 16), pixels)


@dataclass(slots=True, eq=False)
class Level:
    """The static map, and the state that play starts from.

    `terrain` pairs one actor for each sort of fixed thing with the pixels that the sort covers.
    `follow` is the kind that the view scrolls with; `fog` is a kind, a radius and a colour.
    """

    backdrop: Picture
    terrain: list[tuple[Actor, Mask]]
    start: State
    origin: tuple[int, int] = (0, 0)
    limit: int = 0
    follow: int | None = None
    fog: tuple[int, int, int] | None = None
    under: dict[Box, list[Actor]] = field(default_factory=dict)


def paste(canvas: NDArray[Any], values: Any, where: Mask, x: int, y: int) -> None:
    """Copies `values` where `where` holds, with its corner at x, y. What falls outside is lost."""
    left, top = max(-x, 0), max(-y, 0)
    right = min(where.shape[1], canvas.shape[1] - x)
    bottom = min(where.shape[0], canvas.shape[0] - y)
    if left < right and top < bottom:
        part = np.s_[top:bottom, left:right]
        source = values[part] if isinstance(values, np.ndarray) else values
        np.copyto(canvas[y + top : y + bottom, x + left : x + right], source, where=where[part])
