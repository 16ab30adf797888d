"""The places on a board that a routine can walk to or click, each with one colour."""

from collections.abc import Callable, Container, Iterator
from functools import lru_cache
from heapq import heappop, heappush

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from arcloom.arena.types import SIZE, Board
from arcloom.explorer.scene import Point
from arcloom.explorer.thresholds import ALIGNED, MAX_PITCH, PLAIN_PATCHES, PLAIN_PITCH, RIM
from arcloom.vision.objects.cells import COLOURS, Box
from arcloom.vision.objects.things import patches_of
from arcloom.vision.percept import Percept

type Places = dict[Point, int]
type Way = list[tuple[int, Point]]
"""Arrow keys, each with the place that it should lead to."""


def tiles(board: Board, tile: Box, pitch: int) -> Places:
    """The middle and the main colour of `tile`, and of its copies at every `pitch` cells."""
    x, y = tile.x0 % pitch, tile.y0 % pitch
    return _tiles(board.tobytes(), Box(x, y, x + tile.width, y + tile.height), pitch)


@lru_cache(maxsize=4)
def _tiles(cells: bytes, first: Box, pitch: int) -> Places:
    board = np.frombuffer(cells, np.uint8).reshape(SIZE, SIZE)
    windows = sliding_window_view(board, (first.height, first.width))
    windows = windows[first.y0 :: pitch, first.x0 :: pitch]
    rows, columns = windows.shape[:2]
    bins = COLOURS * np.arange(rows * columns)[:, None] + windows.reshape(rows * columns, -1)
    counts = 2 * np.bincount(bins.ravel(), minlength=COLOURS * rows * columns).reshape(-1, COLOURS)
    counts[:, counts.sum(axis=0).argmax()] //= 2  # Things seldom fill their tile.
    x, y = middle(first)
    return {
        (x + pitch * (n % columns), y + pitch * (n // columns)): colour
        for n, colour in enumerate(counts.argmax(axis=1).tolist())
    }


def middle(box: Box) -> Point:
    return box.x0 + box.width // 2, box.y0 + box.height // 2


def lattice(board: Board) -> Box | None:
    """The first of the largest squares whose sides hold nearly all the edges between colours."""
    inner = board[RIM:-RIM, RIM:-RIM]
    edges = [_edges(inner), _edges(inner.T)]
    lines = np.arange(RIM + 2, SIZE - RIM - 1)
    for pitch in range(MAX_PITCH, 1, -1):
        across, down = (np.bincount(lines % pitch, counts) for counts in edges)
        if across.max() + down.max() >= ALIGNED * (across.sum() + down.sum()):
            x, y = int(across.argmax()), int(down.argmax())
            return Box(x, y, x + pitch, y + pitch)
    return None


def is_plain(board: Board) -> bool:
    """Whether it shows little, and so may hide much: large tiles, or just a few patches."""
    if (tile := lattice(board)) and tile.width >= PLAIN_PITCH:
        return True
    inner = Box(2 * RIM, 2 * RIM, SIZE - 2 * RIM, SIZE - 2 * RIM).cells
    return sum(bool(thing.cells & inner) for thing in patches_of(board)) <= PLAIN_PATCHES


def _edges(board: Board) -> NDArray[np.int_]:
    """Between each two columns, how often solid patches meet. A cursor or a line is not solid."""
    corner = board[:-1, :-1]
    solid = (corner == board[1:, :-1]) & (corner == board[:-1, 1:]) & (corner == board[1:, 1:])
    meet = solid[:, :-2] & solid[:, 2:] & (corner[:, :-2] != corner[:, 2:])
    return np.asarray(meet.sum(axis=0))


def clickable(percept: Percept, tile: Box | None) -> Places:
    """Tiles where there are any, since neighbours of one colour would pass for one thing."""
    if tile:
        return tiles(percept.board, tile, tile.width)
    return {thing.point: thing.colour for thing in percept.things}


def plus(place: Point, step: Point) -> Point:
    return place[0] + step[0], place[1] + step[1]


def apart(first: Point, second: Point) -> int:
    return abs(first[0] - second[0]) + abs(first[1] - second[1])


def cheapest(
    start: Point,
    moves: Callable[[Point], Iterator[tuple[int, Point, float]]],
    ends: Container[Point],
) -> Way:
    """By Dijkstra's search. `moves` gives each key from a place, where it leads and its cost."""
    heap: list[tuple[float, Point, Way]] = [(0, start, [])]
    done = set()
    while heap:
        spent, place, way = heappop(heap)
        if way and place in ends:
            return way
        if place not in done:
            done.add(place)
            for key, to, cost in moves(place):
                if to not in done:
                    heappush(heap, (spent + cost, to, [*way, (key, to)]))
    return []
