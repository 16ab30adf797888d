"""Turns a game's steps into percepts: the seam for a perceiver of your own, and ours.

To add to ours, subclass it:

    class Mine(Perceiver):
        def see(self, step):
            percept = super().see(step)
            return percept.with_lines(f"{(percept.board == 8).sum()} red cells")

To replace it, start from `Percept.plain(step, last)`, and add things with `with_thing`.
"""

from collections import Counter, deque
from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import lru_cache
from typing import Protocol

import numpy as np

from arcloom.arena.types import INTERACT, SIZE, Action, Board, Step
from arcloom.vision.layout.bars import BarFinder
from arcloom.vision.layout.camera import View, find_scroll, with_view
from arcloom.vision.layout.counters import CounterFinder
from arcloom.vision.layout.grid_search import find_grid, grid_of_moves
from arcloom.vision.layout.picture import PITCHES
from arcloom.vision.objects.cells import (
    EVERYWHERE,
    Box,
    Cells,
    Planes,
    Vector,
    by_colour,
    cells_of,
    commonest,
    mask_of,
    union,
)
from arcloom.vision.objects.events import Change, Event
from arcloom.vision.objects.identities import remember
from arcloom.vision.objects.paths import Reel
from arcloom.vision.objects.things import Look, Thing, is_small, layers_of
from arcloom.vision.objects.tracker import Tracker
from arcloom.vision.objects.tracks import Difference
from arcloom.vision.percept import Percept, changes_level, key_of, starts_afresh
from arcloom.vision.words.news import News

# The boards that `seen_at` remembers: two default games' worth, at 100 bytes each.
MAX_SEEN = 4096
# The latest boards are keyed again when a bar is found. Bars show themselves sooner than this.
MAX_REKEYED = 32
# The looks that are remembered, to tell what is new on a level.
MAX_LOOKS = 1024
# Once this many moves have had one length, the level's grid is checked against it.
MIN_STRIDES = 3


class PerceiverLike(Protocol):
    def see(self, step: Step) -> Percept:
        """It gets every step of one game, in order, from step 0.

        The same steps must give the same percepts, because old steps are perceived again.
        """


type PerceiverFactory = Callable[[], PerceiverLike]
"""Makes a perceiver for each game. A class is one."""


