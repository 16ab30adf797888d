"""Small boxes in which several patches changed at once, such as a tile that was switched."""

from collections import defaultdict
from dataclasses import dataclass

from arcloom.arena.types import Board
from arcloom.vision.layout.grid import Grid
from arcloom.vision.objects.cells import (
    Box,
    Cells,
    Planes,
    box_of,
    by_colour,
    clusters,
    islands,
    shifted,
    union,
)
from arcloom.vision.objects.events import Change, Event
from arcloom.vision.objects.salience import is_small
from arcloom.vision.percept import Percept
from arcloom.vision.words.notable import is_redrawn_within
from arcloom.vision.words.wording import at_most, colours, where

# Two changes are as quickly told one by one, and more exactly.
MIN_EVENTS = 3
# Changes to more tiles than this are told as those of large things.
MAX_TILES = 16
MAX_LISTED = 4


@dataclass(frozen=True, slots=True)
class Spot:
    """`was` and `now` are the colours of the changed cells, the commonest first."""

    cells: Cells
    events: list[Event]
    was: list[int]
    now: list[int]

    @property
    def change(self) -> str:
        if set(self.was) == set(self.now):
            return f"changed pattern ({colours(self.now)})"
        return f"{colours(self.was)}→{colours(self.now)}"


def find_spots(percept: Percept, events: list[Event]) -> list[Spot]:
    if not events or percept.before is None:
        return []
    dx, dy = percept.scroll or (0, 0)
    old = [shifted(plane, -dx, -dy) for plane in by_colour(percept.before)]
    new = by_colour(percept.board)
    if (tiles := _changed_tiles(percept, events)) is not None:
        return [
            Spot(cells, inside, _colours(old, cells), _colours(new, cells))
            for cells, inside in tiles
        ]
    spots = []
    for cluster in clusters(union(event.cells for event in events)):
        for cells in [cluster] if is_small(box_of(cluster)) else islands(cluster):
            inside = [event for event in events if event.cells & cells]
            on_plate = any((e.dx or e.dy) and is_redrawn_within(e) for e in inside)
            if (len(inside) >= MIN_EVENTS or on_plate) and is_small(box_of(cells)):
                spots.append(Spot(cells, inside, _colours(old, cells), _colours(new, cells)))
    return spots


def net_changes(before: Board, percept: Percept, changed: Cells) -> list[str]:
    """How these cells differ from an earlier board's, by tile or else by area."""
    old, new = by_colour(before), by_colour(percept.board)
    alike: dict[str, list[Cells]] = defaultdict(list)
    for cells in _by_tile(changed, percept.grid) or clusters(changed):
        alike[Spot(cells, [], _colours(old, cells), _colours(new, cells)).change].append(cells)
    ranked = sorted(alike.items(), key=lambda item: -union(item[1]).bit_count())
    told = [f"{change} {places_of(areas, percept.grid)}" for change, areas in ranked[:MAX_LISTED]]
    rest = union(cells for _, areas in ranked[MAX_LISTED:] for cells in areas)
    return [*told, f"more changes in {box_of(rest)}"] if rest else told


def places_of(areas: list[Cells], grid: Grid | None) -> str:
    boxes = [box_of(cells) for cells in areas]
    if grid and all(map(grid.place_of, boxes)):
        return "at " + " ".join(where(box, grid) for box in boxes)
    return "in " + " ".join(at_most(MAX_LISTED, list(map(str, boxes)), ""))


def _by_tile(changed: Cells, grid: Grid | None) -> list[Cells]:
    """Nothing unless the cells lie in a few tiles."""
    if grid is None or changed & ~grid.box.cells:
        return []
    corners = [grid.tile(*place)[:2] for place in grid.places_under(changed, MAX_TILES)]
    tiles = [changed & Box(x, y, x + grid.pitch, y + grid.pitch).cells for x, y in corners]
    return tiles if all(grid.place_of(box_of(cells)) for cells in tiles) else []


def _changed_tiles(percept: Percept, events: list[Event]) -> list[tuple[Cells, list[Event]]] | None:
    """The changed cells and the events of each tile that one plain event doesn't tell.

    None unless the changes lie in a few tiles.
    """
    grid = percept.grid
    tiles = _by_tile(union(event.cells for event in events), grid)
    if not (grid and tiles):
        return None
    found = [(cells, [event for event in events if event.cells & cells]) for cells in tiles]
    return [
        (cells, inside)
        for cells, inside in found
        if len(inside) > 1
        or inside[0].kind not in (Change.APPEARED, Change.VANISHED)
        or not (inside[0].subject and grid.place_of(inside[0].subject.box))
    ]


def _colours(planes: Planes, cells: Cells) -> list[int]:
    counts = {colour: (plane & cells).bit_count() for colour, plane in enumerate(planes)}
    return sorted(filter(counts.__getitem__, counts), key=lambda colour: -counts[colour])
