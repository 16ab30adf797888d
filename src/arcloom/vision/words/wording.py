"""The few phrases that all descriptions share."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product

from arcloom.vision.layout.grid import Grid, Place
from arcloom.vision.objects.cells import Box, Cells, Vector, box_of, union
from arcloom.vision.objects.events import Event
from arcloom.vision.objects.things import Thing
from arcloom.vision.pictures.palette import COLOUR_NAMES

type Names = Mapping[int, str]
"""The names that the player gave, by thing id."""

MAX_NAME = 24
MAX_COLOURS = 3
MAX_PLACES = 8


def label(id: int, names: Names) -> str:
    name = "".join(filter(str.isprintable, names.get(id, "")[:MAX_NAME]))
    return f"{name}#{id}"


def labels(things: Sequence[Thing], names: Names) -> str:
    return " ".join(at_most(4, list({label(thing.id, names): None for thing in things}), ""))


def colours(values: Iterable[int]) -> str:
    """Such as `blue`, or `blue+orange` for several."""
    listed = [COLOUR_NAMES[value] for value in dict.fromkeys(values)]
    return "+".join(listed[:MAX_COLOURS]) + ("+more" if listed[MAX_COLOURS:] else "")


def portrait(thing: Thing) -> str:
    return f"{colours(thing.colours)} {thing.box.width}x{thing.box.height}"


def area(cells: Cells) -> str:
    box = box_of(cells)
    return str(box) if cells == box.cells else f"{cells.bit_count()} cells in {box}"


def tile_name(place: Place) -> str:
    return "r{}c{}".format(*place)


def where(box: Box, grid: Grid | None) -> str:
    """The tile that holds it, or else its top left corner."""
    place = grid and grid.place_of(box)
    return tile_name(place) if place else f"{box.x0},{box.y0}"


def places(
    areas: Sequence[Cells], grid: Grid | None, *, corners: bool = False, full: bool = False
) -> str:
    """Such as `at r1c1 r2c1:r2c4` or `in 4:8,0:2`. Off the grid, `corners` stand for boxes."""
    tiles, told = set(), []
    for cells in areas:
        box = box_of(cells)
        if grid and (place := _tile_of(box, grid)):
            tiles.add(place)
        elif grid and grid.is_aligned(box) and not cells & ~grid.box.cells and cells == box.cells:
            tiles.update(grid.part(box).places)
        else:
            told.append((f"{box.x0},{box.y0}" if corners else str(box), cells))
    word = "at " if tiles or corners else "in "
    told[:0] = _blocks(tiles, grid) if grid else []
    limit = len(told) if full or len(told) <= MAX_PLACES else MAX_PLACES - 1
    text = word + " ".join(name for name, _ in told[:limit])
    if rest := [cells for _, cells in told[limit:]]:
        text += f" and {len(rest)} more within {box_of(union(rest))}"
    return text


def _tile_of(box: Box, grid: Grid) -> Place | None:
    """The tile that it stands for. A speck in a corner, such as a display's, stands for none."""
    place = grid.place_of(box)
    middle = place and grid.tile(*place).grown(-((grid.side - 1) // 3))
    return place if middle and middle.cells & box.cells else None


def _blocks(tiles: set[Place], grid: Grid) -> Iterator[tuple[str, Cells]]:
    """The tiles as rectangles, each by its first and last."""
    while tiles:
        top, left = bottom, right = min(tiles)
        while (top, right + 1) in tiles:
            right += 1
        while tiles >= {(bottom + 1, column) for column in range(left, right + 1)}:
            bottom += 1
        block = set(product(range(top, bottom + 1), range(left, right + 1)))
        tiles -= block
        ends = map(tile_name, sorted({min(block), max(block)}))
        yield " :"[len(block) > 2].join(ends), union(grid.tile(*at).cells for at in block)


def in_tiles(move: Event, grid: Grid | None) -> Vector | None:
    """The shift in whole tiles, if it went from one to another."""
    if not (grid and move.thing and grid.place_of(move.thing.box)):
        return None
    tiles = round(move.dx / grid.pitch), round(move.dy / grid.pitch)
    error = max(abs(move.dx - tiles[0] * grid.pitch), abs(move.dy - tiles[1] * grid.pitch))
    return tiles if any(tiles) and (move.turn or not error) else None


def direction(dx: int, dy: int) -> str:
    across = f"{'right' if dx > 0 else 'left'} {abs(dx)}" if dx else ""
    down = f"{'down' if dy > 0 else 'up'} {abs(dy)}" if dy else ""
    return f"{across} {down}".strip()


def at_most(limit: int, items: Sequence[str], noun: str) -> list[str]:
    """The first few items, and then how many more there are."""
    if len(items) <= limit:
        return list(items)
    return [*items[:limit], f"+{len(items) - limit} more {noun}".rstrip()]
