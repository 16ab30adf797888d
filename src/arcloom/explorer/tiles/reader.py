"""Reads each board of a level as a state: follows the avatar and the actors, and lifts them off."""

from collections import Counter
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import product

from arcloom.explorer.thresholds import LIKENESS
from arcloom.explorer.tiles.kinds import Kinds, Pattern
from arcloom.explorer.tiles.state import (
    OUTSIDE,
    UNSEEN,
    WIDTH,
    Actor,
    State,
    differences,
    distance,
    with_tiles,
)
from arcloom.explorer.tiles.view import View

type Marks = frozenset[tuple[int, int]]


@dataclass
class Sprites:
    """What the avatar and the actors look like. It lasts from level to level."""

    looks: list[tuple[Marks, int]] = field(default_factory=list)
    """Each with its number. Those of an avatar that faces the way that it walks share one."""
    actors: list[Counter[int]] = field(default_factory=list)
    faces: bool = False
    """Whether it has been seen to turn, so that only its colours count."""

    def look_of(self, shown: Pattern, ground: Pattern, last: int, *, walking: bool = False) -> int:
        """The look that explains `shown` on that ground. Plain walking changes no look."""
        surely, perhaps = shown.marks - ground.marks, shown.marks
        fitting = [number for marks, number in self.looks if surely <= marks <= perhaps]
        least = _counts(surely).keys()
        self.faces |= not fitting and walking and least == self.counts(last).keys()
        if not fitting and self.faces:
            fitting = [
                n for m, n in self.looks if least <= _counts(m).keys() <= shown.counts.keys()
            ]
        if fitting:
            return last if last in fitting else fitting[0]
        self.looks.append((surely, last if walking else len(self.looks)))
        return self.looks[-1][1]

    def merge(self, number: int, into: int) -> None:
        self.looks = [(marks, into if n == number else n) for marks, n in self.looks]

    def counts(self, number: int) -> Counter[int]:
        return _counts(self.looks[number][0])

    def is_actor(self, shown: Pattern, ground: Pattern, *, exactly: bool = False) -> bool:
        if not (self.actors and shown.marks) or shown.key == ground.key:
            return False
        if exactly:
            return shown.counts in self.actors
        return any(likeness(actor, shown) > LIKENESS for actor in self.actors)


