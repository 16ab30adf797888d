"""Several steps in words. Routine ones share a line, and news always has its own."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, takewhile
from operator import itemgetter

import numpy as np

from arcloom.arena.types import INTERACT, Action
from arcloom.vision.objects.cells import EVERYWHERE, by_colour, cells_of, mask_of, union
from arcloom.vision.objects.changes import areas_of
from arcloom.vision.objects.events import Change, Event
from arcloom.vision.objects.things import Thing, cut, layers_of
from arcloom.vision.percept import Percept
from arcloom.vision.words.animations import animation_mark, routes_in
from arcloom.vision.words.clauses import summed, worth_telling
from arcloom.vision.words.describe import scene
from arcloom.vision.words.lines import fitted, step_line
from arcloom.vision.words.status import status_changes, status_now
from arcloom.vision.words.tilemap import TileMap
from arcloom.vision.words.wording import Names, direction, in_tiles, label, portrait, where

# A folded line gives this many movers, the ways of this many, and no way of more legs than this.
MAX_MOVERS, MAX_ROUTES, MAX_LEGS = 6, 3, 6
_ALONE, _ROUTINE = "", "routine"


def batch_lines(percepts: Sequence[Percept], names: Names, remarks: Mapping[int, str]) -> list[str]:
    """`percepts` are in order, and a step's remark stands under its line.

    What merely runs down is told once, at the end.
    """
    ticks, lines = len(percepts) == 1, []
    marks = _marks(percepts)
    keyed = zip(_keys(percepts, marks, remarks), percepts, strict=True)
    for (_, kind), stretch in groupby(keyed, itemgetter(0)):
        run = [percept for _, percept in stretch]
        if kind != _ALONE and len(run) > 1:
            told = _outcome(run, names) if kind == _ROUTINE else kind.replace("op", "ops", 1)
            lines.append(f"{_head(run)}: {told}")
            continue
        for percept in run:
            shows = ticks or percept.died or "bar" in percept.news
            remark = remarks.get(percept.step.index, "").splitlines()
            line = step_line(percept, names, ticks=shows, mark=percept.step.index in marks)
            lines.append("\n  ".join([line, *remark]))
            if percept.regridded and percept.grid:
                lines.append(f"The moves fit this {TileMap(percept, percept.grid, names)}")
    if percepts and _is_new_scene(percepts):
        lines.append(scene(percepts[-1], names))
    ticked = any(status_changes(percept) for percept in percepts)
    if ticked and not (ticks or percepts[-1].died or percepts[-1].level_won):
        lines += filter(None, [status_now(percepts[-1])])
    return lines


def _is_new_scene(percepts: Sequence[Percept]) -> bool:
    """Whether the last board is of a scene that came in the batch, other than with a level."""
    latest = takewhile(lambda percept: not percept.restarted, reversed(percepts))
    return any(event.cells == EVERYWHERE for percept in latest for event in percept.events)


def _marks(percepts: Sequence[Percept]) -> dict[int, str]:
    """By step. An animation's colours are told once in a batch, unless it is all that happened."""
    shown, marks = {""}, {}
    for percept in percepts:
        mark = animation_mark(percept, routes_in(percept))
        glimpsed = mark.partition("briefly ")[2].partition(" in ")[0]
        if mark and (percept.noop or percept.news or glimpsed not in shown):
            marks[percept.step.index] = mark
        shown.add(glimpsed)
    return marks


def _keys(
    percepts: Sequence[Percept], marks: Mapping[int, str], remarks: Mapping[int, str]
) -> Iterator[tuple[int, str]]:
    """Equal for steps that share a line."""
    for position, percept in enumerate(percepts):
        index, kind = percept.step.index, _ALONE
        if _may_fold(percept) and not remarks.get(index):
            if percept.noop:
                kind = " | ".join(filter(None, ["no-op", marks.get(index)]))
            elif index not in marks and (percept.familiar or _is_plain_walk(percept)):
                kind = _ROUTINE
        # Across a step that is left out, a step's number and its position drift apart.
        yield index - position, kind


def _may_fold(percept: Percept) -> bool:
    is_special = percept.restarted or percept.scroll or percept.regridded or not percept.step.known
    is_special = is_special or any(e.loop or e.kind is Change.REDRAWN for e in percept.events)
    has_words = percept.news or percept.lines or status_changes(percept, ticks=False)
    return not (is_special or has_words)


def _is_plain_walk(percept: Percept) -> bool:
    events = worth_telling(percept)
    return all(event.kind is Change.MOVED for event in events) and not routes_in(percept)


