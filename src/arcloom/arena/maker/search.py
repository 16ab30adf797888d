"""Finds solutions, and finds what chance alone would reach."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from random import Random

from arcloom.arena.rules import Game, Level, Outcome
from arcloom.arena.types import CLICK, SIZE, Action


@dataclass(slots=True)
class Node[S, M]:
    state: S
    moves: tuple[M, ...] = ()


@dataclass
class Beam[S, M]:
    """Breadth first, keeping the `width` lowest-ranked states of each depth, and any `spared`.

    While `exact` holds nothing was dropped, so each state came by a shortest way.
    """

    successors: Callable[[S], Iterable[tuple[M, S]]]
    key: Callable[[S], Hashable]
    rank: Callable[[S], float]
    width: int
    spared: Callable[[S], bool] = lambda state: False
    exact: bool = True

    def nodes(self, start: S, depth: int) -> Iterator[Node[S, M]]:
        layer: list[Node[S, M]] = [Node(start)]
        seen = {self.key(start)}
        for _ in range(depth):
            if len(layer) > self.width:
                self.exact = False
                layer.sort(key=lambda node: self.rank(node.state))
                layer[self.width :] = [n for n in layer[self.width :] if self.spared(n.state)]
            parents, layer = layer, []
            for parent in parents:
                for move, state in self.successors(parent.state):
                    if (key := self.key(state)) not in seen:
                        seen.add(key)
                        layer.append(Node(state, (*parent.moves, move)))
                        yield layer[-1]


def random_action(rng: Random, available: tuple[int, ...]) -> Action:
    number = rng.choice(available)
    return (
        Action(CLICK, rng.randrange(SIZE), rng.randrange(SIZE))
        if number == CLICK
        else Action(number)
    )


def wander(game: Game, level: Level, rng: Random, actions: int) -> Iterator[Outcome]:
    """Random play, which starts the level again when it is lost."""
    state = level.start
    for _ in range(actions):
        outcome = game.step(level, state, random_action(rng, game.book.actions), animate=False)
        state = level.start if outcome.lost else outcome.state
        yield outcome


def replay(game: Game, level: Level, actions: Iterable[Action]) -> int | None:
    """How many of the actions it takes to win; None if they don't."""
    state = level.start
    for count, action in enumerate(actions, 1):
        outcome = game.step(level, state, action, animate=False)
        if outcome.won or outcome.lost:
            return count if outcome.won else None
        state = outcome.state
    return None