class Reader:
    def __init__(self, view: View, kinds: Kinds, sprites: Sprites) -> None:
        self.floor = OUTSIDE
        """The kind that is taken to lie under whatever has never moved."""
        self._view, self._kinds, self._sprites = view, kinds, sprites

    def shown(self, place: int) -> Pattern:
        return self._kinds.pattern(self._view.pixels[place])

    def restart(self, like: State) -> State:
        """All that is in view. Where places are equally likely, the avatar is as in `like`."""
        sprites, shown = self._sprites, {place: self.shown(place) for place in self._view.pixels}
        wanted, floor = sprites.counts(like.look), self._kinds.patterns[self.floor]
        scores = {pattern: likeness(wanted, pattern) for pattern in set(shown.values())}
        place = max(shown, key=lambda p: scores[shown[p]] - distance(p, like.place) / WIDTH**2)
        lit = [p for p in shown if self._view.is_lit(p, place)]
        actors = [p for p in lit if p != place and sprites.is_actor(shown[p], floor, exactly=True)]
        covered = [
            p
            for p in (place, *actors)
            if like.tiles[p] in (OUTSIDE, UNSEEN) or self._is_sprite(like.tiles[p])
        ]
        kinds = [(p, self._kind(p, like.tiles)) for p in lit if p != place and p not in actors]
        tiles = with_tiles(like.tiles, kinds + [(p, self.floor) for p in covered])
        look = sprites.look_of(shown[place], self._kinds.patterns[tiles[place]], like.look)
        return State(
            tiles,
            place,
            look,
            0,
            tuple(Actor(a.place, 0) for a in _follow(like.actors, like.actors, actors)),
        )

    def read(self, changed: list[int], before: State, expected: State, step: int) -> State | None:
        """The hidden tile under the avatar is left as it was. None if the avatar is lost."""
        place = self._find_avatar(changed, before, expected.place, step)
        if place is None:
            return None
        kinds, view = self._kinds, self._view
        suspects = {*changed, *(actor.place for actor in before.actors)} - {place}
        if view.sight < WIDTH:
            suspects.update(view.pixels.keys() - {place})
        lit = [p for p in sorted(suspects) if view.is_lit(p, place)]
        spots = [
            p for p in lit if self._sprites.is_actor(self.shown(p), kinds.patterns[before.tiles[p]])
        ]
        found = {p: self._kind(p, before.tiles) for p in lit if p not in spots}
        found |= {p: self.floor for p in (place, *spots) if before.tiles[p] == UNSEEN}
        beyond = 2 * place - before.place
        pushed = (
            place - before.place == step
            and found.get(beyond, before.tiles[beyond]) != before.tiles[beyond]
        )
        if pushed:
            shows = found[beyond] != kinds.tops[before.tiles[place]]
            found[beyond] = kinds.stacked(found[beyond], before.tiles[beyond], shows=shows)
        tiles, look = with_tiles(before.tiles, list(found.items())), before.look
        if place in changed and not (
            pushed and self._sprites.counts(look) <= self.shown(place).counts
        ):
            plain = not (
                kinds.special[before.tiles[before.place]]
                or kinds.special[tiles[place]]
                or kinds.special[tiles[before.place]]
            )
            ground = kinds.patterns[tiles[place]]
            look = self._sprites.look_of(
                self.shown(place), ground, look, walking=plain and bool(step)
            )
        actors = _follow(before.actors, expected.actors, spots)
        return State(tiles, place, look, expected.facing, actors)

    def finds_actor(self, before: State, after: State, *, slides: bool) -> bool:
        """Whether some thing of a new look crossed the floor, out of the avatar's reach."""
        patterns = self._kinds.patterns
        reached = {before.place, after.place, 2 * after.place - before.place}
        changed = [p for p in differences(before.tiles, after.tiles) if p not in reached]
        sources = [p for p in changed if not patterns[after.tiles[p]].marks]
        ends = [p for p in changed if not patterns[before.tiles[p]].marks]
        for source, end in product(sources, ends):
            counts, steps = patterns[before.tiles[source]].counts, distance(source, end)
            straight = abs(source - end) in (steps, steps * WIDTH) and (steps == 1 or slides)
            if straight and counts and likeness(counts, patterns[after.tiles[end]]) > LIKENESS:
                self._sprites.actors.append(counts)
                return True
        return False

    def _is_sprite(self, kind: int) -> bool:
        return self._sprites.is_actor(
            self._kinds.patterns[kind], self._kinds.patterns[OUTSIDE], exactly=True
        )

    def _kind(self, place: int, before: bytes) -> int:
        kind = self._kinds.of(self.shown(place))
        return before[place] if self._kinds.tops[before[place]] == kind else kind

    def _find_avatar(
        self, changed: list[int], before: State, expected: int, step: int
    ) -> int | None:
        if before.place not in changed:
            return before.place
        wanted, near = self._sprites.counts(before.look), (expected, before.place + step)

        def score(place: int) -> float:
            return likeness(wanted, self.shown(place)) - distance(place, expected) / 100

        place = max(changed, key=score)
        if likeness(wanted, self.shown(place)) >= LIKENESS:
            return place
        # It has changed its look.
        return next(
            (p for p in (*near, before.place) if p in changed and self.shown(p).marks), None
        )


@lru_cache(maxsize=256)
def _counts(marks: Marks) -> Counter[int]:
    return Counter(colour for _, colour in marks)


def likeness(wanted: Counter[int], pattern: Pattern) -> float:
    """1 for the same marks. Extra ones count less than missing ones, as the ground may show."""
    shared, size = (wanted & pattern.counts).total(), wanted.total() or 1
    return (shared - min(size, pattern.counts.total() - shared) / 4) / size


def _follow(
    actors: tuple[Actor, ...], expected: tuple[Actor, ...], spots: list[int]
) -> tuple[Actor, ...]:
    """Each actor keeps its index, and takes the free spot nearest to where it was expected."""
    pairs = sorted(
        (distance(spot, guess.place) + distance(spot, actor.place), index, spot)
        for index, (actor, guess) in enumerate(zip(actors, expected, strict=True))
        for spot in spots
    )
    found: dict[int, int] = {}
    for _, index, spot in pairs:
        if index not in found and spot not in found.values():
            found[index] = spot
    followed = [actor.moved_to(found.get(index, OUTSIDE)) for index, actor in enumerate(actors)]
    return (*followed, *(Actor(spot, 0) for spot in spots if spot not in found.values()))
