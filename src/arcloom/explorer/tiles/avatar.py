"""Finds the avatar, and how it is steered: by the arrow keys, by buttons, or by pointing."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from arcloom.arena.types import CLICK, SIZE, Action
from arcloom.explorer.rules.motion import ARROWS
from arcloom.explorer.thresholds import MAX_PITCH, MAX_SIGHTINGS, MIN_PITCH
from arcloom.explorer.tiles.grid import Grid, fit
from arcloom.explorer.tiles.state import STEPS, WIDTH
from arcloom.vision.objects.cells import COLOURS, Mask, Vector, around, cells_of, mask_of
from arcloom.vision.objects.things import Thing
from arcloom.vision.percept import Percept


class Sighting(NamedTuple):
    """The avatar took a step, from the tile round one cell to the tile round another."""

    grid: Grid
    colour: int
    was: Vector
    now: Vector
    before: Percept
    after: Percept


class Walk(NamedTuple):
    """Some colour left one tile and came to another, the way that an arrow key points."""

    colour: int
    key: int
    was: Vector
    now: Vector
    size: int


@dataclass
class Record:
    """Of one colour: the keys that it obeyed, and how often it went some other way."""

    obeyed: Counter[int] = field(default_factory=Counter)
    strayed: int = 0

    @property
    def convincing(self) -> bool:
        return len(self.obeyed) > 1 and self.obeyed.total() >= 2 + 3 * self.strayed


class Steering:
    """It lasts from level to level."""

    def __init__(self) -> None:
        self.buttons: dict[int, Thing] = {}
        """By the arrow key that each stands for."""
        self.colour = 0
        self.points = False
        """Whether a click sends the avatar towards it."""
        self._records: dict[int, Record] = defaultdict(Record)
        self._changes: list[Mask] = []
        self._pitch = self._rounds = 0
        self._suspects: list[Action] = []
        self._probes = self._looks_taken = 0

    def begin_level(self) -> None:
        self._changes, self._probes, self._looks_taken = [], 0, 0

    def see(self, last: Percept, percept: Percept) -> Sighting | None:
        action = percept.step.action
        pitch = percept.grid.pitch if percept.grid else percept.stride or self._pitch
        clicks = not ARROWS.keys() & set(percept.step.observation.available)
        if not action or not (action.id in ARROWS or (clicks and action.id == CLICK)):
            return None
        if percept.noop or percept.scroll or not MIN_PITCH <= pitch <= MAX_PITCH:
            return None
        self._looks_taken += 1
        if self._looks_taken > MAX_SIGHTINGS:
            return None
        misfits = _misfits(percept, pitch)
        floor = np.isin(np.arange(COLOURS), list(percept.floors))
        changed = cells_of(percept.board != last.board) & ~percept.bar_cells
        things = cells_of(~(floor[percept.board] & floor[last.board])) & changed
        self._changes = [*self._changes[-2:], mask_of(changed & around(around(things)))]
        likely = (percept.grid.x, percept.grid.y) if percept.grid else (0, 0)
        grid = fit(percept.board, pitch, self._changes, likely)
        walks = [walk for walk in _walks(grid, percept, last) if walk.colour not in misfits]
        if action.x is not None and action.y is not None and walks and not self._pitch:
            self._learn_click((action.x, action.y), max(walks, key=lambda w: w.size), pitch, last)
        obeying = [w for w in walks if self.key_of(action, w.was) in (w.key, CLICK)]
        for colour in {walk.colour for walk in walks}:
            keys = {walk.key for walk in obeying if walk.colour == colour}
            self._records[colour].obeyed.update(keys)
            self._records[colour].strayed += not keys
        sure = [walk for walk in obeying if self._records[walk.colour].convincing]
        if not sure or (clicks and not self.points and len(self.buttons) < len(ARROWS)):
            return None
        walk = max(sure, key=lambda walk: (self._records[walk.colour].obeyed.total(), walk.size))
        self._pitch, self.colour = pitch, walk.colour
        x, y = percept.origin
        grid = Grid(pitch, (grid.x + x) % pitch, (grid.y + y) % pitch, percept.origin)
        return Sighting(grid, walk.colour, walk.was, walk.now, last, percept)

    def probe(self, last: Percept) -> Action | None:
        """An action that may show the avatar, where there is reason to think that there is one."""
        if not (self._pitch or self._suspects):
            return None
        if not self._pitch:
            return self._suspects.pop(0)
        self._probes += 1
        colours = [c for c, record in self._records.items() if record.convincing]
        bodies = [t for t in last.things if t.colour in colours and t.box.width <= self._pitch]
        at = max(bodies, key=lambda thing: thing.size).point if bodies else (SIZE // 2, SIZE // 2)
        action = self.action_of(self._probes % len(ARROWS) + 1, at, self._pitch)
        return action if self._probes <= 2 * len(ARROWS) else None

    def key_of(self, action: Action, avatar: Vector) -> int:
        """The arrow key that the action stands for, or else its own id."""
        if action.x is None or action.y is None:
            return action.id
        if self.points:
            return _key_towards(avatar, (action.x, action.y))
        near = (
            k
            for k, b in self.buttons.items()
            if b.box.grown(1).cells >> SIZE * action.y + action.x & 1
        )
        return next(near, action.id)

    def action_of(self, key: int, avatar: Vector, pitch: int) -> Action:
        if self.points and key in ARROWS:
            return _click_beside(avatar, key, pitch)
        return Action(CLICK, *self.buttons[key].point) if key in self.buttons else Action(key)

    def _learn_click(self, point: Vector, walk: Walk, pitch: int, last: Percept) -> None:
        """A click moved something. Either it pointed the way, or it hit one of four buttons."""
        near = max(abs(a - b) for a, b in zip(point, walk.was, strict=True)) <= 1.5 * pitch
        self.points |= near and walk.key == _key_towards(walk.was, point)
        button = last.thing_at(*point)
        if self.points or not button or self._rounds >= 3 * len(ARROWS):
            self._suspects = [
                _click_beside(walk.now, key, pitch) for key in STEPS if key != walk.key
            ] * self.points
            return
        self._rounds += 1
        self.buttons = {k: b for k, b in self.buttons.items() if b.box != button.box}
        self.buttons[walk.key] = button
        known = {b.box for b in self.buttons.values()}
        alike = [t for t in last.things if (t.colours, t.size) == (button.colours, button.size)]
        self._suspects = [Action(CLICK, *t.point) for t in alike if t.box not in known] * 2
        if len(alike) != len(ARROWS):
            self._suspects = []
        if walk.key == _key_towards(walk.was, point) and len(alike) != len(ARROWS):
            self._suspects = [_click_beside(walk.now, key, pitch) for key in STEPS]


def _misfits(percept: Percept, pitch: int) -> set[int]:
    """The colours of what moved and is too large for an avatar and its load, or left the grid."""
    return {
        colour
        for move in percept.events
        if move.thing and move.was and move.thing.look == move.was.look
        if max(move.thing.box.width, move.thing.box.height) > 2 * pitch
        or any(1 < shift % pitch < pitch - 1 for shift in (move.dx, move.dy))
        for colour in move.thing.colours
    }


def _click_beside(avatar: Vector, key: int, pitch: int) -> Action:
    x, y = (min(SIZE - 1, max(0, a + d * pitch)) for a, d in zip(avatar, ARROWS[key], strict=True))
    return Action(CLICK, x, y)


def _key_towards(start: Vector, end: Vector) -> int:
    dx, dy = end[0] - start[0], end[1] - start[1]
    return (4 if dx > 0 else 3) if abs(dx) > abs(dy) else (2 if dy > 0 else 1)


def _walks(grid: Grid, percept: Percept, last: Percept) -> list[Walk]:
    """Only of bodies that fit in a tile."""
    old, new = grid.cut(last.board), grid.cut(percept.board)
    changed = (old != new) & ~grid.cut(mask_of(percept.bar_cells))
    touched = {(row, column) for row, column in np.argwhere(changed.any(axis=(2, 3))).tolist()}
    walks, first = [], grid.place(*grid.corner)
    for colour in set(old[changed].tolist()) & set(new[changed].tolist()) - percept.floors:
        lost, gained = (((side == colour) & changed).sum(axis=(2, 3)) for side in (old, new))
        gains = gained - lost
        least = max(2, gains.max() // 2)
        sources, ends = np.argwhere(gains <= -least).tolist(), np.argwhere(gains >= least).tolist()
        for row, column in sources if len(sources) <= 2 else ():
            inline = [(abs(r - row + c - column), r, c) for r, c in ends if r == row or c == column]
            if not inline:
                continue
            _, r, c = min(inline)
            # A larger body changes the tiles on one side of its path too.
            sides = [(0, 1), (0, -1)] if c == column else [(1, 0), (-1, 0)]
            if not any({(row + y, column + x), (r + y, c + x)} <= touched for y, x in sides):
                was, now = (
                    grid.middle(first + row * WIDTH + column),
                    grid.middle(first + r * WIDTH + c),
                )
                walks.append(Walk(colour, _key_towards(was, now), was, now, int(gains[r, c])))
    # The floor seems to walk the other way, and is the commoner colour.
    amounts = np.bincount(percept.board.ravel(), minlength=COLOURS)
    return [
        walk
        for walk in walks
        if not any(
            (o.now, o.was) == (walk.was, walk.now) and amounts[o.colour] < amounts[walk.colour]
            for o in walks
        )
    ]
