"""Guesses at what wins a level, each a measure of how far a board is from it."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from agents.explorer.atlas import Node
from agents.explorer.scene import Scene
from arena.types import SIZE
from vision.cells import Cells, around, box_of, cells_of, islands, mask_of
from vision.things import Thing

RARE = 200
MAX_CLUSTERS = 12
PATIENCE = 8
REACHED = 0.2
W_SHAPE = 1.0
W_COLOUR = 1.0
W_RARE = 0.2
W_CLEAR = 0.3
W_PROVEN = 8.0
W_RELATION = 3.0
CURIOUS = 1.0


@dataclass(frozen=True, slots=True)
class Pull:
    """Cells of one colour belong in a region."""

    colour: int
    region: Cells
    size: int
    """How many of them began outside it. Hiding them doesn't count as bringing them in."""
    reach: float
    """Their mean distance from it at the start."""

    def gap(self, scene: Scene) -> float:
        cells = scene[self.colour]
        lost = max(0, self.size - cells.bit_count())
        return (_distance(cells, self.region) / self.reach + lost) / self.size


@dataclass(eq=False)
class Goal:
    """`relation` and `colours` name it across levels."""

    relation: str
    colours: tuple[int, ...]
    pulls: tuple[Pull, ...]
    weight: float
    best: float = 1.0
    spent: int = 0
    size: int = 1

    def measure(self, scene: Scene) -> float:
        """1 on the opening board, and 0 when the goal is reached."""
        if not self.pulls:
            return scene[self.colours[0]].bit_count() / self.size
        return sum(pull.gap(scene) for pull in self.pulls) / len(self.pulls)

    def gap(self, node: Node) -> float:
        gap = node.gaps.get(self)
        if gap is None:
            gap = node.gaps[self] = self.measure(node.scene)
        return gap


