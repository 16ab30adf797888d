"""One guess at what wins a level, and how its pursuit has gone."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass, field
from enum import Enum, auto

from arcloom.explorer.goals.measures import Pull
from arcloom.explorer.node import Node
from arcloom.explorer.scene import Scene
from arcloom.explorer.thresholds import DISTANCES, PULL, RECORD, WEARINESS
from arcloom.vision.objects.things import Layers


class Relation(Enum):
    COLOUR = auto()
    SHAPE = auto()
    RARE = auto()


type Name = tuple[Relation, tuple[int, ...]]


@dataclass(eq=False)
class Goal:
    relation: Relation
    colours: tuple[int, ...]
    """With the relation, these name it across levels. Empty where no one colour is meant."""
    measures: tuple[Pull, ...]
    weight: float
    best: float = 1.0
    spent: int = 0
    """Actions in its pursuit that set no record."""
    _tries: Counter[Hashable] = field(default_factory=Counter)

    @property
    def name(self) -> Name:
        return self.relation, self.colours

    def measure(self, scene: Scene, under: Layers = ()) -> float:
        return sum([measure.gap(scene, under) for measure in self.measures]) / len(self.measures)

    def gap(self, node: Node) -> float:
        gap = node.gaps.get(self)
        if gap is None:
            gap = node.gaps[self] = self.measure(node.scene, node.under)
        return gap

    def promise(self, node: Node) -> float:
        """High near the goal, less so where many actions have been spent in vain."""
        gap = self.gap(node)
        tries = self._tries.get((round(DISTANCES * gap), node.mode), 0)
        return float(RECORD * (gap <= self.best) - PULL * gap**0.5 - WEARINESS * tries**0.5)

    def visit(self, node: Node) -> bool:
        """Count an action in its pursuit, and say whether that set a record."""
        gap = self.gap(node)
        self._tries[round(DISTANCES * gap), node.mode] += 1
        record = gap < self.best
        self.best = min(self.best, gap)
        self.spent += not record
        return record
