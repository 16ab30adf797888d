"""Works out which of the actions whose replies were lost had been applied.

That shows only in the frames after them. A *reading* is one choice for each of those actions, and
a record holds if every other step matches under some reading.
"""

import heapq
from collections.abc import Callable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Reading:
    """The one that holds, or else that got furthest. `skipped` are taken as not applied."""

    skipped: frozenset[int]
    differs_at: int | None
    exhausted: bool = False
    """None holds, and all were tried."""


def find_reading(
    attempt: Callable[[frozenset[int]], int | None], lost: Sequence[int], patience: int
) -> Reading:
    """`attempt` replays without the given steps, and returns the first step that differs, if any.

    The search stops after `patience` attempts in a row that get no further than an earlier one.
    """
    # Readings that branch from the furthest attempt come first, and of those the latest branch.
    untried: list[tuple[int, int, tuple[int, ...]]] = [(0, 0, ())]
    best, furthest, fruitless = frozenset[int](), -1, 0
    while untried and fruitless < patience:
        *_, skipped = heapq.heappop(untried)
        reached = attempt(frozenset(skipped))
        if reached is None:
            return Reading(frozenset(skipped), None)
        fruitless += 1
        if reached > furthest:
            best, furthest, fruitless = frozenset(skipped), reached, 0
        for index in lost:
            if max(skipped, default=-1) < index <= reached:
                heapq.heappush(untried, (-reached, -index, (*skipped, index)))
    return Reading(best, furthest, exhausted=not untried)
