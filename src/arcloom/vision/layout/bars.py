"""Status bars: thin strips that run down, cell by cell, as actions are spent.

A long strip at the border is believed at its first tick. Any other must first tick for several
different actions, because a piece that the player stretches or shortens looks just like one.
"""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field, replace

from arcloom.arena.types import SIZE
from arcloom.vision.objects.cells import (
    EVERYWHERE,
    Box,
    Cells,
    Planes,
    around,
    box_of,
    islands,
    shifted,
    union,
)

# The thickest strip and longest tick: one cell of the coarsest games, which draw 8 by 8 cells.
MAX_THICKNESS = 4
MAX_TICK = 8
# Shorter strips, such as three lives, count something other than actions.
MIN_LENGTH = 8
# Games keep their displays within this many cells of the border.
BORDER = 4
# One tick is chance and two may be one push; three, from different actions, are a clock.
TICKS_TO_BELIEVE = 3
# Once one bar is known, others are looked for only in this many actions of each attempt.
SEARCH_ACTIONS = 24
# When more cells than this change, a tick counts only where nothing near it does.
MAX_CALM = 512
# Bars and suspects that are kept in mind. No game has been seen to need more than four.
REMEMBERED = 16

_RIM = EVERYWHERE ^ Box(1, 1, SIZE - 1, SIZE - 1).cells


@dataclass(frozen=True, slots=True)
class Bar:
    """`value` is the length still to run, in cells, and `change` what this step did to it."""

    box: Box
    cells: Cells = field(repr=False)
    colour: int
    spent_colour: int
    value: int
    change: int = 0
    spent: int = 0
    actions: int = 0
    wraps: bool = False
    """Whether it has been seen to run out and start another lap."""
    follows: bool = False
    """Whether it is such a later lap."""
    shades: tuple[int, ...] = ()
    """The colours that it had earlier, as when a timer turns from green to red."""

    @property
    def rate(self) -> float:
        """Cells spent per action on this level."""
        return self.spent / self.actions if self.actions else 0.0

    @property
    def steps_left(self) -> int | None:
        """At that rate. None until it has ticked on this level."""
        return round(self.value / self.rate) if self.spent else None

    def showing(self, planes: Planes) -> Cells:
        """Its cells, less any that something else is drawn over."""
        return self.cells & union(planes[c] for c in (self.colour, self.spent_colour, *self.shades))

    def read(self, planes: Planes) -> int:
        thickness = min(self.box.width, self.box.height)
        return (self.cells & planes[self.colour]).bit_count() // thickness

    def ticked(self, old: Planes, new: Planes) -> Cells:
        return self.cells & old[self.colour] & new[self.spent_colour]

    def refilled(self, old: Planes, new: Planes) -> Cells:
        return self.cells & old[self.spent_colour] & new[self.colour]

    def after(self, planes: Planes) -> "Bar":
        """One action later."""
        value = self.read(planes)
        change = value - self.value
        looks = self.box, self.cells, self.colour, self.spent_colour
        # A refill hides what its action cost, so that action says nothing of the rate.
        counts = value, change, self.spent + max(0, -change), self.actions + (change <= 0)
        return Bar(*looks, *counts, self.wraps, self.follows, self.shades)

    def recoloured(self, old: Planes, new: Planes) -> "Bar":
        """In the colour that all that is left of it has just taken, if there is one."""
        was, left = self.cells & old[self.colour], self.cells & ~new[self.spent_colour]
        if not (was and left) or left & new[self.colour]:
            return self
        colour = _colour_of(left, new)
        if colour is None or around(left) & ~left & new[colour] & ~old[colour]:
            return self
        if not (colour in self.shades or left & was == left):
            return self
        return replace(
            self, colour=colour, shades=tuple(dict.fromkeys((*self.shades, self.colour)))
        )


@dataclass(frozen=True, slots=True)
class _Suspect:
    """`causes` holds one entry for each tick. It is None once the strip has acted like a piece."""

    bar: Bar
    causes: tuple[Hashable, ...] | None


