"""Hypotheses about movement: what each control moves, how far, and which colours stop it."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from agents.explorer.scene import Point, Scene, fits, layers_in, painted, placed, places_of, shows
from arena.types import SIZE
from vision.cells import Cells, around, shifted, union
from vision.events import Change, Event
from vision.things import Layers, Look, Thing, thing_of

type Build = tuple[int, int]
"""A body's main colour and rough size, which last while it turns or is partly covered."""
type Moved = list[tuple[Thing, Thing]]
type Bodies = list[tuple[Build, Thing]]

# What the API says ACTION1 to ACTION4 stand for. It is only a first guess.
ARROWS = {1: (0, -1), 2: (0, 1), 3: (-1, 0), 4: (1, 0)}
OPPOSITE = {1: 2, 2: 1, 3: 4, 4: 3}
EDGE = 16
"""Stands for the board's edge among the colours ahead of a body."""
# Enough for a few pieces in four facings each. Every look is searched for on every board.
MAX_LOOKS = 16
MAX_SHIFTS = 6
RECENCY = 0.4
DROPPED = 0.3
TRUSTED = 0.5
LIKE = 0.75
# More bodies than this in one step are scenery that was redrawn.
MAX_BODIES = 6


@dataclass(eq=False, slots=True)
class Shift:
    """A control moves bodies of this build by dx, dy."""

    build: Build
    dx: int
    dy: int
    step: int
    """The latest step that bore it out."""
    floor: int = 0
    """The colour that the body last uncovered."""
    places: list[Point] = field(default_factory=list)
    """Where it last left its bodies, which tells them from their twins."""
    turns: dict[Look, Look] = field(default_factory=dict)
    facing: Look | None = None
    held: int = 0
    missed: int = 0
    weight: float = 0.7
    """Recent steps count most, since what a control moves can change with a selection."""

    def weigh(self, *, held: bool) -> None:
        self.held += held
        self.missed += not held
        self.weight += RECENCY * (held - self.weight)


@dataclass(slots=True)
class Passage:
    """How often a body got into cells of certain colours, and how often it didn't."""

    passed: int = 0
    stopped: int = 0
    step: int = 0


class Stride(NamedTuple):
    """One body's part in a forecast. `passes` is None where the colours ahead are untested."""

    shift: Shift
    body: Thing
    end: Thing
    ahead: frozenset[int]
    passes: bool | None

    @property
    def situation(self) -> tuple[int, frozenset[int]]:
        return self.body.colour, self.ahead


