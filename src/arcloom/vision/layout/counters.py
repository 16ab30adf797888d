"""Counters: numbers in digits, and rows of equal pips at the border, read as values.

A counter that the actions themselves wind on is a clock, and counts as status, as a bar does. Any
other, such as a score, a price or three lives, stays a part of the board.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import pairwise

import numpy as np

from arcloom.arena.types import SIZE, Board
from arcloom.vision.layout.digits import MAX_HEIGHT, MIN_HEIGHT, Word, words_among
from arcloom.vision.objects.cells import (
    EVERYWHERE,
    Box,
    Cells,
    Planes,
    around,
    beside,
    box_of,
    by_colour,
    islands,
    shifted,
    union,
)
from arcloom.vision.objects.things import BACKDROP_SIZE, Thing, patch_of, patches_of

DEPTH = 10
"""Games keep their displays this near the border: room for a line of digits and its padding."""
_INLAND = Box(0, 0, SIZE, SIZE).grown(-DEPTH).cells
_OFF_RIM = Box(0, 0, SIZE, SIZE).grown(-DEPTH // 2).cells
# A pip is no wider than this, and stands no further from the next.
MAX_PIP, MAX_GAP = 5, 3
# Larger ones may be pieces, until several actions have taken one.
MAX_PLAIN_PIP = 9
# A shorter row counts lives or keys, and a smaller number may be anything. Larger ones are budgets.
MIN_CLOCK_PIPS, MIN_BUDGET = 6, 10
# As for bars: changes that all go one way, from different actions, make a clock.
TICKS_TO_BELIEVE = 3
# A display that can't be read must change at this many actions in a row.
BLIND_TICKS = 5
# The colours below this are greys, and a pip in a hue beside them is the lit one.
GREYS = 6
# A board with more numbers than this is made of them, and the rest are left as shapes.
MAX_COUNTERS = 48


@dataclass(frozen=True, slots=True)
class Counter:
    """`change` is what this step did to `value`, which is None while it can't be read."""

    box: Box
    colour: int
    value: int | None
    pips: tuple[Cells, ...] = field(default=(), repr=False)
    """The cells of each pip's place. Empty for digits."""
    change: int = 0
    sure: bool = False
    """Whether it has changed its value, or could hardly be anything but a number."""
    clock: bool = False
    spent: int = 0
    actions: int = 0
    causes: tuple[Hashable, ...] | None = field(default=(), repr=False)
    """Of its latest ticks. None once it has acted unlike a clock."""
    legible: bool = field(default=True, repr=False)
    covered: bool = field(default=False, repr=False)
    tally: bool = field(default=False, repr=False)
    """Whether its pips come out of nothing, so that a fresh board shows no sign of it."""

    @property
    def steps_left(self) -> int | None:
        """Until a clock reaches 0, at this level's rate."""
        if not self.clock or self.spent <= 0 or self.value is None:
            return None
        return round(self.value * self.actions / self.spent)

    @property
    def at_border(self) -> bool:
        return not self.box.cells & _INLAND


