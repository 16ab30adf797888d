"""Forecasts a step from the rules."""

from collections import defaultdict
from collections.abc import Hashable
from typing import NamedTuple

from arcloom.arena.types import INTERACT
from arcloom.explorer.tiles.actors import Actors
from arcloom.explorer.tiles.effects import Effects
from arcloom.explorer.tiles.kinds import Kinds
from arcloom.explorer.tiles.rules import BLOCKED, ONWARD, WALK, Rules
from arcloom.explorer.tiles.state import OUTSIDE, STEPS, WIDTH, Rule, State, places_of, with_tiles
from arcloom.explorer.tiles.tree import TWIN, Case, Outcome

type Input = int
"""A key's id, or minus the place that is clicked."""


ALONE = ("alone", 0)


class Forecast(NamedTuple):
    state: State
    """Where a rule is unknown: as if the avatar walked in and nothing else happened."""
    rule: Rule | None
    """The last one that met a thing, or that is unknown. None for a plain step."""
    case: Case | None = None
    known: bool = True
    dies: bool = False
    refills: bool = False


class Model:
    def __init__(self, kinds: Kinds) -> None:
        self.kinds = kinds
        self.rules = Rules(kinds)
        self.effects = Effects()
        self.actors = Actors(self.rules, kinds)
        self.crew: dict[int, tuple[int, int]] = {}
        """The kinds that a click makes the avatar: the look that each takes, and its ground."""
        self.resting: dict[tuple[int, int], int] = {}
        """The other way round: the kind that the avatar leaves, by its look and ground."""
        self.touched: set[int] = set()
        """The kinds that the avatar has changed or covered from close by."""
        self.step = 0
        """The index of the step that it is learning from."""
        self.turns = False
        """Whether the way that the avatar faces can matter."""
        self.fatal: set[tuple[Hashable, Input]] = set()
        """Steps of this level that killed near an actor."""

    def begin_level(self, opening: bytes) -> None:
        self.effects.begin_level(opening)
        self.actors.begin_level()
        self.fatal.clear()

    def standing_on(self, state: State) -> tuple[int, ...]:
        """The things under the steered bodies, sorted."""
        kinds = [state.tiles[place] for place in self.actors.steered(state)]
        return tuple(sorted(kind for kind in kinds if self.kinds.special[kind]))

    def forecast(self, state: State, key: Input) -> Forecast:
        step = STEPS.get(key, 0)
        if step:
            forecast = self._walk(state, step)
        elif key == INTERACT:
            forecast = self._use(state)
        else:
            forecast = self._click(state, -key)
        if not state.actors:
            return forecast
        tiles, place, look, facing, _ = forecast.state
        after = State(tiles, place, look, facing, self.actors.after(state, step, tiles, place))
        dies = (
            forecast.dies or self.actors.catches(state, after) or self._is_fatal(state, key, after)
        )
        return Forecast(after, forecast.rule, forecast.case, forecast.known, dies, forecast.refills)

    def pushed(self) -> dict[int, set[int]]:
        """Each kind that has been pushed, with the kinds that it covered and took away."""
        covered: dict[int, set[int]] = defaultdict(set)
        for rule, tree in self.rules.trees.items():
            for example in tree.examples if isinstance(rule, int) else ():
                tiles, place, step, _, _ = example.case
                changes, beyond = dict(example.outcome.changes), tiles[place + 2 * step]
                if 2 in changes and changes.get(1) != beyond:
                    covered[tiles[place + step]].add(beyond)
        return covered

    def carried(self) -> dict[int, int]:
        """By the avatar's look, the kind that it took from the floor to get that look."""
        return {
            example.outcome.look: rule if isinstance(rule, int) else rule[1]
            for rule, tree in self.rules.trees.items()
            if isinstance(rule, int) or rule[0] == "on"
            for example in tree.examples
            if example.outcome.look is not None
            and self.rules.floor in dict(example.outcome.changes).values()
        }

    def use_of(self, state: State) -> tuple[tuple[str, int], Case]:
        """ACTION5 is taken to act on a thing underfoot, or else ahead, or else at one side."""
        tiles, place, look, facing, _ = state
        special, opening = self.kinds.special, self.effects.opening
        case = Case(tiles, place, facing or 1, look, opening)
        if special[tiles[place]]:
            return ("on", tiles[place]), case
        if special[tiles[place + facing]]:
            return ("facing", tiles[place + facing]), case
        for step in STEPS.values():
            if special[tiles[place + step]]:
                return ("beside", tiles[place + step]), case._replace(step=step)
        return ALONE, case

    def trigger(self, rule: Rule, case: Case, outcome: Outcome) -> tuple[Hashable, int]:
        """What may set off an effect, and where: a thing covered, met, or else stepped off."""
        tiles, place, step, _, _ = case
        special = self.kinds.special
        if not isinstance(rule, int):
            return (rule, outcome.look), place
        pushed = outcome.changes and outcome.changes[-1][0] > 1
        for verb, offset in (("cover", 2), ("meet", 1), ("leave", 0))[0 if pushed else 1 :]:
            kind = tiles[place + offset * step]
            if special[kind] and (offset or outcome.moves):
                # The last of a kind often does what the others didn't.
                return (verb, kind, outcome.moves, tiles.count(kind) == 1), place + offset * step
        return None, 0

    def _walk(self, state: State, step: int) -> Forecast:
        tiles, place, look, _, actors = state
        rules, special, facing = self.rules, self.kinds.special, step * self.turns
        rule, met, refills = None, None, False
        for _ in range(WIDTH):
            kind = tiles[place + step]
            tree = rules.trees.get(kind)
            plain = not (special[kind] or special[tiles[place]])
            if plain and tree and tree.root == WALK:
                place += step
            elif plain and tree and tree.root == BLOCKED:
                break
            else:
                case = Case(tiles, place, step, look, self.effects.opening)
                outcome = rules.outcome(kind, case)
                if outcome is None or outcome.dies:
                    there = State(tiles, place + step, look, facing, actors)
                    return Forecast(there, kind, case, bool(outcome), bool(outcome))
                if special[kind]:
                    rule, met = kind, case
                tiles, place, look = self._apply(kind, case, outcome)
                refills |= outcome.refills
                if not outcome.moves or outcome.jump:
                    break
            if not (drift := rules.drifts[tiles[place]]):
                break
            step = step if drift == ONWARD else drift
        return Forecast(State(tiles, place, look, facing, actors), rule, met, True, False, refills)

    def _use(self, state: State) -> Forecast:
        rule, case = self.use_of(state)
        outcome = self.rules.outcome(rule, case)
        if outcome is None:
            # It is enough to test a thing from on top, or else from the front.
            idle = rule[0] == "beside" or (rule[0] == "facing" and self.rules.is_open[rule[1]])
            return Forecast(state, None) if idle else Forecast(state, rule, case, known=False)
        after = State(*self._apply(rule, case, outcome), state.facing, state.actors)
        return Forecast(after, rule, case, True, outcome.dies, outcome.refills)

    def _click(self, state: State, place: int) -> Forecast:
        rule = ("click", state.tiles[place])
        case = Case(state.tiles, place, 0, state.look, self.effects.opening)
        if taken := self.crew.get(state.tiles[place]):
            left = self.resting.get((state.look, self.rules.alike[state.tiles[state.place]]))
            tiles = with_tiles(state.tiles, [(place, taken[1]), (state.place, left or OUTSIDE)])
            return Forecast(State(tiles, place, taken[0], 0, state.actors), rule, case, bool(left))
        tiles = with_tiles(state.tiles, self.effects.changes(rule, place, state.tiles))
        return Forecast(state._replace(tiles=tiles), rule, case, rule in self.effects.known)

    def _apply(self, rule: Rule, case: Case, outcome: Outcome) -> tuple[bytes, int, int]:
        tiles, place, step, look, _ = case
        end = place + step * outcome.moves
        if outcome.jump == TWIN:
            end = next((twin for twin in places_of(tiles, tiles[end]) if twin != end), end)
        elif outcome.jump:
            end = outcome.jump
        changes = [(place + n * step, kind) for n, kind in outcome.changes if case.ahead(n)]
        tiles = with_tiles(tiles, changes)  # What lies OUTSIDE never changes.
        tiles = with_tiles(tiles, self.effects.changes(*self.trigger(rule, case, outcome), tiles))
        return tiles, end, look if outcome.look is None else outcome.look

    def _is_fatal(self, state: State, key: Input, after: State) -> bool:
        if self.fatal and (situation(state), key) in self.fatal:
            return True
        for place in self.actors.steered(after)[1:]:
            tree = self.rules.trees.get(after.tiles[place])
            if tree and isinstance(tree.root, Outcome) and tree.root.dies:
                return True
        return False


def situation(state: State) -> Hashable:
    return state.place, *(actor.place for actor in state.actors)
