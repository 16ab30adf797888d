"""Steps in words. A model pays for every token, so each line is short and says only what is sure.

A thing is `#id`, after its name if it has one. Its place is its tile, or else its top left corner.
"""

from collections import defaultdict
from collections.abc import Set

from arcloom.arena.types import GameState
from arcloom.vision.layout.grid import Grid
from arcloom.vision.objects.cells import EVERYWHERE, box_of, clusters, union
from arcloom.vision.objects.events import Change, Event
from arcloom.vision.objects.things import Thing
from arcloom.vision.percept import Percept
from arcloom.vision.words.animations import Routes, animation_mark, routes_in
from arcloom.vision.words.notable import worth_telling
from arcloom.vision.words.regions import Spot, find_spots, places_of
from arcloom.vision.words.status import status_changes
from arcloom.vision.words.wording import (
    Names,
    area,
    at_most,
    colours,
    direction,
    in_tiles,
    label,
    labels,
    portrait,
    where,
)

# A line tells this many changes. The rest are counted, and located by one box.
MAX_CLAUSES = 6
# Of the changes of shape in one spot, only the MAIN largest are told, and none that is
# MINOR times smaller than the largest.
MAIN = 2
MINOR = 4
# From this many on, changes to the shapes of floors and walls are told as one.
MIN_TERRAIN = 3
# A patch this large that is no rectangle counts as floor, even if little of its colour shows.
MIN_RAGGED = 80

_SHAPES = (Change.APPEARED, Change.VANISHED, Change.GREW, Change.SHRANK, Change.RESHAPED)
_IN_PLACE = (*_SHAPES, Change.RECOLOURED)

type Clause = tuple[str, list[Event]]


def step_line(percept: Percept, names: Names, *, ticks: bool = True, mark: bool = True) -> str:
    """One line, such as `12 ACTION1: #4 up 5 to 34,40 | bar 40→38`."""
    step = percept.step
    head = f"{step.index} {step.action or 'unknown action'}: "
    if not step.known:
        return head + "the reply was lost, so the action may or may not have been applied"
    routes = routes_in(percept)
    parts = [_outcome(percept, routes, names), *status_changes(percept, ticks=ticks)]
    if mark:
        parts.append(animation_mark(percept, routes))
    if percept.died:
        parts.append("GAME OVER")
    return head + " | ".join(part for part in (*parts, *percept.lines) if part)


def _outcome(percept: Percept, routes: Routes, names: Names) -> str:
    seen = percept.step.observation
    if percept.level_won:
        won = f"LEVEL {seen.levels_completed} WON"
        return f"{won}, GAME WON" if seen.state is GameState.WIN else f"{won}, new board"
    if percept.restarted:
        return f"level {seen.levels_completed + 1} starts"
    if percept.noop:
        return "no-op"
    told = _told(percept, worth_telling(percept), routes, names)
    if told or status_changes(percept, ticks=False):
        return told
    return f"changes in {box_of(union(event.cells for event in percept.events) or EVERYWHERE)}"


def _told(percept: Percept, events: list[Event], routes: Routes, names: Names) -> str:
    clauses = _clauses(percept, events, routes, names)
    told = [text for text, _ in clauses[:MAX_CLAUSES]]
    if rest := [event for _, events in clauses[MAX_CLAUSES:] for event in events]:
        told.append(_counted(rest))
    return "; ".join(told)


def _clauses(percept: Percept, events: list[Event], routes: Routes, names: Names) -> list[Clause]:
    """Events that read alike share a clause. Moves come first, and floors and walls last."""
    floors = percept.floors
    events, spots = _apart_from_spots(percept, events, floors, names)
    terrain = _terrain(events, floors, names)
    last: list[Clause] = []
    if len(terrain) >= MIN_TERRAIN:
        events = [event for event in events if event not in terrain]
        last = [(f"floor and walls changed in {box_of(union(e.cells for e in terrain))}", terrain)]
    crowds = _crowds(events, names)
    crowded = {id(event) for _, crowd in crowds for event in crowd}
    groups: dict[object, list[Event]] = defaultdict(list)
    for event in events:
        if id(event) not in crowded:
            bent = event.kind is Change.MOVED and _id(event) in routes
            groups[id(event) if bent else _likeness(event)].append(event)
    clauses = [
        (_move(group, routes, percept, names), group)
        if group[0].kind is Change.MOVED
        else (_clause(group, names, percept.grid), group)
        for group in sorted(groups.values(), key=_rank)
    ]
    return clauses + spots + crowds + last


