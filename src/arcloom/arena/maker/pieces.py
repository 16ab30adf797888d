"""Games in which large shapes are steered onto their shadows.

Pieces pass over each other, so each is searched alone, and the sum is a shortest solution.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product
from random import Random
from typing import NamedTuple

import numpy as np
from scipy.ndimage import binary_erosion

from arcloom.arena.maker.family import Draft, Family
from arcloom.arena.maker.search import Beam, Node
from arcloom.arena.maker.sprites import fence, glyphs, inked, kind, over, place, shape, sprite
from arcloom.arena.maker.style import Style, backdrop_lines
from arcloom.arena.rules.model import TINT, Mask
from arcloom.arena.types import CLICK, INTERACT, SIZE, Action

type Cell = tuple[int, int]

SHAPES = 3
MOVES = {1: (0, -1), 2: (0, 1), 3: (-1, 0), 4: (1, 0)}
PIECE = """has colour={colour}
on click: send(rest); look += 1
on rest: look -= look % 2
on key up down left right if look % 2: move(dx, dy)
on key interact if look % 2: turn(1); send(wedged)
on wedged if not free(me, 0, 0): turn(-1)
on tick if look % 2 and at(me, pool): colour = at(me, pool).colour
on tick if look % 2 and at(me, spikes): wait; hidden = 1; wait; hidden = 0; lose
on tick if look % 2 and count(image): send(reflect)
on start: send(reflect)"""
IMAGE = """on reflect if look // 2 == other.look // 2:
x = span - other.x - w; y = other.y; colour = other.colour;
turns = other.turns; mirrored = 0; mirror"""
FITS = "any(p.x == s.x and p.y == s.y and p.colour == s.colour and alike(p, s) for p in {})"


class Pose(NamedTuple):
    x: int
    y: int
    turns: int
    colour: int


@dataclass
class Table:
    """The cells that a piece may cover, and those that dye or kill it."""

    columns: int
    rows: int
    cells: set[Cell]
    pools: dict[Cell, int] = field(default_factory=dict)
    spikes: set[Cell] = field(default_factory=set)


class Pieces(Family):
    CORES = ("transforming", "twins", "crew")
    EXTRAS = ("transforming", "twins", "crew", "dyeing", "hazards")

    def __init__(self, rng: Random, style: Style, mechanics: Sequence[str]) -> None:
        super().__init__(rng, style, mechanics)
        self.cell, self.side = rng.choice(((3, 3), (3, 3), (3, 4), (4, 3)))
        if "twins" in mechanics:
            self.cell, self.side = 3, 3
        self.masks = glyphs(rng, self.side, SHAPES, lopsided=True)
        self.shade = style.dull()
        self.colours = [style.ink() for _ in range(3)]
        self.joined = rng.random() < 0.5  # Whether the shadows make one figure.
        self.turning = "transforming" in mechanics
        self._cells = [
            [[(x, y) for y, x in np.argwhere(np.rot90(mask, -n)).tolist()] for n in range(4)]
            for mask in self.masks
        ]

    def rules(self) -> list[str]:
        style, cell = self.style, self.cell
        hollow = self.rng.random() < 0.5
        pieces, shadows = [], []
        for mask in self.masks:
            body: Mask = np.kron(mask, np.ones((cell, cell), bool))
            studs = np.kron(mask, shape("core", cell))
            pieces += [inked(body, TINT), over(inked(studs, style.accent), inked(body, TINT))]
            marks = body & ~binary_erosion(body) if hollow else studs
            shadows.append(over(inked(marks, TINT), inked(body, self.shade)))
        rules = PIECE.format(colour=self.colours[0]).splitlines()
        rules = [line for line in rules if self.turning or "wedged" not in line]
        return [
            "actions up down left right"
            + " interact" * self.turning
            + " click" * ("crew" in self.mechanics),
            f"cell {cell}",
            f"glide {self.rng.choice((1, 1, cell))}",
            "counter span",
            "mark # wall",
            kind("wall fixed solid"),
            kind("axis fixed solid", sprite("square", cell, style.ink(), "core", style.accent)),
            kind("pool fixed", inked(shape("checks", cell), TINT)),
            kind("spikes fixed", sprite("square", cell, style.accent, "saltire", style.ink())),
            kind("shadow shaped", *shadows),
            kind("piece shaped", *pieces, layer=2, lines="\n".join(rules)),
            kind("image", *pieces, layer=1, lines=IMAGE),
            "game",
            f"on tick if all({' or '.join(map(FITS.format, ('piece', 'image')))} for s in shadow):",
            "win",
        ]

    def _covered(self, number: int, pose: Pose) -> set[Cell]:
        return {(pose.x + x, pose.y + y) for x, y in self._cells[number][pose.turns]}

    def _table(self, number: int, mechanics: Sequence[str]) -> Table:
        rng, (x0, y0, x1, y1) = self.rng, self.style.area
        columns, rows = (x1 - x0 - 2) // self.cell, (y1 - y0 - 2) // self.cell
        columns -= "twins" in mechanics and columns % 2 == 0
        reach = columns // 2 if "twins" in mechanics else columns
        table = Table(columns, rows, set(product(range(reach), range(rows))))

        def patch(*sizes: Cell) -> set[Cell]:
            (wide, high), x, y = rng.choice(sizes), rng.randrange(reach), rng.randrange(rows)
            return set(product(range(x, x + wide), range(y, y + high))) & table.cells

        for _ in range(min(number + 1, 4) * reach // columns):
            table.cells -= patch((1, 6), (6, 1), (2, 3), (3, 3))
        for _ in range(3 * ("hazards" in mechanics)):
            table.spikes |= patch((1, 3), (3, 1))
        for colour in self.colours[1:] * ("dyeing" in mechanics):
            table.pools |= dict.fromkeys(sorted(patch((2, 2)) - table.spikes), colour)
        return table

    def _walks(
        self, number: int, start: Pose, table: Table, turning: bool
    ) -> Iterator[Node[Pose, int]]:
        safe = table.cells - table.spikes

        def successors(pose: Pose) -> Iterator[tuple[int, Pose]]:
            x, y, turns, colour = pose
            moved = [(key, Pose(x + dx, y + dy, turns, colour)) for key, (dx, dy) in MOVES.items()]
            for key, after in moved + [(INTERACT, Pose(x, y, (turns + 1) % 4, colour))] * turning:
                if (covered := self._covered(number, after)) <= safe:
                    dyes = {table.pools[cell] for cell in covered.intersection(table.pools)}
                    if len(dyes) < 2:
                        yield key, after._replace(colour=dyes.pop()) if dyes else after

        return Beam(successors, lambda pose: pose, lambda pose: 0, 10_000).nodes(
            start, self.rng.randint(12, 22)
        )

    def _route(
        self,
        number: int,
        table: Table,
        mechanics: Sequence[str],
        used: set[Cell],
        figure: set[Cell],
    ) -> tuple[Pose, Node[Pose, int]] | None:
        """A start, and a far pose for the shadow. Both keep clear of what is `used`."""
        rng, free = self.rng, table.cells - used - table.spikes - set(table.pools)
        colour = self.colours[0 if "dyeing" in mechanics else number % 3]
        starts = [Pose(*cell, rng.randrange(4), colour) for cell in rng.sample(sorted(free), 12)]
        if not (start := next((p for p in starts if self._covered(number, p) <= free), None)):
            return None
        free -= self._covered(number, start)
        beside = {(x + dx, y + dy) for x, y in figure for dx, dy in MOVES.values()}
        ends = [
            (len(covered & beside) * self.joined + 2 * rng.random() + len(node.moves) / 4, node)
            for node in self._walks(number, start, table, self.turning)
            if len(node.moves) >= 8
            if (node.state.turns != start.turns) == ("transforming" in mechanics)
            if (node.state.colour != start.colour) == ("dyeing" in mechanics)
            if (covered := self._covered(number, node.state)) <= free
        ]
        return (start, max(ends, key=lambda end: end[0])[1]) if ends else None

    def draft(self, number: int, mechanics: Sequence[str]) -> Draft | None:
        rng, cell, table = self.rng, self.cell, self._table(number, mechanics)
        x0, y0, x1, y1 = self.style.area
        left, top = (x0 + x1 - table.columns * cell) // 2, (y0 + y1 - table.rows * cell) // 2
        span = 2 * left + table.columns * cell
        lines = [f"set span={span} columns={table.columns} rows={table.rows}"]
        solution: list[Action] = []
        used: set[Cell] = set()
        figure: set[Cell] = set()
        count = 1 + ("crew" in mechanics) * (1 + (number > 2 and "twins" not in mechanics))
        for look in rng.sample(range(len(self.masks)), count):
            if not (route := self._route(look, table, mechanics, used, figure)):
                return None
            start, end = route[0], route[1].state
            x, y, first = left + start.x * cell, top + start.y * cell, not solution
            lines.append(
                place("piece", x, y, look=2 * look + first, turns=start.turns, colour=start.colour)
            )
            column, row = min(self._covered(look, start))
            solution += [Action(CLICK, left + column * cell + 1, top + row * cell + 1)] * (
                not first
            )
            solution += map(Action, route[1].moves)
            x, y, pose = left + end.x * cell, top + end.y * cell, {"turns": end.turns}
            if "twins" in mechanics:
                lines.append(place("image", 0, 0, look=2 * look))
                x, pose = span - x - self.side * cell, {"turns": -end.turns % 4, "mirrored": 1}
            lines.append(place("shadow", x, y, look=look, colour=end.colour, **pose))
            figure |= self._covered(look, end)
            used |= figure | self._covered(look, start)
        lines += self._scenery(table, (left, top), "twins" in mechanics)
        draft = Draft(lines, solution)
        return None if count == 1 and self.won_by_chance(number, draft) else draft

    def _scenery(self, table: Table, origin: Cell, mirrored: bool) -> list[str]:
        (left, top), cell, middle = origin, self.cell, table.columns // 2
        every = list(product(range(table.columns), range(table.rows)))
        shown = {(x, y) for x, y in every if (x, y) in table.cells or (mirrored and x >= middle)}
        floor = np.zeros((SIZE, SIZE), bool)
        for x, y in shown:
            floor[
                top + y * cell : top + (y + 1) * cell, left + x * cell : left + (x + 1) * cell
            ] = True
        things = [("spikes", at, 0) for at in sorted(table.spikes)]
        things += [("pool", at, colour) for at, colour in table.pools.items()]
        things += [("axis", (middle, y), 0) for y in range(table.rows * mirrored)]
        rows = [
            "".join("#."[(x, y) in shown] for x in range(table.columns)) for y in range(table.rows)
        ]
        return [
            f"origin {left} {top}",
            *(f"|{row}" for row in rows),
            *fence("wall", left, top, table.columns * cell, table.rows * cell),
            *(place(name, left + x * cell, top + y * cell, colour=c) for name, (x, y), c in things),
            *backdrop_lines(self.style.backdrop(floor, origin, cell * 2)),
        ]
