"""What one step showed."""

from dataclasses import dataclass, replace
from hashlib import sha1
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from arcloom.arena.types import RESET, SIZE, Board, GameState, Step
from arcloom.vision.layout.bars import Bar
from arcloom.vision.layout.camera import Map, View, stitch
from arcloom.vision.layout.counters import Counter
from arcloom.vision.layout.grid import Grid
from arcloom.vision.objects.animation import Animation
from arcloom.vision.objects.cells import (
    EVERYWHERE,
    Cells,
    Mask,
    Vector,
    box_of,
    by_colour,
    cells_of,
    commonest,
    encloses,
    mask_of,
    union,
)
from arcloom.vision.objects.events import Change, Event, Move
from arcloom.vision.objects.things import BACKDROP_SIZE, Thing, joined, layers_of, thing_of

# A plain percept has a thing for each colour, with ids from here, clear of a perceiver's own.
FIRST_PLAIN_ID = 9000


@dataclass(frozen=True, eq=False, slots=True, repr=False)
class Percept:
    """It holds no other percept, and shares whatever did not change with the one before."""

    step: Step
    board: Board
    """The settled board. After a level-up it is the next level's."""
    before: Board | None
    noop: bool
    """Whether the settled board is unchanged outside status bars."""
    level_won: bool
    restarted: bool
    """Whether the board was laid out afresh: step 0, a RESET or a new level. Then no events."""
    key: int
    """A hash of the board outside status bars, equal in any process."""
    background: int
    things: tuple[Thing, ...]
    """They cover every cell outside status bars, each cell once."""
    things_before: tuple[Thing, ...] = ()
    events: tuple[Event, ...] = ()
    """Applied to the board before, they give this one outside status bars: see `replayed`."""
    bars: tuple[Bar, ...] = ()
    counters: tuple[Counter, ...] = ()
    """Numbers in digits and rows of pips, as far as they can be read."""
    bar_cells: Cells = 0
    """The cells of the bars, and of the counters that are clocks."""
    floors: frozenset[int] = frozenset()
    """The colours of floors and walls."""
    seen_at: int | None = None
    """The first step that showed this board, if that was an earlier one."""
    movers: frozenset[int] = frozenset()
    """The ids of things that have been seen to move."""
    stride: int | None = None
    """How many cells things mostly move by, on this level or else on the last."""
    novel: frozenset[int] = frozenset()
    """The ids of things that opened this level, and look like nothing on an earlier one."""
    scroll: Vector | None = None
    """How far the camera moved in this step."""
    origin: Vector = (0, 0)
    """Where cell 0,0 lies on the level's map. Add it to a thing's place for its place there."""
    views: tuple[View, ...] = ()
    grid: Grid | None = None
    """The playfield's tiles, if it is built of any."""
    regridded: bool = False
    """Whether this step's moves showed the grid to be another than was thought."""
    news: str = ""
    """What happened for the first time or broke a pattern, in a few words. Empty if routine."""
    familiar: bool = False
    """Whether all that happened has happened several times before."""
    lines: tuple[str, ...] = ()
    """A perceiver's own words, which the player reads with the step's line."""

    @classmethod
    def plain(cls, step: Step, last: "Percept | None") -> Self:
        """The least that a player needs, given the percept before: colours, and what changed."""
        seen, board = step.observation, step.observation.board
        planes = by_colour(board)
        changed = cells_of(board != last.board) if last else 0
        fresh = last is None or (step.known and starts_afresh(last.step, step))
        redrawn = Event(Change.REDRAWN, None, None, changed, paint=layers_of(planes, changed))
        return cls(
            step=step,
            board=board,
            before=last.board if last else None,
            noop=step.known and last is not None and not changed,
            level_won=bool(last and seen.levels_completed > last.step.observation.levels_completed),
            restarted=fresh,
            key=key_of(board),
            background=commonest(planes, EVERYWHERE),
            floors=frozenset(
                c for c, cells in enumerate(planes) if cells.bit_count() >= BACKDROP_SIZE
            ),
            things=tuple(
                thing_of(FIRST_PLAIN_ID + colour, [(colour, cells)])
                for colour, cells in enumerate(planes)
                if cells
            ),
            things_before=last.things if last else (),
            events=(redrawn,) if changed and not fresh else (),
            movers=last.movers if last else frozenset(),
        )

    def with_lines(self, *lines: str) -> Self:
        """With words of your own for the player. A step that has any is never folded away."""
        return replace(self, lines=(*self.lines, *map(str, lines)))

    def with_thing(self, id: int, mask: ArrayLike, moved: Vector = (0, 0)) -> Self:
        """With the cells of a 64 by 64 mask as one thing, which has just `moved` by dx, dy.

        Other things lose those cells, and what was said of them alone is dropped.
        """
        if np.shape(mask) != (SIZE, SIZE):
            raise ValueError(f"a mask is {SIZE} by {SIZE}, indexed [y, x], not {np.shape(mask)}")
        cells = cells_of(np.asarray(mask, bool)) & ~self.bar_cells
        if not cells:
            return self
        thing = thing_of(int(id), enumerate(plane & cells for plane in by_colour(self.board)))
        things = (*(rest for t in self.things if (rest := self._less(t, thing))), thing)
        dx, dy = map(int, moved)
        if not (dx or dy):
            return replace(self, things=things)
        was = thing.moved(-dx, -dy)
        swept = cells | was.cells
        changed = union(event.cells for event in self.events)
        others = [replace(e, cells=e.cells & ~swept) for e in self.events if e.cells & ~swept]
        paint = layers_of(by_colour(self.board), swept)
        move = Event(Change.MOVED, thing, was, changed & swept, dx, dy, paint=paint)
        return replace(self, things=things, events=(move, *others), movers=self.movers | {thing.id})

    def _less(self, old: Thing, new: Thing) -> Thing | None:
        """What is left of `old` beside `new`, which takes over its id if they share it."""
        id = max(thing.id for thing in self.things) + 1 if old.id == new.id else old.id
        rest = [(colour, cells & ~new.cells) for colour, cells in old.layers]
        return thing_of(id, rest) if old.cells & ~new.cells else None

    @property
    def died(self) -> bool:
        return self.step.observation.state is GameState.GAME_OVER

    @property
    def bar_mask(self) -> Mask:
        return mask_of(self.bar_cells)

    @property
    def status_cells(self) -> Cells:
        """Those of bars, and of all counters at the border."""
        return union((c.box.cells for c in self.counters if c.at_border), self.bar_cells)

    @property
    def steps_left(self) -> int | None:
        """The actions until the first bar or clock runs out, if one is running down."""
        gauges: tuple[Bar | Counter, ...] = (*self.bars, *self.counters)
        return min((n for gauge in gauges if (n := gauge.steps_left) is not None), default=None)

    @property
    def floor_cells(self) -> Cells:
        """Floors and walls."""
        return union(thing.cells for thing in self.things if self.is_floor(thing))

    @property
    def objects(self) -> list[Thing]:
        """The things that aren't floor. Those that share a tile and never moved count as one."""
        groups: dict[object, list[Thing]] = {}
        marks = [thing for thing in self.things if self.is_floor(thing) and not thing.backdrop]
        for thing in self.things:
            if not self.is_floor(thing):
                place = self.grid and thing.id not in self.movers and self.grid.place_of(thing.box)
                groups.setdefault(place or thing.id, []).append(thing)
        return [joined(group + self._marks_on(group, marks)) for group in groups.values()]

    def _marks_on(self, group: list[Thing], marks: list[Thing]) -> list[Thing]:
        """The patches in a floor's colour that it encloses, unless the floor round it has it."""
        if not marks or not any(thing.look.hollow for thing in group):
            return []
        cells = union(thing.cells for thing in group)
        box = box_of(cells)
        held = [
            m
            for m in marks
            if box.x0 < m.x < box.x1 and box.y0 < m.y < box.y1 and encloses(cells, m.cells)
        ]
        outside = set(self.board[mask_of(box.grown(1).cells & ~box.cells)].tolist()) if held else ()
        return [mark for mark in held if mark.colour not in outside]

    def is_floor(self, thing: Thing) -> bool:
        return thing.id not in self.movers and self.floors.issuperset(thing.colours)

    @property
    def moves(self) -> tuple[Move, ...]:
        """Each thing that went somewhere on the map. A turn on the spot is no move."""
        return tuple(
            Move(event.thing, event.dx, event.dy)
            for event in self.events
            if event.kind is Change.MOVED and event.thing
        )

    @property
    def animation(self) -> Animation | None:
        """None for a single frame. On a level-up it ends with the solved board."""
        frames = self.step.observation.frames
        if len(frames) == 1 or not self.step.known:
            return None
        frames = frames[:-1] if self.level_won and self.restarted else frames
        before = frames[0] if self.before is None else self.before
        return Animation(
            before, frames, self.things_before, self.movers, self.floors, self.bar_cells
        )

    @property
    def solved(self) -> Board | None:
        """The board that won a level, where the game showed it."""
        frames = self.step.observation.frames
        if self.level_won and not self.restarted:
            return self.board
        return frames[-2] if self.level_won and len(frames) > 1 else None

    @property
    def map(self) -> Map:
        """This board amid the scenery of earlier views. Without scrolling, just the board."""
        fixed = self.views[-1].skip if self.views else 0
        view = View(self.origin, self.board, self.bar_cells | fixed)
        return stitch((*self.views, view), {thing.id for thing in self.things})

    def replayed(self) -> Board:
        """The board before, with the events applied. It is `board`, but for status and restarts."""
        board = (self.board if self.before is None else self.before).copy()
        if self.scroll:
            board = np.roll(board, (-self.scroll[1], -self.scroll[0]), (0, 1))
        strokes = [layer for e in self.events if e.kind is Change.SCROLLED for layer in e.paint]
        for event in self.events:
            if event.was and event.thing and (event.dx or event.dy) and not event.turn:
                carried = event.was.moved(event.dx, event.dy).layers
                strokes += [(colour, cells & event.thing.cells) for colour, cells in carried]
            strokes += event.paint if event.kind is not Change.SCROLLED else ()
        for colour, cells in strokes:
            board[mask_of(cells)] = colour
        return board

    def thing_at(self, x: int, y: int) -> Thing | None:
        """None on a status bar or off the board."""
        return next((thing for thing in self.things if thing.covers(x, y)), None)

    def __repr__(self) -> str:
        return (
            f"Percept(step={self.step.index}, things={len(self.things)}, events={len(self.events)})"
        )


def changes_level(last: Step, step: Step) -> bool:
    """The last level has none after it, so winning the game leaves its board standing."""
    seen = step.observation
    moved_on = seen.levels_completed != last.observation.levels_completed
    return moved_on and seen.state is not GameState.WIN


def starts_afresh(last: Step, step: Step) -> bool:
    died = last.observation.state is GameState.GAME_OVER
    return step.action == RESET or died or changes_level(last, step)


def key_of(board: Board) -> int:
    return int.from_bytes(sha1(board.tobytes()).digest()[:7])
