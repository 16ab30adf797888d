"""Hypotheses about movement: what each control moves, and what moves by itself."""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass
from typing import NamedTuple

from arcloom.explorer.rules.bodies import Bodies, Body, Build, Moved, corner_after, pivot_of, way_of
from arcloom.explorer.rules.shift import Shift, Stride
from arcloom.explorer.rules.terrain import EDGE, Encounter, Terrain, encounter_of
from arcloom.explorer.scene import Scene, cells_under, fits, layers_in, painted, placed, shows
from arcloom.explorer.thresholds import DROPPED, MAX_SHIFTS, MAX_WILL, OBEDIENCE_RATE, TRUSTED
from arcloom.vision.objects.cells import Cells
from arcloom.vision.objects.things import Layers, Look, Thing

# What the API says ACTION1 to ACTION4 stand for. It is only a first guess.
ARROWS = {1: (0, -1), 2: (0, 1), 3: (-1, 0), 4: (1, 0)}
OPPOSITE = {1: 2, 2: 1, 3: 4, 4: 3}


@dataclass(frozen=True, slots=True)
class Effect:
    """What one step did."""

    step: int
    before: Scene
    after: Scene
    moved: Moved


class Patrol(NamedTuple):
    """Where a body last went from one place, and the key that was pressed."""

    key: Hashable
    end: Thing
    shift: Shift