class CounterFinder:
    def __init__(self) -> None:
        self._all: list[Counter] = []
        self._clocks: list[Counter] = []
        self.counters: tuple[Counter, ...] = ()
        self.clock_cells: Cells = 0
        self.stirred: Cells = 0
        """The boxes of the counters that the last action changed."""

    @property
    def covered_cells(self) -> Cells:
        return union(counter.box.cells for counter in self._all if counter.covered)

    def restart(self, board: Board, planes: Planes, *, new_level: bool) -> None:
        """Find what may be a counter on a fresh board. A clock's place holds a clock again."""
        earlier = self._all if not new_level else []
        tallies = [
            replace(old, value=0, change=0, covered=False)
            for old in self._all
            if old.tally and not old.box.cells & planes[old.colour]
        ]
        self._all, self.stirred = list(counters_on(board)), 0
        for index, new in enumerate(self._all):
            for old in (*self._clocks, *earlier):
                alike = old.box.cells & new.box.cells and bool(old.pips) == bool(new.pips)
                if alike and (old.sure or old.clock):
                    self._all[index] = _resumed(new, old, new_level)
        places = union(tally.box.cells for tally in tallies)
        self._all = [new for new in self._all if new.sure or not new.box.cells & places] + tallies
        self._publish()

    def notice(self, come: list[Thing], things: Sequence[Thing], planes: Planes) -> None:
        """Watch the things that have just come too, if they look like digits or pips."""
        come = [t for t in come if t.box.height >= MIN_HEIGHT or not t.cells & _INLAND]
        colours = {thing.colour for thing in come}
        # A margin's texture may have passed for a counter, and must make way.
        firm = [c for c in self._all if c.sure or c.causes or c.colour in colours]
        if cells := union(t.cells for t in come) & ~union(c.box.cells for c in firm):
            kept = [c for c in self._all if c in firm or not c.box.cells & cells]
            x0, y0, x1, y1 = box_of(cells)
            in_line = [
                t for t in things if (y0 <= t.y < y1 or x0 <= t.x < x1) and t.colour in colours
            ]
            found = _with_new(kept, in_line, planes, cells)[len(kept) :]
            self._all = kept + [_as_tally(new, come, things) for new in found]
            self.stirred |= union(new.box.cells for new in self._all[len(kept) :] if new.change)
            self._publish()

    def update(
        self, old: Planes, new: Planes, changed: Cells, cause: Hashable, click: Cells
    ) -> None:
        """Take in one action. `changed` leaves out the bars."""
        self.stirred, counters = 0, []
        for counter in self._all:
            if counter.sure or counter.causes:
                counter = replace(counter, change=0, actions=counter.actions + 1)
            if counter.box.grown(MAX_PIP + MAX_GAP if counter.pips else 0).cells & changed:
                read = (_read_pips if counter.pips else _read_digits)(counter, old, new, changed)
                counter = self._judged(counter, read, changed, cause, click)
            elif changed and counter.causes and not (counter.legible or counter.clock):
                counter = replace(counter, causes=None)
            counters.append(counter)
        self._all = counters
        self._publish()

    def _judged(
        self, was: Counter, now: Counter | None, changed: Cells, cause: Hashable, click: Cells
    ) -> Counter:
        """`now` is None if something else is drawn in its place."""
        if now is None:
            return replace(was, value=None, covered=True, causes=was.causes if was.clock else None)
        now = replace(now, covered=False)
        if now.pips and was.colour < GREYS <= now.colour and was.value == len(was.pips):
            # The row was all unlit.
            was = replace(was, value=0)
        known = was.value is not None and now.value is not None
        change = (now.value or 0) - (was.value or 0) if known else 0
        if not change and (now.legible or not now.box.cells & changed):
            return now
        if change or now.clock:
            self.stirred |= now.box.cells
        by_itself = not changed & ~now.box.cells
        turned_back = change * was.spent > 0
        causes = now.causes
        is_clicked = click & now.box.grown(1).cells and not (was.clock and was.spent > 1)
        if causes is None or is_clicked or (turned_back and by_itself):
            causes = None
        elif not turned_back:
            causes = (*causes[-BLIND_TICKS:], cause)
        now = replace(
            now,
            change=change,
            sure=was.sure or bool(change),
            spent=was.spent - (0 if turned_back else change),
            actions=max(now.actions, 1),
            causes=causes,
        )
        clock = causes is not None and (was.clock or _is_clock(now))
        if clock != was.clock:
            others = [old for old in self._clocks if not old.box.cells & now.box.cells]
            self._clocks = [*others, now] if clock else others
        return replace(now, clock=clock)

    def _publish(self) -> None:
        self.counters = tuple(
            c
            for c in self._all
            if c.sure and c.value is not None and (c.value or c.change or not c.tally)
        )
        self.clock_cells = union(c.box.cells for c in self._all if c.clock and not c.covered)


def counters_on(board: Board) -> tuple[Counter, ...]:
    """What may be one. A level's first board is asked for by the grid too, and at each RESET."""
    return _counters_on(board.tobytes())


@lru_cache(maxsize=4)
def _counters_on(cells: bytes) -> tuple[Counter, ...]:
    board = np.frombuffer(cells, np.uint8).reshape(SIZE, SIZE)
    return tuple(_with_new([], patches_of(board), by_colour(board), EVERYWHERE))


def _with_new(
    known: list[Counter], things: Iterable[Thing], planes: Planes, where: Cells
) -> list[Counter]:
    small = [t for t in things if len(t.colours) == 1 and max(t.look.box) <= MAX_HEIGHT]
    counters, taken = list(known), union(counter.box.cells for counter in known)
    # What lies between digits on a plate looks like glyphs too.
    numbers = sorted(_numbers(small, planes), key=lambda c: (not c.sure, not c.legible))
    for new in sorted(
        (*numbers, *_pip_rows(small, planes)), key=lambda counter: not counter.legible
    ):
        cells = new.box.cells
        if cells & where and not cells & taken and len(counters) < MAX_COUNTERS:
            counters.append(new)
            taken |= cells
    return counters


