"""Which of a step's events are worth telling, and which are not what they seem."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from arcloom.arena.types import Board
from arcloom.vision.objects.cells import EVERYWHERE, Cells, Vector, box_of, cells_of, shifted, union
from arcloom.vision.objects.events import Change, Event
from arcloom.vision.objects.salience import is_small
from arcloom.vision.objects.things import Thing
from arcloom.vision.percept import Percept

# A look with this many copies, when a mover lays it bare, was there before.
FLOOR_TILES = 6
# Specks are all alike, so one that seems to have jumped further than this is another speck.
MAX_SPECK, MAX_SPECK_JUMP = 2, 16

_MOVES = Change.MOVED, Change.TURNED


def worth_telling(percept: Percept) -> list[Event]:
    counted = union(counter.box.cells for counter in percept.counters if counter.change)
    events = [e for e in _without_floor(percept) if e.cells & ~counted or not e.cells]
    events = _without_trimmings(percept, events)
    if percept.scroll:
        events = _despite_scroll(percept.scroll, events)
    plates = union(
        box_of(event.cells).grown(2).cells
        for event in events
        if event.kind is Change.MOVED and is_redrawn_within(event)
    )
    told = []
    for event in events:
        if event.kind is not Change.MOVED or not event.cells:
            told.append(event)
        elif not event.cells & ~plates:
            told.append(replace(event, kind=Change.RESHAPED))
        elif _is_another_speck(event):
            told += _parted(event)
        else:
            told.append(event)
    return told


def is_redrawn_within(event: Event) -> bool:
    """Whether it is a plate whose symbol changed. A thing that moves changes from end to end."""
    if not (event.thing and event.was and event.cells and event.was.look.hollow):
        return False
    changed, whole = box_of(event.cells), box_of(event.was.cells | event.thing.cells)
    within = changed.width < whole.width and changed.height <= whole.height - 2
    within |= changed.height < whole.height and changed.width <= whole.width - 2
    return within and is_small(changed) and len(event.was.colours) == 1


def _without_floor(percept: Percept) -> list[Event]:
    """Less what walking does to the floor: it covers one tile of many, and lays another bare."""
    left = union(e.was.cells for e in percept.events if e.kind is Change.MOVED and e.was)

    def is_floor(event: Event) -> bool:
        underfoot = event.kind is Change.COVERED or (
            event.kind is Change.APPEARED and not event.cells & ~left
        )
        if not (underfoot and event.subject):
            return event.kind is Change.UNCOVERED
        if percept.is_floor(event.subject):
            return True
        return (
            event.kind is Change.APPEARED
            and sum(thing.look == event.subject.look for thing in percept.things) >= FLOOR_TILES
        )

    return [event for event in percept.events if not is_floor(event)]


def trimmings(percept: Percept, before: Board, moves: Iterable[tuple[Thing, Thing]]) -> Cells:
    """The cells of movers, each before and after, and those of a floor's colour in their tiles.

    A nose or an outline in the colour of a wall is no part of its thing, but goes with it.
    """
    cells, grid, floors = 0, percept.grid, list(percept.floors)
    for move in moves:
        for thing, board in zip(move, (before, percept.board), strict=True):
            cells |= thing.cells
            if grid and (place := grid.place_of(thing.box)):
                tile = grid.tile(*place).grown(grid.pitch - grid.side)
                cells |= tile.cells & cells_of(np.isin(board, floors))
    return cells


def _without_trimmings(percept: Percept, events: list[Event]) -> list[Event]:
    """What a mover's trimmings do to another thing is to cover it, or to lay it bare."""
    moves = [(e.was, e.thing) for e in events if e.kind in _MOVES and e.was and e.thing]
    if (
        not (percept.grid and 0 < len(moves) < len(events))
        or percept.before is None
        or percept.scroll
    ):
        return events
    trimmed, landed = (
        trimmings(percept, percept.before, moves),
        union(now.box.cells for _, now in moves),
    )
    kept = []
    for event in events:
        if event.kind in _MOVES or event.cells & ~trimmed or event.subject is None:
            kept.append(event)
        elif percept.is_floor(event.subject):
            continue
        elif event.kind is Change.SHRANK and event.cells & landed:
            kept.append(replace(event, kind=Change.COVERED, thing=None))
        elif event.kind not in (Change.GREW, Change.SHRANK, Change.RESHAPED):
            kept.append(event)
    return kept


def _despite_scroll(scroll: Vector, events: list[Event]) -> list[Event]:
    """Less what the edges of the two views make up.

    A block that went, while its twin came into view, was matched as a move. And the outline of
    a piece that the camera follows changes the floor wherever the views overlap.
    """
    known = shifted(EVERYWHERE, -scroll[0], -scroll[1])

    def lag(move: Event) -> int:
        return abs(move.dx - scroll[0]) + abs(move.dy - scroll[1])

    lags = [lag(event) for event in events if event.kind is Change.MOVED]
    kept = []
    for event in events:
        if event.kind is Change.MOVED and event.thing and event.was:
            if lag(event) == min(lags) or event.thing.cells & known:
                kept.append(event)
            elif event.cells:
                kept.append(_parted(event)[0])
        elif not (lags and event.subject and event.subject.backdrop):
            kept.append(event)
    return kept


def _is_another_speck(move: Event) -> bool:
    assert move.thing
    return move.thing.size <= MAX_SPECK and abs(move.dx) + abs(move.dy) > MAX_SPECK_JUMP


def _parted(move: Event) -> list[Event]:
    """As one thing that vanished and another that appeared."""
    assert move.thing and move.was
    return [
        Event(Change.VANISHED, None, move.was, move.was.cells),
        Event(Change.APPEARED, move.thing, None, move.thing.cells),
    ]
