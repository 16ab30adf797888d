"""Events in words. Those that read alike share a clause."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from arcloom.arena.types import SIZE
from arcloom.vision.layout.grid import Grid
from arcloom.vision.objects.cells import (
    EVERYWHERE,
    Cells,
    beside,
    box_of,
    clusters,
    islands,
    mask_of,
    union,
)
from arcloom.vision.objects.changes import MAX_AREAS
from arcloom.vision.objects.events import Change, Event
from arcloom.vision.objects.things import Thing
from arcloom.vision.percept import Percept
from arcloom.vision.words.animations import Routes
from arcloom.vision.words.wording import (
    Names,
    at_most,
    colours,
    direction,
    in_tiles,
    label,
    labels,
    places,
    portrait,
    where,
)

# A clause names this many things that moved alike, and then where the rest are.
MAX_MOVERS = 4
# So many kinds of change among floors and walls, as under fog, are summed up in one clause.
MIN_TERRAIN = 3


class Clause(NamedTuple):
    text: str
    events: list[Event]


def worth_telling(percept: Percept) -> list[Event]:
    """All but what a counter's value tells, and what a mover only lays bare or treads as floor."""
    counted = union(counter.box.cells for counter in percept.counters if counter.change)
    return [
        event
        for event in percept.events
        if event.kind is not Change.UNCOVERED
        and (event.cells & ~counted or not event.cells)
        and not (event.kind is Change.COVERED and event.was and percept.is_floor(event.was))
    ]


def clauses(
    percept: Percept, events: Iterable[Event], routes: Routes, names: Names, *, full: bool = False
) -> list[Clause]:
    """Moves come first, by id, then pieces by size, and floors and walls last."""
    groups: dict[object, list[Event]] = defaultdict(list)
    for event in events:
        is_alone = event.kind is Change.MOVED and (full or _id(event) in routes)
        groups[id(event) if is_alone else _likeness(event, percept)].append(event)

    def rank(group: list[Event]) -> tuple[int, bool, int]:
        first, kinds = group[0], list(Change)
        if kinds.index(first.kind) <= kinds.index(Change.COVERED):
            return kinds.index(first.kind), False, min(map(_id, group))
        is_floor = _is_terrain(first, percept)
        return len(kinds), is_floor, -union(event.cells for event in group).bit_count()

    ranked = sorted(groups.values(), key=rank)
    terrain = [group for group in ranked if _is_terrain(group[0], percept)]
    terrain = terrain if len(terrain) >= MIN_TERRAIN and not full else []
    told = [Clause(_words(g, percept, routes, names, full), g) for g in ranked if g not in terrain]
    if rest := [event for group in terrain for event in group]:
        inks = colours(_inks(layer for event in rest for layer in event.paint))
        box = box_of(union(event.cells for event in rest))
        told.append(Clause(f"{inks} floor and walls changed in {box}", rest))
    return told


def _is_terrain(event: Event, percept: Percept) -> bool:
    sides = [colour for thing in (event.was, event.thing) if thing for colour in thing.colours]
    return event.kind is Change.RESHAPED and percept.floors.issuperset(sides)


def summed(rest: list[Event]) -> str:
    """What a line has no room for, by kind and place."""
    kinds: dict[str, list[Event]] = defaultdict(list)
    for event in rest:
        is_paint = event.kind in (Change.RECOLOURED, Change.GREW, Change.SHRANK, Change.RESHAPED)
        kinds["changed to" if is_paint else event.kind].append(event)
    told = []
    for kind, events in kinds.items():
        things = {t.cells: t for event in events if (t := event.subject)}
        cells = union(event.cells for event in events) or union(things)
        if kind == "changed to":
            count, inks = cells.bit_count(), _inks(layer for e in events for layer in e.paint)
            what = f"{count} cell{'s' * (count > 1)} became {colours(inks)}"
        else:
            what = f"{len(things)} {colours(thing.colour for thing in things.values())} {kind}"
        told.append(f"{what} in {box_of(cells)}")
    return "also " + ", ".join(told)


def _inks(layers: Iterable[tuple[int, Cells]]) -> list[int]:
    """The commonest first."""
    counts: dict[int, int] = defaultdict(int)
    for colour, cells in layers:
        counts[colour] += cells.bit_count()
    return sorted(filter(counts.get, counts), key=lambda colour: -counts[colour])


def _id(event: Event) -> int:
    return event.subject.id if event.subject else 0


def _likeness(event: Event, percept: Percept) -> object:
    match event.kind:
        case Change.MOVED if event.loop:
            return event.loop
        case Change.MOVED | Change.TURNED:
            return event.kind, event.dx, event.dy, event.turn, _new_look(event)
        case Change.COVERED:
            return event.kind
        case Change.APPEARED | Change.VANISHED if event.subject:
            return event.kind, portrait(event.subject), _leaves(event, percept)
        case Change.GREW | Change.SHRANK:
            return event.kind, event.thing and event.thing.colours, _leaves(event, percept)
        case Change.RECOLOURED | Change.RESHAPED:
            return _repainting(event)
    return id(event)


