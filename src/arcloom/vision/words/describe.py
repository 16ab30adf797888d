"""Percepts in words: a step, a new board, and how its things relate."""

from collections import Counter, defaultdict

from arcloom.arena.types import SIZE
from arcloom.vision.layout.blocks import panels_among
from arcloom.vision.layout.grid import Grid
from arcloom.vision.objects.cells import (
    EVERYWHERE,
    Box,
    Cells,
    Vector,
    around,
    box_of,
    islands,
    points,
    shifted,
    union,
)
from arcloom.vision.objects.lookalikes import Lookalike, NearMatch, lookalikes, near_matches
from arcloom.vision.objects.salience import TEXTURE, composites, families
from arcloom.vision.objects.things import Thing, is_small, joined
from arcloom.vision.percept import Percept
from arcloom.vision.words.animations import animation_lines
from arcloom.vision.words.exact import board_text
from arcloom.vision.words.lines import step_line
from arcloom.vision.words.status import status_lines
from arcloom.vision.words.tilemap import TileMap, drawn, panel_text
from arcloom.vision.words.wording import Names, at_most, colours, label, labels, portrait, where

__all__ = [
    "animation_lines",
    "board_in_words",
    "board_text",
    "lookalikes",
    "relations",
    "scene",
    "scrolled_scene",
    "step_line",
]

# With these, a scene stays under about 600 tokens and its relations under 300.
MAX_FAMILIES = 20
MAX_LISTED = 8
MAX_RELATIONS = 4
# The looks that are listed beside a map, after a scroll, or as new.
FEW_FAMILIES = 6
# A composite of this many parts is listed as one pattern.
MANY_PARTS = 4
# A panel with less than this share of cells that aren't floor is only a stretch of floor.
MIN_PICTURE = 1 / 4

# Outside this, a known thing may look new because the rim or a bar cuts it.
_UNCUT = Box(0, 0, SIZE, SIZE).grown(-2).cells


def scene(percept: Percept, names: Names) -> str:
    """The status, the map if there is a grid, and a line for each look that it doesn't show."""
    lines, grid = status_lines(percept), percept.grid
    if percept.origin != (0, 0):
        lines.append("the view's 0,0 is {},{} on the map".format(*percept.origin))
    looks = [
        [t for t in family if not _is_display(t, percept)] for family in families(percept, names)
    ]
    arrays = panels_among(percept.things, grid, percept.status_cells)
    panels = [panel_text(percept.board, array) for array in arrays]
    shown = union(array.box.grown(2 if grid else 0).cells for array in arrays)
    if grid:
        rest = _unmapped(percept, grid, looks, shown & ~grid.box.cells, names)
        return "\n".join([*lines, str(TileMap(percept, grid, names)), *panels, *rest])
    if backdrops := sorted((t for t in percept.things if t.backdrop), key=lambda t: -t.size):
        listed = [f"{label(t.id, names)} {colours(t.colours)} {t.box}" for t in backdrops]
        lines.insert(0, "large areas: " + "; ".join(listed))
    marked = {*names, *percept.movers}
    wholes = [
        group
        for group in composites(percept)
        if len(group) >= MANY_PARTS and not any(thing.id in marked for thing in group)
    ]
    parts = {thing.id for group in wholes for thing in group}
    parts |= {thing.id for thing in percept.things if not thing.cells & ~shown} - marked
    wholes = [group for group in wholes if group[0].cells & ~shown]
    looks = [[thing for thing in family if thing.id not in parts] for family in looks]
    told = at_most(MAX_FAMILIES, [_family(family, names) for family in looks if family], "looks")
    return "\n".join([*lines, *panels, *told, *at_most(FEW_FAMILIES, _wholes(wholes), "looks")])


def board_in_words(percept: Percept, names: Names) -> str:
    """For a player who sees no pictures: the same map as ever, or else every cell."""
    return scene(percept, names) if percept.grid else board_text(percept.board)


def _unmapped(
    percept: Percept, grid: Grid, looks: list[list[Thing]], shown: Cells, names: Names
) -> list[str]:
    """What neither the map nor the panels, whose cells are `shown`, tell of."""
    told = []
    for family in looks:
        rest = [t for t in family if t.cells & ~shown and not percept.is_floor(t)]
        if rest := [thing for thing in rest if not _is_mapped(thing, percept, grid, names)]:
            told.append(_family(rest, names, drawn(rest[0].look.pixels)))
    return at_most(2 * FEW_FAMILIES, told, "looks")


