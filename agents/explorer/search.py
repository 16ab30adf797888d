"""Finds the option that is worth most for the actions that it takes to get there.

Effort is counted in steps of work, never in time, so a seed always gives the same run.
"""

import math
from collections.abc import Callable, Iterator
from heapq import heapify, heappop, heappush
from itertools import count
from typing import NamedTuple

from agents.explorer.atlas import Atlas, Node
from agents.explorer.goals.goal import Goal
from agents.explorer.novelty import novelty_of
from agents.explorer.rules.mechanics import Mechanics
from agents.explorer.rules.option import Option
from arena.types import INTERACT, Action

type Allowed = Callable[[Action], bool] | None

# Values are logarithms. These weigh a board's novelty, and a route that may not hold.
NOVELTY = 1.7
RISK = 4.0
IDLE_RISK = 1.6
# ACTION5 often submits an answer, so it is favoured on the best board yet.
SUBMIT = 2.5
PROGRESS = 0.9
# Few options add more than this to the promise of their board.
LEAP = 3.0

# Routes are tried in order of length, with the whole way to a goal reckoned at HEADING steps and
# a forecast that is sure to fail at DOUBT.
HEADING = 15
DOUBT = 4
# A longer route to a board is kept if it leaves this many more actions on the timer.
SPARE = 10

# Each action earns effort and each level starts with a full bank, since early actions decide the
# score. Imagining is paid in options, at most a share of the bank at a time.
IMAGINING, IMAGINING_BANK = 6, 4_000
IMAGINING_SHARE = 0.3
# Reach is paid in boards and options looked at. In debt, a search stays near.
REACH, REACH_BANK = 50, 10_000
NEAR, FAR = 60, 3_000
# Boards are imagined further if they promise to come within this much of the best option so far:
# the first figure with an empty bank, the second with a full one.
MARGINS = 0.5, 12.5


class Trail(NamedTuple):
    """A route to `node`, last step first. `left` is the actions that the timer then allows."""

    node: Node
    length: int
    left: int
    action: Action | None = None
    previous: "Trail | None" = None
    belief: float = 1.0

    def steps(self) -> list[tuple[Node, Action, Node]]:
        """Each action, between the boards that it leaves and reaches."""
        steps, trail = [], self
        while trail.action and trail.previous:
            steps.append((trail.previous.node, trail.action, trail.node))
            trail = trail.previous
        return steps[::-1]


def trails(starts: list[Trail], allowed: Allowed, goal: Goal | None = None) -> Iterator[Trail]:
    """Short routes first. A node's ways are read after it is yielded, so more may be added."""
    order = count()
    heap = [
        (t.length + (HEADING * goal.gap(t.node) if goal and t.length else 0), next(order), t)
        for t in starts
    ]
    heapify(heap)
    enough: dict[Node, int] = {}
    while heap:
        trail = heappop(heap)[2]
        node, length, left, _, _, belief = trail
        if left <= enough.get(node, 0):
            continue
        enough[node] = left + SPARE
        yield trail
        for action, to, refill, record in node.ways:
            then = refill or left - 1
            if then > enough.get(to, 0) and (allowed is None or allowed(action)):
                sure = belief * (record.held + 1) / (record.tries + 1) if record else belief
                rank = length + 1 + DOUBT * (1 - sure) + (HEADING * goal.gap(to) if goal else 0)
                step = Trail(to, length + 1, then, action, trail, sure)
                heappush(heap, (rank, next(order), step))


class Search:
    """For one level."""

    def __init__(self, mechanics: Mechanics, atlas: Atlas, *, curious: bool = True) -> None:
        self._mechanics, self._atlas = mechanics, atlas
        self._novelty = NOVELTY if curious else 0.0
        self._imagining, self._reach = IMAGINING_BANK, REACH_BANK

    def earn(self) -> None:
        self._imagining = min(IMAGINING_BANK, self._imagining + IMAGINING)
        self._reach = min(REACH_BANK, self._reach + REACH)

    def best(
        self, starts: list[Trail], goal: Goal | None, allowed: Allowed
    ) -> tuple[Trail, Option] | None:
        found, most, work = None, -math.inf, 0
        far = self._reach > (-REACH_BANK if starts[0].node is self._atlas.start else 0)
        reserve = self._imagining * (1 - IMAGINING_SHARE)
        margin = MARGINS[0] + (MARGINS[1] - MARGINS[0]) * self._imagining / IMAGINING_BANK
        version = self._mechanics.version
        for trail in trails(starts, allowed, goal):
            node, travel = trail.node, math.log(1 + trail.length)
            if found and work > (FAR if far else NEAR):
                break
            if not goal and most > 1 + self._novelty / 2 - travel:
                break  # Nothing further off can be worth much more.
            work += 1
            cost = travel + (RISK if goal else IDLE_RISK) * (1 - trail.belief)
            if node.version != version:
                affordable = self._imagining > reserve or (node.seen and node.version < 0)
                if not found or (affordable and self._promise(node, goal) - cost + margin > most):
                    self._mechanics.survey(node, self._atlas)
                    self._imagining -= 2 + len(node.options) if trail.length else 0
            if node.options and self._bound(node, goal) - cost > most:
                node.bounds[goal], option = self._best_option(node, goal, allowed)
                work += len(node.options)
                if option and node.bounds[goal] - cost > most:
                    found, most = (trail, option), node.bounds[goal] - cost
        self._reach -= work if far else 0
        return found

    def _bound(self, node: Node, goal: Goal | None) -> float:
        bound = node.bounds.get(goal)
        if bound is None:
            bound = node.bounds[goal] = self._promise(node, goal) + LEAP
        return bound

    def _best_option(
        self, node: Node, goal: Goal | None, allowed: Allowed
    ) -> tuple[float, Option | None]:
        most, best = -math.inf, None
        here = self._promise(node, goal)
        record = goal is not None and goal.gap(node) <= goal.best < PROGRESS
        for option in node.options:
            if allowed is None or allowed(option.action):
                value = here + option.worth()
                if option.after:
                    value += (self._promise(option.after, goal) - here) * option.belief()
                elif record and option.action.id == INTERACT:
                    value += SUBMIT
                if value > most:
                    most, best = value, option
        return most, best

    def _promise(self, node: Node, goal: Goal | None) -> float:
        promise = self._novelty * math.log(novelty_of(node.layouts))
        return promise + goal.promise(node) if goal else promise
