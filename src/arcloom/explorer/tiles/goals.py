"""What may win a level of tiles: the like of an earlier win, or else a guess."""

from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from arcloom.explorer.thresholds import STUCK_PUSHES, WORK_COST
from arcloom.explorer.tiles.level import Level
from arcloom.explorer.tiles.model import Input, Model
from arcloom.explorer.tiles.state import STEPS, State, distance, places_of


class Goal(NamedTuple):
    cleared: frozenset[int] = frozenset()
    """The kinds of which none may be left."""
    under: tuple[int, ...] = ()
    """The kinds that the steered bodies must stand on, sorted."""
    key: Input = 0
    """The key that must be pressed there, if any."""

    def is_met(self, model: Model, before: State, key: Input, after: State) -> bool:
        state = before if self.key else after
        if self.key not in (0, key) or any(map(state.tiles.__contains__, self.cleared)):
            return False
        return not self.under or model.standing_on(state) == self.under


class Goals:
    """It lasts from level to level."""

    def __init__(self) -> None:
        self.wins: dict[int, Goal] = {}
        """By step."""
        self._reducible: set[int] = set()
        """The kinds that the avatar has made fewer of."""

    def note(self, level: Level) -> None:
        census = level.experiments.census
        now = dict(census(level.state.tiles))
        fewer = {kind for kind, count in census(level.start.tiles) if now.get(kind, 0) < count}
        self._reducible |= fewer & level.model.touched - level.model.crew.keys()

    def explain_win(self, level: Level, key: Input, after: State, step: int) -> None:
        model, census = level.model, level.experiments.census
        gone = dict(census(level.start.tiles)).keys() - dict(census(after.tiles)).keys()
        touched = {*model.touched, level.state.tiles[after.place]} - model.crew.keys()
        pressed = key > 0 and key not in STEPS and after.tiles == level.state.tiles
        self.wins[step] = Goal(frozenset(gone & touched), model.standing_on(after), key * pressed)

    def likely(self, level: Level) -> list[Goal]:
        return list(
            dict.fromkeys([*self._like_wins(level), *_by_colour(level), *self.remote(level)[:1]])
        )

    def remote(self, level: Level) -> list[Goal]:
        """To clear away all that can be, or else one kind of it."""
        kinds = [k for k, _ in level.experiments.census(level.start.tiles) if k in self._reducible]
        return [Goal(frozenset(some)) for some in (kinds, *([kind] for kind in kinds)) if some]

    def _like_wins(self, level: Level) -> Iterator[Goal]:
        """The latest win: with all that any win cleared away, and then without."""
        here, wins = level.start.tiles, list(self.wins.values())
        for _, under, key in wins[-1:]:
            cleared = frozenset(kind for win in wins for kind in win.cleared if kind in here)
            if under and all(kind in here for kind in under):
                yield from (Goal(cleared, under, key), Goal(frozenset(), under, key))
            elif cleared:
                yield Goal(cleared, (), key)


def _by_colour(level: Level) -> Iterator[Goal]:
    """Whatever moves belongs on the thing of its own colour. Several bodies, on as many twins."""
    model, colour, tiles = level.model, level.model.kinds.colour, level.start.tiles
    here = [kind for kind, _ in level.experiments.census(tiles) if model.kinds.special[kind]]
    loose = {*model.pushed(), *model.carried().values(), *model.crew}.intersection(here)
    marks = [
        kind
        for kind in sorted(here, key=tiles.count)
        if kind not in loose
        if any(
            model.rules.is_open[tiles[p + s]]
            for p in places_of(tiles, kind)
            for s in STEPS.values()
        )
    ]
    targets = frozenset(
        mark
        for mark in marks
        if any(colour(mark) == colour(k) and tiles.count(mark) <= tiles.count(k) for k in loose)
    )
    homes = [
        next((k for k in marks if colour(k) == own and k not in targets), 0)
        for own in level.own_colours()
    ]
    if all(homes):
        yield Goal(targets, tuple(sorted(homes)))
    if targets:
        yield Goal(targets)
    if len(homes) > 1:
        yield from (Goal(targets, (k,) * len(homes)) for k in marks if tiles.count(k) == len(homes))


def estimator(model: Model, goal: Goal) -> Callable[[State], int]:
    """Of the actions still needed. It overestimates, which makes the search greedy and quick."""
    covers, colour, opening = model.pushed(), model.kinds.colour, model.effects.opening
    loose = [kind for kind in covers if kind in opening]
    loads = {
        kind: [k for k in loose if colour(k) == colour(kind)]
        or [k for k in loose if kind in covers[k]]
        for kind in goal.cleared.difference(loose)
    }

    @cache
    def pushes_to(target: int) -> dict[int, int]:
        """From each place, if only the walls were in the way."""
        counts, frontier = {target: 0}, [target]
        for place in frontier:
            for step in STEPS.values():
                room = (opening[p] for p in (place - step, place - 2 * step))
                if place - step not in counts and not any(map(model.rules.is_wall, room)):
                    counts[place - step] = counts[place] + 1
                    frontier.append(place - step)
        return counts

    @lru_cache(maxsize=4096)
    def work(tiles: bytes) -> tuple[int, list[int]]:
        """The tiles to clear and the pushes to make, and the places where the avatar may begin."""
        total, first = 0, []
        for kind, pushed in loads.items():
            sources = [place for load in pushed for place in places_of(tiles, load)]
            targets = places_of(tiles, kind)
            first += sources if sources and targets else targets
            total += len(targets)
            pairs = [(pushes_to(t).get(s, STUCK_PUSHES), s, t) for s in sources for t in targets]
            used: set[int] = set()
            for pushes, source, target in sorted(pairs):
                if source not in used and target not in used:
                    used |= {source, target}
                    total += pushes
        return total, first or [place for kind in goal.under for place in places_of(tiles, kind)]

    def estimate(state: State) -> int:
        total, first = work(state.tiles)
        bodies = model.actors.steered(state) if state.actors and not total else [state.place]
        walks = [min([distance(body, place) for place in first], default=0) for body in bodies]
        return WORK_COST * total + sum(walks)

    return estimate
