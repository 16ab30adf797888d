"""What has been tried on a level, so that the explorer can seek what hasn't.

A locked door is worth a second try once a key has gone or the avatar looks different. Goals in
sequence are found that way, with no rule about keys.
"""

from collections.abc import Hashable
from enum import Enum
from functools import lru_cache

from arcloom.explorer.tiles.model import Forecast, Input, Model
from arcloom.explorer.tiles.state import OUTSIDE, STEPS, State, with_tiles

type Census = tuple[tuple[int, int], ...]


class Detail(Enum):
    """How finely a situation is told. The coarser ones are exhausted first."""

    KIND = "try a kind of thing that is new, or that may act differently now"
    THING = "try each thing again, since the counts have changed"
    PLACE = "visit a place that is new"


class Experiments:
    def __init__(self, model: Model, noisy: set[int]) -> None:
        self.census = lru_cache(maxsize=4096)(self._census)
        self._model, self._noisy = model, noisy
        self._tried: set[Hashable] = set()

    def note(self, state: State, key: Input, forecast: Forecast) -> None:
        for detail in Detail:
            self._tried.update(self._situations(detail, state, key, forecast))

    def is_new(self, detail: Detail, state: State, key: Input, forecast: Forecast) -> bool:
        return not self._tried.issuperset(self._situations(detail, state, key, forecast))

    def _situations(
        self, detail: Detail, state: State, key: Input, forecast: Forecast
    ) -> list[Hashable]:
        model, (after, rule, case, *_) = self._model, forecast
        if key < 0:
            return [rule]
        bodies = model.actors.steered(after)
        if detail is Detail.PLACE:
            use = key not in STEPS
            return [(bodies[-1], after.place, use, state.look, self._present(state.tiles))]
        if len(bodies) > 1 and len(under := model.standing_on(after)) == len(bodies):
            return [(under, self._present(state.tiles))]
        if case is None:
            return []
        if detail is Detail.THING:
            return [(rule, case.place + case.step, state.look, self.census(state.tiles))]
        if isinstance(rule, int):
            # What didn't give way may only have had no room behind it.
            stuck = after.place == state.place
            first: Hashable = rule, stuck and model.rules.is_open[case.ahead(2)]
        else:
            stuck, first = False, (rule, state.look)
        if stuck:
            return [first, (rule, state.look, self._present(state.tiles))]
        return [first]

    def _present(self, tiles: bytes) -> Hashable:
        return tuple([kind for kind, _ in self.census(tiles) if kind not in self._model.crew])

    def _census(self, tiles: bytes) -> Census:
        """How many there are of each kind of thing, and of each floor that walking changes."""
        steady = with_tiles(tiles, [(place, OUTSIDE) for place in self._noisy]).replace(b"\0", b"")
        special, trees = self._model.kinds.special, self._model.rules.trees
        return tuple(
            (kind, steady.count(kind))
            for kind in sorted(set(steady))
            if special[kind] or (kind in trees and trees[kind].examples[0].outcome.changes)
        )
