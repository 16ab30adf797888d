"""Tiles that take one another's places: a row that goes round or is reversed, or two swapped.

Each of them only seems to change colour, so it is the whole pattern that shows a move.
"""

from collections.abc import Hashable, Iterator, Set
from functools import cache

from arcloom.vision.layout.grid import Grid, Place
from arcloom.vision.objects.cells import Cells, shifted, union
from arcloom.vision.objects.identities import remember
from arcloom.vision.objects.ledger import Ledger
from arcloom.vision.objects.things import thing_of
from arcloom.vision.objects.tracks import Difference, Pair, fused, track_of

# A longer change is no single row's.
MAX_TILES = 16
MAX_BUTTONS = 64
# A mark that stays in its place, while tiles pass under it, hides this share of one at most.
MAX_MARK = 0.6
REVERSED = 0

type Shuffle = list[tuple[Place, Place]]
"""From where to where each tile went."""


class Shuffles:
    """Remembers the way in which each look of button moved its row, to settle later doubts."""

    def __init__(self) -> None:
        self._ways: dict[Hashable, int] = {}

    def find(self, diff: Difference, grid: Grid, floors: Set[int]) -> Shuffle:
        was, now = (union([planes[c] for c in floors]) for planes in (diff.old, diff.new))
        if 2 * (diff.changed & ~(was | now)).bit_count() < diff.changed.bit_count() // 2:
            return []
        under = grid.places_under(diff.changed, MAX_TILES)
        changed = [at for at in under if _face(grid, at) & diff.changed]
        if len(changed) < 2 or any(not _face(grid, at) & ~was for at in changed):
            return []
        if len(changed) == 2 and any(grid.tile(*at).grown(1).cells & diff.click for at in changed):
            return [(changed[0], changed[1]), (changed[1], changed[0])] * _is_swap(
                diff, grid, changed
            )
        axis = next((n for n in (0, 1) if len({at[n] for at in changed}) == 1), None)
        if axis is None:
            return []
        line = [at for at in grid.places if at[axis] == changed[0][axis]]
        start, stop = line.index(changed[0]), line.index(changed[-1]) + 1
        pressed = [at for at in (*line[:start], *line[stop:]) if grid.tile(*at).cells & diff.click]
        # Two lamps may trade colours by chance, so two need a click on a button in their line.
        if len(changed) == 2 and not pressed:
            return []
        filled = [at for at in line if _face(grid, at) & ~was and at not in pressed]
        found = _rearranged(diff, grid, line, filled, start, stop)
        button = pressed and _look(diff, grid, pressed[0])
        if len(found) == 1 and button:
            remember(self._ways, button, next(iter(found)), MAX_BUTTONS)
        if button and (way := self._ways.get(button)) in found:
            return found[way]
        seen = {tuple(s for s in each if s[1] in changed) for each in found.values()}
        return next(iter(found.values())) if len(seen) == 1 else []


def follow_shuffle(shuffle: Shuffle, ledger: Ledger) -> None:
    grid, diff = ledger.grid, ledger.diff
    if grid is None:
        return
    parts = {
        at: [o for o in ledger.olds if o.cells & _face(grid, at) and not o.cells & ~cells]
        for at, _ in shuffle
        for cells in [grid.tile(*at).cells]
    }
    marks, hulls = 0, {at: union([part.cells for part in parts[at]]) for at in parts}
    for start, end in shuffle:
        agreed = _agreed(diff, grid, start, end)
        still = [part.cells for part in parts[end] if not part.cells & diff.changed]
        marks |= union([cells for cells in still if cells & ~agreed])
    for start, end in shuffle:
        shift = _shift(grid, start, end)
        cells = shifted(hulls[start], *shift) & ledger.free & ~marks
        if cells and (moving := [part for part in parts[start] if not part.cells & marks]):
            now = track_of(thing_of(0, enumerate(plane & cells for plane in diff.new)))
            ledger.accept(Pair(fused(moving), now, shift))


def _rearranged(
    diff: Difference, grid: Grid, line: list[Place], filled: list[Place], start: int, stop: int
) -> dict[int, Shuffle]:
    """For each way that fits best, the longest stretch round the changed one that went so."""
    misfit = cache(lambda a, b: _misfit(diff, grid, line[a], line[b]))
    found: dict[int, tuple[int, Shuffle]] = {}
    for a, b in sorted(_stretches(line, filled, start, stop), key=lambda ends: ends[0] - ends[1]):
        for way in {1, -1, REVERSED} - set(found):
            ends = [a + (n - a + way) % (b - a) if way else a + b - 1 - n for n in range(a, b)]
            steps = [(n, end) for n, end in enumerate(ends, a) if n != end]
            if all(misfit(*step) is not None for step in steps):
                errors = sum(misfit(*step) or 0 for step in steps)
                found[way] = errors, [(line[n], line[end]) for n, end in steps]
    best = max([(len(shuffle) // 2, not errors) for errors, shuffle in found.values()], default=0)
    return {way: s for way, (errors, s) in found.items() if (len(s) // 2, not errors) == best}


def _stretches(
    line: list[Place], filled: list[Place], start: int, stop: int
) -> Iterator[tuple[int, int]]:
    for a in range(start + 1):
        for b in range(stop, len(line) + 1):
            if b - a > 2 and all(at in filled for at in line[a:b]):
                yield a, b


def _misfit(diff: Difference, grid: Grid, start: Place, end: Place) -> int | None:
    """The cells of a tile that didn't turn up in the other. None unless marks may hide them."""
    face = _face(grid, end)
    wrong = face & ~_agreed(diff, grid, start, end)
    stirred = diff.changed & shifted(diff.changed, *_shift(grid, start, end))
    is_hidden = not wrong & stirred and wrong.bit_count() <= MAX_MARK * face.bit_count()
    return wrong.bit_count() if is_hidden else None


def _is_swap(diff: Difference, grid: Grid, tiles: list[Place]) -> bool:
    """Whether the clicked tile traded with one that was chosen before, and perhaps framed."""
    chosen, clicked = sorted(tiles, key=lambda at: bool(grid.tile(*at).grown(1).cells & diff.click))
    face = _face(grid, chosen)
    alike = shifted(diff.changed & grid.tile(*clicked).cells, *_shift(grid, clicked, chosen))
    frame = diff.changed & grid.tile(*chosen).grown(1).cells & ~(alike | face)
    # A highlight that passes from one to the other was drawn by the click before.
    was_chosen = grid.tile(*chosen).cells & diff.clicked and face & diff.changed & ~diff.recent
    if not was_chosen and frame.bit_count() < 2 * grid.side:
        return False
    return None not in (_misfit(diff, grid, chosen, clicked), _misfit(diff, grid, clicked, chosen))


def _agreed(diff: Difference, grid: Grid, start: Place, end: Place) -> Cells:
    tile, shift = grid.tile(*start).cells, _shift(grid, start, end)
    shown = [(old & tile, new) for old, new in zip(diff.old, diff.new, strict=True)]
    return union([shifted(old, *shift) & new for old, new in shown if old])


def _shift(grid: Grid, start: Place, end: Place) -> tuple[int, int]:
    return grid.pitch * (end[1] - start[1]), grid.pitch * (end[0] - start[0])


def _face(grid: Grid, place: Place) -> Cells:
    """A tile without its rim, where a selection is marked."""
    return grid.tile(*place).grown(-((grid.side - 1) // 4)).cells


def _look(diff: Difference, grid: Grid, place: Place) -> Hashable:
    x, y, _, _ = grid.tile(*place)
    return tuple(shifted(plane & _face(grid, place), -x, -y) for plane in diff.old)