def _is_mapped(thing: Thing, percept: Percept, grid: Grid, names: Names) -> bool:
    """Whether the map tells enough of it. Of a larger thing it gives the shape, but not the id."""
    if place := grid.place_of(thing.box):
        # A cursor may lie wholly on the lines round its tile.
        return bool(thing.cells & grid.tile(*place).cells)
    is_known = thing.id in names or thing.id in percept.movers
    return not (is_known or thing.cells & ~grid.box.cells) and grid.is_aligned(thing.box)


def scrolled_scene(percept: Percept, origin: Vector, names: Names) -> str:
    """What is new in the view, now that the camera has come from `origin`."""
    dx, dy = origin[0] - percept.origin[0], origin[1] - percept.origin[1]
    if grid := percept.grid:
        # A tile that the old view's edge cut was on no map, and the first map may have been small.
        further = (shift + grid.pitch * ((shift > 0) - (shift < 0)) for shift in (dx, dy))
        known = shifted(grid.box.cells, *further) if origin != (0, 0) else 0
        part = grid.part(box_of(grid.box.cells & ~known))
        return f"came into view, {TileMap(percept, part, names)}"
    known = shifted(EVERYWHERE, dx, dy)
    come = [[t for t in family if not t.cells & known] for family in families(percept, names)]
    told = [_family(family, names) for family in come if family]
    return "came into view: " + ("; ".join(at_most(FEW_FAMILIES, told, "looks")) or "nothing")


def relations(percept: Percept, names: Names) -> list[str]:
    """A board seen before, shapes and panels that match, and what is new on a level."""
    lines = []
    if percept.seen_at is not None and not percept.noop:
        lines.append(f"same board as step {percept.seen_at}")
    lines += at_most(MAX_RELATIONS, _shapes(_telling(percept), names, percept), "shapes that match")
    floors = percept.floors
    pieces = union(thing.cells for thing in percept.things if thing.colour not in floors)
    matches = [match for match in near_matches(percept) if _is_picture(match.first, pieces)]
    if grid := percept.grid:
        matches = [match for match in matches if _is_of_tiles(match, grid, pieces)]
    if len(composites(percept)) > MAX_RELATIONS:
        # Among many small patterned tiles, some nearly match by chance.
        matches = [match for match in matches if not is_small(match.first)]
    panels = [_near_match(match, percept) for match in _one_each(matches)]
    lines += at_most(MAX_RELATIONS - 1, panels, "panels that nearly match")
    if percept.level_won and percept.restarted and (new := _novelties(percept, names)):
        lines.append("new on this level: " + "; ".join(at_most(FEW_FAMILIES, new, "")))
    return lines


def _is_display(thing: Thing, percept: Percept) -> bool:
    """Whether it is a counter's digit or pip, or the plate behind them."""
    return any(
        not thing.cells & ~counter.box.cells
        or (
            counter.at_border
            and thing.box.height <= counter.box.height + 2
            and around(thing.cells) & counter.box.cells
        )
        for counter in percept.counters
    )


def _family(things: list[Thing], names: Names, pattern: str = "") -> str:
    first = things[0]
    solid = first.size == first.box.width * first.box.height
    look = portrait(first) + (
        f" {pattern}" if pattern else "" if solid else f" ({first.size} cells)"
    )
    if len(things) > TEXTURE and not any(thing.id in names for thing in things):
        return f"{look}: {len(things)} of them in {box_of(union(t.cells for t in things))}"
    places = [f"{label(thing.id, names)} {thing.x},{thing.y}" for thing in things]
    return f"{look}: " + " ".join(at_most(MAX_LISTED, places, ""))


def _wholes(groups: list[list[Thing]]) -> list[str]:
    """Each composite goes by the id of its largest part."""
    places: dict[str, list[str]] = defaultdict(list)
    for group in groups:
        look, box = _whole(group)
        pattern = drawn(joined(group).look.pixels) or "pattern"
        places[f"{look} {pattern}"].append(f"#{group[0].id} {box.x0},{box.y0}")
    return [f"{look}: " + " ".join(at_most(MAX_LISTED, at, "")) for look, at in places.items()]


def _whole(group: list[Thing]) -> tuple[str, Box]:
    box = box_of(union(part.cells for part in group))
    shown = colours(sorted(colour for part in group for colour in part.colours))
    return f"{shown} {box.width}x{box.height}", box


