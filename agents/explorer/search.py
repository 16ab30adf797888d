"""Finds the option that is worth most for the actions that it takes to get there."""

import math
from heapq import heapify, heappop, heappush
from itertools import count
from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from agents.explorer.atlas import Atlas, Node
from agents.explorer.goals import Goal
from agents.explorer.mechanics import Mechanics
from agents.explorer.option import Option
from arena.types import Action

TRAVEL = 1.0
NOVELTY = 1.0
SURVEYS = 6
SURVEY_BANK = 4000
SHARE = 0.3
REACH = 50
REACH_BANK = 10_000
FAR = 3000
NEAR = 60
MARGIN = 0.5
SUBMIT = 2.5
HEADING = 15
DOUBT = 4
RISK = 4.0
LEAP = 3.0


class Trail(NamedTuple):
    """A way to `node`, last step first. `left` is the actions that the timer then allows."""

    node: Node
    length: int
    left: float
    action: Action | None = None
    previous: "Trail | None" = None
    belief: float = 1.0

    def steps(self) -> list[tuple[Action, Node]]:
        steps, trail = [], self
        while trail.action and trail.previous:
            steps.append((trail.action, trail.node))
            trail = trail.previous
        return steps[::-1]


def trails(
    starts: list[Trail], allowed: Callable[[Action], bool] | None, goal: Goal | None = None
) -> Iterator[Trail]:
    """Shortest first. A node's ways are read after it is yielded, so the caller may add some."""
    order = count()
    heap = [(t.length + (HEADING * goal.gap(t.node) if goal and t.length else 0), next(order), t) for t in starts]
    heapify(heap)
    most: dict[Node, float] = {}
    while heap:
        trail = heappop(heap)[2]
        node, length, left, _, _, belief = trail
        if left < 1 or left <= most.get(node, -99) + 10:
            continue
        most[node] = left
        yield trail
        for action, to, refill, tally in node.ways:
            if (to not in most or left > most[to] + 10) and (allowed is None or allowed(action)):
                sure = belief * (tally.held + 1) / (tally.tries + 1) if tally else belief
                rank = length + 1 + DOUBT * (1 - sure) + (HEADING * goal.gap(to) if goal else 0)
                step = Trail(to, length + 1, refill or left - 1, action, trail, sure)
                heappush(heap, (rank, next(order), step))


class Search:
    def __init__(self, mechanics: Mechanics) -> None:
        self._mechanics = mechanics
        self.refill()
        self.value = 0.0

    def earn(self) -> None:
        self._surveys = min(SURVEY_BANK, self._surveys + SURVEYS)
        self._reach = min(REACH_BANK, self._reach + REACH)

    def refill(self) -> None:
        self._surveys, self._reach = SURVEY_BANK, REACH_BANK

    def best(
        self,
        atlas: Atlas,
        starts: list[Trail],
        goal: Goal | None,
        allowed: Callable[[Action], bool] | None,
    ) -> tuple[Trail, Option] | None:
        mechanics = self._mechanics
        found, most = None, -math.inf
        version = mechanics.version
        far = self._reach > 0 or (starts[0].node is atlas.start and self._reach > -REACH_BANK)
        reach = FAR if far else NEAR
        floor = self._surveys * (1 - SHARE)
        margin = MARGIN + 12 * self._surveys / SURVEY_BANK
        spent = 0
        for trail in trails(starts, allowed, goal):
            node = trail.node
            cost = TRAVEL * math.log(1 + trail.length) + RISK * (1 - trail.belief) * (1 if goal else 0.4)
            if found and spent > reach:
                break
            if not goal and most > 1.0 + NOVELTY * 0.5 - TRAVEL * math.log(1 + trail.length):
                break
            spent += 1
            bound = node.bounds.get(goal)
            if node.version != version and (not trail.length or not found or self._surveys > floor or (node.version < 0 and node.board is not None)):
                hope = _promise(node, goal, atlas) - cost
                if not found or hope + margin > most:
                    mechanics.survey(node, atlas)
                    self._surveys -= (2 + len(node.options)) * bool(trail.length)
                    bound = None
            if not node.options or (bound is not None and bound - cost <= most):
                continue
            here = _promise(node, goal, atlas)
            if bound is None and here + LEAP - cost < most:
                node.bounds[goal] = here + LEAP
                spent += 1
                continue
            value, option = _best_option(node, goal, allowed, atlas)
            spent += len(node.options)
            node.bounds[goal] = value
            if option and value - cost > most:
                found, most = (trail, option), value - cost
        self.value = most
        self._reach -= spent * far
        return found


def _best_option(
    node: Node, goal: Goal | None, allowed: Callable[[Action], bool] | None, atlas
) -> tuple[float, Option | None]:
    most, best = -math.inf, None
    here = _promise(node, goal, atlas)
    record = goal and goal.gap(node) <= goal.best < 0.9
    for option in node.options:
        if allowed is None or allowed(option.action):
            value = option.worth() + here
            if record and option.action.id == 5 and not option.after:
                value += SUBMIT
            if option.after:
                gain = _promise(option.after, goal, atlas) - here
                value += gain * option.belief() * (2 * option.tallies[-1].deaths <= option.tallies[-1].tries)
            if value > most:
                most, best = value, option
    return most, best


def _promise(node: Node, goal: Goal | None, atlas) -> float:
    promise = NOVELTY * math.log(atlas.novelty.of(node.layouts))
    return promise + goal.promise(node) if goal else promise
