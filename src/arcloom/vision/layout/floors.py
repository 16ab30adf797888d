"""Tells the colours of floors and walls from those of the things on them."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from operator import and_

from arcloom.arena.types import SIZE, Board
from arcloom.vision.layout.grid import Grid
from arcloom.vision.objects.cells import (
    Box,
    Cells,
    box_of,
    islands,
    shifted,
    union,
)
from arcloom.vision.objects.things import BACKDROP_SIZE, Thing

# A floor may be cut up by walls, but some patch of it has this many cells.
MIN_GROUND = 128
# No piece is as wide and as high as this, but a net of lines, a thin wall or a texture is.
MIN_SPREAD = 24
# So many patches of one colour are a texture, and a third as many if they are large or long.
MIN_PATCHES = 18
MIN_STRIPE = 12
# A texture reaches into this many of the board's 64 blocks, and a few dotted targets don't.
MIN_BLOCKS = 14
# A tile is floor or wall if it has this many copies, and they are this share of all tiles.
MIN_TILES, MIN_SHARE = 4, 0.15
# And if its colour shows in one in so many of the rare tiles, where there are that many.
ONE_IN = 4
# A colour is ground if so many pieces stand on it. A smaller gap in it is only a dot.
MIN_HELD, MAX_DOT = 4, 4
# An outline has this many cells, and this share of them part two grounds.
MIN_TRIM, MIN_BETWEEN = 40, 0.5
# What shows of a tile round a piece fills less than this share of its box.
MAX_RIM = 0.65
_BLOCKS = [Box(x, y, x + 8, y + 8).cells for x in range(0, SIZE, 8) for y in range(0, SIZE, 8)]


def floors_among(things: Iterable[Thing], *, walkable: bool) -> frozenset[int]:
    """Unless the game is `walkable`, tiles that stand apart are what it is played with."""
    by_colour: dict[int, list[Thing]] = defaultdict(list)
    for thing in things:
        if len(thing.look.layers) == 1:
            by_colour[thing.colour].append(thing)
    floors = {c for c, patches in by_colour.items() if _is_floor(patches, walkable)}
    rest = {c: patches for c, patches in by_colour.items() if c not in floors}
    floors |= {c for c, patches in rest.items() if _is_plate(patches) or _is_paving(patches)}
    grounds = [union(patch.cells for patch in by_colour[colour]) for colour in floors]
    return frozenset(floors | {c for c in rest.keys() - floors if _is_trim(rest[c], grounds)})


def ground_among(patches: list[Thing], longest: int) -> Cells:
    """The cells of floors and walls, patch by patch, since a sprite may share a wall's colour.

    No piece is longer than `longest`.
    """
    copies = Counter(patch.look for patch in patches)
    amounts: Counter[int] = Counter()
    for patch in patches:
        amounts[patch.colour] += patch.size
    return union(
        patch.cells
        for patch in patches
        if amounts[patch.colour] >= BACKDROP_SIZE
        or max(patch.look.box) > longest
        or copies[patch.look] >= MIN_PATCHES // (1 if patch.size > 2 else 2)
    )


def floors_of_tiles(grid: Grid, board: Board) -> frozenset[int]:
    """The colours of the common tiles, with the lines between them."""
    tiles = replace(grid, side=grid.pitch).cut(board).reshape(grid.rows * grid.columns, -1)
    counts = Counter(map(bytes, tiles))
    least = max(MIN_TILES, MIN_SHARE * len(tiles))
    common = [tile for tile, count in counts.items() if count >= least]
    rare = [tile for tile in counts.elements() if tile not in common]
    # Lamps are common too, but no piece stands on one.
    shown = Counter(colour for tile in rare for colour in set(tile))
    trodden = [t for t in common if shown[max(set(t), key=t.count)] >= len(rare) // ONE_IN]
    return frozenset(colour for tile in trodden for colour in tile)


def _is_floor(patches: list[Thing], walkable: bool) -> bool:
    sizes = [patch.look.size for patch in patches]
    amount = sum(sizes)
    if amount >= BACKDROP_SIZE and max(sizes) >= MIN_GROUND:
        return True
    if any(min(patch.look.box[2:]) > MIN_SPREAD + MIN_STRIPE // 2 for patch in patches):
        return True
    if 3 * len(patches) < MIN_PATCHES:
        return False
    spread = box_of(union(patch.cells for patch in patches))
    if min(spread.width, spread.height) < MIN_SPREAD:
        return False
    stripes = sum(max(patch.look.box) >= MIN_STRIPE for patch in patches)
    if 3 * stripes >= MIN_PATCHES:
        return True
    cells = union(patch.cells for patch in patches)
    if walkable or len(patches) >= 2 * MIN_PATCHES or amount <= 2 * len(patches):
        is_scattered = sum(bool(cells & block) for block in _BLOCKS) >= MIN_BLOCKS
        return amount >= BACKDROP_SIZE or (len(patches) >= MIN_PATCHES and is_scattered)
    return False


def _is_plate(patches: list[Thing]) -> bool:
    """Whether most of the colour is one wide patch, which several pieces stand on."""
    look = max((patch.look for patch in patches), key=lambda look: look.size)
    if min(look.box[2:]) < MIN_STRIPE or 2 * look.size < sum(patch.size for patch in patches):
        return False
    inside = Box(1, 1, look.box.width - 1, look.box.height - 1).cells
    holes = islands(look.box.cells & ~look.cells)
    return sum(hole.bit_count() > MAX_DOT and not hole & ~inside for hole in holes) >= MIN_HELD


def _is_paving(patches: list[Thing]) -> bool:
    """Whether it is much, in square tiles of which some are bare and others show round a piece."""
    if sum(patch.size for patch in patches) < BACKDROP_SIZE:
        return False
    side = max((p.box.width for p in patches if p.size == max(p.look.box) ** 2), default=0)
    rims = [
        p
        for p in patches
        if side - 2 <= max(p.look.box) <= side and p.size < MAX_RIM * max(p.look.box) ** 2
    ]
    return side > MAX_DOT and len(rims) >= MIN_HELD


def _is_trim(patches: list[Thing], grounds: list[Cells]) -> bool:
    """Whether it is an outline or a shadow: long, thin, and between one ground and another."""
    long = sum(patch.size for patch in patches if max(patch.look.box) >= MIN_STRIPE)
    amount = sum(patch.size for patch in patches)
    if 3 * long < amount or amount < MIN_TRIM:
        return False
    cells, between = union(patch.cells for patch in patches), 0
    for dx, dy in ((1, 0), (0, 1)):
        sides = [[_reach(g, cells, way * dx, way * dy) for g in grounds] for way in (1, -1)]
        between |= union(sides[0]) & union(sides[1]) & ~union(map(and_, *sides))
    return between.bit_count() > MIN_BETWEEN * amount


def _reach(ground: Cells, cells: Cells, dx: int, dy: int) -> Cells:
    """The cells that are at most two steps from the ground, in one direction."""
    first = shifted(ground, dx, dy) & cells
    return first | shifted(first, dx, dy) & cells
