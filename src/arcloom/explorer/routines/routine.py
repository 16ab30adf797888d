"""A routine, and the moves that carry it out on whatever the board shows."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from itertools import islice
from random import Random

from arcloom.arena.types import CLICK, INTERACT, RESET, SIZE, Action
from arcloom.explorer.routines.places import Places, apart, cheapest, clickable, lattice, plus
from arcloom.explorer.routines.walker import Walker
from arcloom.explorer.rules.motion import ARROWS
from arcloom.explorer.scene import Point
from arcloom.explorer.thresholds import DABBLES, LAPS, MAX_ENDS, MAX_MISSTEPS, MAX_PLACES, RIM
from arcloom.runtime.gate import Move
from arcloom.vision.percept import Percept
from arcloom.vision.pictures.palette import COLOUR_NAMES


class Verb(StrEnum):
    VISIT = "visit"
    USE = "press ACTION5 on"
    CLICK = "click"
    JOIN = "click a path from"

    @property
    def clicks(self) -> bool:
        return self in (Verb.CLICK, Verb.JOIN)


@dataclass(frozen=True, slots=True)
class Chore:
    verb: Verb
    colour: int
    times: int = 1

    def __str__(self) -> str:
        times = f" {self.times} times" if self.times > 1 else ""
        return f"{self.verb} each {COLOUR_NAMES[self.colour]} place{times}"


@dataclass(frozen=True, slots=True)
class Routine:
    """With no chores, it is play at random."""

    chores: tuple[Chore, ...] = ()
    shuffled: bool = False
    """Whether places come in any order, and not the nearest first."""

    def __str__(self) -> str:
        return ", then ".join(map(str, self.chores))


AT_RANDOM = Routine()


class Hands:
    """For one level. Its generators read `percept` afresh after each move."""

    def __init__(self, opening: Percept, walker: Walker, random: Random) -> None:
        self.percept, self._walker, self._random = opening, walker, random
        self.tile = lattice(opening.board)
        self._clicked: Point = (0, 0)

    def offers(self, id_: int) -> bool:
        return id_ in self.percept.step.observation.available

    def counts(self, verb: Verb) -> Counter[int]:
        return Counter(self._places(verb).values())

    def colours(self, verb: Verb) -> list[int]:
        """Those worth a chore, the commonest first."""
        counts, body = self.counts(verb), self._walker.body
        return [
            colour
            for colour, count in counts.most_common()[1:]
            if count <= (MAX_ENDS if verb is Verb.JOIN else MAX_PLACES)
            and not (body and colour == body.colour)
            if verb.clicks or not self._walker.is_deadly(colour)
        ]

    def find_body(self) -> Iterator[Move]:
        """It may begin under something, and each level may have a stride of its own."""
        keys = [key for key in ARROWS if self.offers(key)] if self._walker.has_walked else []
        for key in self._random.sample(keys, len(keys)):
            for _ in range(2):  # The first step may only bring it into sight.
                if not self._walker.body:
                    yield Move(Action(key), why="See what the keys move here.")

    def perform(self, routine: Routine) -> Iterator[Move]:
        if not routine.chores:
            for action in islice(self._dabble(), DABBLES):
                yield Move(action, why="Play at random, in case that shows something.")
            return
        self._clicked = (0, 0)
        for _ in range(LAPS):
            for chore in routine.chores:
                for action in self._errands(chore, routine.shuffled):
                    yield Move(action, why=f"Try a routine: {chore}.")
            if self.offers(INTERACT) and routine.chores[-1].verb.clicks:
                yield Move(Action(INTERACT), why="Submit what the routine has done.")

    def _places(self, verb: Verb) -> Places:
        """Small tiles at the rim are status."""
        walker = self._walker
        if verb.clicks:
            places, side = clickable(self.percept, self.tile), self.tile.width if self.tile else 0
        else:
            places, side = walker.places(self.percept) if walker.body else {}, walker.stride
        if side > RIM:
            return places
        return {p: colour for p, colour in places.items() if min(p) >= RIM and max(p) < SIZE - RIM}

    def _dabble(self) -> Iterator[Action]:
        """Keys come in runs, which go further than single presses do."""
        random, offered = self._random, self.percept.step.observation.available
        keys = [id_ for id_ in offered if id_ not in (RESET.id, CLICK)]
        while keys or CLICK in offered:
            if CLICK in offered and (not keys or random.random() < 0.9):
                yield Action(CLICK, *divmod(random.randrange(SIZE**2), SIZE))
            else:
                yield from [Action(random.choice(keys))] * min(16, int(random.paretovariate(1)))

    def _errands(self, chore: Chore, shuffled: bool) -> Iterator[Action]:
        """For each place of the chore's colour, including those that take it later."""
        done: set[Point] = set()
        for _ in range(2 * MAX_PLACES):
            places = self._places(chore.verb)
            left = [p for p, colour in places.items() if colour == chore.colour and p not in done]
            if not left:
                return
            targets = [self._random.choice(left)] if shuffled else left
            if chore.verb.clicks:
                self._clicked = place = min(targets, key=lambda p: apart(p, self._clicked))
                path = (
                    self._path_from(place, places, shuffled) if chore.verb is Verb.JOIN else [place]
                )
                done.update(path or [place])
                yield from (Action(CLICK, *point) for point in path for _ in range(chore.times))
            else:
                yield from self._visit(chore, targets, done)
                if self._walker.is_wall(chore.colour) and len(left) > MAX_ENDS + 1:
                    return  # One piece of a wall stands for the rest.

    def _path_from(self, start: Point, places: Places, winding: bool) -> list[Point]:
        """Over the floor to the farthest place of a rare colour, its own if it has another."""
        (floor, _), *others = Counter(places.values()).most_common()
        rare = {colour for colour, count in others if count <= MAX_ENDS}
        marks = [p for p, colour in places.items() if colour in rare and p != start]
        end = max(marks, key=lambda p: (places[p] == places[start], apart(p, start)), default=None)
        if not (self.tile and end):
            return []
        pitch = self.tile.width
        steps = [(key, (x * pitch, y * pitch)) for key, (x, y) in ARROWS.items()]

        def moves(place: Point) -> Iterator[tuple[int, Point, float]]:
            for key, step in steps:
                if (to := plus(place, step)) in marks or places.get(to) == floor:
                    yield key, to, self._random.random() ** 4 if winding else 1

        way = cheapest(start, moves, {end})
        return [start, *(place for _, place in way)] if way else []

    def _visit(self, chore: Chore, targets: list[Point], done: set[Point]) -> Iterator[Action]:
        walker = self._walker
        target = walker.place if walker.place in targets else None
        for _ in range(0 if target else MAX_MISSTEPS):
            if not walker.body or not (way := walker.way_to(set(targets), self.percept)):
                break
            target = way[-1][1]
            for key, place in way:
                yield Action(key)
                if not walker.body or walker.place != place:
                    break
            if place == target:  # It has stepped onto it, or at least against it.
                break
        done.update([target] if target else targets)
        if target and chore.verb is Verb.USE:
            yield from [Action(INTERACT)] * chore.times
