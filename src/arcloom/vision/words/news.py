"""Tells a step that brings news from a routine one."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import replace

from arcloom.vision.objects.cells import Vector
from arcloom.vision.objects.events import Change, Event
from arcloom.vision.objects.identities import remember
from arcloom.vision.percept import Percept
from arcloom.vision.words.clauses import worth_telling
from arcloom.vision.words.wording import colours

# A key has a pattern once it has moved one thing one way this many times, and never another.
MIN_HABIT = 2
# What has been told this often need not be told step by step again.
FAMILIAR = 2
MAX_KNOWN = 4096


class News:
    """Give it every percept of one game. Like things count as one: a second coin is routine."""

    def __init__(self) -> None:
        self._known: dict[Hashable, int] = {}
        self._habits: dict[int, dict[int, Counter[Vector]]] = defaultdict(dict)
        """For each key, how often it made each thing's each shift."""

    def judged(self, percept: Percept) -> Percept:
        """With the first thing in it that is new or breaks a pattern as its `news`."""
        if percept.restarted:
            self._habits.clear()
        if percept.level_won or percept.died:
            return replace(percept, news="the level was won" if percept.level_won else "game over")
        if percept.restarted:
            return percept
        news, rarest = "", FAMILIAR
        for kind, what in dict((*_happenings(percept), *self._breaks(percept))).items():
            count = self._known.get(kind, 0)
            remember(self._known, kind, count + 1, MAX_KNOWN)
            rarest = min(rarest, count)
            if not (news or count):
                news = what if isinstance(what, str) else _words(what)
        return percept if rarest == FAMILIAR else replace(percept, news=news, familiar=False)

    def _breaks(self, percept: Percept) -> Iterator[tuple[Hashable, str]]:
        action = percept.step.action
        if action is None or action.x is not None or percept.noop:
            return
        habits = self._habits[action.id]
        shifts = {thing.id: (dx, dy) for thing, dx, dy in percept.moves}
        for id in shifts:
            habits.setdefault(id, Counter())
        for id, counts in list(habits.items()):
            shift = shifts.get(id, (0, 0))
            if len(counts) == 1 and counts.total() >= MIN_HABIT and shift not in counts:
                how = "moved otherwise than before" if any(shift) else "did not move as before"
                yield (id, shift), f"#{id} {how}"
            counts[shift] += 1
        if len(habits) > len(percept.things):
            habits.clear()


def _happenings(percept: Percept) -> Iterator[tuple[Hashable, str | Event]]:
    """Each with what makes it the same as an earlier one."""
    if percept.noop:
        yield "no-op", "an action changed nothing"
    for event in worth_telling(percept):
        yield _kind(event, percept), event
    action = percept.step.action
    if action and action.x is None and not percept.noop:
        yield action, f"{action} had its first effect"
    for counter in percept.counters:
        if counter.change > 0 or (counter.change and not counter.clock):
            way = "rose" if counter.change > 0 else "fell"
            if not counter.clock or counter.spent > 0:
                yield (counter.box.y0, counter.colour, way), f"a counter {way}"
    for bar in percept.bars:
        if bar.change > 0:
            yield (bar.box, "rose"), "a bar rose"
        elif bar.actions > MIN_HABIT and -bar.change > 2 * bar.rate + 1:
            yield (bar.box, "fell"), "a bar fell faster"


def _kind(event: Event, percept: Percept) -> Hashable:
    """By what happened, to which colours, and to a mover or not. A click may move by any length."""
    looks = tuple(thing and frozenset(thing.colours) for thing in (event.was, event.thing))
    if event.loop:
        return "loop"
    if event.kind in (Change.COVERED, Change.VANISHED) and event.was:
        return event.kind, event.was.colour, event.was.id in percept.movers
    if event.kind not in (Change.MOVED, Change.TURNED):
        drawn = max(event.paint, key=lambda layer: layer[1].bit_count(), default=(None,))[0]
        return event.was and event.was.colour, drawn
    looks = looks if event.altered else looks[:1]
    by_key = percept.step.action and percept.step.action.x is None
    reach = sorted((abs(event.dx), abs(event.dy))) if event.kind is Change.MOVED and by_key else []
    if reach and percept.grid:
        reach = [round(length / percept.grid.pitch) for length in reach]
    return event.kind, looks, *reach


def _words(event: Event) -> str:
    if event.subject is None:
        return f"the view was {event.kind}"
    verb = f"was {event.kind}" if event.kind in (Change.COVERED, Change.RECOLOURED) else event.kind
    return f"#{event.subject.id} ({colours(event.subject.colours)}) {verb}"