class Perceiver:
    """Follows things, bars and the camera, and learns what moves as one."""

    def __init__(self) -> None:
        self._last: Percept | None = None
        self._planes: Planes = []
        self._bars = BarFinder()
        self._counters = CounterFinder()
        self._news = News()
        self._tracker = Tracker()
        self._views: tuple[View, ...] = ()
        self._looks: dict[Look, None] = {}
        self._novel: frozenset[int] = frozenset()
        self._clicks: deque[Cells] = deque(maxlen=2)
        self._strides: Counter[int] = Counter()
        self._stride: int | None = None
        self._opening: tuple[Board, Cells] | None = None
        """The level's first board and its status, until moves have confirmed its grid."""
        self._seen: dict[int, int] = {}
        self._recent: deque[tuple[int, Board]] = deque(maxlen=MAX_REKEYED)

    def see(self, step: Step) -> Percept:
        last = self._last
        if last is None:
            self._last = self._restart(step, None)
        elif not step.known:
            return _repeated(last, step)
        elif starts_afresh(last.step, step):
            self._last = self._restart(step, last)
        else:
            self._last = self._follow(step, last)
        return self._last

    def _restart(self, step: Step, last: Percept | None) -> Percept:
        board = _board_of(step)
        self._planes = by_colour(board)
        new_level = last is not None and changes_level(last.step, step)
        if new_level:
            self._tracker.end_level()
            self._views = ()
            self._strides.clear()
        self._bars.restart(self._planes, new_level=new_level)
        self._counters.restart(board, self._planes, new_level=new_level)
        hidden = self._hidden()
        if new_level or last is None:
            self._opening = board, self._status(hidden)
            habit = grid.pitch if (grid := self._tracker.grid) else self._stride
            self._tracker.lay(find_grid(*self._opening, habit))
        self._tracker.walkable = any(0 < key < INTERACT for key in step.observation.available)
        self._tracker.restart(board, self._planes, hidden)
        if last and new_level:
            self._novel = self._find_novel()
            self._carry_grid(last)
        same = last is not None and not new_level and not cells_of(board != last.board) & ~hidden
        return self._percept(step, board, hidden, noop=same, restarted=True)

    def _follow(self, step: Step, last: Percept) -> Percept:
        action, click = step.action, 0
        if action and action.x is not None and action.y is not None:
            click = Box(action.x, action.y, action.x + 1, action.y + 1).cells
            self._clicks.append(click)
        old, cause = self._planes, _cause(step.action)
        changed = cells_of(step.observation.board != last.board)
        board = _board_of(step) if changed else last.board
        new = self._planes = by_colour(board) if changed else old
        self._bars.update(old, new, changed, cause)
        real = changed & ~union(bar.showing(old) & bar.showing(new) for bar in self._bars.bars)
        covered = self._counters.covered_cells
        self._counters.update(old, new, real, cause, click)
        real &= ~self._counters.clock_cells | covered
        hidden = self._hidden()
        diff = Difference(
            Reel(old, step.observation.frames),
            old,
            new,
            changed & ~hidden,
            fresh=hidden ^ last.bar_cells,
            hidden=hidden,
            clicked=union(self._clicks),
            is_click=bool(click),
            still=self._counters.stirred,
            stride=self._stride if self._strides else None,
        )
        scroll = find_scroll(last.board, diff)
        events: list[Event] = []
        if scroll:
            events = self._tracker.scroll(diff, scroll)
            movers = tuple(thing for thing in last.things if thing.id in self._tracker.movers)
            view = View(last.origin, last.board, hidden | self._tracker.fixed, movers)
            self._views = with_view(self._views, view)
        elif diff.changed or diff.fresh:
            events = self._tracker.update(diff)
        if events and events[-1].kind is Change.REDRAWN:
            # What stands where a counter stood is no new value of it.
            self._counters.restart(board, new, new_level=False)
            hidden = self._hidden()
            self._tracker.read(board, new, hidden)
            events[-1] = replace(events[-1], paint=layers_of(new, EVERYWHERE))
        self._measure_stride(events)
        regridded = self._confirm_grid(events)
        come = [e.thing for e in events if e.kind is Change.APPEARED and e.thing]
        if come := [thing for thing in come if thing.colour not in self._tracker.floors]:
            self._counters.notice(come, self._tracker.things, new)
        return self._percept(
            step,
            board,
            hidden,
            noop=not real,
            events=tuple(events),
            scroll=scroll,
            regridded=regridded,
        )

    def _find_novel(self) -> frozenset[int]:
        """A long wall in a known colour is not new, whatever its shape."""
        familiar = self._tracker.familiar()
        known = {look.colours for look in self._looks}
        return frozenset(
            thing.id
            for thing in self._tracker.things
            if not (thing.backdrop or thing.id in familiar)
            and (is_small(thing.box) or thing.colours not in known)
            and self._looks.keys().isdisjoint([thing.look, *thing.look.turns])
        )

    def _measure_stride(self, events: list[Event]) -> None:
        """The commonest length of a straight move."""
        for event in events:
            if event.kind is Change.MOVED and bool(event.dx) != bool(event.dy):
                length = abs(event.dx + event.dy)
                self._strides[length] += 1
                if self._strides[length] > self._strides[self._stride or 0]:
                    self._stride = length

    def _confirm_grid(self, events: list[Event]) -> bool:
        """Look for the grid once more, if things turn out to move by other lengths than tiles."""
        stride, grid = self._stride or 0, self._tracker.grid
        movers = [e.thing for e in events if e.thing and abs(e.dx + e.dy) == stride]
        if not (self._opening and movers) or self._strides[stride] < MIN_STRIDES:
            return False
        self._fit_grid(movers[0], stride, *self._opening)
        self._opening = None
        return self._tracker.grid != grid

    def _fit_grid(self, mover: Thing, stride: int, board: Board, status: Cells) -> None:
        """Keep the grid if this mover's steps fit it, and else take the one that they suggest."""
        grid, is_tile = self._tracker.grid, max(mover.look.box) <= stride
        holds = grid and stride % grid.pitch == 0 and (grid.place_of(mover.box) or not is_tile)
        if stride in PITCHES and not holds:
            box = mover.moved(*self._tracker.origin).box
            self._tracker.lay(grid_of_moves(board, status | self._hidden(), stride, box))

    def _carry_grid(self, last: Percept) -> None:
        """A sprite that went tile by tile on the last level, and is here unchanged, still does."""
        pitch, movers = last.grid and last.grid.pitch, self._tracker.movers
        if self._opening and pitch and pitch == self._stride:
            sprites = [
                t for t in self._tracker.things if t.id in movers and max(t.look.box) <= pitch
            ]
            known = {thing.size for thing in last.things if thing.id in last.movers}
            if mover := max(
                (t for t in sprites if t.size in known), key=lambda t: t.size, default=None
            ):
                self._fit_grid(mover, pitch, *self._opening)

    def _status(self, hidden: Cells) -> Cells:
        return union((c.box.cells for c in self._counters.counters if c.at_border), hidden)

    def _background(self) -> int:
        """The commonest colour. One that still fills half the board needs no recount."""
        if self._last and 2 * self._planes[self._last.background].bit_count() > SIZE * SIZE:
            return self._last.background
        return commonest(self._planes, EVERYWHERE)

    def _hidden(self) -> Cells:
        hidden = union(bar.showing(self._planes) for bar in self._bars.bars)
        hidden |= self._counters.clock_cells
        return self._last.bar_cells if self._last and self._last.bar_cells == hidden else hidden

    def _percept(
        self,
        step: Step,
        board: Board,
        hidden: Cells,
        *,
        noop: bool,
        restarted: bool = False,
        regridded: bool = False,
        events: tuple[Event, ...] = (),
        scroll: Vector | None = None,
    ) -> Percept:
        last = self._last
        if last and hidden & ~last.bar_cells:
            for index, earlier in self._recent:
                self._note(_key(earlier, hidden), index)
        same = last if last and noop and not restarted and hidden is last.bar_cells else None
        key = same.key if same else _key(board, hidden)
        seen_at = self._seen.get(key)
        self._note(key, step.index)
        if not same:
            self._recent.append((step.index, board))
        if restarted or scroll:
            for thing in self._tracker.things:
                remember(self._looks, thing.look, None, MAX_LOOKS)
        completed = step.observation.levels_completed
        percept = Percept(
            step=step,
            board=board,
            before=last.board if last else None,
            noop=noop,
            level_won=last is not None and completed > last.step.observation.levels_completed,
            restarted=restarted,
            bars=self._bars.bars,
            counters=self._counters.counters,
            bar_cells=hidden,
            floors=self._tracker.floors,
            key=key,
            seen_at=seen_at,
            background=same.background if same else self._background(),
            things=same.things if same else self._tracker.things,
            things_before=last.things if last else (),
            movers=self._tracker.movers,
            stride=self._stride,
            novel=self._novel,
            events=events,
            scroll=scroll,
            origin=self._tracker.origin,
            views=self._views,
            grid=self._tracker.grid,
            regridded=regridded,
            familiar=not restarted,
        )
        return self._news.judged(percept)

    def _note(self, key: int, index: int) -> None:
        remember(self._seen, key, min(index, self._seen.get(key, index)), MAX_SEEN)


def _board_of(step: Step) -> Board:
    """After an animation a copy, because a view would keep all of its frames alive."""
    seen = step.observation
    return seen.board if len(seen.frames) == 1 else seen.board.copy()


def _repeated(last: Percept, step: Step) -> Percept:
    """For a step whose reply was lost: the last board, with nothing said of the action."""
    return replace(
        last,
        step=step,
        before=last.board,
        noop=False,
        level_won=False,
        restarted=False,
        bars=tuple(replace(bar, change=0) for bar in last.bars),
        counters=tuple(replace(counter, change=0) for counter in last.counters),
        seen_at=None,
        things_before=last.things,
        events=(),
        scroll=None,
        regridded=False,
        news="",
    )


def _cause(action: Action | None) -> Hashable:
    """Clicks near each other may be on one button, so they count as one cause."""
    if action is None or action.x is None or action.y is None:
        return action
    return action.x // 16, action.y // 16


def _key(board: Board, hidden: Cells) -> int:
    return key_of(board | _blanks(hidden))


@lru_cache(maxsize=64)
def _blanks(hidden: Cells) -> Board:
    return mask_of(hidden) * np.uint8(255)
