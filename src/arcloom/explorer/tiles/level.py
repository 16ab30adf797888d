"""One level as the tile model follows it: its start, its present state, and each step's lessons."""

from arcloom.explorer.tiles.avatar import Sighting
from arcloom.explorer.tiles.experiments import Experiments
from arcloom.explorer.tiles.learner import Learner
from arcloom.explorer.tiles.model import Input, Model
from arcloom.explorer.tiles.reader import Reader, Sprites
from arcloom.explorer.tiles.state import (
    MARGIN,
    STEPS,
    UNSEEN,
    WIDTH,
    State,
    TooLarge,
    differences,
    with_tiles,
)
from arcloom.explorer.tiles.view import View, sight_in
from arcloom.vision.percept import Percept

_INSIDE = [
    y * WIDTH + x for y in range(MARGIN, WIDTH - MARGIN) for x in range(MARGIN, WIDTH - MARGIN)
]


class Level:
    def __init__(self, model: Model, sprites: Sprites, opening: Percept, seen: Sighting) -> None:
        """It stands as it did before the step that was `seen`."""
        self.model, self._sprites, self._opening = model, sprites, opening
        self.view = View(seen.grid, opening, sight_in(seen))
        self._reader = Reader(self.view, model.kinds, sprites)
        self.state = self.start = self._first_state(seen)
        self._read_opening()
        self.view.take(seen.before.board, seen.before)
        model.begin_level(self.start.tiles)
        self.learner = Learner(model, sprites, self.start.place)
        self.experiments = Experiments(model, self.learner.noisy)

    def restart(self, percept: Percept, *, reset: bool) -> None:
        """Read the whole board afresh."""
        self.view.take(percept.board, percept)
        self.state = self._reader.restart(self.start if reset else self.state)
        self.learner.lose_track()
        if reset:
            self.start = self.state

    def follow(self, key: Input, percept: Percept, *, refills: bool) -> bool | None:
        """Returns whether the forecast held, if there was one."""
        before, model = self.state, self.model
        forecast = model.forecast(before, key)
        self.experiments.note(before, key, forecast)
        changed = self.view.take(percept.board, percept)
        if percept.scroll:
            before = before.with_tiles([(p, UNSEEN) for p in _INSIDE if not before.tiles[p]])
        if -key in changed and before.place in changed and self._hand_over(-key):
            return None
        after = self._reader.read(changed, before, forecast.state, STEPS.get(key, 0))
        if after is None:
            self.restart(percept, reset=False)
            return False
        before = self._uncovered(before, after)
        if self._reader.finds_actor(before, after, slides=any(model.rules.drifts)):
            self._read_opening()
            self.state = after._replace(actors=self.start.actors)
            self.restart(percept, reset=False)
            self.learner.version += 1
            return None
        held = self._agree(forecast.state, after) if forecast.known else None
        noisy = len(self.learner.noisy)
        self.state = self.learner.learn(before, key, after, refills=refills and bool(forecast.case))
        if len(self.learner.noisy) > noisy:
            self.experiments.census.cache_clear()
        self.experiments.note(before, key, model.forecast(before, key))
        return held

    def die(self, key: Input) -> bool:
        """Returns whether the rules had said that the step was safe."""
        forecast = self.model.forecast(self.state, key)
        self.experiments.note(self.state, key, forecast)
        self.learner.learn_death(self.state, key, forecast)
        return forecast.known and not forecast.dies

    def winning_state(self, key: Input, percept: Percept) -> State:
        """As forecast, since a solved board is often decorated. Only a new push is read off it."""
        before, forecast = self.state, self.model.forecast(self.state, key)
        after, step = forecast.state, STEPS.get(key, 0)
        if (
            step
            and not forecast.known
            and percept.solved is not None
            and not any(self.view.grid.origin)
        ):
            seen = self._reader.read(self.view.take(percept.solved, percept), before, after, step)
            beyond = after.place + step
            if seen and seen.place == after.place and seen.tiles[beyond] != before.tiles[beyond]:
                return self.learner.learn(before, key, seen, refills=False)
        return after

    def own_colours(self) -> list[tuple[int, ...]]:
        """The main colour of each steered body."""
        others = [p for p in self.model.actors.steered(self.state)[1:] if p in self.view.pixels]
        counts = [
            self._sprites.counts(self.start.look),
            *(self._reader.shown(p).counts for p in others),
        ]
        return [tuple(colour for colour, _ in count.most_common(1)) for count in counts]

    def _first_state(self, seen: Sighting) -> State:
        """The step bared the tile that the avatar was on, so its look can be told from that."""
        view, reader, sprites = self.view, self._reader, self._sprites
        kinds, rules = self.model.kinds, self.model.rules
        view.take(seen.after.board, seen.after)
        was, now = view.grid.place(*seen.was), view.grid.place(*seen.now)
        if not view.pixels.keys() >= {was, now}:
            raise TooLarge
        lit = [pixels for place, pixels in view.pixels.items() if view.is_lit(place, now)]
        kinds.begin_level(lit, seen.after.floors, seen.colour)
        vacated, moved = reader.shown(was), reader.shown(now)
        view.take(seen.before.board, seen.before)
        around = [
            p
            for p in (now, *(now + step for step in STEPS.values()))
            if p in view.pixels and p != was
        ]
        near = [kinds.of(pattern) for pattern in (vacated, *map(reader.shown, around))]
        floors = [kind for kind in near if not kinds.special[kind] and not rules.is_wall(kind)]
        reader.floor = rules.floor = rules.floor or (floors or near)[0]
        avatar = reader.shown(was)
        if not (sprites.looks or vacated.marks or reader.shown(now).marks):
            sprites.faces = avatar.marks != moved.marks and {*avatar.counts} == {*moved.counts}
        known = [(place, UNSEEN) for place in view.pixels if view.sight < WIDTH] + [(was, near[0])]
        tiles = with_tiles(bytes(WIDTH**2), known)
        return reader.restart(State(tiles, was, sprites.look_of(avatar, vacated, 0)))

    def _read_opening(self) -> None:
        self.view.take(self._opening.board, self._opening)
        self.start = self._reader.restart(self.start)
        self.model.effects.opening = self.start.tiles

    def _uncovered(self, before: State, after: State) -> State:
        """What comes into view for the first time was always there."""
        changes = differences(before.tiles, after.tiles).items() if UNSEEN in before.tiles else ()
        if new := [(place, kind) for place, kind in changes if before.tiles[place] == UNSEEN]:
            since = differences(self.start.tiles, after.tiles).items()
            self.start = self.start.with_tiles(
                [c for c in since if self.start.tiles[c[0]] <= UNSEEN]
            )
            self.model.effects.opening = self.start.tiles
            self.learner.version += 1
        return before.with_tiles(new)

    def _hand_over(self, place: int) -> bool:
        """A click changed both what it hit and the avatar, so the keys may now steer that."""
        model, before, kinds, shown = self.model, self.state, self.model.kinds, self._reader.shown
        body, ground = before.tiles[place], before.tiles[before.place]
        if place == before.place or not (kinds.special[body] and shown(before.place).marks):
            return False
        left = kinds.stacked(kinds.of(shown(before.place)), ground)
        _, under = model.crew.get(body, (0, model.rules.floor))
        look = self._sprites.look_of(shown(place), kinds.patterns[under], before.look)
        model.touched.add(ground)
        for kind, its_look, its_ground in ((body, look, under), (left, before.look, ground)):
            model.crew[kind] = its_look, its_ground
            model.resting[its_look, model.rules.alike[its_ground]] = kind
        after = before.with_tiles([(place, under), (before.place, left)])
        self.state = after._replace(place=place, look=look)
        self.learner.lose_track()
        self.learner.version += 1
        return True

    def _agree(self, expected: State, after: State) -> bool:
        """In all but the floor's texture, the hidden tile, and the places that change anyway."""
        special, ignored = self.model.kinds.special, {after.place, *self.learner.noisy}
        return (expected.place, expected.look) == (after.place, after.look) and not any(
            special[kind] or special[expected.tiles[place]]
            for place, kind in differences(expected.tiles, after.tiles).items()
            if place not in ignored and expected.tiles[place] > UNSEEN
        )
