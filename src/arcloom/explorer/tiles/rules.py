"""What happens when the avatar walks into a kind of tile or uses it, and what it then slides on."""

from collections import Counter, defaultdict
from functools import cache

from arcloom.explorer.tiles.kinds import MAX_KINDS, Kinds
from arcloom.explorer.tiles.state import OUTSIDE, STEPS, UNSEEN, Rule
from arcloom.explorer.tiles.tree import Case, Example, Feature, Outcome, Tree

WALK, BLOCKED = Outcome(moves=True), Outcome()
ONWARD = 2
"""The drift of a tile on which the avatar keeps its direction. No step has this value."""
DRIFTS = (0, ONWARD, *STEPS.values())

LOOK = Feature(lambda case: case.look, strict=True)
DIRECTION = Feature(lambda case: case.step)
PLACE = Feature(lambda case: (case.opening, case.place + case.step))
EDGE = Feature(lambda case: (case.opening, case.place, case.step))
EXIT = Feature(EDGE.read, strict=True)


class Rules:
    def __init__(self, kinds: Kinds) -> None:
        self.trees: dict[Rule, Tree] = {}
        """For walking, by the kind ahead. For ACTION5, by where the thing is and its kind."""
        self.is_open = [False] * MAX_KINDS
        """By kind, whether the avatar has simply walked or fallen into it."""
        self.drifts = [0] * MAX_KINDS
        """By kind, the step that the avatar takes next without a key: ice, belts and gravity."""
        self.floor = OUTSIDE
        """Stands for every floor."""
        self._kinds = kinds
        self.alike = list(range(MAX_KINDS))
        """By kind: `floor` for every floor, OUTSIDE for every wall, and else itself."""
        self._drift_misses: dict[int, Counter[int]] = defaultdict(Counter)
        self._ahead = cache(self._kind_ahead)

    def outcome(self, key: Rule, case: Case) -> Outcome | None:
        """None where it is unknown."""
        tree = self.trees.get(key)
        if tree is None and isinstance(key, int):
            if key <= UNSEEN:
                return BLOCKED if key == OUTSIDE else None
            tree = next(
                (self.trees[k] for k in self._kinds.relatives(key) if k in self.trees), None
            )
        return tree.outcome(case) if tree else None

    def learn(self, key: Rule, example: Example) -> bool:
        """Returns whether that changed a forecast."""
        tree = self.trees.get(key)
        if tree and isinstance(key, int) and not self._kinds.special[key]:
            # A floor that did nothing the first time is no cause of what happens on it later.
            usual = tree.examples[0].outcome
            changes = example.outcome.changes if usual.changes else ()
            example.outcome = example.outcome._replace(changes=changes, look=None, refills=False)
        foreseen = self.outcome(key, example.case) == example.outcome
        if key == UNSEEN or (key == OUTSIDE and example.outcome.moves):
            return False
        first, outcome = key not in self.trees, example.outcome
        self.trees.setdefault(key, Tree(self._features)).learn(example)
        if isinstance(key, int) and (first or not foreseen):
            pushes = any(offset > 1 for offset, _ in outcome.changes)
            self.is_open[key] = outcome.dies or (outcome.moves and not pushes)
            if first and not self._kinds.special[key] and not outcome.dies:
                self.alike[key] = self.floor if outcome.moves else OUTSIDE
                self.drifts[key] = self.drifts[self.floor] if outcome.moves else 0
                for tree in self.trees.values():
                    tree.grow()
        return not foreseen

    def is_wall(self, kind: int) -> bool:
        return self.alike[kind] == OUTSIDE

    def plainly(self, old: int, new: int) -> int:
        """`new`, or the floor if it is some floor that a thing has left bare."""
        special = self._kinds.special
        bare = special[old] and not special[new] and self.alike[new] != OUTSIDE
        return self.floor if bare else new

    def learn_drift(self, tiles: bytes, place: int, came: int, went: int) -> bool:
        """The avatar came to `place` by one step and left at once by another, or by none."""
        kind, misses = tiles[place], self._drift_misses[tiles[place]]
        for drift in DRIFTS:
            step = came if drift == ONWARD else drift
            misses[drift] += step != went and bool(went or self.is_open[tiles[place + step]])
        old = self.drifts[kind]
        self.drifts[kind] = min(DRIFTS, key=lambda drift: (misses[drift], drift != old))
        return self.drifts[kind] != old

    def _features(self, examples: list[Example]) -> tuple[list[Feature], list[Feature]]:
        offsets = {offset for e in examples for offset, _ in e.outcome.changes}
        always = all(example.outcome.changes for example in examples)
        reached = range(2, max(offsets, default=0) + 1)[: None if always else 1]
        needed = [self._ahead(offset) for offset in reached]
        if any(e.outcome.look is not None and not e.outcome.moves for e in examples):
            needed.append(LOOK)
        if all(example.outcome.jump > 0 for example in examples):
            needed.append(EXIT)
        if len({example.outcome for example in examples}) == 1:
            return needed, []
        met = [k for k in self.trees if isinstance(k, int) and self._kinds.special[k]]
        varied = [k for k in met if k in examples[-1].case.opening or k in examples[0].case.opening]
        counts = [feature for kind in varied for feature in _counting(kind)]
        near = [self._ahead(offset) for offset in (2, 1, 0, 3)]
        return needed, [LOOK, *counts, *near, DIRECTION, PLACE, EDGE]

    def _kind_ahead(self, offset: int) -> Feature:
        alike = self.alike
        return Feature(lambda c: alike[c.ahead(offset)], strict=offset > 1)


@cache
def _counting(kind: int) -> tuple[Feature, Feature]:
    """Whether none of a kind is left, and whether more have gone than of the kind ahead."""

    def in_credit(case: Case) -> bool:
        ahead = case.ahead(1)
        spent = case.opening.count(ahead) - case.tiles.count(ahead)
        return case.opening.count(kind) - case.tiles.count(kind) > spent

    return Feature(in_credit), Feature(lambda case: kind in case.tiles)