def _terrain(events: list[Event], floors: Set[int], names: Names) -> list[Event]:
    """The changes to the shapes of floors and walls, such as come and go with fog."""
    shapes = [(e, e.subject) for e in events if e.kind in _SHAPES and e.subject]
    ragged = {
        thing.colour
        for _, thing in shapes
        if thing.size >= MIN_RAGGED and thing.cells != thing.box.cells
    }
    return [e for e, t in shapes if set(t.colours) <= floors | ragged and t.id not in names]


def _rank(group: list[Event]) -> tuple[int, int]:
    """Movers go by id, so that they keep their order from line to line."""
    first = group[0]
    order = min(map(_id, group)) if first.kind is Change.MOVED else -_weight(first)
    return list(Change).index(first.kind), order


def _id(event: Event) -> int:
    return event.subject.id if event.subject else 0


def _apart_from_spots(
    percept: Percept, events: list[Event], floors: Set[int], names: Names
) -> tuple[list[Event], list[Clause]]:
    """The events that are left once each spot is told as one change, and the spots' clauses."""
    still = [e for e in events if e.kind in _IN_PLACE and e.subject and e.subject.id not in names]
    spots = find_spots(percept, still)
    told = union(spot.cells for spot in spots)
    spotted = {id(event) for event in still if event.cells and not event.cells & ~told}
    events = [event for event in events if id(event) not in spotted]
    alike: dict[str, list[Spot]] = defaultdict(list)
    for spot in spots:
        if main := _main_event(spot, floors):
            events.append(main)
        else:
            alike[spot.change].append(spot)
    return events, [_spot_clause(change, group, percept.grid) for change, group in alike.items()]


def _main_event(spot: Spot, floors: Set[int]) -> Event | None:
    """The coming or going of the one piece of which the spot's other changes are the trimmings."""
    pieces = [e for e in spot.events if e.subject and e.subject.colour not in floors]
    main = max(pieces, key=_weight, default=None)
    if main is None or main.kind not in (Change.APPEARED, Change.VANISHED):
        return None
    ground = spot.was if main.kind is Change.APPEARED else spot.now
    alone = all(MINOR * _weight(event) < _weight(main) for event in pieces if event is not main)
    return main if alone and set(ground) <= floors and not main.cells & ~spot.cells else None


def _spot_clause(change: str, spots: list[Spot], grid: Grid | None) -> Clause:
    words = f"{change} {places_of([spot.cells for spot in spots], grid)}"
    return words, [event for spot in spots for event in spot.events]


def _weight(event: Event) -> int:
    return event.cells.bit_count()


def _crowds(events: list[Event], names: Names) -> list[Clause]:
    """Where many shapes change in one spot, all but the main ones are told together."""
    shapes = [
        e
        for e in events
        if e.kind in _SHAPES and e.cells and e.subject and e.subject.id not in names
    ]
    if len(shapes) <= MAIN:
        return []
    crowds = []
    for spot in clusters(union(event.cells for event in shapes)):
        crowd = sorted((event for event in shapes if event.cells & spot), key=_weight)
        shapes = [event for event in shapes if not event.cells & spot]
        pieces = [e for e in crowd if e.subject and (not e.subject.backdrop or e is crowd[-1])]
        main = [e for e in pieces[-MAIN:] if MINOR * _weight(e) >= _weight(pieces[-1])]
        minor = [event for event in crowd if event not in main]
        if len(minor) > 1 and len({_likeness(event) for event in crowd}) > 1:
            crowds.append((_counted(minor), minor))
    return crowds


def _counted(events: list[Event]) -> str:
    cells = union(event.cells or event.subject.cells for event in events if event.subject)
    return f"{len(events)} more change{'s' * (len(events) > 1)} in {box_of(cells)}"


def _likeness(event: Event) -> object:
    thing, was = event.thing, event.was
    match event.kind:
        case Change.MOVED | Change.TURNED:
            return event.kind, event.dx, event.dy, event.turn, _new_look(event)
        case Change.COVERED:
            return event.kind
        case Change.APPEARED | Change.VANISHED | Change.RECOLOURED:
            return event.kind, was and portrait(was), thing and portrait(thing)
    return id(event)


