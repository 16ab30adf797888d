"""Finds the candidate that is worth most for the actions that it takes to get there.

Effort is counted in steps of work, never in time, so a seed always gives the same run.
"""

import math
from collections.abc import Callable, Iterator
from heapq import heapify, heappop, heappush
from itertools import count
from typing import NamedTuple

from arcloom.arena.types import INTERACT, Action
from arcloom.explorer.dispositions import Dispositions
from arcloom.explorer.goals.goal import Goal
from arcloom.explorer.node import Candidate, Node
from arcloom.explorer.novelty import novelty_of
from arcloom.explorer.search.forecasts import Forecaster
from arcloom.explorer.search.graph import BoardGraph
from arcloom.explorer.thresholds import (
    DOUBT,
    FAR_REACH,
    HEADING,
    IDLE_RISK,
    IMAGINING,
    IMAGINING_BANK,
    IMAGINING_SHARE,
    LEAP,
    MARGINS,
    NEAR_REACH,
    NOVELTY,
    PROGRESS,
    REACH,
    REACH_BANK,
    RISK,
    SPARE,
    SUBMIT,
)

type Allowed = Callable[[Action], bool] | None


class Route(NamedTuple):
    """A route to `node`, last step first. `left` is the actions that the timer then allows."""

    node: Node
    length: int
    left: int
    action: Action | None = None
    previous: "Route | None" = None
    belief: float = 1.0

    def steps(self) -> list[tuple[Node, Action, Node]]:
        """Each action, between the boards that it leaves and reaches."""
        steps, route = [], self
        while route.action and route.previous:
            steps.append((route.previous.node, route.action, route.node))
            route = route.previous
        return steps[::-1]


def routes(starts: list[Route], allowed: Allowed, goal: Goal | None = None) -> Iterator[Route]:
    """Short routes first. A node's links are read after it is yielded, so more may be added."""
    order = count()
    heap = [
        (t.length + (HEADING * goal.gap(t.node) if goal and t.length else 0), next(order), t)
        for t in starts
    ]
    heapify(heap)
    enough: dict[Node, int] = {}
    while heap:
        route = heappop(heap)[2]
        node, length, left, _, _, belief = route
        if left <= enough.get(node, 0):
            continue
        enough[node] = left + SPARE
        yield route
        for action, to, refill, record in node.links:
            then = refill or left - 1
            if then > enough.get(to, 0) and (allowed is None or allowed(action)):
                sure = belief * (record.held + 1) / (record.tries + 1) if record else belief
                rank = length + 1 + DOUBT * (1 - sure) + (HEADING * goal.gap(to) if goal else 0)
                step = Route(to, length + 1, then, action, route, sure)
                heappush(heap, (rank, next(order), step))


class Search:
    """For one level."""

    def __init__(
        self,
        forecaster: Forecaster,
        graph: BoardGraph,
        dispositions: Dispositions,
        *,
        curious: bool = True,
    ) -> None:
        self._forecaster, self._graph = forecaster, graph
        self._dispositions, self._curious = dispositions, curious
        self._imagining, self._reach = IMAGINING_BANK, REACH_BANK

    def earn(self) -> None:
        self._imagining = min(IMAGINING_BANK, self._imagining + IMAGINING)
        self._reach = min(REACH_BANK, self._reach + REACH)

    def best(
        self, starts: list[Route], goal: Goal | None, allowed: Allowed
    ) -> tuple[Route, Candidate] | None:
        found, most, work = None, -math.inf, 0
        self._novelty = NOVELTY * self._dispositions.curiosity * self._curious
        risk = (RISK if goal else IDLE_RISK) / self._dispositions.trust
        far = self._reach > (-REACH_BANK if starts[0].node is self._graph.start else 0)
        reserve = self._imagining * (1 - IMAGINING_SHARE)
        margin = MARGINS[0] + (MARGINS[1] - MARGINS[0]) * self._imagining / IMAGINING_BANK
        version = self._forecaster.version
        for route in routes(starts, allowed, goal):
            node, travel = route.node, math.log(1 + route.length)
            if found and work > (FAR_REACH if far else NEAR_REACH):
                break
            if not goal and most > 1 + self._novelty / 2 - travel:
                break  # Nothing further off can be worth much more.
            work += 1
            cost = travel + risk * (1 - route.belief)
            if node.version != version:
                affordable = self._imagining > reserve or (node.seen and node.version < 0)
                if not found or (affordable and self._promise(node, goal) - cost + margin > most):
                    self._forecaster.expand(node, self._graph)
                    self._imagining -= 2 + len(node.candidates) if route.length else 0
            if node.candidates and self._bound(node, goal) - cost > most:
                node.bounds[goal], candidate = self._best_candidate(node, goal, allowed)
                work += len(node.candidates)
                if candidate and node.bounds[goal] - cost > most:
                    found, most = (route, candidate), node.bounds[goal] - cost
        self._reach -= work if far else 0
        return found

    def _bound(self, node: Node, goal: Goal | None) -> float:
        bound = node.bounds.get(goal)
        if bound is None:
            bound = node.bounds[goal] = self._promise(node, goal) + LEAP
        return bound

    def _best_candidate(
        self, node: Node, goal: Goal | None, allowed: Allowed
    ) -> tuple[float, Candidate | None]:
        most, best = -math.inf, None
        here = self._promise(node, goal)
        record = goal is not None and goal.gap(node) <= goal.best < PROGRESS
        for candidate in node.candidates:
            if allowed is None or allowed(candidate.action):
                value = here + candidate.worth()
                if candidate.after:
                    value += (self._promise(candidate.after, goal) - here) * candidate.belief()
                elif record and candidate.action.id == INTERACT:
                    value += SUBMIT
                if value > most:
                    most, best = value, candidate
        return most, best

    def _promise(self, node: Node, goal: Goal | None) -> float:
        promise = self._novelty * math.log(novelty_of(node.layouts))
        return promise + goal.promise(node) if goal else promise