class Motion:
    def __init__(self) -> None:
        self.bodies = Bodies()
        self.terrain = Terrain()
        self.shifts: dict[Hashable, list[Shift]] = defaultdict(list)
        self.patrols: dict[tuple[Look, int, int], Patrol] = {}
        self.version = 0
        """Rises whenever a forecast may have changed."""
        self._obedience: dict[Build, float] = defaultdict(lambda: 0.5)
        self._wills: dict[Build, int] = defaultdict(int)
        """Above zero for bodies that take the same step whichever key is pressed."""

    def strides(self, control: Hashable, scene: Scene, bodies: list[Body]) -> list[Stride]:
        """What `control` should move. The first, the lead, is the most obedient body."""
        strides, taken = [], 0
        for shift in self.shifts.get(control, ()):
            if shift.weight >= DROPPED and self._wills[shift.build] <= 0:
                for thing in _subjects(shift, bodies):
                    if not (cells := cells_under(thing)) & taken:
                        taken |= cells
                        strides.append(self._stride(shift, thing, scene))
        if len(strides) > 1:
            strides.sort(key=lambda stride: -self._obedience[stride.shift.build])
        for build, thing in bodies if strides else ():
            patrol = self._wills[build] > 0 and self.patrols.get((thing.look, thing.x, thing.y))
            if patrol:
                nothing = Encounter(thing.colour, frozenset())
                strides.append(Stride(patrol.shift, thing, patrol.end, nothing, True))
        return strides

    def after(self, scene: Scene, under: Layers, strides: list[Stride]) -> tuple[Scene, Layers]:
        """The board once the bodies have moved, and what they then hide."""
        lifted: list[tuple[int, Cells]] = []
        left = covered = 0
        for stride in strides:
            lifted.append((stride.shift.floor, cells_under(stride.body)))
            left |= lifted[-1][1]
            covered |= cells_under(stride.end)
        kept = []
        for colour, cells in under:
            bare = cells & left
            if bare:
                lifted.append((colour, bare))
            if bare != cells:
                kept.append((colour, cells ^ bare))
        ground = painted(scene, lifted)
        ends = [layer for s in strides for layer in placed(s.end.look, s.end.x, s.end.y)]
        return painted(ground, ends), (*kept, *layers_in(ground, covered))

    def learn(self, control: Hashable, strides: list[Stride], effect: Effect) -> None:
        """Weigh the `strides` that were forecast against the bodies that really moved."""
        strides = [stride for stride in strides if self._wills[stride.shift.build] <= 0]
        moved = list(effect.moved)
        for stride in strides[:1] if effect.before == effect.after else strides:
            if not self._missed(control, stride, effect):
                # Perception can lose a body that merges with what it lands on.
                cells = stride.body.cells
                if not any(was.cells & cells for was, _ in moved):
                    moved.append((stride.body, stride.end))
        for was, now in moved:
            build = self.bodies.note(was.look)
            self.bodies.note(now.look)
            if control in ARROWS and self._patrols(control, build, was, now, effect):
                continue
            if not strides or way_of(was, now) != (0, 0):
                self._confirm(control, build, was, now, effect)

    def _stride(self, shift: Shift, body: Thing, scene: Scene) -> Stride:
        look = shift.look_after(body.look)
        x, y = (body.x, body.y) if look is body.look else corner_after(body, look, shift.pivot)
        end = Thing(0, x + shift.dx, y + shift.dy, look)
        if not fits(end.look, end.x, end.y):
            return Stride(shift, body, body, Encounter(body.colour, frozenset([EDGE])), False)
        encounter = encounter_of(body, end, scene)
        return Stride(shift, body, end, encounter, self.terrain.passes(encounter))

    def _missed(self, control: Hashable, stride: Stride, effect: Effect) -> bool:
        """Whether the body failed to arrive. If so, the shift or the ground takes the blame."""
        body, noop = stride.body, effect.before == effect.after
        if not noop and stride.end is not body and stride.arrived(effect.after):
            return False
        if stride.passes:
            self._weigh(control, stride.shift, held=False)
        turned = any(now.size == body.size and pivot_of(body, now) for _, now in effect.moved)
        stayed = noop or turned or shows(effect.after, body.layers)
        if stayed and (stride.shift.held or not stride.passes):
            self.version += self.terrain.note(stride.encounter, effect.step, passed=False)
        return True

    def _patrols(self, key: Hashable, build: Build, was: Thing, now: Thing, effect: Effect) -> bool:
        """Note the step, and say whether this body moves by itself."""
        place, shift = (was.look, was.x, was.y), Shift(build, now.x - was.x, now.y - was.y)
        earlier = self.patrols.get(place)
        if earlier and earlier.key != key and (shift.dx or shift.dy):
            will = self._wills[build] + (1 if earlier.end.box == now.box else -1)
            self._wills[build] = max(-MAX_WILL, min(MAX_WILL, will))
        shift.observe(was, now, effect.after, effect.step)
        self.patrols[place] = Patrol(key, now, shift)
        self.version += self._wills[build] > 0 and not earlier
        return self._wills[build] > 0

    def _confirm(
        self, control: Hashable, build: Build, was: Thing, now: Thing, effect: Effect
    ) -> None:
        pivot = pivot_of(was, now) if now.look in was.look.turns else None
        move = (build, *way_of(was, now))
        shift = next((s for s in self.shifts[control] if (s.build, s.dx, s.dy) == move), None)
        if shift is None:
            self._obedience[build] *= 1 - OBEDIENCE_RATE
            shift = self._add(control, Shift(*move))
        if pivot and was.look.box != now.look.box:
            shift.pivot = pivot
        turns = len(shift.turns)
        shift.observe(was, now, effect.after, effect.step)
        self._weigh(control, shift, held=True)
        encounter = encounter_of(was, now, effect.before)
        self.version += self.terrain.note(encounter, effect.step, passed=True)
        self.version += len(shift.turns) - turns
        if isinstance(control, int) and control in ARROWS and shift.held == 1 and any(move[1:]):
            self._guess_other_arrows(control, shift)

    def _guess_other_arrows(self, key: int, shift: Shift) -> None:
        """A body that obeys one arrow key probably obeys the others."""
        for guess in self.shifts[OPPOSITE[key]]:
            if guess.build == shift.build and not guess.held:
                guess.dx, guess.dy = -shift.dx, -shift.dy
        length = abs(shift.dx + shift.dy)
        if (shift.dx, shift.dy) == (ARROWS[key][0] * length, ARROWS[key][1] * length):
            for other, (x, y) in ARROWS.items():
                if all(known.build != shift.build for known in self.shifts[other]):
                    guess = Shift(shift.build, x * length, y * length, shift.step, shift.floor)
                    self._add(other, guess).places = list(shift.places)

    def _add(self, control: Hashable, shift: Shift) -> Shift:
        shifts = self.shifts[control]
        if len(shifts) >= MAX_SHIFTS:
            shifts.remove(min(shifts, key=lambda known: known.step))
        shifts.append(shift)
        return shift

    def _weigh(self, control: Hashable, shift: Shift, *, held: bool) -> None:
        self.version += not held or shift.held < 2 or shift.weight < TRUSTED
        shift.weigh(held=held)
        self._obedience[shift.build] += OBEDIENCE_RATE * (held - self._obedience[shift.build])
        # The largest first, so that a body with its load is matched before the body alone.
        self.shifts[control].sort(key=lambda known: (-known.build[1], -known.weight))


def _subjects(shift: Shift, bodies: list[Body]) -> list[Thing]:
    """As many bodies as the shift last moved: those nearest to where it left them."""
    twins = [thing for build, thing in bodies if build == shift.build]
    if len(twins) > len(shift.places):
        twins.sort(key=lambda t: min(abs(t.x - x) + abs(t.y - y) for x, y in shift.places))
    return twins[: len(shift.places)]
