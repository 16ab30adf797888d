"""Guesses at what wins a level, each a measure of how far a board is from it."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from agents.explorer.atlas import Node
from agents.explorer.scene import Scene
from arena.types import SIZE
from vision.cells import Cells, around, box_of, cells_of, islands, mask_of, union
from vision.things import Thing

RECORD = 0.7
PULL = 12.0
POWER = 0.5
WEARY = 0.4
BUCKETS = 40
RARE = 200
MAX_CLUSTERS = 12
PATIENCE = 8
REACHED = 0.8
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
    counted: Cells
    marks: Cells
    size: int
    """How many of them began outside it. Hiding them doesn't count as bringing them in."""
    reach: float
    """Their mean distance from it at the start."""

    def gap(self, scene: Scene) -> float:
        cells = scene[self.colour] & self.counted
        shown = (cells & ~self.marks).bit_count() + (self.marks & ~cells).bit_count()
        lost = max(0, self.size - shown)
        return min(2, (_distance(cells, self.region) / self.reach + lost) / self.size)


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
    tries: dict[int, int] = field(default_factory=lambda: defaultdict(int))

    def measure(self, scene: Scene) -> float:
        """1 on the opening board, and 0 when the goal is reached."""
        if not self.pulls:
            return scene[self.colours[0]].bit_count() / self.size
        return sum(pull.gap(scene) for pull in self.pulls) / len(self.pulls)

    def promise(self, node: Node) -> float:
        """High near the goal, less so where many actions have been spent in vain."""
        gap = self.gap(node)
        return RECORD * (gap <= self.best) - PULL * gap**POWER - WEARY * self.tries.get((round(BUCKETS * gap), node.mode), 0) ** 0.5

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
        self._looks: set = set()
        self._cleared: set[int] = set()
        self.goals, self.current = {}, None
        self._curious = self._pursued = 0
        self._stalled, self._nearest = 0, 9.0
        self._patience = PATIENCE

    def notice(self, moved: list[tuple[Thing, Thing]], vanished: list[Thing], scene: Scene) -> None:
        changed = False
        for was, now in moved:
            if was.box.cells & now.box.cells and was.look != now.look and not was.look.layers[1:] or (was.x, was.y) == (now.x, now.y):
                continue
            self._looks.add(was.look.layers)
            for colour, cells in was.layers:
                first = cells & self._opening[colour] & ~self._moved[colour]
                if first and self._opening[colour].bit_count() < 600:
                    self._moved[colour] |= cells
                    changed = True
                    if colour == was.colour:
                        self._shapes[colour].add(was.look.cells)
        for thing in vanished:
            start = self._opening[thing.colour]
            fewer = scene[thing.colour].bit_count() <= start.bit_count() - thing.size
            if thing.colour not in self._cleared and fewer and thing.size > 3:
                self._cleared.add(thing.colour)
                changed = True
        if changed:
            old, self.goals = self.goals, {}
            for goal in self._guess():
                key = (goal.relation, goal.colours, tuple(pull.region for pull in goal.pulls))
                earlier = old.pop(key, None)
                if earlier and earlier.pulls == goal.pulls:
                    goal = earlier
                elif earlier:
                    goal.spent = earlier.spent
                self.goals[key] = goal
            self.goals |= {key: goal for key, goal in old.items() if goal.relation == "colour" and goal.colours}
            self._pick()

    def _weight(self, goal: Goal, recognised: bool) -> float:
        if len(goal.pulls) > 1 and goal.relation in self.proven:
            return W_PROVEN * len(goal.pulls)
        if goal.colours and (goal.relation, goal.colours) in self.proven:
            return W_PROVEN * self.proven[goal.relation, goal.colours] ** 2
        weight = goal.weight * (0.2 if goal.best < 0.02 else 1)
        if goal.relation in self.proven and goal.relation in ("shape", "colour"):
            return weight * (W_RELATION if not recognised or not goal.colours else 0.5)
        return weight * (0.3 if self.proven else 1.0)

    def won(self, solved: list[Scene], seen: list[Node], step: int) -> None:
        for goal in self.goals.values():
            gap = min(goal.measure(scene) for scene in solved)
            if gap < (REACHED if goal.relation != "rare" else 0.2) and sum(goal.gap(node) < gap for node in seen) <= len(seen) / 20:
                self.proven[goal.relation] = self.proven[goal.relation, goal.colours] = 1 - gap

    def progress(self, node: Node) -> None:
        """Keep to a goal while it gets nearer. Share the other actions out by weight."""
        goal = self.current
        self._stalled += 1
        if goal:
            goal.tries[round(BUCKETS * goal.gap(node)), node.mode] += 1
        if goal and (gap := goal.gap(node)) < self._nearest:
            self._nearest, self._stalled = gap, 0
            if gap < goal.best:
                goal.best = gap
                return
        if goal:
            goal.spent += 1
            self._pursued += 1
        else:
            self._curious += 1

    def review(self, node: Node) -> None:
        if self._stalled >= self._patience:
            self._pick()

    def _pick(self) -> None:
        self._stalled, self._nearest = 0, 9.0
        goals = self.goals.values()
        known = any(self.proven.get((g.relation, g.colours), 0) > 0.9 for g in goals if g.colours)
        goal = min(goals, key=lambda g: (g.spent + PATIENCE) / self._weight(g, known), default=None)
        if goal and self._pursued * CURIOUS > self._curious + PATIENCE * self._weight(goal, known):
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
        homes = []
        for mover in [colour for colour, cells in self._moved.items() if cells]:
            by_size: dict[int, Cells] = defaultdict(int)
            for cluster in targets.get(mover, ()) if scene[mover].bit_count() < RARE else ():
                if ((mover, _cornered(cluster)),) not in self._looks or cluster.bit_count() == 1:
                    by_size[cluster.bit_count()] |= box_of(cluster).cells
            pulls = [p for region in by_size.values() if (p := self._pull(mover, region))]
            for pull in pulls:
                yield Goal("colour", (mover,), (pull,), W_COLOUR / len(pulls))
            if pulls:
                homes.append(max(pulls, key=lambda p: p.region.bit_count()))
            outlines = {_outline(shape) for shape in self._shapes[mover]}
            for colour, clusters in targets.items():
                if colour == mover or not clusters or not outlines:
                    continue
                alike = [c for c in clusters if _outline(c) in outlines]
                if alike and (pull := self._pull(mover, sum(alike))):
                    exact = any(_cornered(c) in self._shapes[mover] for c in alike)
                    weight = W_SHAPE * (1 if exact else 0.3) / len(alike)
                    weight *= 1 if alike[0] == box_of(alike[0]).cells else 3
                    yield Goal("shape", (mover, colour), (pull,), weight)
                elif scene[colour].bit_count() < RARE and not self._moved.get(colour):
                    region = union(box_of(cluster).cells for cluster in clusters)
                    if pull := self._pull(mover, region):
                        weight = W_RARE / len(clusters) / len(self._moved)
                        yield Goal("rare", (mover, colour), (pull,), weight)
        sizes = {pull: scene[pull.colour].bit_count() for pull in homes}
        if like := [sizes[p] for p in homes if ("colour", (p.colour,)) in self.proven]:
            homes = [p for p in homes if min(like) / 2 <= sizes[p] <= 2 * max(like)]
        if len(homes) > 1:
            yield Goal("colour", (), tuple(homes), W_COLOUR * len(homes))
        for colour in sorted(self._cleared):
            yield Goal("clear", (colour,), (), W_CLEAR, size=scene[colour].bit_count())

    def _pull(self, colour: int, region: Cells) -> Pull | None:
        movers = self._opening[colour] & self._moved[colour] & ~region
        if not movers:
            return None
        clusters = _clusters(self._opening[colour])
        shapes = {_cornered(cluster) for cluster in clusters if cluster & movers}
        movers |= union(c for c in clusters if _cornered(c) in shapes) & ~region
        still = self._opening[colour] & ~movers & ~region
        size = movers.bit_count()
        return Pull(colour, region, ~still, self._opening[colour] & region, size, _distance(movers, region) / size)


@lru_cache(maxsize=256)
def _clusters(cells: Cells) -> tuple[Cells, ...]:
    """Groups of cells with at most one cell between them; none if they are a texture."""
    found = []
    for island in islands(cells | cells << 1 & around(cells) | cells << SIZE & around(cells)):
        box = box_of(island)
        if max(box.width, box.height) < 48:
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
