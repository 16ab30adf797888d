"""Best-first search through the model's forecasts. Effort is counted in forecasts, never in time.

A walk over plain floor changes nothing, so it is flooded cheaply and counts as one edge.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator
from heapq import heappop, heappush
from typing import NamedTuple

from arcloom.arena.types import INTERACT
from arcloom.explorer.thresholds import GUESS_COST
from arcloom.explorer.tiles.model import Forecast, Input, Model
from arcloom.explorer.tiles.rules import BLOCKED, WALK
from arcloom.explorer.tiles.state import OUTSIDE, STEPS, State

type Plan = tuple[Input, ...]


class Aim(NamedTuple):
    name: Hashable
    words: str
    reached: Callable[[State, Input, Forecast], bool]
    """By that input on that state."""
    estimate: Callable[[State], int] | None = None
    """Of the actions still needed."""
    floods: bool = True
    """Whether no plain step can reach it."""


class Result(NamedTuple):
    plan: Plan
    """Empty if none was found."""
    work: int
    complete: bool = True
    """Whether the search ended before its budget did."""


class Planner:
    """For the rules as they stand. `inputs` gives what may be done in a state."""

    def __init__(
        self, model: Model, inputs: Callable[[State], list[Input]], life: int, curiosity: float
    ) -> None:
        self._guess_cost = round(GUESS_COST / curiosity)
        self._model, self._inputs, self._life = model, inputs, life
        rules, special = model.rules, model.kinds.special
        plain = {
            k: tree.root for k, tree in rules.trees.items() if isinstance(k, int) and not special[k]
        }
        self._floors = {k for k, root in plain.items() if root == WALK and not rules.drifts[k]}
        self._walls = {OUTSIDE, *(k for k, root in plain.items() if root == BLOCKED)}

    def search(self, start: State, left: int, aim: Aim, budget: int) -> Result:
        """`left` is the actions that the timer allows."""
        model, estimate = self._model, aim.estimate
        heap: list[tuple[int, int, int, Plan, State | None]] = [(0, 0, left, (), start)]
        queued = {start}
        walked: dict[object, dict[int, int]] = defaultdict(dict)
        crowding: Counter[tuple[int, int]] = Counter()
        work = 0
        while heap:
            _, _, left, plan, state = heappop(heap)
            if state is None:
                return Result(plan, work)
            if work > budget:
                found = [(rank, plan) for rank, _, _, plan, end in heap if end is None]
                return Result(min(found)[1] if found else (), work, complete=False)
            costs = walked[state.tiles, state.look] if aim.floods and not state.actors else None
            for walk, there, key in self._edges(state, len(plan), costs):
                work += 1
                forecast = model.forecast(there, key)
                if forecast.dies or len(walk) >= left:
                    continue
                after, rank = forecast.state, len(plan) + len(walk) + 1
                if aim.reached(there, key, forecast):
                    heappush(heap, (rank, -work, 0, (*plan, *walk, key), None))
                elif not forecast.known:
                    # An experiment on the way to a goal, made if nothing surer turns up.
                    rank += self._guess_cost + (estimate(there) if estimate else 0)
                    heappush(heap, (rank, -work, 0, (*plan, *walk, key), None))
                elif after not in queued:
                    queued.add(after)
                    if estimate:
                        # Many states with one estimate and place are a plateau: others go first.
                        ahead = estimate(after)
                        rank += ahead + crowding[ahead, after.place]
                        crowding[ahead, after.place] += 1
                    then = self._life if forecast.refills else left - len(walk) - 1
                    heappush(heap, (rank, work, then, (*plan, *walk, key), after))
        return Result((), work)

    def _edges(
        self, state: State, cost: int, costs: dict[int, int] | None
    ) -> Iterator[tuple[Plan, State, Input]]:
        """Each walk, where it ends, and an input there. `costs` are of places reached before."""
        tiles, start, look, _, _ = state
        keys, floors, walls = self._inputs(state), self._floors, self._walls
        if costs is None or tiles[start] not in floors:
            yield from (((), state, key) for key in keys)
            return
        arrows = [(key, STEPS[key]) for key in keys if key in STEPS]
        yield from (((), state, key) for key in keys if key not in STEPS)
        if costs.get(start, cost + 1) <= cost:
            return
        costs[start], uses = cost, INTERACT in keys
        frontier: list[tuple[int, Plan]] = [(start, ())]
        for place, walk in frontier:
            then = cost + len(walk) + 1
            for key, step in arrows:
                to = place + step
                if tiles[to] in floors:
                    if costs.get(to, then + 1) > then:
                        costs[to] = then
                        frontier.append((to, (*walk, key)))
                    if uses and self._model.kinds.special[tiles[to + step]]:
                        yield (*walk, key), State(tiles, to, look, step), INTERACT
                elif tiles[to] not in walls:
                    yield walk, State(tiles, place, look), key
