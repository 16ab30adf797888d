"""Events for the cells that no move explains: pieces that came or went, and areas repainted."""

from collections.abc import Iterator
from itertools import islice

from arcloom.vision.layout.grid import Grid
from arcloom.vision.objects.cells import Cells, Planes, box_of, clusters, islands, union
from arcloom.vision.objects.events import Change, Event
from arcloom.vision.objects.prices import corners
from arcloom.vision.objects.things import Thing, cut, is_small, joined, layers_of
from arcloom.vision.objects.tracks import Difference

# Beyond this many areas that change from one colour to another, the rest are one event.
MAX_AREAS = 32
# A change with more corners than this is told as a pattern, and a small one sooner.
PATTERN, SMALL_PATTERN = 32, 10


def changes(
    untold: Cells, olds: list[Thing], news: list[Thing], old: Planes, diff: Difference
) -> list[Event]:
    """`old` is what the board would show after the moves alone, where that is known."""
    was = [
        thing
        for thing in olds
        if not diff.floors.issuperset(thing.colours)
        and any(cells & old[colour] & untold for colour, cells in thing.layers)
    ]
    now = [t for t in news if t.cells & untold and not diff.floors.issuperset(t.colours)]
    events = list(_whole_pieces(untold, was, now, old, diff))
    for area in areas_of(untold & ~union([e.cells for e in events]), old, diff.new, diff.grid):
        before, after = ([thing for thing in side if thing.cells & area] for side in (was, now))
        paint = layers_of(diff.new, area)
        if found := _of_one_piece(area, before, after, olds, news):
            events.append(Event(*found, area, paint=paint))
            continue
        id = (after or [thing for thing in news if thing.cells & area])[0].id
        earlier = None if area & ~union(old) else cut(id, old, area)
        kind = Change.RESHAPED if earlier else Change.APPEARED
        events.append(Event(kind, cut(id, diff.new, area), earlier, area, paint=paint))
    return events


def areas_of(cells: Cells, old: Planes, new: Planes, grid: Grid | None) -> Iterator[Cells]:
    """Each area that went from one colour to another, or a small pattern that changed as one."""
    tiles = [grid.tile(*at).cells for at in grid.places_under(cells, MAX_AREAS)] if grid else []
    spots = [cells & tile for tile in tiles] + clusters(cells & ~union(tiles))[:MAX_AREAS]
    for spot in filter(None, spots):
        parts = list(_transitions(spot, old, new))
        longest = 0 if spot & union(tiles) else SMALL_PATTERN if is_small(box_of(spot)) else PATTERN
        if len(parts) > 1 and sum(map(corners, parts)) > longest:
            cells ^= spot
            yield spot
    for part in _transitions(cells, old, new):
        areas = list(islice(islands(part), MAX_AREAS))
        yield from filter(None, [*areas, part & ~union(areas)])


def _transitions(cells: Cells, old: Planes, new: Planes) -> Iterator[Cells]:
    for _, drawn in layers_of(new, cells):
        parts = [part for _, part in layers_of(old, drawn)]
        yield from filter(None, [*parts, drawn & ~union(parts)])


def _whole_pieces(
    untold: Cells, was: list[Thing], now: list[Thing], old: Planes, diff: Difference
) -> Iterator[Event]:
    """Those that came, went or took other colours."""
    was_floor = union([old[colour] for colour in diff.floors]) | ~union(old)
    for island in islice(islands(untold), MAX_AREAS):
        gone, come = (
            [thing for thing in side if thing.cells & island and not thing.cells & ~diff.changed]
            for side in (was, now)
        )
        whole, behind, floor = (gone, diff.new, diff.new_floor) if gone else (come, old, was_floor)
        # A piece that takes the one colour of a larger piece is more exactly told as repainted.
        is_over = not island & ~floor or len(layers_of(behind, island)) > 1
        if not (gone and come) and is_over and not island & ~union([t.cells for t in whole]):
            untold ^= island
            for thing in [joined(whole)] if is_small(box_of(island)) else whole:
                cells = thing.cells & island
                paint = layers_of(diff.new, cells)
                if gone:
                    yield Event(Change.VANISHED, None, thing, cells, paint=paint)
                else:
                    yield Event(Change.APPEARED, thing, None, cells, paint=paint)
    standing = {(thing.id, thing.cells): thing for thing in was}
    for thing in now:
        if (same := standing.get((thing.id, thing.cells))) and (cells := thing.cells & untold):
            yield Event(Change.RECOLOURED, thing, same, cells, paint=layers_of(diff.new, cells))


def _of_one_piece(
    area: Cells, before: list[Thing], after: list[Thing], olds: list[Thing], news: list[Thing]
) -> tuple[Change, Thing | None, Thing | None] | None:
    """If one piece traded these cells with the floor: how, and the piece as it is and was."""
    pieces = [*before, *after]
    if len({thing.id for thing in pieces}) != 1:
        return None
    was, now = (next((t for t in side if t.id == pieces[0].id), None) for side in (olds, news))
    if was and now:
        return None if before and after else (Change.GREW if after else Change.SHRANK, now, was)
    kind = Change.APPEARED if now else Change.VANISHED
    return (kind, now, was) if pieces[0].cells == area else None
