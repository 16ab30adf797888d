"""Sets a level's goal after searching it: exits and targets go where a long walk left things.

So one search both proves the level winnable and gives its solution.
"""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple

from arcloom.arena.maker.family import Draft
from arcloom.arena.maker.search import Beam, Node
from arcloom.arena.maker.sprites import place
from arcloom.arena.maker.walks.layouts import distances
from arcloom.arena.maker.walks.mechanic import Script
from arcloom.arena.maker.walks.room import Room
from arcloom.arena.rules import Game, Level, State
from arcloom.arena.rules.model import COLOUR, KIND, MIRRORED, TURNS, H, W, X, Y
from arcloom.arena.types import CLICK, INTERACT, SIZE, Action

WIDTH = 14  # States kept at each depth: enough to be exact on most levels with one body.
MAX_CHANCED = 900  # New states. Where there are so many, chance finds no given one.
KEYS = [Action(number) for number in range(1, INTERACT + 1)]
STEPS = ((0, -1), (0, 1), (-1, 0), (1, 0))  # In the order of the keys.


class Pose(NamedTuple):
    """Where a body or a piece of cargo is, and how it looks."""

    kind: int
    colour: int
    x: int
    y: int
    turns: int
    mirrored: int


@dataclass(slots=True, eq=False)
class Spot:
    """A state, with its onward steps once they are known. A step to None loses.

    It is `settled` if nothing is due or in hand, so that a level could end there.
    """

    state: State
    poses: tuple[Pose, ...]
    due: int
    settled: bool
    shifts: list[int]
    onward: list[tuple[Action, "Spot | None", list[str]]] | None = None


class Walk(NamedTuple):
    """Where a walk has come to, and the mechanics that mattered on the way."""

    spot: Spot
    proved: frozenset[str] = frozenset()


def proofs_in(text: str) -> dict[int, str]:
    lines = enumerate(text.splitlines(), 1)
    return {
        number: mark[1] for number, line in lines if (mark := re.search(r"# proof (\w+)", line))
    }


