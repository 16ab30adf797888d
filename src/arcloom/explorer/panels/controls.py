"""What can be clicked in one puzzle, and what each click has been seen to do."""

from collections import Counter, defaultdict, deque
from itertools import product

from arcloom.arena.types import Action
from arcloom.explorer.panels.lattices import Puzzle, pieces
from arcloom.explorer.panels.operations import (
    Click,
    Control,
    Operation,
    Position,
    Verb,
    applied,
    best_fit,
)
from arcloom.explorer.thresholds import CLICKS_KEPT
from arcloom.vision.objects.cells import Box
from arcloom.vision.percept import Percept


class Looks:
    """The operation of each look of control. It lasts from level to level."""

    def __init__(self) -> None:
        self.operations: dict[object, Operation] = {}
        self.clicks: dict[object, deque[Click]] = defaultdict(lambda: deque(maxlen=CLICKS_KEPT))
        self.cycle: dict[int, int] = {}
        """The colour that follows each colour."""


class Controls:
    def __init__(self, puzzle: Puzzle, opening: Percept, looks: Looks) -> None:
        self.puzzle, self.size = puzzle, (puzzle.panel.columns, puzzle.panel.rows)
        self.all = _controls(puzzle, opening)
        self.tries: Counter[Control] = Counter()
        self.live: set[Control] = set()
        """Those that have changed a cell."""
        self._looks = looks
        self._clicks: dict[Control, deque[Click]] = defaultdict(lambda: deque(maxlen=CLICKS_KEPT))
        self._own: dict[Control, Operation] = {}
        """Of the controls that don't act as their look does."""
        if len(puzzle.palette) == 2:
            looks.cycle = dict(
                zip(sorted(puzzle.palette), sorted(puzzle.palette)[::-1], strict=True)
            )
        elif looks.cycle.keys() != puzzle.palette:
            looks.cycle = {}

    def operation(self, control: Control) -> Operation | None:
        return self._own.get(control) or self._looks.operations.get(control.look)

    def forecast(self, control: Control, position: Position) -> tuple[int, ...] | None:
        operation = self.operation(control)
        return operation and applied(operation, control, self.size, position, self._looks.cycle)

    def cell(self, control: Control) -> int:
        """-1 for a button."""
        (column, row), (columns, rows) = control.place, self.size
        return row * columns + column if 0 <= column < columns and 0 <= row < rows else -1

    def at(self, action: Action | None) -> Control | None:
        if action is None or action.x is None or action.y is None:
            return None
        place = self.puzzle.panel.nearest((action.x, action.y))
        return next((control for control in self.all if control.place == place), None)

    def familiarity(self, control: Control, position: Position) -> tuple[int, bool, int]:
        """Least for a look that was never clicked like this, where a change would show in full."""
        (colours, ink, held), cell = position, self.cell(control)
        if held >= 0:
            near = cell >= 0 and abs(cell - held) in (1, self.size[0])
            return 0, not (near and colours[cell] != colours[held]), self.tries[control]
        needs_ink = ink >= 0 and control.colour < 0
        known = any(
            click.before.ink >= 0 or not needs_ink for click in self._looks.clicks[control.look]
        )
        blind = cell >= 0 and (ink < 0 or colours[cell] == ink)
        off_centre = sum(
            abs(2 * at + 1 - size) for at, size in zip(control.place, self.size, strict=True)
        )
        return known + self.tries[control], blind, off_centre

    def learn(self, click: Click) -> None:
        control, _, before, after = click
        looks, known = self._looks, self.operation(control)
        if after != before.colours:
            self.live.add(control)
            self._learn_cycle(click)
        self._clicks[control].append(click)
        if after != before.colours or not known or known.verb is Verb.NOTHING or before.held >= 0:
            looks.clicks[control.look].append(click)
            looks.operations[control.look] = best_fit(list(looks.clicks[control.look]), looks.cycle)
        self._own.pop(control, None)
        usual = self.operation(control)
        unknown_ink = usual and usual.verb is Verb.PAINT and before.ink < 0
        if self.forecast(control, before) != after and not unknown_ink:
            self._own[control] = best_fit(list(self._clicks[control]), looks.cycle)

    def in_words(self) -> list[str]:
        """One line for each operation that has changed a cell here."""
        lines: dict[Operation, str] = {}
        for control in self.all:
            if control in self.live and (operation := self.operation(control)):
                verb, reach = operation
                cells = (
                    f"its {reach}"
                    if isinstance(reach, str)
                    else "that cell"
                    if reach == {(0, 0)}
                    else f"{len(reach)} cells near it"
                )
                x, y = control.point
                lines.setdefault(operation, f"A click such as at {x},{y} {verb.value} {cells}.")
        return [line for operation, line in lines.items() if operation.verb is not Verb.NOTHING]

    def forgive(self) -> None:
        """Clicks that did nothing may only have lacked something that clicks use up."""
        self._own = {c: op for c, op in self._own.items() if op.verb is not Verb.NOTHING}

    def _learn_cycle(self, click: Click) -> None:
        """Unless the colours only changed places, or were painted."""
        control, _, (colours, ink, held), after = click
        steps = {(old, new) for old, new in zip(colours, after, strict=True) if old != new}
        moved = sorted(colours) == sorted(after) and (held >= 0 or self.cell(control) < 0)
        inks = {c.colour for c in self.all} if ink < 0 else {ink, control.colour}
        painted = any({new for _, new in steps} == {colour} for colour in inks)
        if not moved and not painted and len(dict(steps)) == len(steps):
            cycle = self._looks.cycle
            cycle |= dict(steps)
            last, first = (self.puzzle.palette - {*side} for side in (cycle, cycle.values()))
            if len(last) == len(first) == 1 and last != first:
                cycle[min(last)] = min(first)


def _controls(puzzle: Puzzle, opening: Percept) -> list[Control]:
    """The cells, and what stands in line with them just outside the panel."""
    panel, controls = puzzle.panel, {}
    for box, colour in zip(panel.cells, panel.read(opening.board), strict=True):
        place, shape = panel.nearest(_middle(box)), box.of(opening.board) == colour
        controls[place] = Control(_middle(box), place, (shape.shape, shape.tobytes()), -1)
    things = [t for t in pieces(opening) if max(t.box.width, t.box.height) <= panel.pitch]
    picture = puzzle.picture.cells if puzzle.picture else 0
    for column, row in product(range(-1, panel.columns + 2), range(-1, panel.rows + 2)):
        box = panel.cell(column, row)
        thing = next((thing for thing in things if thing.covers(*_middle(box))), None)
        if thing and (column, row) not in controls and not picture & box.cells:
            colour = thing.colour if thing.colour in puzzle.palette else -1
            controls[column, row] = Control(_middle(box), (column, row), thing.look.cells, colour)
    return list(controls.values())


def _middle(box: Box) -> tuple[int, int]:
    return (box.x0 + box.x1) // 2, (box.y0 + box.y1) // 2