class Motion:
    def __init__(self) -> None:
        self.shifts: dict[Hashable, list[Shift]] = defaultdict(list)
        self.passages: dict[tuple[int, frozenset[int]], Passage] = defaultdict(Passage)
        self.version = 0
        """Rises whenever a forecast may have changed."""
        self._looks: dict[Look, Build] = {}
        self._builds: list[Build] = []
        self._eaten: set[int] = set()
        self._obedience: dict[Build, float] = defaultdict(lambda: 0.5)
        self._wills: dict[Build, int] = defaultdict(int)
        self._patrols = {}
        self._open: set[tuple[int, int]] = set()
        self._walls: set[tuple[int, int]] = set()

    def _build(self, look: Look) -> Build | None:
        for colour, size in self._builds:
            if colour == look.colours[0] and LIKE * size <= look.size <= size / LIKE:
                return colour, size
        return None

    def _named(self, look: Look) -> Build:
        build = self._build(look) or (look.colours[0], look.size)
        self._builds = [build, *(other for other in self._builds if other != build)][:MAX_LOOKS]
        return build

    def bodies(self, scene: Scene, things: tuple[Thing, ...]) -> Bodies:
        """All that has been seen to move and is on this board, the largest first."""
        found = [
            (build, Thing(0, x, y, look))
            for look, build in self._looks.items()
            for x, y in places_of(look, scene)
        ]
        taken = {(build, body.x, body.y) for build, body in found}
        missing = set(self._builds) - {build for build, _ in found}
        colours = {colour for colour, _ in missing}
        for thing in things if missing else ():
            look = thing.look
            if look.colours[0] in colours and (build := self._build(look)) in missing:
                found.append((build, thing))
        return sorted(found, key=lambda pair: -pair[1].size)

    def strides(
        self, control: Hashable, scene: Scene, bodies: list[tuple[Build, Thing]]
    ) -> list[Stride]:
        strides, taken = [], 0
        for shift in self.shifts.get(control, ()):
            if shift.weight < DROPPED or self._wills[shift.build] > 0:
                continue
            twins = [body for build, body in bodies if build == shift.build]
            if len(twins) > len(shift.places):
                twins.sort(key=lambda b: min(abs(b.x - x) + abs(b.y - y) for x, y in shift.places))
            for body in twins[: len(shift.places)]:
                cells = body.look.cells << SIZE * body.y + body.x
                if not cells & taken:
                    taken |= cells
                    strides.append(self._stride(shift, body, cells, scene))
        if len(strides) > 1:
            strides.sort(key=lambda stride: -self._obedience[stride.shift.build])
        for build, body in bodies if strides else ():
            if self._wills[build] > 0 and (patrol := self._patrols.get((body.look, body.x, body.y))):
                strides.append(Stride(patrol[2], body, patrol[1], frozenset(), True))
        return strides

    def _stride(self, shift: Shift, body: Thing, cells: Cells, scene: Scene) -> Stride:
        look = shift.turns.get(body.look)
        if look is None and not shift.dx and not shift.dy and shift.turns:
            was, now = next(iter(shift.turns.items()))
            turned = (look for look, turn in body.look.turns.items() if turn == was.turns.get(now))
            look = next(turned, body.look)
        elif look is None:
            turns = shift.facing and shift.facing in body.look.turns
            look = shift.facing if turns else body.look
        end = Thing(0, body.x + shift.dx, body.y + shift.dy, look)
        if not fits(look, end.x, end.y):
            ahead = frozenset([EDGE])
            return Stride(shift, body, body, ahead, False)
        ahead = _colours_ahead(scene, cells, end, shift.dx, shift.dy)
        return Stride(shift, body, end, ahead, self._passes(body.colour, ahead))

    def _passes(self, mover: int, ahead: frozenset[int]) -> bool | None:
        if passage := self.passages.get((mover, ahead)):
            return passage.passed >= passage.stopped
        untested = [colour for colour in ahead if (mover, colour) not in self._open]
        if not untested:
            return True
        return False if any((mover, colour) in self._walls for colour in untested) else None

    def learn(
        self,
        control: Hashable,
        strides: list[Stride],
        moved: list[tuple[Thing, Thing]],
        before: Scene,
        after: Scene,
        step: int,
    ) -> None:
        """Weigh the `strides` that were forecast against the bodies that really `moved`."""
        strides = [stride for stride in strides if self._wills[stride.shift.build] <= 0]
        for stride in strides[:1] if before == after else strides:
            if stride.end is not stride.body and before != after and arrived(stride, after):
                if not any(was.cells & stride.body.cells for was, _ in moved):
                    moved = [*moved, (stride.body, stride.end)]
            elif before == after or shows(after, stride.body.layers) or _turned_in_place(stride.body, moved):
                if stride.passes:
                    self._weigh(control, stride.shift, held=False)
                if not stride.passes or stride.shift.held:
                    self._note(stride.situation, step, passed=False)
            elif stride.passes:
                self._weigh(control, stride.shift, held=False)
        for was, now in moved:
            if control in ARROWS and self._patrol(control, was, now, after):
                continue
            if (was.x, was.y) != (now.x, now.y) or not strides:
                self._confirm(control, was, now, after, step)
                ahead = _colours_ahead(before, was.cells, now, now.x - was.x, now.y - was.y)
                self._note((was.colour, ahead), step, passed=True)

    def _patrol(self, key: int, was: Thing, now: Thing, after: Scene) -> bool:
        """Note the step. A body that takes the same one whichever key is pressed has a will."""
        build, place = self._named(was.look), (was.look, was.x, was.y)
        earlier = self._patrols.get(place)
        if earlier and earlier[0] != key and (was.x, was.y) != (now.x, now.y):
            same = (earlier[1].x, earlier[1].y) == (now.x, now.y)
            self._wills[build] = max(-3, min(3, self._wills[build] + (1 if same else -1)))
        shift = Shift(build, now.x - was.x, now.y - was.y, 0)
        if uncovered := layers_in(after, was.cells & ~now.cells):
            shift.floor = max(uncovered, key=lambda layer: layer[1].bit_count())[0]
        self._patrols[place] = key, now, shift
        if self._wills[build] <= 0:
            return False
        self.version += not earlier
        for look in (was.look, now.look):
            self._looks[look] = self._looks.pop(look, None) or build
        return True

    def _confirm(self, control: Hashable, was: Thing, now: Thing, after: Scene, step: int) -> None:
        build, dx, dy = self._named(was.look), now.x - was.x, now.y - was.y
        shifts = self.shifts[control]
        shift = next((s for s in shifts if (s.build, s.dx, s.dy) == (build, dx, dy)), None)
        if shift is None:
            self._obedience[build] *= 0.9
            shift = Shift(build, dx, dy, -1)
            if len(shifts) >= MAX_SHIFTS:
                shifts.remove(min(shifts, key=lambda s: s.step))
            shifts.append(shift)
        if shift.step != step:
            shift.places, shift.step = [], step
        shift.places.append((now.x, now.y))
        self._weigh(control, shift, held=True)
        if shift.turns.get(was.look) != now.look and (
            now.look == was.look or now.look in was.look.turns
        ):
            shift.turns[was.look] = now.look
            if was.look != now.look:
                shift.facing = now.look
                self.version += 1
        if uncovered := layers_in(after, was.cells & ~now.cells):
            shift.floor = max(uncovered, key=lambda layer: layer[1].bit_count())[0]
        if control in ARROWS and shift.held == 1:
            self._conjecture(control, shift)
        for look in (was.look, now.look):
            self._looks[look] = self._looks.pop(look, None) or self._named(look)
        while len(self._looks) > MAX_LOOKS:
            del self._looks[next(iter(self._looks))]

    def _weigh(self, control: Hashable, shift: Shift, *, held: bool) -> None:
        self.version += not held or shift.held < 2 or shift.weight < TRUSTED
        shift.weigh(held=held)
        self._obedience[shift.build] += 0.1 * (held - self._obedience[shift.build])
        self.shifts[control].sort(key=lambda s: (-s.build[1], -s.weight))

    def _conjecture(self, key: int, shift: Shift) -> None:
        """A body that obeys one arrow key probably obeys the others."""
        length = abs(shift.dx + shift.dy)
        for guess in self.shifts[OPPOSITE[key]]:
            if guess.build == shift.build and not guess.held and length:
                guess.dx, guess.dy = -shift.dx, -shift.dy
        if not length or (shift.dx, shift.dy) != (ARROWS[key][0] * length, ARROWS[key][1] * length):
            return
        for other, (x, y) in ARROWS.items():
            shifts = self.shifts[other]
            if all(s.build != shift.build for s in shifts):
                guess = Shift(shift.build, x * length, y * length, shift.step, shift.floor)
                guess.places = list(shift.places)
                shifts.append(guess)
                if len(shifts) > MAX_SHIFTS:
                    shifts.remove(min(shifts, key=lambda s: s.step))

    def _note(self, situation: tuple[int, frozenset[int]], step: int, *, passed: bool) -> None:
        mover, ahead = situation
        verdict = self._passes(mover, ahead)
        passage = self.passages[situation]
        passage.step = step
        if passed:
            passage.passed += 1
            self._open |= {(mover, colour) for colour in ahead}
        else:
            passage.stopped += 1
            suspects = [colour for colour in ahead if (mover, colour) not in self._open]
            if len(suspects) == 1:
                self._walls.add((mover, suspects[0]))
        self.version += verdict != self._passes(mover, ahead)

    def after(self, scene: Scene, under: Layers, strides: list[Stride]) -> tuple[Scene, Layers]:
        """The board once the bodies have moved, and what they then hide. `under` is hidden now."""
        lifted: list[tuple[int, Cells]] = []
        left = covered = 0
        for stride in strides:
            cells = stride.body.look.cells << SIZE * stride.body.y + stride.body.x
            lifted.append((stride.shift.floor, cells))
            left |= cells
            covered |= stride.end.look.cells << SIZE * stride.end.y + stride.end.x
        lifted += [(colour, part) for colour, cells in under if colour not in self._eaten and (part := cells & left)]
        ground = painted(scene, lifted)
        ends = [layer for s in strides for layer in placed(s.end.look, s.end.x, s.end.y)]
        kept = [(colour, part) for colour, cells in under if (part := cells & ~left)]
        return painted(ground, ends), (*kept, *layers_in(ground, covered))

    def uncover(self, moved: Moved, under: Layers, after: Scene) -> None:
        """Note which colours are gone once a body has passed over them."""
        left = union(was.cells & ~now.cells for was, now in moved)
        for colour, cells in under:
            if part := cells & left:
                if part & after[colour]:
                    self._eaten.discard(colour)
                else:
                    self._eaten.add(colour)