def _move(events: list[Event], routes: Routes, percept: Percept, names: Names) -> str:
    """Such as `#8 left 5 to 20,36 and #11 to 29,25`."""
    event, *others = sorted(events, key=_id)
    assert event.thing and event.was
    thing, grid = event.thing, percept.grid
    tiles = in_tiles(event, grid)
    bends = [
        where(thing.moved(x - thing.x, y - thing.y).box, grid)
        for x, y in routes.get(thing.id, ())[1:-1]
    ]
    way = _in_tiles(*tiles) if tiles else direction(event.dx, event.dy)
    way += " via " + " ".join(at_most(4, bends, "")) if bends else ""
    on_screen = percept.scroll and not tiles
    way += " on the map," if on_screen else ""
    grid = grid if tiles else None
    ends = [
        f"{label(t.id, names)} to {where(t.box, grid)}" for other in others if (t := other.thing)
    ]
    first = f"{label(thing.id, names)} {way} to {where(thing.box, grid)}"
    move = " and ".join(at_most(4, [first, *ends], "")) + (" on screen" if on_screen else "")
    # The old view's edge may have cut it, so after a scroll a change of size says nothing.
    cut = percept.scroll and event.was.size != thing.size
    return ", ".join([move, *filter(None, [event.turn, "" if cut else _new_look(event)])])


def _in_tiles(dx: int, dy: int) -> str:
    way = direction(dx, dy)
    return way.removesuffix(" 1") if abs(dx) + abs(dy) == 1 else f"{way} tiles"


def _clause(events: list[Event], names: Names, grid: Grid | None) -> str:
    event = events[0]
    if event.kind is Change.SCROLLED:
        return f"view scrolled {direction(event.dx, event.dy)}"
    if event.subject is None:
        return f"{event.cells.bit_count()} cells redrawn in {box_of(event.cells)}"
    things = [thing for each in events if (thing := each.subject)]
    who = labels(things, names)
    places = " ".join(
        at_most(4, list(dict.fromkeys(where(thing.box, grid) for thing in things)), "")
    )
    match event.kind:
        case Change.SLID:
            return f"part of {who} {direction(event.dx, event.dy)} to {things[0].box}"
        case Change.TURNED if all(map(_is_inside, events)):
            return f"the symbol on {who} {event.turn} at {places}"
        case Change.TURNED:
            return f"{who} {event.turn} at {places}"
        case Change.COVERED:
            return f"covers {who} ({colours(thing.colour for thing in things)})"
        case Change.APPEARED:
            return f"{_piece(things, names)} appeared at {places}"
        case Change.VANISHED:
            return f"{_piece(things, names)} vanished from {places}"
        case Change.RECOLOURED:
            return f"{who} {_new_look(event)} at {places}"
    return _resizing(event, who)


def _piece(things: list[Thing], names: Names) -> str:
    """Several that came or went together go by their look alone, unless one has a name."""
    if len(things) > 1 and not any(thing.id in names for thing in things):
        return portrait(things[0])
    return f"{labels(things, names)} ({portrait(things[0])})"


def _is_inside(event: Event) -> bool:
    """Whether the thing's border stayed as it was, so that only what it holds has changed."""
    assert event.thing
    box = event.thing.box
    return min(box.width, box.height) > 2 and not event.cells & ~box.grown(-1).cells


def _resizing(event: Event, who: str) -> str:
    assert event.thing and event.was
    who = f"{who} ({colours(event.thing.colours)})"
    if event.thing.backdrop or event.thing.box == event.was.box:
        verb = {Change.GREW: "gained", Change.SHRANK: "lost"}.get(event.kind, "changed")
        return f"{who} {verb} {area(event.cells)}"
    return f"{who} {event.kind} to {event.thing.box}"


def _new_look(event: Event) -> str:
    """How it differs, other than by a turn."""
    assert event.thing and event.was
    was, now = event.was, event.thing
    if event.turn or was.look == now.look:
        return ""
    if was.size != now.size:
        return f"{now.size} cells now show"
    if set(was.colours) == set(now.colours):
        return "changed pattern"
    return f"{colours(was.colours)}→{colours(now.colours)}"
