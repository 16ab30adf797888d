"""Steps in words. A model pays for every token, so each line is short and says only what is sure.

A thing is `#id`, after its name if it has one, and its place is the top left corner of its box.
"""

from collections import defaultdict

from arena.types import GameState
from vision.animation import Animation, Glimpse
from vision.bars import Bar
from vision.cells import box_of, clusters, union
from vision.events import Change, Event
from vision.percept import Percept
from vision.wording import Names, area, at_most, colours, label, labels, portrait

# A line tells this many changes. The rest are counted, and located by one box.
MAX_CLAUSES = 6
# Of the changes of shape in one spot, only the MAIN largest are told, and none that is
# MINOR times smaller than the largest.
MAIN = 2
MINOR = 4
# A look with this many copies, when walked over, is taken for floor until one fails to return.
FLOOR_TILES = 6
# A bar's line gives the actions left once they are this few.
FEW_LEFT = 10

_SHAPES = (Change.APPEARED, Change.VANISHED, Change.GREW, Change.SHRANK, Change.RESHAPED)

type Clause = tuple[str, list[Event]]


def step_line(percept: Percept, names: Names) -> str:
    """One line, such as `12 ACTION1: #4 up 5 to 34,40 | bar 40→38`."""
    step = percept.step
    head = f"{step.index} {step.action or 'unknown action'}: "
    if not step.known:
        return head + "the reply was lost, so the action may or may not have been applied"
    parts = [_outcome(percept, names), *_bar_changes(percept.bars), _animation_mark(percept)]
    if percept.died:
        parts.append("GAME OVER")
    return head + " | ".join(part for part in parts if part)


def animation_lines(animation: Animation, names: Names) -> list[str]:
    """Paths, blinks and what showed only in between."""
    paths = [
        f"{label(path.thing.id, names)} ({colours(path.thing.colours)}) went "
        + " → ".join(at_most(12, [f"{x},{y}" for x, y in path.points], "bends"))
        for path in sorted(animation.paths, key=lambda path: -path.thing.size)
    ]
    glimpses = [
        f"frames {seen.first}-{seen.last} only: {_glimpse(seen)}, most in frame {seen.frame}"
        for seen in animation.glimpses()
    ]
    count = f"{len(animation.frames)} frames from 0, {len(animation.distinct)} of them new"
    return [count, *at_most(MAX_CLAUSES, paths, "paths"), *at_most(MAX_CLAUSES, glimpses, "areas")]


def _outcome(percept: Percept, names: Names) -> str:
    seen = percept.step.observation
    if percept.level_won:
        won = f"LEVEL {seen.levels_completed} WON"
        return f"{won}, GAME WON" if seen.state is GameState.WIN else f"{won}, new board"
    if percept.restarted:
        return f"level {seen.levels_completed + 1} starts"
    if percept.noop:
        return "no-op"
    clauses = _clauses(_news(percept), names)
    told = [text for text, _ in clauses[:MAX_CLAUSES]]
    if rest := [event for _, events in clauses[MAX_CLAUSES:] for event in events]:
        told.append(_counted(rest))
    return "; ".join(told)


def _news(percept: Percept) -> list[Event]:
    """Less what walking does to the floor: it covers one tile of many, and lays another bare."""
    left = union(e.was.cells for e in percept.events if e.kind is Change.MOVED and e.was)

    def is_floor(event: Event) -> bool:
        underfoot = event.kind is Change.COVERED or (
            event.kind is Change.APPEARED and not event.cells & ~left
        )
        if not (underfoot and event.subject):
            return event.kind is Change.UNCOVERED
        return sum(thing.look == event.subject.look for thing in percept.things) >= FLOOR_TILES

    return [event for event in percept.events if not is_floor(event)]


def _clauses(events: list[Event], names: Names) -> list[Clause]:
    """Events that read alike share a clause. Moves come first."""
    crowds = _crowds(events, names)
    crowded = {id(event) for _, crowd in crowds for event in crowd}
    groups: dict[object, list[Event]] = defaultdict(list)
    for event in events:
        if id(event) not in crowded:
            groups[_likeness(event)].append(event)
    order = list(Change)
    ranked = sorted(
        groups.values(), key=lambda group: (order.index(group[0].kind), -_weight(group[0]))
    )
    return [(_clause(group, names), group) for group in ranked] + crowds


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


def _clause(events: list[Event], names: Names) -> str:
    event = events[0]
    if event.kind is Change.SCROLLED:
        return f"view scrolled {_direction(event)}"
    if event.subject is None:
        return f"{event.cells.bit_count()} cells redrawn in {box_of(event.cells)}"
    things = [thing for each in events if (thing := each.subject)]
    who = labels(things, names)
    places = " ".join(at_most(4, [f"{thing.x},{thing.y}" for thing in things], ""))
    match event.kind:
        case Change.MOVED:
            extras = [event.turn, _new_look(event)]
            return ", ".join([f"{who} {_direction(event)} to {places}", *filter(None, extras)])
        case Change.SLID:
            return f"part of {who} {_direction(event)} to {things[0].box}"
        case Change.TURNED:
            return f"{who} {event.turn} at {places}"
        case Change.COVERED:
            return f"covers {who}"
        case Change.APPEARED:
            return f"{who} ({portrait(things[0])}) appeared at {places}"
        case Change.VANISHED:
            return f"{who} ({portrait(things[0])}) vanished from {places}"
        case Change.RECOLOURED:
            return f"{who} {_new_look(event)} at {places}"
    return _resizing(event, who)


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


def _direction(event: Event) -> str:
    across = f"{'right' if event.dx > 0 else 'left'} {abs(event.dx)}" if event.dx else ""
    down = f"{'down' if event.dy > 0 else 'up'} {abs(event.dy)}" if event.dy else ""
    return f"{across} {down}".strip()


def _bar_changes(bars: tuple[Bar, ...]) -> list[str]:
    told = []
    for number, bar in enumerate(bars, start=1):
        if bar.change:
            left = bar.steps_left
            warning = f" (empty in ~{left})" if left and left <= FEW_LEFT else ""
            name = f"bar{number}" if len(bars) > 1 else "bar"
            told.append(f"{name} {bar.value - bar.change}→{bar.value}{warning}")
    return told


def _animation_mark(percept: Percept) -> str:
    """Names what the settled boards don't show, unless it only lies along a move."""
    animation = percept.animation
    if animation is None or (len(animation.distinct) == 1):
        return ""
    mark = f"{len(animation.frames)} frames"
    if percept.scroll or percept.restarted:
        return mark
    swept = union(
        box_of(event.thing.cells | event.was.cells).grown(1).cells
        for event in percept.events
        if event.thing and event.was
    )
    glimpses = animation.glimpses(ignoring=swept)
    if not glimpses:
        return mark
    more = f" +{len(glimpses) - 1} more" if len(glimpses) > 1 else ""
    return f"{mark}, briefly {_glimpse(glimpses[0])}{more}"


def _glimpse(glimpse: Glimpse) -> str:
    blinks = f", {glimpse.times} times" if glimpse.times > 1 else ""
    return f"{colours(glimpse.colours)} in {glimpse.box}{blinks}"
