"""A level while it is being furnished."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from random import Random

from arcloom.arena.maker.sprites import place
from arcloom.arena.maker.walks.layouts import Cell, around, distances


class NoRoom(Exception):
    """This map can't hold what was asked of it, so another is tried."""


@dataclass
class Room:
    """`length` is the solution's length aimed at, and `least` the shortest that will do.

    `perches`, if there are any, are the only cells where things may be put.
    """

    rng: Random
    cells: set[Cell]
    origin: tuple[int, int]
    pitch: int
    length: int
    least: int
    start: Cell = (0, 0)
    perches: set[Cell] = field(default_factory=set)
    taken: set[Cell] = field(default_factory=set)
    lines: list[str] = field(default_factory=list)
    last_barrier: int = 0

    def pixel(self, cell: Cell) -> tuple[int, int]:
        return self.origin[0] + cell[0] * self.pitch, self.origin[1] + cell[1] * self.pitch

    def cell(self, x: int, y: int) -> Cell:
        return (x - self.origin[0]) // self.pitch, (y - self.origin[1]) // self.pitch

    def put(self, name: str, cell: Cell, **properties: int) -> None:
        self.taken.add(cell)
        self.lines.append(place(name, *self.pixel(cell), **properties))

    def spot(self, among: Iterable[Cell] | None = None, *, clearance: int = 0) -> Cell:
        """A free cell, with at least `clearance` open neighbours."""
        free = (self.cells if among is None else self.cells & set(among)) - self.taken
        free &= self.perches or free
        fitting = [c for c in sorted(free) if len(self.cells.intersection(around(c))) >= clearance]
        if not fitting:
            raise NoRoom
        return self.rng.choice(fitting)

    def within(self, low: int, high: int) -> list[Cell]:
        """The cells at these walking distances from the start."""
        return [c for c, far in distances(self.cells, self.start).items() if low <= far <= high]

    def barrier(self) -> tuple[list[Cell], set[Cell]]:
        """The fewest cells that cut the map in two beyond any earlier cut, and the near side."""
        far = distances(self.cells, self.start)
        rings = []
        for reach in range(self.last_barrier + 3, min(max(far.values()) - 1, self.length // 2 + 3)):
            ring = [
                c for c in far if far[c] == reach and any(far.get(n, 0) > reach for n in around(c))
            ]
            if not self.taken.intersection(ring):
                rings.append((len(ring) + self.rng.random() + reach / 8, reach, ring))
        if not rings:
            raise NoRoom
        _, self.last_barrier, ring = min(rings)
        self.rng.shuffle(ring)
        return ring, set(distances(self.cells - set(ring), self.start))

    def gateway(self) -> tuple[list[Cell], set[Cell]]:
        """A barrier, walled up but for two cells at most."""
        ring, near = self.barrier()
        if len(ring) > 2:
            self.cells = set(distances(self.cells - set(ring[1:]), self.start))
            if not self.taken <= self.cells:
                raise NoRoom
            del ring[1:]
        return ring, near
