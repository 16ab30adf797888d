"""One rule: a decision tree, grown from examples, that asks only what it must to tell them apart.

If walking into a door has once failed and once worked, the tree looks for what differed: the tile
beyond, the avatar's look, a key that has gone, the direction, or at last the very place.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import NamedTuple

from arcloom.explorer.thresholds import MAX_EXAMPLES

TWIN = -1

type Changes = tuple[tuple[int, int], ...]


class Case(NamedTuple):
    """The avatar at `place` acts in the direction `step`."""

    tiles: bytes
    place: int
    step: int
    look: int
    opening: bytes
    """The level's first tiles."""

    def ahead(self, steps: int) -> int:
        return self.tiles[self.place + steps * self.step]


class Outcome(NamedTuple):
    moves: bool = False
    changes: Changes = ()
    """New kinds, each so many steps ahead of where the avatar was."""
    look: int | None = None
    jump: int = 0
    """Where it lands instead, or TWIN for the other tile of the kind that it entered."""
    dies: bool = False
    refills: bool = False


@dataclass(slots=True)
class Example:
    case: Case
    outcome: Outcome
    step: int
    values: "dict[Feature, Hashable]" = field(default_factory=dict)
    """Of the features that are slow to read."""


class Feature(NamedTuple):
    read: Callable[[Case], Hashable]
    strict: bool = False
    """Whether a value never seen leaves the outcome unknown."""


class Split(NamedTuple):
    read: Callable[[Case], Hashable]
    branches: "dict[Hashable, Split | Outcome]"
    otherwise: Outcome | None


type Features = Callable[[list[Example]], tuple[list[Feature], list[Feature]]]
"""Those that the outcomes must depend on, and those that they may, the likeliest first."""


class Tree:
    def __init__(self, features: Features) -> None:
        self.examples: deque[Example] = deque(maxlen=MAX_EXAMPLES)
        self.root: Split | Outcome | None = None
        self._features = features

    def outcome(self, case: Case) -> Outcome | None:
        node = self.root
        while isinstance(node, Split):
            node = node.branches.get(node.read(case), node.otherwise)
        return node

    def learn(self, example: Example) -> bool:
        """Returns whether the tree changed. When it is full, routine examples are not kept."""
        surprise = self.outcome(example.case) != example.outcome
        if surprise or len(self.examples) < MAX_EXAMPLES // 2:
            self.examples.append(example)
        if surprise:
            self.grow()
        return surprise

    def grow(self) -> None:
        self.root = self._grow(list(self.examples), set())

    def _grow(self, examples: list[Example], asked: set[Feature]) -> Split | Outcome:
        needed, optional = self._features(examples)
        outcomes = Counter(example.outcome for example in reversed(examples))
        feature = next((feature for feature in needed if feature not in asked), None)
        if feature is None and len(outcomes) > 1:
            splits = {f: groups for f in optional if len(groups := _groups(f, examples)) > 1}
            feature = min(splits, key=lambda f: _cost(splits[f]), default=None)
        if feature is None:
            return examples[-1].outcome
        groups = _groups(feature, examples)
        branches = {value: self._grow(group, asked | {feature}) for value, group in groups.items()}
        return Split(
            feature.read,
            branches,
            None if feature.strict else max(outcomes, key=outcomes.__getitem__),
        )


def _groups(feature: Feature, examples: list[Example]) -> dict[Hashable, list[Example]]:
    groups = defaultdict(list)
    for example in examples:
        if feature.strict or feature not in example.values:
            example.values[feature] = feature.read(example.case)
        groups[example.values[feature]].append(example)
    return groups


def _cost(groups: dict[Hashable, list[Example]]) -> int:
    """Each group costs one, and each further outcome in it two, so the simplest cause wins."""
    return sum(2 * len({example.outcome for example in group}) - 1 for group in groups.values())