class BarFinder:
    def __init__(self) -> None:
        self.bars: tuple[Bar, ...] = ()
        self._known: list[Bar] = []
        self._suspects: list[_Suspect] = []
        self._actions = 0

    def restart(self, planes: Planes, *, new_level: bool) -> None:
        """Keep the bars, of all that were ever found, which this fresh board shows."""
        rates = {} if new_level else {bar.cells: (bar.spent, bar.actions) for bar in self.bars}
        bars: list[Bar] = []
        for bar in reversed(self._known):
            taken = any(bar.cells & other.cells for other in bars)
            full = 2 * (bar.cells & planes[bar.colour]).bit_count() > bar.cells.bit_count()
            if not taken and full and bar.showing(planes) == bar.cells:
                spent, actions = rates.get(bar.cells, (0, 0))
                value = bar.read(planes)
                bars.append(replace(bar, value=value, change=0, spent=spent, actions=actions))
        self.bars, self._suspects, self._actions = tuple(bars), [], 0

    def update(self, old: Planes, new: Planes, changed: Cells, cause: Hashable) -> None:
        """Take in one action. `cause` is equal for actions that should do the same."""
        self._actions += 1
        bars = []
        for bar in self.bars:
            bar = bar.recoloured(old, new) if bar.cells & changed else bar
            if bar.ticked(old, new) and bar.refilled(old, new):
                # Something slides along it, so it is a track and no bar.
                self._known = [known for known in self._known if known.cells != bar.cells]
                self._suspects.append(_Suspect(bar, None))
            else:
                bars.append(bar.after(new))
                changed &= ~(bar.showing(old) & bar.showing(new))
        self.bars = tuple(bars)
        if self._suspects:
            self._watch(old, new, changed, cause)
        if self.bars and self._actions > SEARCH_ACTIONS:
            changed &= around(union(bar.cells for bar in self.bars))
        # A scroll ticks every line of a texture.
        is_busy = changed.bit_count() > MAX_CALM
        for island in islands(changed):
            if island.bit_count() > MAX_THICKNESS * MAX_TICK:
                continue
            if not (is_busy and box_of(island).grown(MAX_TICK).cells & changed & ~island):
                self._consider(island, old, new, changed, cause)

    def _watch(self, old: Planes, new: Planes, changed: Cells, cause: Hashable) -> None:
        suspects = []
        for suspect in self._suspects[-REMEMBERED:]:
            bar, causes = suspect.bar.recoloured(old, new).after(new), suspect.causes
            tick = suspect.bar.ticked(old, new)
            dyed = bar.cells if bar.colour != suspect.bar.colour else 0
            if causes is None or (bar.cells | around(tick)) & changed & ~(tick | dyed):
                causes = None
            elif tick:
                causes = (*causes[-TICKS_TO_BELIEVE:], cause)
            if causes and len(causes) >= TICKS_TO_BELIEVE and len(set(causes)) > 1:
                self._believe(bar)
            else:
                suspects.append(_Suspect(bar, causes))
        self._suspects = suspects

    def _consider(
        self, tick: Cells, old: Planes, new: Planes, changed: Cells, cause: Hashable
    ) -> None:
        colour, spent_colour = _colour_of(tick, old), _colour_of(tick, new)
        if colour is None or spent_colour is None:
            return
        if any(suspect.bar.ticked(old, new) & tick for suspect in self._suspects):
            return
        for cells in _strips(tick, old[colour], new[spent_colour]):
            bar = Bar(box_of(cells), cells, colour, spent_colour, 0, actions=self._actions - 1)
            # Only a bar that is all of one colour may start a lap in another.
            busy = any(b.cells & cells and b.cells & ~old[colour] for b in self.bars)
            if busy or cells & changed != bar.ticked(old, new):
                continue
            bar = replace(bar, value=bar.read(old)).after(new)
            if _is_plainly_a_bar(bar, first=not self._known):
                self._believe(bar)
            else:
                self._suspects.append(_Suspect(bar, (cause,)))
            return

    def _believe(self, bar: Bar) -> None:
        # A bar that runs out may start another lap in other colours, and so replace itself.
        if lap := next((old for old in self.bars if old.cells & bar.cells and not old.value), None):
            bar = replace(bar, follows=True)
            self._known = [
                replace(old, wraps=True)
                if (old.cells, old.colour) == (lap.cells, lap.colour)
                else old
                for old in self._known
            ]
        self.bars = (*(other for other in self.bars if not other.cells & bar.cells), bar)
        first = replace(bar, colour=bar.shades[0], shades=()) if bar.shades else bar
        self._known = [*self._known[1 - REMEMBERED :], first]


def _colour_of(cells: Cells, planes: Planes) -> int | None:
    return next((colour for colour, plane in enumerate(planes) if plane & cells == cells), None)


def _strips(tick: Cells, full: Cells, spent: Cells) -> Iterator[Cells]:
    """The strips that `tick` could have been taken from, at one end."""
    box = box_of(tick)
    if tick != box.cells:
        return
    for dx, dy in ((1, 0), (-1, 0), (0, 1), (0, -1)):
        length, thickness = (box.width, box.height) if dx else (box.height, box.width)
        if thickness > MAX_THICKNESS or length > MAX_TICK or shifted(tick, -dx, -dy) & full & ~tick:
            continue
        ahead = _run(tick, dx, dy, full)
        behind = _run(tick, -dx, -dy, spent)
        whole_edge = thickness == 1 and (ahead | behind) & _RIM == ahead | behind
        if whole_edge and (ahead | behind).bit_count() == SIZE and _is_thin(behind, spent, dx, dy):
            yield ahead | behind
        elif whole_edge and ahead.bit_count() == SIZE:
            yield ahead
        elif ahead.bit_count() >= MIN_LENGTH * thickness and _is_thin(ahead, full, dx, dy):
            yield ahead | behind if _is_thin(behind, spent, dx, dy) else ahead


def _run(start: Cells, dx: int, dy: int, within: Cells) -> Cells:
    """`start` and its copies at each stride, for as long as they fit."""
    run, size = start, start.bit_count()
    while (start := shifted(start, dx, dy)) and (start & (within | run)).bit_count() == size:
        run |= start
    return run


def _is_thin(strip: Cells, colour: Cells, dx: int, dy: int) -> bool:
    """Whether its colour stops at its long sides, for most of their length."""
    sides = shifted(strip, dy, dx) & ~strip, shifted(strip, -dy, -dx) & ~strip
    return all(2 * (side & colour).bit_count() <= side.bit_count() for side in sides)


def _is_plainly_a_bar(bar: Bar, *, first: bool) -> bool:
    """A thin strip across the board; or, until the game has shown a bar, a long one at a side."""
    thickness, length = sorted((bar.box.width, bar.box.height))
    if bar.cells != bar.box.cells:
        return False
    if length >= SIZE - 2 * BORDER and thickness <= 2:
        return True
    start, end = bar.box[1::2] if bar.box.width == length else bar.box[::2]
    at_side = end <= BORDER or start >= SIZE - BORDER
    return first and at_side and length >= (SIZE // 4 if thickness <= 2 else SIZE - 2 * BORDER)