def _repainting(event: Event) -> str:
    assert event.was
    old = _inks((colour, cells & event.cells) for colour, cells in event.was.layers)
    new = _inks(event.paint)
    if set(old) == set(new):
        return f"changed pattern ({colours(sorted(new))})"
    return f"{colours(old)}→{colours(new)}"


def _leaves(event: Event, percept: Percept) -> str:
    """What shows where a thing was, unless that is just the floor round it."""
    if event.kind not in (Change.VANISHED, Change.SHRANK) or not event.was:
        return ""
    if min(event.was.box.width, event.was.box.height) == 1:
        return ""
    inks = _inks(event.paint)
    rim = percept.board[mask_of(event.was.box.grown(2).cells & ~event.cells)].tolist()
    ground = max(percept.floors, key=rim.count, default=None)
    is_floor = len(inks) > 1 or inks[0] in (ground, percept.background)
    return "" if is_floor else f", leaving {colours(inks)}"


def _words(events: list[Event], percept: Percept, routes: Routes, names: Names, full: bool) -> str:
    event, grid = events[0], percept.grid
    if event.kind is Change.SCROLLED:
        return f"view scrolled {direction(event.dx, event.dy)}"
    if event.cells == EVERYWHERE and event.kind is Change.REDRAWN:
        return "the scene is new"
    if event.subject is None:
        return f"{event.cells.bit_count()} cells redrawn in {box_of(event.cells)}"
    if event.loop and not full:
        return _loop(events, grid)
    if event.kind is Change.MOVED:
        return _move(events, routes, percept, names)
    things = list({t: t for each in events if (t := each.subject)})
    who = labels(things, names)
    at = places([thing.cells for thing in things], grid, corners=True, full=full)
    match event.kind:
        case Change.TURNED:
            inside = all(not e.cells & ~e.thing.box.grown(-1).cells for e in events if e.thing)
            return f"{'the symbol on ' * inside}{who} {event.turn} {at}"
        case Change.COVERED:
            return f"covers {who} ({colours(thing.colour for thing in things)})"
        case Change.APPEARED:
            return f"{_piece(things, names)} appeared {at}{_cover(events, percept, names)}"
        case Change.VANISHED:
            start = at.removeprefix("at ") + _cover(events, percept, names)
            return f"{_piece(things, names)} vanished from {start}{_leaves(event, percept)}"
        case Change.GREW | Change.SHRANK:
            return _resizing(events, things, percept, names, full)
    is_whole = all(e.kind is Change.RECOLOURED and _is_dyed(e) for e in events)
    known = [t for t in things if t.id in names or t.id in percept.movers]
    who = who if len(things) == 1 and event.kind is Change.RECOLOURED else labels(known, names)
    return f"{who} {_repainting(event)} {at if is_whole else _spots(events, grid, full)}".strip()


def _resizing(
    events: list[Event], things: list[Thing], percept: Percept, names: Names, full: bool
) -> str:
    """A block's new box, or else the cells that were gained or lost."""
    event, thing, grid = events[0], things[0], percept.grid
    who, spots = colours(thing.colours), _spots(events, grid, full)
    if len(things) == 1:
        who = f"{label(thing.id, names)} ({who})"
        if event.was and all(t.cells == t.box.cells for t in (thing, event.was)):
            tiled = grid if grid and grid.is_aligned(thing.box) else None
            spots = "to " + places([thing.cells], tiled).partition(" ")[2]
    return f"{who} {event.kind} {spots}{_leaves(event, percept)}"


def _cover(events: list[Event], percept: Percept, names: Names) -> str:
    """The pieces, a step away, that are large enough to hide a mover which came or went."""
    thing, step = events[0].subject, percept.stride
    if len(events) > 1 or not (thing and step and thing.id in percept.movers):
        return ""
    ends = [thing.moved(x, y).cells for x, y in ((step, 0), (-step, 0), (0, step), (0, -step))]
    covers = [
        other
        for other in percept.things
        if any(end and not end & ~other.cells for end in ends) and not percept.is_floor(other)
    ]
    way = "under" if events[0].kind is Change.VANISHED else "from under"
    listed = [f"{label(other.id, names)} ({colours(other.colours)})" for other in covers]
    return f", maybe {way} {' or '.join(listed)}" if covers else ""


def _is_dyed(event: Event) -> bool:
    """Whether each colour that changed did so all over the thing."""
    layers = event.was.layers if event.was else ()
    return all(cells & event.cells in (0, cells) for _, cells in layers)


