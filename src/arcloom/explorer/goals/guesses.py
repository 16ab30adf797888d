"""The goals that a level's opening board suggests, given what has been seen to move on it."""

from collections import defaultdict
from collections.abc import Container, Iterator
from functools import lru_cache

from arcloom.arena.types import SIZE
from arcloom.explorer.goals.goal import Goal, Name, Relation
from arcloom.explorer.goals.measures import Pull, distance
from arcloom.explorer.rules.bodies import pivot_of
from arcloom.explorer.scene import Scene
from arcloom.explorer.thresholds import (
    MAX_CLUSTERS,
    MAX_SPAN,
    RARE_WEIGHT,
    SCENERY_CELLS,
    SHAPE_WEIGHT,
    SPECK,
    TARGET_CELLS,
    TURNED_SHARE,
)
from arcloom.vision.objects.cells import Cells, around, box_of, islands, union
from arcloom.vision.objects.things import Layers, Thing


class Guesser:
    def __init__(self, scene: Scene) -> None:
        self._opening = scene
        self._moved: dict[int, Cells] = {}
        """By colour, where the things that have moved began."""
        self._shapes: dict[int, set[Cells]] = defaultdict(set)
        self._looks: set[Layers] = set()
        """Of the movers, and of each one's parts."""

    def goals(self, proven: Container[Name]) -> Iterator[Goal]:
        homes = []
        for mover in self._moved:
            pulls = self._homes(mover)
            for pull in pulls:
                yield Goal(Relation.COLOUR, (mover,), (pull,), 1 / len(pulls))
            if pulls:
                homes.append(max(pulls, key=lambda pull: pull.region.bit_count()))
            if self._shapes[mover]:
                yield from self._destinations(mover)
        sizes = {pull: self._opening[pull.colour].bit_count() for pull in homes}
        if like := [sizes[p] for p in homes if (Relation.COLOUR, (p.colour,)) in proven]:
            homes = [pull for pull in homes if min(like) / 2 <= sizes[pull] <= 2 * max(like)]
        if len(homes) > 1:
            yield Goal(Relation.COLOUR, (), tuple(homes), len(homes))

    def notice(self, was: Thing, now: Thing) -> bool:
        """Take in a move, and say whether there is more to guess from now."""
        plain = len(was.colours) == 1
        if pivot_of(was, now) or (plain and was.look != now.look and was.cells & now.cells):
            return False  # It only turned.
        self._looks.add(was.look.layers)
        self._looks.update(
            ((colour, _cornered(cells)),)
            for colour, cells in was.layers
            if cells.bit_count() > SPECK
        )
        surprise = False
        for colour, cells in was.layers:
            start, known = self._opening[colour], self._moved.get(colour, 0)
            if cells & start & ~known and start.bit_count() < SCENERY_CELLS:
                self._moved[colour], surprise = known | cells, True
                if colour == was.colour:
                    self._shapes[colour].add(was.look.cells)
        return surprise

    def _homes(self, mover: int) -> list[Pull]:
        """To the still things of the mover's own colour, one pull for each size of them."""
        regions: dict[int, Cells] = defaultdict(int)
        rare = self._opening[mover].bit_count() < TARGET_CELLS
        for cluster in self._still(mover) if rare else ():
            # One that looks just like a mover, or a part of one, is another mover.
            if cluster.bit_count() == 1 or ((mover, _cornered(cluster)),) not in self._looks:
                regions[cluster.bit_count()] |= box_of(cluster).cells
        return [pull for region in regions.values() if (pull := self._pull(mover, region))]

    def _destinations(self, mover: int) -> Iterator[Goal]:
        """To things of other colours: those with the mover's outline, or else rare ones."""
        outlines = {_outline(shape) for shape in self._shapes[mover]}
        for colour, cells in enumerate(self._opening):
            clusters = self._still(colour) if colour != mover else ()
            if alike := [cluster for cluster in clusters if _outline(cluster) in outlines]:
                relation, region = Relation.SHAPE, union(alike)
                weight = 1.0 if alike[0] == box_of(alike[0]).cells else SHAPE_WEIGHT
                if all(_cornered(cluster) not in self._shapes[mover] for cluster in alike):
                    weight *= TURNED_SHARE
                weight /= len(alike)
            elif clusters and cells.bit_count() < TARGET_CELLS and colour not in self._moved:
                relation, region = Relation.RARE, union(box_of(c).cells for c in clusters)
                weight = RARE_WEIGHT / len(clusters) / len(self._moved)
            else:
                continue
            if pull := self._pull(mover, region):
                yield Goal(relation, (mover, colour), (pull,), weight)

    def _still(self, colour: int) -> tuple[Cells, ...]:
        cells = self._opening[colour]
        scenery = cells.bit_count() >= SCENERY_CELLS
        return () if scenery else _clusters(cells & ~self._moved.get(colour, 0))

    def _pull(self, colour: int, region: Cells) -> Pull | None:
        """On what has moved, and on its twins that haven't yet."""
        start = self._opening[colour]
        movers = start & self._moved[colour] & ~region
        if not movers:
            return None
        shapes = {_cornered(cluster) for cluster in _clusters(start) if cluster & movers}
        movers |= union(c for c in _clusters(start) if _cornered(c) in shapes) & ~region
        scenery, size = start & ~movers & ~region, movers.bit_count()
        reach = distance(movers, region) / size
        return Pull(colour, region, ~scenery, start & region, size, reach)


@lru_cache(maxsize=256)
def _clusters(cells: Cells) -> tuple[Cells, ...]:
    """Groups of cells with at most one cell between them, such as a dotted ring."""
    found = []
    for island in islands(cells | (cells << 1 | cells << SIZE) & around(cells)):
        box = box_of(island)
        if max(box.width, box.height) <= MAX_SPAN:
            found.append(island & cells)
        if len(found) > MAX_CLUSTERS:
            return ()
    return tuple(found)


def _outline(cells: Cells) -> tuple[int, ...]:
    """Equal for a shape and its rotations and reflections."""
    box = box_of(cells)
    return (cells.bit_count(), *sorted((box.width, box.height)))


def _cornered(cells: Cells) -> Cells:
    box = box_of(cells)
    return cells >> SIZE * box.y0 + box.x0
