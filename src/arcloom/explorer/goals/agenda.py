"""Shares the actions out between the goals and plain curiosity, and remembers what has won."""

import math
from typing import NamedTuple

from arcloom.explorer.dispositions import Dispositions
from arcloom.explorer.goals.goal import Goal, Name, Relation
from arcloom.explorer.goals.guesses import Guesser
from arcloom.explorer.node import Node
from arcloom.explorer.rules.bodies import Moved
from arcloom.explorer.scene import Scene
from arcloom.explorer.thresholds import (
    BOARDS_COMPARED,
    HIT,
    KINDRED_SHARE,
    NEAR,
    NEARER_SHARE,
    OTHER_SHARE,
    PATIENCE,
    PROVEN_WEIGHT,
    REACHED,
    REFUTED_SHARE,
)

KINDRED = (Relation.COLOUR, Relation.SHAPE)


class Support(NamedTuple):
    """`closeness` is 1 where the goal was met in full."""

    closeness: float
    step: int


class Agenda:
    def __init__(
        self, scene: Scene, proven: dict[Name, Support], dispositions: Dispositions
    ) -> None:
        self._dispositions = dispositions
        self.proven = proven
        """The goals that explained earlier wins. It outlives the level."""
        self.goals: list[Goal] = []
        self.current: Goal | None = None
        """None while curiosity leads."""
        self._guesser = Guesser(scene)
        self._pursued = self._wandered = self._stalled = 0
        self._patience = PATIENCE
        self._nearest = math.inf

    def notice(self, moved: Moved) -> None:
        """Guess again if the step showed something new that can move."""
        if not sum(self._guesser.notice(was, now) for was, now in moved):
            return
        old, self.goals = {_identity(goal): goal for goal in self.goals}, []
        for goal in self._guesser.goals(self.proven):
            if earlier := old.pop(_identity(goal), None):
                goal.spent = earlier.spent
            self.goals.append(earlier if earlier and earlier.measures == goal.measures else goal)
        # A home that has turned out to be movable is still a home.
        self.goals += [g for g in old.values() if g.relation is Relation.COLOUR and g.colours]
        self._pick()

    def visit(self, node: Node) -> None:
        self._stalled += 1
        if self.current is None:
            self._wandered += 1
            return
        self._pursued += not self.current.visit(node)
        if (gap := self.current.gap(node)) < self._nearest:
            self._nearest, self._stalled = gap, 0

    def review(self) -> Goal | None:
        """Keep to a goal while it gets nearer, and otherwise give the next one a turn."""
        if self._stalled >= self._patience:
            self._pick()
        return self.current

    def explain_win(self, endings: list[Scene], seen: list[Node], step: int) -> None:
        """`endings` are the boards that may have been the winning one."""
        latest = seen[-BOARDS_COMPARED:]
        for goal in self.goals:
            gap = min(goal.measure(scene) for scene in endings)
            nearer = sum(goal.gap(node) < gap for node in latest)
            near = gap < (HIT if goal.relation is Relation.RARE else NEAR)
            if near and nearer <= NEARER_SHARE * len(latest):
                self.proven[goal.name] = Support(1 - gap, step)

    def _pick(self) -> None:
        weights = self._weights()
        goal = min(weights, key=lambda g: (g.spent + PATIENCE) / weights[g], default=None)
        if (
            goal
            and self._pursued * self._dispositions.curiosity
            > self._wandered + PATIENCE * weights[goal]
        ):
            goal = None
        self.current, self._stalled, self._nearest = goal, 0, math.inf
        self._patience = PATIENCE + (goal.spent if goal else self._wandered) // 4

    def _weights(self) -> dict[Goal, float]:
        relations = {relation for relation, _ in self.proven if relation in KINDRED}
        supports = {goal: self.proven.get(goal.name) for goal in self.goals}
        recognised = any(s and s.closeness > 1 - HIT for s in supports.values())
        weights = {}
        for goal, support in supports.items():
            if goal.relation in relations and len(goal.measures) > 1:
                weights[goal] = PROVEN_WEIGHT * len(goal.measures)
            elif support:
                weights[goal] = PROVEN_WEIGHT * support.closeness**2
            else:
                kindred = goal.relation in relations and not recognised
                share = KINDRED_SHARE if kindred else OTHER_SHARE if self.proven else 1.0
                share *= REFUTED_SHARE if goal.best < REACHED else 1
                weights[goal] = goal.weight * share
        return weights


def _identity(goal: Goal) -> object:
    """Equal for a goal and the same guess made again with more movers known."""
    return goal.name, tuple(measure.region for measure in goal.measures)