class Goals:
    def __init__(self) -> None:
        self.proven: dict[Hashable, int] = {}
        self.goals: dict[Hashable, Goal] = {}
        self.current: Goal | None = None
        self.begin_level((0,) * 16)

    def begin_level(self, opening: Scene) -> None:
        self._opening = opening
        self._moved: dict[int, Cells] = defaultdict(int)
        self._shapes: dict[int, set[Cells]] = defaultdict(set)
        self._cleared: set[int] = set()
        self.goals, self.current = {}, None
        self._curious = 0
        self._stalled = 0
        self._patience = PATIENCE

    def notice(self, moved: list[tuple[Thing, Thing]], vanished: list[Thing]) -> None:
        changed = False
        for was, _ in moved:
            for colour, cells in was.layers:
                first = cells & self._opening[colour] & ~self._moved[colour]
                if first and self._opening[colour].bit_count() < 600:
                    self._moved[colour] |= cells
                    changed = True
                    if colour == was.colour:
                        self._shapes[colour].add(was.look.cells)
        for thing in vanished:
            if thing.colour not in self._cleared and self._opening[thing.colour]:
                self._cleared.add(thing.colour)
                changed = True
        if changed:
            old, self.goals = self.goals, {}
            for goal in self._guess():
                key = (goal.relation, goal.colours, goal.pulls)
                goal.weight *= self._credit(goal)
                self.goals[key] = old.get(key, goal)
            self._pick()

    def _credit(self, goal: Goal) -> float:
        if (goal.relation, goal.colours) in self.proven:
            return W_PROVEN / (W_RARE if goal.relation == "rare" else 1)
        if goal.relation in self.proven and goal.relation in ("shape", "colour"):
            return W_RELATION * len(goal.pulls)
        return 0.3 if self.proven else 1.0

    def won(self, solved: Scene, step: int) -> None:
        reached = [goal for goal in self.goals.values() if goal.measure(solved) <= REACHED]
        for goal in reached:
            self.proven[goal.relation] = self.proven[goal.relation, goal.colours] = step

    def progress(self, node: Node, news: float) -> None:
        """Keep to a goal while it gets nearer. Share the other actions out by weight."""
        goal = self.current
        gained = False
        for each in self.goals.values():
            if each is goal and each.gap(node) < each.best - 1e-6:
                each.best, gained = each.gap(node), True
        if gained:
            self._stalled = 0
            return
        self._stalled += 1
        if goal:
            goal.spent += 1
        else:
            self._curious += 1

    def review(self) -> None:
        if self._stalled >= self._patience:
            self._pick()

    def _pick(self) -> None:
        self._stalled = 0
        goals = self.goals.values()
        goal = min(goals, key=lambda g: (g.spent + PATIENCE) / g.weight, default=None)
        if goal and sum(g.spent for g in goals) * CURIOUS > self._curious + PATIENCE * goal.weight:
            goal = None
        self.current = goal
        self._patience = PATIENCE + (goal.spent if goal else self._curious) // 4

    def _guess(self) -> Iterator[Goal]:
        scene = self._opening
        targets = {
            colour: _clusters(cells & ~self._moved.get(colour, 0))
            for colour, cells in enumerate(scene)
            if 0 < cells.bit_count() < 600
        }
        homes, fits = [], []
        for mover in [colour for colour, cells in self._moved.items() if cells]:
            by_size: dict[int, Cells] = defaultdict(int)
            for cluster in targets.get(mover, ()):
                by_size[cluster.bit_count()] |= box_of(cluster).cells
            pulls = [p for region in by_size.values() if (p := _pull(scene, mover, region))]
            for pull in pulls:
                yield Goal("colour", (mover,), (pull,), W_COLOUR / len(pulls))
            if pulls:
                homes.append(max(pulls, key=lambda p: p.region.bit_count()))
            outlines = {_outline(shape) for shape in self._shapes[mover]}
            for colour, clusters in targets.items():
                if colour == mover or not clusters:
                    continue
                alike = [c for c in clusters if _outline(c) in outlines]
                if alike and (pull := _pull(scene, mover, sum(alike))):
                    exact = any(_cornered(c) in self._shapes[mover] for c in alike)
                    weight = W_SHAPE * (1 if exact else 0.5) / len(alike)
                    yield Goal("shape", (mover, colour), (pull,), weight)
                elif self._shapes[mover] and scene[colour].bit_count() < RARE:
                    if self._moved.get(colour):
                        continue
                    region = 0
                    for cluster in clusters:
                        region |= box_of(cluster).cells
                    if pull := _pull(scene, mover, region):
                        yield Goal("rare", (mover, colour), (pull,), W_RARE / len(clusters))
        if len(homes) > 1:
            yield Goal("colour", tuple(p.colour for p in homes), tuple(homes), W_COLOUR * 1.1)
        for colour in sorted(self._cleared):
            if not self._moved.get(colour) or ("clear", (colour,)) in self.proven or True:
                yield Goal("clear", (colour,), (), W_CLEAR, size=scene[colour].bit_count())


def _pull(scene: Scene, colour: int, region: Cells) -> Pull | None:
    size = (scene[colour] & ~region).bit_count()
    if not size:
        return None
    return Pull(colour, region, size, _distance(scene[colour], region) / size)


@lru_cache(maxsize=256)
def _clusters(cells: Cells) -> tuple[Cells, ...]:
    """Groups of cells with at most one cell between them; none if they are a texture."""
    found = []
    for island in islands(cells | cells << 1 & around(cells) | cells << SIZE & around(cells)):
        found.append(island & cells)
        if len(found) > MAX_CLUSTERS:
            return ()
    return tuple(found)


def _outline(cells: Cells) -> tuple[int, ...]:
    box = box_of(cells)
    return (cells.bit_count(), *sorted((box.width, box.height)))


def _cornered(cells: Cells) -> Cells:
    box = box_of(cells)
    return cells >> SIZE * box.y0 + box.x0


def _distance(cells: Cells, region: Cells) -> int:
    """The sum of each cell's distance from the region."""
    return sum([(cells & bits).bit_count() << n for n, bits in enumerate(_distances(region))])


@lru_cache(maxsize=256)
def _distances(region: Cells) -> tuple[Cells, ...]:
    """Every cell's distance from the region, in quarter cells, as one set for each binary digit."""
    steps = (np.arange(SIZE)[:, None] - np.arange(SIZE)).astype(np.int16) ** 2
    squared = np.where(mask_of(region), 0, 2 * SIZE * SIZE).astype(np.int16)
    for _ in "xy":
        squared = (squared[:, None, :] + steps).min(axis=2).T
    quarters = (4 * np.sqrt(squared)).astype(int)
    return tuple(cells_of(quarters >> digit & 1 == 1) for digit in range(9))
