"""Finds the clicks that turn a panel into the picture.

Clicks that cycle colours commute, so they are solved as linear equations. The others are searched.
"""

from collections.abc import Iterator
from heapq import heappop, heappush
from itertools import islice, product
from math import gcd

import numpy as np

from arcloom.explorer.panels.lattices import Colours
from arcloom.explorer.panels.operations import (
    Control,
    Operation,
    Position,
    Verb,
    applied,
    cells_reached,
    steps_between,
)
from arcloom.explorer.thresholds import SOLUTIONS_COMPARED
from arcloom.vision.objects.cells import Vector

type Clicks = tuple[Control, ...]


class Equations:
    """How often to press each control, so that every cell advances by a given number of colours."""

    def __init__(self, reached: list[tuple[int, ...]], cells: int, period: int) -> None:
        self._period, count = period, len(reached)
        matrix = np.hstack([np.zeros((cells, count), int), np.eye(cells, dtype=int)])
        for column, some in enumerate(reached):
            matrix[list(some), column] = 1
        self._pivots: list[int] = []
        for column in range(count):
            top = len(self._pivots)
            row = next(
                (r for r in range(top, cells) if gcd(int(matrix[r, column]), period) == 1), None
            )
            if row is not None:
                matrix[[top, row]] = matrix[[row, top]]
                pivot = matrix[top] * pow(int(matrix[top, column]), -1, period)
                matrix = (matrix - np.outer(matrix[:, column], pivot)) % period
                matrix[top] = pivot % period
                self._pivots.append(column)
        free = [column for column in range(count) if column not in self._pivots]
        self._reduced, self._steps = matrix[:, :count], matrix[:, count:]
        choices = list(islice(product(range(period), repeat=len(free)), SOLUTIONS_COMPARED))
        self._free = np.zeros((len(choices), count), int)
        self._free[:, free] = np.array(choices, int).reshape(len(choices), len(free))

    def solve(self, advances: list[int]) -> list[int] | None:
        rest = (self._steps @ advances - self._free @ self._reduced.T) % self._period
        sound = ~rest[:, len(self._pivots) :].any(axis=1)
        if not sound.any():
            return None
        presses = self._free[sound]
        presses[:, self._pivots] = rest[sound, : len(self._pivots)]
        return [int(n) for n in presses[presses.sum(axis=1).argmin()]]


class Solver:
    def __init__(
        self,
        operations: dict[Control, Operation],
        size: Vector,
        cycle: dict[int, int],
        wanted: Colours,
    ) -> None:
        self.work = 0
        self._size, self._cycle, self._wanted = size, cycle, wanted
        self._by_verb = {
            verb: [(c, op) for c, op in operations.items() if op.verb is verb] for verb in Verb
        }
        self._inks = {c.colour: c for c, _ in self._by_verb[Verb.NOTHING] if c.colour >= 0}
        self._ring = list(cycle)[:1]
        while self._ring and cycle.get(self._ring[-1], self._ring[0]) not in self._ring:
            self._ring.append(cycle[self._ring[-1]])
        reached = [cells_reached(op.reach, c.place, size) for c, op in self._by_verb[Verb.CYCLE]]
        cycles = reached and len(self._ring) > 1
        self._equations = Equations(reached, len(wanted), len(self._ring)) if cycles else None
        self._recolours = any(self._by_verb[verb] for verb in (Verb.CYCLE, Verb.PAINT))

    def solve(self, start: Position, budget: int, failed: set[Clicks]) -> Clicks:
        """The first that is found within the budget; empty if none is."""
        heap: list[tuple[int, int, Clicks, Position]] = [(0, 0, (), start)]
        seen, stop = {start}, self.work + budget
        while heap and self.work < stop:
            _, _, clicks, position = heappop(heap)
            finish = self._finish(position.colours)
            if finish is not None and clicks + finish not in failed:
                return clicks + finish
            for more, after in self._moves(position):
                self.work += 1
                if after not in seen:
                    seen.add(after)
                    rank = len(clicks + more) + self._gap(after.colours)
                    heappush(heap, (rank, -self.work, clicks + more, after))
        return ()

    def _finish(self, colours: Colours) -> Clicks | None:
        if colours == self._wanted:
            return ()
        pairs, ring = list(zip(colours, self._wanted, strict=True)), self._ring
        if not self._equations or not all(a == b or (a in ring and b in ring) for a, b in pairs):
            return None
        self.work += 2
        presses = self._equations.solve(
            [a != b and ring.index(b) - ring.index(a) for a, b in pairs]
        )
        controls = (control for control, _ in self._by_verb[Verb.CYCLE])
        if presses is None:
            return None
        return tuple(c for c, n in zip(controls, presses, strict=True) for _ in range(n))

    def _gap(self, colours: Colours) -> int:
        """The wrong cells. Where cells swap with their neighbours only, how far they must go."""
        wrong = [cell for cell, colour in enumerate(colours) if colour != self._wanted[cell]]
        if self._recolours or not self._by_verb[Verb.SWAP_NEAR]:
            return 2 * len(wrong)
        return 2 * sum(
            min(
                [
                    steps_between(cell, other, self._size[0])
                    for other in wrong
                    if colours[other] == self._wanted[cell]
                ],
                default=1,
            )
            for cell in wrong
        )

    def _moves(self, position: Position) -> Iterator[tuple[Clicks, Position]]:
        """Paint and swaps take two clicks, and are offered only where they put a cell right."""
        (colours, ink, _), wanted, size = position, self._wanted, self._size
        alone = sum(
            len(some) for verb, some in self._by_verb.items() if verb is not Verb.NOTHING
        ) == len(self._by_verb[Verb.CYCLE])
        for verb in (
            Verb.FORWARD,
            Verb.BACK,
            Verb.REVERSE,
            Verb.STAMP,
            *[Verb.CYCLE] * (not alone),
        ):
            for control, operation in self._by_verb[verb]:
                yield (
                    (control,),
                    Position(applied(operation, control, size, position, self._cycle), ink),
                )
        for control, operation in self._by_verb[Verb.PAINT]:
            cells = cells_reached(operation.reach, control.place, size)
            for colour in {wanted[cell] for cell in cells if colours[cell] != wanted[cell]}:
                if colour == ink or colour in self._inks:
                    clicks = (control,) if colour == ink else (self._inks[colour], control)
                    yield (
                        clicks,
                        Position(
                            applied(operation, control, size, Position(colours, colour), {}), colour
                        ),
                    )
        swaps = self._by_verb[Verb.SWAP] + self._by_verb[Verb.SWAP_NEAR]
        cells_of = {control: control.place[1] * size[0] + control.place[0] for control, _ in swaps}
        for first, held in cells_of.items():
            for control, operation in swaps if colours[held] != wanted[held] else ():
                cell = cells_of[control]
                mends = colours[held] == wanted[cell] != colours[cell]
                if (
                    mends
                    if operation.verb is Verb.SWAP
                    else steps_between(held, cell, size[0]) == 1
                ):
                    yield (
                        (first, control),
                        Position(
                            applied(operation, control, size, Position(colours, ink, held), {}), ink
                        ),
                    )