def arrived(stride: Stride, after: Scene) -> bool:
    """Whether the body's main colour has come to most of the cells forecast."""
    main = stride.body.colour
    cells, old = dict(stride.end.layers)[main], dict(stride.body.layers)[main]
    if cells & ~old:
        cells &= ~old
    return (cells & after[main]).bit_count() > cells.bit_count() / 2


def hidden_by(moved: list[tuple[Thing, Thing]], before: Scene, under: Layers) -> Layers:
    """What lies under the bodies after a real step."""
    left = covered = 0
    for was, now in moved:
        left |= was.cells
        covered |= now.cells
    uncovered = left & ~covered
    kept = [(colour, part) for colour, cells in under if (part := cells & ~uncovered)]
    return (*kept, *layers_in(before, covered & ~left))


def bodies_moved(events: Iterable[Event]) -> list[tuple[Thing, Thing]]:
    """Each body before and after. Things that touch both times and keep their size are one."""
    bodies: list[tuple[Thing, Thing]] = []
    for event in events:
        was, now = event.was, event.thing
        if was and now and event.kind in (Change.MOVED, Change.TURNED) and not was.backdrop:
            near_was, near_now = around(was.cells), around(now.cells)
            for other in [b for b in bodies if b[0].cells & near_was and b[1].cells & near_now]:
                bodies.remove(other)
                was = thing_of(0, was.layers + other[0].layers)
                now = thing_of(0, now.layers + other[1].layers)
            bodies.append((was, now))
            if len(bodies) > MAX_BODIES:
                return []
    return bodies


def _turned_in_place(body: Thing, moved: list[tuple[Thing, Thing]]) -> bool:
    return any((now.x, now.y, now.size) == (body.x, body.y, body.size) for _, now in moved)


def _colours_ahead(scene: Scene, cells: Cells, end: Thing, dx: int, dy: int) -> frozenset[int]:
    """The colours where the body lands and, for a stride longer than the body, half way."""
    swept = end.look.cells << SIZE * end.y + end.x
    if abs(dx) > end.look.box.width or abs(dy) > end.look.box.height:
        swept |= shifted(cells, dx // 2, dy // 2)
    swept &= ~cells
    return frozenset([colour for colour, plane in enumerate(scene) if plane & swept])
