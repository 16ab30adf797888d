"""The shapes of maps, as sets of open cells."""

from collections.abc import Callable, Collection
from itertools import product
from random import Random

from arcloom.arena.rules.model import HEADINGS

type Cell = tuple[int, int]


def around(cell: Cell) -> list[Cell]:
    return [(cell[0] + dx, cell[1] + dy) for dx, dy in HEADINGS]


def distances(cells: Collection[Cell], start: Cell) -> dict[Cell, int]:
    found, queue = {start: 0}, [start]
    for cell in queue:
        for near in around(cell):
            if near in cells and near not in found:
                found[near] = found[cell] + 1
                queue.append(near)
    return found


def _block(x: int, y: int, wide: int, high: int) -> set[Cell]:
    return set(product(range(x, x + wide), range(y, y + high)))


def field(rng: Random, columns: int, rows: int) -> set[Cell]:
    """Open ground with bitten corners and scattered rocks."""
    cells = _block(0, 0, columns, rows)
    for right, low in product((0, 1), repeat=2):
        wide, high = rng.randint(0, columns // 3), rng.randint(0, rows // 3)
        cells -= _block(right * (columns - wide), low * (rows - high), wide, high)
    for _ in range(columns * rows // 10):
        size = rng.choice(((1, 1), (1, 1), (1, 2), (2, 1)))
        cells -= _block(rng.randrange(columns), rng.randrange(rows), *size)
    return cells


def halls(rng: Random, columns: int, rows: int) -> set[Cell]:
    """Rooms joined by passages."""
    cells: set[Cell] = set()
    last: Cell | None = None
    while len(cells) < 0.62 * columns * rows:
        wide, high = rng.randint(2, 4), rng.randint(2, 4)
        x, y = rng.randint(0, columns - wide), rng.randint(0, rows - high)
        if len(cells & _block(x - 1, y - 1, wide + 2, high + 2)) > 3 and rng.random() < 0.9:
            continue
        cells |= _block(x, y, wide, high)
        x, y = x + rng.randrange(wide), y + rng.randrange(high)
        if last:
            cells |= _block(min(x, last[0]), y, abs(x - last[0]) + 1, 1)
            cells |= _block(last[0], min(y, last[1]), 1, abs(y - last[1]) + 1)
        last = x, y
    return cells


def maze(rng: Random, columns: int, rows: int) -> set[Cell]:
    """Corridors, with enough loops that there is a choice of ways."""
    junctions = set(product(range(0, columns, 2), range(0, rows, 2)))
    cells, path = {(0, 0)}, [(0, 0)]
    while path:
        x, y = path[-1]
        ways = [(dx, dy) for dx, dy in HEADINGS if (x + 2 * dx, y + 2 * dy) in junctions]
        fresh = [(dx, dy) for dx, dy in ways if (x + 2 * dx, y + 2 * dy) not in cells]
        dx, dy = rng.choice(fresh or ways)
        if fresh:
            path.append((x + 2 * dx, y + 2 * dy))
            cells |= {(x + dx, y + dy), path[-1]}
        else:
            path.pop()
            cells |= {(x + dx, y + dy)} if rng.random() < 0.45 else set()
    return cells


def cave(rng: Random, columns: int, rows: int) -> set[Cell]:
    whole, cells = _block(0, 0, columns, rows), {(columns // 2, rows // 2)}
    while len(cells) < 0.68 * len(whole):
        cell = rng.choice(sorted(cells))
        for _ in range(6):
            cell = rng.choice([near for near in around(cell) if near in whole])
            cells.add(cell)
    return cells


def chambers(rng: Random, columns: int, rows: int) -> set[Cell]:
    """A rectangle cut by two walls with gaps in them."""
    x, y = rng.randint(2, columns - 3), rng.randint(2, rows - 3)
    cells = _block(0, 0, columns, rows) - _block(x, 0, 1, rows) - _block(0, y, columns, 1)
    gaps = [(x, rng.randrange(y)), (x, rng.randrange(y + 1, rows))]
    gaps += [(rng.randrange(x), y), (rng.randrange(x + 1, columns), y)]
    rocks = {(rng.randrange(columns), rng.randrange(rows)) for _ in range(columns // 2)}
    return (cells - rocks) | set(rng.sample(gaps, rng.choice((3, 4))))


def ledges(rng: Random, columns: int, rows: int) -> set[Cell]:
    """Seen from the side: storeys with holes in their floors."""
    cells, y = _block(0, 0, columns, rows), rows
    while (y := y - rng.choice((2, 3, 3))) > 0:
        x = -rng.randrange(3)
        while x < columns:
            length = rng.randint(2, 5)
            cells -= _block(x, y, length, 1)
            if rng.random() < 0.3:
                cells.discard((x + rng.randrange(length), y + rng.choice((-1, 1))))
            x += length + rng.choice((1, 1, 2))
    return cells


type Layout = Callable[[Random, int, int], set[Cell]]
ROOMY: tuple[Layout, ...] = (field, halls, cave, chambers)


def connected(layout: Layout, rng: Random, columns: int, rows: int) -> set[Cell]:
    """The largest part of a map of that layout."""
    cells = layout(rng, columns, rows)
    parts = [distances(cells, cell) for cell in rng.sample(sorted(cells), 3)]
    parts.sort(key=len)
    return set(parts[-1])