def _spots(events: list[Event], grid: Grid | None, full: bool) -> str:
    """Tile by tile where the changes keep to tiles and that isn't much longer, else by area."""
    cells = union(event.cells for event in events)
    parts = _apart(clusters(cells))
    areas = places(parts, grid, corners=len(parts) == cells.bit_count(), full=full)
    under = [grid.tile(*at).cells for at in grid.places_under(cells, SIZE * SIZE)] if grid else []
    # A box in one new colour reads as filled with it.
    is_plain = len(_inks(layer for event in events for layer in event.paint)) == 1
    if is_plain and ":" in areas and any(part != box_of(part).cells for part in parts):
        is_tiled = cells == union(under)
        areas += f" ({len(under)} tiles)" if is_tiled else f" ({cells.bit_count()} cells)"
    if grid is None or len(under) > MAX_AREAS:
        return areas
    tiles = [cells & tile for tile in under]
    # A tile's name would overstate a part of it that is only the edge of a larger area.
    edges = [
        part
        for part in tiles
        if part.bit_count() < grid.side**2 / 2 and beside(part) & cells & ~part
    ]
    if union(tiles) != cells or not all(tiles) or edges:
        return areas
    listed = places(tiles, grid, full=full)
    is_clear = "," not in listed and (full or len(listed) <= 2 * len(areas))
    return listed if is_clear else areas


def _apart(areas: list[Cells]) -> list[Cells]:
    """Those whose boxes overlap become one."""
    merged: list[Cells] = []
    for cells in areas:
        while near := [other for other in merged if box_of(other).cells & box_of(cells).cells]:
            merged, cells = [other for other in merged if other not in near], union(near, cells)
        merged.append(cells)
    return merged


def _piece(things: list[Thing], names: Names) -> str:
    """Several that came or went together go by their look alone, unless one has a name."""
    if len(things) > 1 and not any(thing.id in names for thing in things):
        return portrait(things[0])
    return f"{labels(things, names)} ({portrait(things[0])})"


def _loop(events: list[Event], grid: Grid | None) -> str:
    """The events are in the loop's order."""
    things = [event.thing for event in events if event.thing]
    within = places([box_of(union(thing.cells for thing in things)).cells], grid)
    turning = sum(e.thing.x * e.dy - e.thing.y * e.dx for e in events if e.thing)
    if not turning:
        way = direction(events[0].dx, events[0].dy)
        way = " ".join(word for word in way.split() if word.isalpha())
        return f"the {len(things)} things {within} each went one place {way}, wrapping round"
    way = "clockwise" if turning > 0 else "anticlockwise"
    return f"the loop of {len(things)} things {within} went one place {way}"


def _move(events: list[Event], routes: Routes, percept: Percept, names: Names) -> str:
    """Such as `#8 left 5 to 20,36 and #11 to 29,25`."""
    things = [event.thing for event in events if event.thing]
    # Things that touch go by the largest's place.
    trains = [
        sorted((thing for thing in things if thing.cells & train), key=lambda t: (-t.size, t.id))
        for train in islands(union(thing.cells for thing in things))
    ]
    leaders = sorted({train[0]: None for train in trains}, key=lambda thing: thing.id)
    event = next(event for event in events if event.thing is leaders[0])
    assert event.thing and event.was
    thing, grid = event.thing, percept.grid
    tiles = in_tiles(event, grid)
    bends = [
        where(thing.moved(x - thing.x, y - thing.y).box, grid)
        for x, y in routes.get(thing.id, ())[1:-1]
    ]
    way = direction(*tiles or (event.dx, event.dy))
    if tiles:
        way = way.removesuffix(" 1") if sum(map(abs, tiles)) == 1 else f"{way} tiles"
    way += " via " + " ".join(at_most(4, bends, "bends")) if bends else ""
    on_screen = percept.scroll and not tiles
    way += " on the map," if on_screen else ""
    grid, rest = grid if tiles else None, leaders[1:]
    ends = [f"{label(t.id, names)} to {where(t.box, grid)}" for t in rest[: MAX_MOVERS - 1]]
    if rest := rest[MAX_MOVERS - 1 :]:
        inks, box = colours(t.colour for t in rest), box_of(union(t.cells for t in rest))
        ends.append(f"{len(rest)} {inks} in {box}")
    move = " and ".join([f"{label(thing.id, names)} {way} to {where(thing.box, grid)}", *ends])
    move += " on screen" if on_screen else ""
    if led := [thing for thing in things if thing not in leaders]:
        move += f" with {labels(led, names)}"
    return ", ".join([move, *filter(None, [event.turn, _new_look(event)])])


def _new_look(event: Event) -> str:
    """How a thing that moved differs, other than by a turn or by what covers it."""
    assert event.thing and event.was
    was, now = event.was, event.thing
    if not event.altered:
        return ""
    if set(was.colours) != set(now.colours):
        return f"{colours(was.colours)}→{colours(now.colours)}"
    return "changed pattern" if was.size == now.size else f"now {now.size} cells"
