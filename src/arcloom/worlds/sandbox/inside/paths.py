"""Shortest ways, over a grid or over any states."""

import heapq
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import fields, is_dataclass
from enum import Enum
from hashlib import blake2b
from itertools import count
from operator import is_
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike

from arcloom.worlds.sandbox.inside.grids import Point

ARROWS = {1: (0, -1), 2: (0, 1), 3: (-1, 0), 4: (1, 0)}

_PLAIN = frozenset({int, bool, float, complex, str, bytes, frozenset, type(None)})


def search[S, A](
    start: S,
    successors: Callable[[S], Iterable[tuple[A, S]]],
    is_goal: Callable[[S], bool],
    distance: Callable[[S], float] | None = None,
) -> list[A] | None:
    """The actions to the nearest goal, or None. Breadth first, or A* with a `distance`."""
    if is_goal(start):
        return []
    order = count()
    # A trail is (action, the trail before it), so that ways share their beginnings.
    frontier: list[tuple[float, int, int, S, Any]] = [(0, next(order), 0, start, None)]
    shortest = {frozen(start): 0}
    while frontier:
        _, _, length, state, trail = heapq.heappop(frontier)
        for action, after in successors(state):
            key = frozen(after)
            if key in shortest and shortest[key] <= length + 1:
                continue
            if is_goal(after):
                return _unwind((action, trail))
            shortest[key] = length + 1
            # A state that is no goal is at least one action from one.
            estimate = length + 1 + (max(1, distance(after)) if distance else 1)
            heapq.heappush(frontier, (estimate, next(order), length + 1, after, (action, trail)))
    return None


def path(
    free: ArrayLike,
    start: Point,
    goal: Point,
    step: int = 1,
    size: int | tuple[int, int] = 1,
    moves: Mapping[int, Point] = ARROWS,
) -> list[int] | None:
    """The actions that take a body's corner from `start` until the body covers `goal`.

    The body may stand where all its cells are `free`, on its own first place, and on the goal.
    """
    open_ = np.array(free, bool)
    width, height = np.broadcast_to(size, 2).tolist()
    first = int(start[0]), int(start[1])
    open_[first[1] : first[1] + height, first[0] : first[0] + width] = True

    def arrived(at: Point) -> bool:
        return bool(0 <= goal[0] - at[0] < width and 0 <= goal[1] - at[1] < height)

    def neighbours(at: Point) -> Iterator[tuple[int, Point]]:
        for action, (dx, dy) in moves.items():
            x, y = at[0] + dx * step, at[1] + dy * step
            inside = 0 <= x <= open_.shape[1] - width and 0 <= y <= open_.shape[0] - height
            if inside and (arrived((x, y)) or open_[y : y + height, x : x + width].all()):
                yield action, (x, y)

    return search(first, neighbours, arrived)


def frozen(state: Any) -> Hashable:
    """Equal for equal states, whatever they are made of. One that can't change is its own key."""
    if type(state) in _PLAIN or (type(state) is tuple and _PLAIN.issuperset(map(type, state))):
        return cast(Hashable, state)
    match state:
        case Enum() | np.generic() | str():
            return state
        case np.ndarray():
            return state.shape, blake2b(state.tobytes(), digest_size=16).digest()
        case dict():
            return frozenset((key, frozen(value)) for key, value in state.items())
        case set():
            return frozenset(state)
        case tuple():
            parts = tuple(map(frozen, state))
            return state if all(map(is_, parts, state)) else parts
        case Iterable():
            return tuple(map(frozen, state))
    if is_dataclass(state):
        return frozen(tuple(getattr(state, field.name) for field in fields(state)))
    return frozen(vars(state)) if hasattr(state, "__dict__") else cast(Hashable, state)


def _unwind(trail: Any) -> list[Any]:
    actions = []
    while trail:
        action, trail = trail
        actions.append(action)
    return actions[::-1]