def _head(run: list[Percept]) -> str:
    """The actions are named in order, unless they are just various directions or clicks."""
    head = f"{run[0].step.index}-{run[-1].step.index}"
    actions = [action for percept in run if (action := percept.step.action)]
    if len(set(actions)) > 1 and not run[0].noop:
        actions = [Action(action.id) for action in actions]
        if len(set(actions)) == 1 or all(action.id < INTERACT for action in actions):
            return head
    counts = [(action, len(list(same))) for action, same in groupby(actions)]
    told = " ".join([head, *(f"{name}×{n}" if n > 1 else str(name) for name, n in counts)])
    # Clicks in a row share their name.
    return re.sub(r"(,\S+) ACTION6", r"\1", told)


def _outcome(run: list[Percept], names: Names) -> str:
    """Where things went, and what else differs at the end: `#4 up 3, right 5 tiles to r2c8`."""
    last = run[-1]
    present = {thing.id: thing for thing in last.things}
    moves: dict[int, list[Event]] = {}
    others = []
    for event in (event for percept in run for event in worth_telling(percept)):
        if event.kind not in (Change.MOVED, Change.TURNED, Change.COVERED):
            others.append(event)
        elif event.thing and event.thing.id in present:
            moves.setdefault(event.thing.id, []).append(event)
    ranked = sorted(moves, key=lambda id: -present[id].size)
    ways: dict[tuple[str, str], list[str]] = {}
    for id in sorted(ranked[:MAX_MOVERS]):
        was, now = moves[id][0].was, present[id]
        assert was
        way = _way(moves[id], last) if len(ranked) <= MAX_ROUTES else ""
        verb = "to" if any(move.kind is Change.MOVED for move in moves[id]) else "at"
        look = was.look.turns.get(now.look) or ""
        if not look and was.look != now.look and any(move.altered for move in moves[id]):
            look = f"now {portrait(now)}"
        is_seldom = 2 * len(moves[id]) <= max(map(len, moves.values()))
        ending = (look and f", {look}") + (_when(moves[id], run) if is_seldom else "")
        alike = ways.setdefault((way or str(id), ending), [])
        words = [label(id, names), "" if alike else way, verb, where(now.box, last.grid)]
        alike.append(" ".join(filter(None, words)))
    told = [" and ".join(alike) + ending for (_, ending), alike in ways.items()]
    rest = [moves[id][-1] for id in ranked[MAX_MOVERS:]]
    covered = [event for event in worth_telling(last) if event.kind is Change.COVERED]
    told += [summed(rest)] if rest else []
    net = _net(others, run, [present[id] for id in moves])
    once = twice = 0
    for event in others:
        once, twice = once | event.cells, twice | once & event.cells
    for text, events in fitted(last, covered + net, {}, names):
        cells = union(event.cells for event in events if event not in covered)
        when = _when([event for event in others if event.cells & cells], run)
        told.append(("net " if when and cells & twice else "") + text + when)
    return "; ".join(told) or "the board ends as it was"


def _when(events: list[Event], run: list[Percept]) -> str:
    """Such as ` @3 @7-9`, for those steps. Nothing if they came at each step."""
    ids = set(map(id, events))
    steps = [p.step.index for p in run if not ids.isdisjoint(map(id, p.events))]
    if len(steps) in (0, len(run)):
        return ""
    firsts, lasts = ([n for n in steps if n + side not in steps] for side in (-1, 1))
    spans = [f"{a}-{b}" if a < b else str(a) for a, b in zip(firsts, lasts, strict=True)]
    return " @" + " @".join(spans)


def _net(events: list[Event], run: list[Percept], movers: list[Thing]) -> list[Event]:
    """How the cells of these events differ at the end from what they were before the first."""
    first, last = run[0].before, run[-1]
    if not events or first is None:
        return []
    start = first.copy()
    for event in reversed(events):
        np.copyto(start, first, where=mask_of(event.cells))
        for colour, cells in event.was.layers if event.was else ():
            start[mask_of(cells & event.cells)] = colour
    cells = union(event.cells for event in events) & ~union(thing.cells for thing in movers)
    cells &= cells_of(start != last.board) & ~last.bar_cells
    old, new = by_colour(start), by_colour(last.board)
    return [
        Event(Change.RESHAPED, cut(0, new, at), cut(0, old, at), at, paint=layers_of(new, at))
        for at in areas_of(cells, old, new, last.grid)
    ]


def _way(moves: list[Event], last: Percept) -> str:
    """Such as `up 3, right 5 tiles`. Nothing if it is long or askew."""
    moves = [move for move in moves if move.kind is Change.MOVED]
    tiles = [shift for move in moves if (shift := in_tiles(move, last.grid))]
    is_tiled = len(tiles) == len(moves)
    shifts = tiles if is_tiled else [(move.dx, move.dy) for move in moves]
    runs = [(shift, len(list(same))) for shift, same in groupby(shifts)]
    if not 0 < len(runs) <= MAX_LEGS or any(dx and dy for dx, dy in shifts):
        return ""
    legs = [direction(dx * count, dy * count) for (dx, dy), count in runs]
    unit = " tile" + "s" * (len(shifts) > 1 or max(map(abs, shifts[0])) > 1)
    return ", ".join(legs) + unit * is_tiled