def _telling(percept: Percept) -> list[Lookalike]:
    """The pairs that may be a key and its lock, rather than building blocks or scenery."""
    counted = union(counter.box.cells for counter in percept.counters)
    wholes = {t for t in percept.objects if percept.grid and percept.grid.place_of(t.box)}
    copies = Counter(thing.look for thing in percept.things)
    floors = percept.floors

    def is_telling(pair: Lookalike) -> bool:
        both = pair.first, pair.second
        if all(t.colour in floors for t in both) and (percept.views or percept.grid):
            return False
        if any(t.cells & counted for t in both):
            return False
        grid = percept.grid
        if grid and grid.place_of(box_of(pair.first.cells | pair.second.cells)):
            return False
        # The map's legend says which tiles are alike.
        if wholes.issuperset(both) and pair.scale == 1 and not pair.recoloured:
            return False
        if pair.turn or pair.scale != 1:
            return True
        if pair.recoloured:
            return not percept.views and copies[pair.first.look] + copies[pair.second.look] <= 2
        return not percept.views and bool(pair.first.look.turns)

    return list(filter(is_telling, lookalikes(percept)))


def _is_picture(box: Box, pieces: Cells, share: float = MIN_PICTURE) -> bool:
    return (box.cells & pieces).bit_count() >= share * box.width * box.height


def _is_of_tiles(match: NearMatch, grid: Grid, pieces: Cells) -> bool:
    """On a grid, any two stretches of floor with a few pieces on them nearly match."""
    return all(
        not box.cells & grid.box.cells
        or (grid.is_aligned(box) and _is_picture(box, pieces, 2 * MIN_PICTURE))
        for box in (match.first, match.second)
    )


def _shapes(pairs: list[Lookalike], names: Names, percept: Percept) -> list[str]:
    """Exact twins are left to the scene, unless they are the only two of their shape."""
    by_first: dict[Thing, dict[str, list[Thing]]] = defaultdict(lambda: defaultdict(list))
    for pair in pairs:
        ways = [str(pair.turn), f"×{pair.scale:.3g}" if pair.scale != 1 else ""]
        ways.append(f"in {colours(pair.second.colours)}" if pair.recoloured else "")
        by_first[pair.first][", ".join(filter(None, ways))].append(pair.second)
    lines = []
    for first, others in by_first.items():
        if list(others) != [""] or len(others[""]) == 1:
            told = [
                f"{labels(things, names)}{_place(things, percept)} ({way or 'identical'})"
                for way, things in others.items()
            ]
            who = f"{label(first.id, names)} ({colours(first.colours)}{_place([first], percept)})"
            lines.append(f"{who} recurs as " + "; ".join(at_most(MAX_RELATIONS, told, "")))
    return lines


def _place(things: list[Thing], percept: Percept) -> str:
    """A line that gave a mover's place would be news after each move."""
    grid, movers = percept.grid, percept.movers
    return (
        f" at {where(things[0].box, grid)}"
        if len(things) == 1 and things[0].id not in movers
        else ""
    )


def _one_each(matches: list[NearMatch]) -> list[NearMatch]:
    """Each area is told once, against its closest match."""
    kept, used = [], 0
    for match in matches:
        if not (match.first.cells | match.second.cells) & used:
            kept.append(match)
            used |= match.first.cells | match.second.cells
    return kept


def _near_match(match: NearMatch, percept: Percept) -> str:
    dx, dy = match.first.x0 - match.second.x0, match.first.y0 - match.second.y0
    spots = []
    for spot in islands(match.mismatch):
        has = colours(int(percept.board[y, x]) for x, y in points(spot))
        other = colours(int(percept.board[y + dy, x + dx]) for x, y in points(spot))
        spots.append(
            f"{box_of(spot)}" + (f" ({has}, not {other})" if "+" not in has + other else "")
        )
    listed = "; ".join(at_most(MAX_RELATIONS, spots, ""))
    return f"panel {match.second} equals panel {match.first} except at {listed}"


def _novelties(percept: Percept, names: Names) -> list[str]:
    """Each look that no earlier level showed. A composite is told whole, by its box."""
    wholes = {thing.id: group for group in composites(percept) for thing in group}
    floors = percept.floors
    old_colours = {thing.colours for thing in percept.things if thing.id not in percept.novel}
    places: dict[str, dict[str, None]] = defaultdict(dict)
    for family in families(percept, names):
        for thing in family:
            if thing.id in percept.novel and not (
                set(thing.colours) <= floors or _is_display(thing, percept)
            ):
                group = wholes.get(thing.id, [thing])
                look, box = _whole(group)
                cut = box.cells & ~_UNCUT and thing.colours in old_colours
                if not cut and percept.movers.isdisjoint(part.id for part in group):
                    places[look][where(box, percept.grid)] = None
    return [f"{look} at " + " ".join(at_most(3, list(at), "")) for look, at in places.items()]
