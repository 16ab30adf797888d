"""Scores percepts against the truth: what they miss, and what they say that is false.

Only labelled cells count, so a frame that is labelled in part is fair to any perceiver.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from arcloom.records.truth.frames import Frame, TrueGrid, TrueObject
from arcloom.vision.layout.grid import Grid
from arcloom.vision.layout.playfield import lattice
from arcloom.vision.objects.cells import Box, Cells, box_of, cells_of, union
from arcloom.vision.objects.events import Move
from arcloom.vision.percept import Percept

# The share of an object's cells that a thing must hold to be that object.
WHOLE = 0.9
# The steps that are kept as examples of each mistake.
EXAMPLES = 5

MEASURES = {
    "masks": (
        "object cells found",
        "object cells false",
        "status cells found",
        "status cells false",
    ),
    "grouping": ("objects whole", "things false"),
    "motion": ("moves found", "moves false", "changes found"),
    "status": ("ticks found", "counters found", "counters false"),
    "layout": ("grids found",),
}
"""What is `found` or `whole` is a share of the truth, and what is `false` a share of the claims."""


@dataclass
class Score:
    """For each measure, how often it held and how often it was asked."""

    held: Counter[str] = field(default_factory=Counter)
    asked: Counter[str] = field(default_factory=Counter)
    mistakes: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))
    _step: int = 0
    _level: int = -1

    def rate(self, measure: str) -> float | None:
        return self.held[measure] / self.asked[measure] if self.asked[measure] else None

    def add(self, percept: Percept, frame: Frame, last: Frame | None) -> None:
        """`last` is the truth of the step before, if there is any."""
        self._step = frame.step
        self._masks(percept, frame)
        self._grouping(percept, frame)
        if not percept.restarted and percept.step.known:
            self._motion(percept, frame, last)
            if last:
                self._status(percept, frame, last)
        level = percept.step.observation.levels_completed
        if frame.grid and level != self._level and (percept.restarted or not last):
            self._level = level
            self._count("grids found", _is_same_grid(percept.grid, frame.grid, frame))

    def _count(self, measure: str, held: int, asked: int = 1) -> None:
        self.held[measure] += held
        self.asked[measure] += asked
        steps = self.mistakes[measure]
        wrong = held if measure.endswith("false") else asked - held
        if wrong and len(steps) < EXAMPLES and self._step not in steps:
            steps.append(self._step)

    def _masks(self, percept: Percept, frame: Frame) -> None:
        labelled = frame.labelled
        status = percept.status_cells & labelled
        objects = labelled & ~status & ~percept.floor_cells
        true_objects = labelled & ~frame.floor & ~frame.status
        for role, told, true in (
            ("object", objects, true_objects),
            ("status", status, frame.status),
        ):
            self._count(f"{role} cells found", (told & true).bit_count(), true.bit_count())
            self._count(f"{role} cells false", (told & ~true).bit_count(), told.bit_count())

    def _grouping(self, percept: Percept, frame: Frame) -> None:
        masks = [each.mask for each in frame.objects]
        occupied = union(masks)
        things = [thing.cells for thing in percept.objects if thing.cells & occupied]
        for mask in masks:
            self._count("objects whole", any(_holds(cells, mask) for cells in things))
        for cells in things:
            known = cells & (occupied | frame.floor)
            self._count("things false", not any(_holds(mask, known) for mask in masks))

    def _motion(self, percept: Percept, frame: Frame, last: Frame | None) -> None:
        moves, changed = percept.moves, cells_of(percept.board != percept.before)
        objects = [_with_shift(each, last) for each in frame.objects]
        for each in objects:
            # One of several twins that takes another's place has made no move that can be seen.
            if each.moved and any(each.moved) and each.mask & changed:
                self._count("moves found", any(_is_move_of(move, each) for move in moves))
        judged = union((each.mask for each in objects if each.moved), frame.floor | frame.status)
        for move in moves:
            if 2 * (move.thing.cells & judged).bit_count() > move.thing.size:
                self._count("moves false", not any(_is_move_of(move, each) for each in objects))

    def _status(self, percept: Percept, frame: Frame, last: Frame) -> None:
        assert percept.before is not None
        changed, status = cells_of(percept.board != percept.before), frame.status | last.status
        told = [counter for counter in percept.counters if counter.change]
        if changed & frame.labelled & ~status:
            self._count("changes found", not percept.noop)
        elif changed and not changed & ~status:
            read = union((counter.box.cells for counter in told), percept.bar_cells)
            self._count("ticks found", percept.noop or not changed & ~read)
        right = []
        for now in frame.counters:
            was = next((c for c in last.counters if c.box.cells & now.box.cells), now)
            if was.value != now.value:
                values = now.value, now.value - was.value
                hits = [c for c in told if c.box.cells & now.box.cells]
                hits = [c for c in hits if (c.value, c.change) == values]
                self._count("counters found", bool(hits))
                right += hits
        if frame.counters or not frame.status:
            for counter in told:
                if not counter.box.cells & ~frame.labelled or counter in right:
                    self._count("counters false", counter not in right)


def _holds(outer: Cells, inner: Cells) -> bool:
    return (outer & inner).bit_count() >= WHOLE * inner.bit_count()


def _with_shift(each: TrueObject, last: Frame | None) -> TrueObject:
    """Where none is given, the shift that takes its last mask to this one."""
    was = next((o.mask for o in last.objects if o.id == each.id), 0) if last else 0
    if each.moved is not None or not (was and each.mask):
        return each
    if was // (was & -was) != each.mask // (each.mask & -each.mask):
        return each
    before, after = box_of(was), box_of(each.mask)
    return each.model_copy(update={"moved": (after.x0 - before.x0, after.y0 - before.y0)})


def _is_move_of(move: Move, each: TrueObject) -> bool:
    """A shape that turns as it moves shifts its corner, which may then be a cell out."""
    shared = (move.thing.cells & each.mask).bit_count()
    if each.moved is None or not shared:
        return False
    error = max(abs(move.dx - each.moved[0]), abs(move.dy - each.moved[1]))
    return error <= (each.turned and any(each.moved))


def _is_same_grid(told: Grid | None, true: TrueGrid, frame: Frame) -> bool:
    """Each tile told lies in one true tile, and they hold every object and no status.

    Where the outer walls look like the margin, no picture shows how far a playfield reaches.
    """
    if told is None or told.pitch != true.pitch:
        return False
    slack = told.pitch - told.side
    if (told.x - true.x) % told.pitch > slack or (told.y - true.y) % told.pitch > slack:
        return False
    right, bottom = true.x + true.columns * true.pitch, true.y + true.rows * true.pitch
    field, area = Box(true.x, true.y, right, bottom).cells, told.box.cells
    whole = field & lattice(true.pitch, true.x, true.y).box.cells
    missed = any(not each.mask & (~whole | area) for each in frame.objects)
    return not missed and not area & frame.status & ~field
