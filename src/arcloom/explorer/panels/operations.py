"""What a click may do to a panel. Each control gets the operation that has erred least."""

from collections.abc import Iterator
from enum import Enum
from functools import cache
from typing import NamedTuple

from arcloom.explorer.panels.lattices import Colours
from arcloom.vision.objects.cells import Vector


class Verb(Enum):
    """Each with its words."""

    NOTHING = "changes no cell"
    CYCLE = "gives the next colour to"
    SWAP = "after a click on another cell, swaps that with"
    SWAP_NEAR = "after a click on a cell beside it, swaps that with"
    PAINT = "paints with the chosen colour"
    STAMP = "paints with its own colour"
    FORWARD = "shifts right or down"
    BACK = "shifts left or up"
    REVERSE = "reverses"


class Operation(NamedTuple):
    verb: Verb
    reach: str | frozenset[Vector] = frozenset()
    """The control's "row" or "column", or else cells by their offsets from it."""


class Control(NamedTuple):
    """Something to click: a cell, or a button round the panel."""

    point: Vector
    place: Vector
    """Its column and row, which lie outside the panel for a button."""
    look: object
    colour: int
    """Its own, if it is a button in a colour of the palette. Else -1."""


class Position(NamedTuple):
    colours: Colours
    ink: int = -1
    """The colour that was chosen last."""
    held: int = -1
    """The cell that is selected."""


class Click(NamedTuple):
    """An example, which may come from an earlier level."""

    control: Control
    size: Vector
    before: Position
    after: Colours


@cache
def cells_reached(reach: str | frozenset[Vector], place: Vector, size: Vector) -> tuple[int, ...]:
    (column, row), (columns, rows) = place, size
    if isinstance(reach, str):
        line = (
            [(c, row) for c in range(columns)]
            if reach == "row"
            else [(column, r) for r in range(rows)]
        )
    else:
        line = [(column + dx, row + dy) for dx, dy in reach]
    return tuple(sorted(r * columns + c for c, r in line if 0 <= c < columns and 0 <= r < rows))


def applied(
    operation: Operation, control: Control, size: Vector, before: Position, cycle: dict[int, int]
) -> Colours:
    verb, (old, ink, held) = operation.verb, before
    cells = cells_reached(operation.reach, control.place, size)
    values = [old[cell] for cell in cells]
    match verb:
        case Verb.CYCLE:
            values = [cycle.get(value, value) for value in values]
        case Verb.PAINT | Verb.STAMP if (
            colour := ink if verb is Verb.PAINT else control.colour
        ) >= 0:
            values = [colour] * len(cells)
        case Verb.FORWARD:
            values = values[-1:] + values[:-1]
        case Verb.BACK:
            values = values[1:] + values[:1]
        case Verb.REVERSE:
            values.reverse()
        case Verb.SWAP | Verb.SWAP_NEAR if (
            held >= 0
            and cells
            and (verb is Verb.SWAP or steps_between(held, cells[0], size[0]) == 1)
        ):
            cells, values = (cells[0], held), [old[held], values[0]]
    new = list(old)
    for cell, value in zip(cells, values, strict=True):
        new[cell] = value
    return tuple(new)


def best_fit(clicks: list[Click], cycle: dict[int, int]) -> Operation:
    """The one that gets the fewest cells wrong."""

    def errors(operation: Operation) -> int:
        return sum(
            a != b
            for control, size, before, after in clicks
            # With no colour chosen yet, paint is of a colour that isn't known.
            for a, b in zip(
                applied(operation, control, size, _inked(before, after), cycle), after, strict=True
            )
        )

    return min(_candidates(clicks), key=errors)


def steps_between(first: int, second: int, columns: int) -> int:
    return abs(first % columns - second % columns) + abs(first // columns - second // columns)


def _inked(before: Position, after: Colours) -> Position:
    gained = [new for old, new in zip(before.colours, after, strict=True) if old != new]
    return before._replace(ink=gained[0]) if before.ink < 0 and gained else before


def _candidates(clicks: list[Click]) -> Iterator[Operation]:
    """In the order of preference, where several fit."""
    changed = frozenset(
        (cell % size[0] - control.place[0], cell // size[0] - control.place[1])
        for control, size, before, after in clicks
        for cell, (old, new) in enumerate(zip(before.colours, after, strict=True))
        if old != new
    )
    own, shifts = frozenset([(0, 0)]), (Verb.FORWARD, Verb.BACK, Verb.REVERSE)
    yield Operation(Verb.NOTHING)
    yield from (Operation(verb, own) for verb in (Verb.SWAP, Verb.SWAP_NEAR))
    if (0, 0) not in changed:
        yield from (
            Operation(verb, line) for verb in (Verb.STAMP, *shifts) for line in ("row", "column")
        )
    for verb in (Verb.STAMP, Verb.CYCLE, Verb.PAINT):
        reaches = (changed, "row", "column") if (0, 0) in changed else ("row", "column", changed)
        yield from (Operation(verb, reach) for reach in reaches)
    yield from (Operation(verb, reach) for verb in shifts for reach in ("row", "column", changed))