def _as_tally(row: Counter, come: list[Thing], things: Sequence[Thing]) -> Counter:
    """A lone pip is no row, so a tally shows itself when one more comes beside it.

    A floor tile that was laid bare has copies elsewhere.
    """
    new = [thing for thing in come if thing.cells in row.pips]
    if len(new) != 1 or row.value != len(row.pips) or row.box.cells & _OFF_RIM:
        return row
    pip, copies = new[0], sum(thing.look == new[0].look for thing in things)
    if pip.cells != pip.box.cells or pip.size > MAX_PLAIN_PIP or copies > len(row.pips):
        return row
    pips = row.pips[::-1] if pip.cells == row.pips[0] else row.pips
    return replace(row, pips=pips, change=1, sure=True, spent=-1, causes=None, tally=True)


def _resumed(new: Counter, old: Counter, new_level: bool) -> Counter:
    """`new`, with what is known of the counter that stood in its place."""
    box = new.box if new.pips else box_of(new.box.cells | old.box.cells)
    spent, actions = (0, 0) if new_level else (old.spent, old.actions)
    legible = old.legible and new.legible
    new = replace(new, box=box, sure=True, clock=old.clock, spent=spent, actions=actions)
    return replace(new, legible=legible, value=new.value if legible else None)


def _is_clock(counter: Counter) -> bool:
    causes = counter.causes or ()
    ticks, varied = len(causes), len(set(causes)) > 1
    if not counter.legible:
        return counter.at_border and ticks >= BLIND_TICKS and len(set(causes)) > 2
    if counter.pips:
        is_plain = counter.change == -1 and counter.pips[0].bit_count() <= MAX_PLAIN_PIP
        return len(counter.pips) >= MIN_CLOCK_PIPS and (is_plain or varied)
    if counter.at_border and counter.change == -1 and (counter.value or 0) + 1 >= MIN_BUDGET:
        return True
    steady = abs(counter.spent) == counter.actions or counter.at_border
    return varied and steady and ticks >= TICKS_TO_BELIEVE - counter.at_border


def _numbers(things: list[Thing], planes: Planes) -> Iterator[Counter]:
    """At the border, also glyphs that can't be read: they may still prove to be a clock."""
    inks: dict[int, Cells] = defaultdict(int)
    # A thin stroke is one patch even where it slants, so a speck is no part of a digit.
    for patch in (patch for patch in things if patch.size > 2):
        inks[patch.colour] |= patch.cells
    for colour, ink in inks.items():
        rest = planes[colour] & ~ink
        shapes = [i for i in islands(ink) if i.bit_count() > 4 and not around(i) & rest]
        for word in words_among(colour, shapes):
            legible = word.value is not None
            counter = Counter(word.box, colour, word.value, sure=word.plain, legible=legible)
            if legible and counter.at_border and word.value == 0:
                counter = replace(counter, sure=True)
            if legible or (counter.at_border and word.box.cells & ~ink):
                yield counter


def _read_digits(counter: Counter, _: Planes, planes: Planes, changed: Cells) -> Counter | None:
    """It may have changed colour, or gained a digit at either end."""
    x0, y0, x1, y1 = box = counter.box
    zone = Box(x0 - box.height - 1, y0 - 1, x1 + box.height + 1, y1 + 1).cells
    drawn = [colour for colour, plane in enumerate(planes) if plane & changed & box.cells]
    for colour in dict.fromkeys([counter.colour, *drawn]):
        words = [
            word
            for word in words_among(colour, list(islands(planes[colour] & zone)))
            if (word.box.y0, word.box.y1) == (y0, y1) and word.box.cells & around(box.cells)
        ]
        if len(words) == 1 and (colour == counter.colour or words[0].value is not None):
            return _showing(counter, words[0])
    return None


def _showing(counter: Counter, word: Word) -> Counter:
    """One glyph that is no digit makes the others doubtful: a mirrored 5 reads as 2."""
    legible = counter.legible and word.value is not None
    box = box_of(counter.box.cells | word.box.cells)
    strayed = min(abs(word.box.x0 - counter.box.x0), abs(word.box.x1 - counter.box.x1)) > MAX_GAP
    if (word.value, word.colour) == (counter.value, counter.colour) if legible else strayed:
        # It has slid, so it is a piece in the shape of a glyph.
        return replace(counter, value=None, legible=False, causes=None)
    value = word.value if legible else None
    return replace(counter, box=box, colour=word.colour, value=value, legible=legible)