@dataclass
class Surveyor:
    """`targets` gives, for each kind that must end somewhere, the kind that marks the place."""

    game: Game
    script: Script
    room: Room
    level: Level
    proofs: dict[int, str]
    needed: frozenset[str]
    targets: dict[int, str]
    buttons: list[Action]

    def __post_init__(self) -> None:
        kinds, mechanics = self.game.book.kinds, set(self.script.mechanics)
        self._due = list(self.game.book.counters).index("due")
        self._hero = kinds["hero"].number
        self._clickable = {kinds[name].number for name in self.script.clickable}
        self._posed = "transforming" in mechanics
        self._bumps_matter = bool({"patrols", "gravity", "twins", "crew"} & mechanics)
        self._spots: dict[Hashable, Spot] = {}
        self._first = self._poses(self.level.start)
        self._start = Walk(self._spot(self.level.start))

    def _poses(self, state: State) -> tuple[Pose, ...]:
        return tuple(
            Pose(a[KIND], a[COLOUR], a[X], a[Y], a[TURNS] * self._posed, a[MIRRORED])
            for a in state.actors
            if a[KIND] in self.targets
        )

    def _spot(self, state: State) -> Spot:
        """The way that a body faces never matters, unless it is an emblem."""
        hero = -1 if self._posed else self._hero
        key = tuple([a[:TURNS] if a[KIND] == hero else a for a in state.actors]), state.counters
        if (spot := self._spots.get(key)) is None:
            poses = self._poses(state)
            pairs = zip(poses, self._first, strict=True)
            shifts = [(abs(a.x - b.x) + abs(a.y - b.y)) // self.room.pitch for a, b in pairs]
            due, hands = state.counters[self._due : self._due + 2]
            spot = self._spots[key] = Spot(state, poses, due, not (due or hands), shifts)
        return spot

    def _actions(self, state: State) -> list[Action]:
        hero = next(a for a in state.actors if a[KIND] == self._hero)
        if self.script.control == "pointer":
            x, y, reach = hero[X] + hero[W] // 2, hero[Y] + hero[H] // 2, hero[W] // 2 + 1
            places = [(x + dx * reach, y + dy * reach) for dx, dy in (*STEPS, (0, 0))]
            actions = [Action(CLICK, min(x, SIZE - 1), min(y, SIZE - 1)) for x, y in places]
        else:
            actions = self.buttons or KEYS
        x, y = self.room.cell(hero[X], hero[Y])
        useful = [self._bumps_matter or (x + dx, y + dy) in self.room.cells for dx, dy in STEPS]
        clicked = [a for a in state.actors if a[KIND] in self._clickable]
        clicks = [Action(CLICK, a[X] + a[W] // 2, a[Y] + a[H] // 2) for a in clicked]
        return [*compress(actions, [*useful, self.script.has_use]), *clicks]

    def _onward(self, spot: Spot) -> list[tuple[Action, Spot | None, list[str]]]:
        if spot.onward is None:
            spot.onward = []
            for action in self._actions(spot.state):
                outcome = self.game.step(self.level, spot.state, action, animate=False)
                proved = [self.proofs[line] for line, _ in outcome.fired if line in self.proofs]
                after = None if outcome.lost else self._spot(outcome.state)
                spot.onward.append((action, after, proved))
        return spot.onward

    def _successors(self, walk: Walk) -> Iterator[tuple[Action, Walk]]:
        for action, spot, proved in self._onward(walk.spot):
            if spot:
                yield action, Walk(spot, walk.proved.union(proved) if proved else walk.proved)

    def _search(self, rank: Callable[[Walk], float]) -> Beam[Walk, Action]:
        return Beam(self._successors, lambda walk: walk.spot, rank, WIDTH)

    def _left(self, walk: Walk) -> int:
        return len(self.needed - walk.proved) + walk.spot.due

    def _fits(self, spot: Spot) -> bool:
        cells = {self.room.cell(pose.x, pose.y) for pose in spot.poses}
        if len(cells) < len(spot.poses) or cells & self.room.taken or min(spot.shifts) < 2:
            return False
        pairs = zip(spot.poses, self._first, strict=True)
        changed = any(a._replace(x=b.x, y=b.y) != b for a, b in pairs)
        return changed or "transforming" not in self.needed

    def _by_chance(self, actions: int) -> Iterator[Spot]:
        """Random play that wastes no action on a wall or on empty ground."""
        spot, life = self._start.spot, self.script.style.limit(self.room.length) or actions
        most = len(self._spots) + MAX_CHANCED
        for count in range(1, actions):
            if len(self._spots) > most:
                return
            onward = self._onward(spot)
            after = self.room.rng.choice(onward)[1] if onward else None
            spot = after if after and count % life else self._start.spot
            yield spot

    def goal(self, trials: int) -> Draft | None:
        """The lines that place the goal, and a solution. Random play for `trials` must miss it."""
        rng, visits = self.room.rng, Counter[tuple[Pose, ...]]()

        def promise(walk: Walk) -> float:
            visits[walk.spot.poses] += 1
            spread = sum([min(shift, 4) for shift in walk.spot.shifts])
            spread += not walk.spot.settled and not walk.spot.due
            return 3 * self._left(walk) - spread + visits[walk.spot.poses] + 4 * rng.random()

        beam = self._search(promise)
        first: dict[frozenset[Pose], Node[Walk, Action]] = {}
        for node in beam.nodes(self._start, self.room.length + 2):
            if node.state.spot.settled:
                first.setdefault(frozenset(node.state.spot.poses), node)
        fitting = {
            poses: node
            for poses, node in first.items()
            if len(node.moves) >= self.room.least and self.needed <= node.state.proved
            if self._fits(node.state.spot)
        }
        for spot in self._by_chance(trials * bool(fitting)):
            if spot.settled:
                fitting.pop(frozenset(spot.poses), None)
        if not fitting:
            return None
        best = max(fitting.values(), key=self._merit)
        poses = best.state.spot.poses
        moves = best.moves if beam.exact else self._shortened(poses, best.moves)
        lines = [
            place(
                self.targets[p.kind], p.x, p.y, colour=p.colour, turns=p.turns, mirrored=p.mirrored
            )
            for p in poses
        ]
        self.room.taken |= {self.room.cell(pose.x, pose.y) for pose in poses}
        return Draft(lines, moves) if len(moves) >= self.room.least else None

    def _merit(self, node: Node[Walk, Action]) -> float:
        spread = sum(node.state.spot.shifts)
        return spread / 2 - abs(len(node.moves) - self.room.length) + 3 * self.room.rng.random()

    def _shortened(self, goal: tuple[Pose, ...], known: tuple[Action, ...]) -> tuple[Action, ...]:
        """Searches again with somewhere to head for. Steps already known cost nothing."""
        room, wanted = self.room, frozenset(goal)
        maps = [distances(room.cells, room.cell(pose.x, pose.y)) for pose in goal]

        def remaining(walk: Walk) -> float:
            total = 5.0 * self._left(walk)
            for pose, end, far in zip(walk.spot.poses, goal, maps, strict=True):
                weight = 0.5 if pose.kind == self._hero else 2
                total += weight * far.get(room.cell(pose.x, pose.y), 8)
                total += 2 * (pose[4:] != end[4:]) + 3 * (pose.colour != end.colour)
            return total

        beam = self._search(remaining)
        beam.spared = lambda walk: walk.spot.onward is not None
        for node in beam.nodes(self._start, len(known) - 1):
            if node.state.spot.settled and frozenset(node.state.spot.poses) == wanted:
                return node.moves
        return known
