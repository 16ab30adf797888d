"""A board of tiles as plain tuples, which is far quicker to search than the engine.

It says again what the rules in `family.py` say. Each solution is replayed on the engine.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise, product
from random import Random
from typing import NamedTuple

from arcloom.arena.maker.search import Beam

type Cell = tuple[int, int]
WIDTH = 30

# Which tiles change with a pressed one, by their distances across and down from it.
REACHES: dict[str, tuple[str, Callable[[int, int], bool]]] = {
    "plus": ("{x} + {y} <= 1", lambda x, y: x + y <= 1),
    "saltire": ("{x} == {y} and {x} <= 1", lambda x, y: x == y <= 1),
    "row": ("{y} == 0", lambda x, y: y == 0),
    "column": ("{x} == 0", lambda x, y: x == 0),
    "block": ("{x} <= 1 and {y} <= 1", lambda x, y: max(x, y) <= 1),
    "self": ("{x} + {y} == 0", lambda x, y: x + y == 0),
}


class Position(NamedTuple):
    """`hand` is the brush's value, or the index of the tile picked up, or -1."""

    values: tuple[int, ...]
    hand: int = -1


type Press = Callable[[Position], Position]


@dataclass
class Puzzle:
    tiles: list[Cell]
    values: int
    presses: dict[Cell, Press] = field(default_factory=dict)

    def toggle(self, at: Cell, reach: str) -> None:
        holds = REACHES[reach][1]
        steps = [holds(abs(x - at[0]), abs(y - at[1])) for x, y in self.tiles]
        count = self.values
        self.presses[at] = lambda p: Position(
            tuple([(v + s) % count for v, s in zip(p.values, steps, strict=True)]), p.hand
        )

    def paint(self, at: Cell, cells: Sequence[Cell], value: int | None = None) -> None:
        """With the brush, if no value is given."""
        chosen = [tile in cells for tile in self.tiles]

        def press(p: Position) -> Position:
            new = p.hand if value is None else value
            return Position(
                tuple([new if c else v for v, c in zip(p.values, chosen, strict=True)]), p.hand
            )

        self.presses[at] = press

    def dip(self, at: Cell, value: int) -> None:
        self.presses[at] = lambda p: Position(p.values, value)

    def permute(self, at: Cell, sources: dict[Cell, Cell]) -> None:
        order = [self.tiles.index(sources.get(tile, tile)) for tile in self.tiles]
        self.presses[at] = lambda p: Position(tuple([p.values[n] for n in order]), p.hand)

    def pick(self, at: Cell, reach: int) -> None:
        """A second press swaps the two tiles, if they are within reach."""
        here = self.tiles.index(at)
        near = [abs(x - at[0]) + abs(y - at[1]) <= reach for x, y in self.tiles]

        def press(p: Position) -> Position:
            if p.hand < 0 or not near[p.hand]:
                return Position(p.values, here)
            values = list(p.values)
            values[here], values[p.hand] = values[p.hand], values[here]
            return Position(tuple(values))

        self.presses[at] = press

    def after(self, position: Position, cells: Sequence[Cell]) -> Position:
        for cell in cells:
            position = self.presses[cell](position)
        return position

    def solve(self, start: Position, known: list[Cell]) -> list[Cell]:
        """The fewest presses found that give the tiles which `known` gives."""
        goal = self.after(start, known).values

        def successors(position: Position) -> Iterator[tuple[Cell, Position]]:
            return ((cell, press(position)) for cell, press in self.presses.items())

        def wrong(position: Position) -> float:
            return sum(map(int.__ne__, position.values, goal))

        for size, first in product((4, 3, 2, 1), reversed(range(len(known)))):
            shorter = known[:first] + known[first + size :]
            known = shorter if self.after(start, shorter).values == goal else known
        for node in Beam(successors, lambda p: p, wrong, WIDTH).nodes(start, len(known) - 1):
            if node.state.values == goal:
                return list(node.moves)
        return known

    def reordered(
        self, start: Position, presses: list[Cell], cursor: Cell, rng: Random
    ) -> list[Cell]:
        """The same presses, in an order that a cursor reaches with less walking."""

        def walk(cells: list[Cell]) -> int:
            return sum(abs(a[0] - b[0]) + abs(a[1] - b[1]) for a, b in pairwise([cursor, *cells]))

        goal = self.after(start, presses).values
        for _ in range(1500):
            low, high = sorted((rng.randint(0, len(presses)), rng.randint(0, len(presses))))
            part, rest = presses[low:high], presses[:low] + presses[high:]
            to = rng.randint(0, len(rest))
            other = rest[:to] + part[:: rng.choice((1, -1))] + rest[to:]
            if walk(other) <= walk(presses) and self.after(start, other).values == goal:
                presses = other
        return presses