def _pip_rows(things: list[Thing], planes: Planes) -> Iterator[Counter]:
    """Equal shapes in line at even steps. Those of the first one's colour are lit."""
    lines: dict[tuple[Cells, bool, int], list[Thing]] = defaultdict(list)
    for patch in (patch for patch in things if max(patch.look.box) <= MAX_PIP):
        for across, at in ((True, patch.y), (False, patch.x)):
            if not DEPTH <= at < SIZE - DEPTH and _is_along_border(patch, across):
                lines[patch.look.cells, across, at].append(patch)
    for (_, across, _), line in sorted(lines.items(), key=lambda item: -len(item[1])):
        line.sort(key=lambda patch: (patch.x, patch.y))
        side = line[0].box.width if across else line[0].box.height
        runs = [line[:1]]
        for last, pip in pairwise(line):
            step, run = pip.x + pip.y - last.x - last.y, runs[-1]
            if not side < step <= side + MAX_GAP:
                runs.append([pip])
            elif len(run) < 2 or step == run[1].x + run[1].y - run[0].x - run[0].y:
                run.append(pip)
            else:
                runs.append([last, pip])
        rows = [_run_on(_run_on(run, planes)[::-1], planes)[::-1] for run in runs if len(run) > 1]
        for row in sorted(rows, key=len, reverse=True):
            colours = [pip.colour for pip in row]
            if _is_gauge(colours) and not _is_among_tiles(row, things):
                pips = tuple(pip.cells for pip in row)
                lit = max(colours, key=lambda colour: colour >= GREYS)
                yield Counter(box_of(union(pips)), lit, colours.count(lit), pips)


def _run_on(row: list[Thing], planes: Planes) -> list[Thing]:
    """With the pips beyond its end, which a corner may have joined to some other patch."""
    more = row[-1].moved(row[1].x - row[0].x, row[1].y - row[0].y).cells
    for colour, plane in enumerate(planes if more.bit_count() == row[0].size else ()):
        if beside(more) & plane == more and _is_gauge([*(pip.colour for pip in row), colour]):
            return _run_on([*row, patch_of(colour, more)], planes)
    return row


def _is_gauge(states: Sequence[object]) -> bool:
    """Whether the lit pips stand together at one end."""
    return sum(a != b for a, b in pairwise(states)) <= 1


def _is_along_border(pip: Thing, across: bool) -> bool:
    """Single cells further in than a bar are a pattern."""
    x0, y0, x1, y1 = pip.box
    depth = min(y1, SIZE - y0) if across else min(x1, SIZE - x0)
    return depth <= (DEPTH if pip.size > 1 else DEPTH // 3)


def _is_among_tiles(run: list[Thing], things: list[Thing]) -> bool:
    """Whether more rows like it follow, out of the margin."""
    down, across = run[1].x - run[0].x, run[1].y - run[0].y
    corners = {(patch.x, patch.y) for patch in things if patch.look.cells == run[0].look.cells}
    return any(
        all((pip.x + n * across, pip.y + n * down) in corners for n in steps)
        for pip in run
        for steps in ((1, 2), (-1, 1), (-1, -2))
    )


def _read_pips(counter: Counter, old: Planes, new: Planes, changed: Cells) -> Counter | None:
    first, second = (box_of(pip) for pip in counter.pips[:2])
    dx, dy = second.x0 - first.x0, second.y0 - first.y0
    pips, colour = list(counter.pips), counter.colour
    while (more := shifted(pips[-1], dx, dy)) & changed and around(more) & new[colour] == more:
        pips.append(more)
    cells = union(pips)
    if not cells & changed:
        return None if counter.covered else counter
    if counter.tally:
        lit = [around(pip) & new[colour] == pip for pip in pips]
        return (
            replace(counter, box=box_of(cells), value=sum(lit), pips=tuple(pips))
            if lit == sorted(lit, reverse=True)
            else None
        )
    shown = [next((c for c, plane in enumerate(new) if not pip & ~plane), -1) for pip in pips]
    if -1 in shown or around(cells) & changed & ~cells:
        return None
    for drawn in {c for c, pip in zip(shown, pips, strict=True) if pip & changed}:
        if old[drawn].bit_count() == new[drawn].bit_count() < BACKDROP_SIZE:
            # Nothing of that colour was added, so a piece has walked here.
            return None
    if colour not in shown and (counter.value or 0) > 1:
        standing = [c for c, pip in zip(shown, pips, strict=True) if around(pip) & new[c] == pip]
        colour = next((c for c in standing if not old[c] & cells), colour)
    if colour < GREYS <= max(shown) and colour in shown:
        colour = max(shown)
    lit = [each == colour for each in shown]
    if not _is_gauge(lit):
        return None
    return replace(counter, box=box_of(cells), colour=colour, value=sum(lit), pips=tuple(pips))
