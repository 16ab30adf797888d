"""Follows the thing that the arrow keys steer, even out of sight, and finds its way about."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterator

from arcloom.arena.types import SIZE
from arcloom.explorer.routines.places import Places, Way, apart, cheapest, middle, plus, tiles
from arcloom.explorer.rules.motion import ARROWS
from arcloom.explorer.scene import Point, places_of
from arcloom.explorer.thresholds import DEADLY_COST, THING_COST, WALL_COST
from arcloom.vision.objects.cells import by_colour
from arcloom.vision.objects.things import Thing
from arcloom.vision.percept import Percept, changes_level


class Walker:
    def __init__(self) -> None:
        self.body: Thing | None = None
        """Where it is, or is reckoned to be."""
        self.stride = 0
        """0 until it has been seen to move on this level."""
        self._entered: int | None = None
        """The colour that the last action should have taken it onto."""
        self._headings: dict[int, dict[int, Counter[Point]]] = defaultdict(dict)
        """By the colour of what moved, and by key."""
        self._strides: Counter[tuple[int, int]] = Counter()
        """By colour and length, on this level."""
        self._passes: Counter[int] = Counter()
        """By colour, how many more times it has let the body in than stopped it."""
        self._kills: Counter[int] = Counter()
        self._bumps: Counter[tuple[Point, int]] = Counter()
        """The keys that went nowhere from each place, in this attempt."""
        self._falls: Counter[tuple[Point, int]] = Counter()
        """Those that killed, on this level."""

    @property
    def place(self) -> Point:
        assert self.body
        return middle(self.body.box)

    def places(self, percept: Percept) -> Places:
        assert self.body
        return tiles(percept.board, self.body.box, self.stride)

    def steps(self, percept: Percept) -> dict[int, Point]:
        """What each key adds to its place."""
        assert self.body
        seen = self._headings[self.body.colour]
        headings = {
            key: seen[key].most_common(1)[0][0] if key in seen else ARROWS[key]
            for key in percept.step.observation.available
            if key in ARROWS
        }
        return {key: (x * self.stride, y * self.stride) for key, (x, y) in headings.items()}

    @property
    def has_walked(self) -> bool:
        return self._passes.total() > 0

    def is_wall(self, colour: int) -> bool:
        return self._passes[colour] < 0

    def is_deadly(self, colour: int) -> bool:
        return self._kills[colour] > max(0, self._passes[colour])

    def learn(self, last: Percept, percept: Percept, *, timed_out: bool) -> None:
        key = percept.step.action.id if percept.step.action else 0
        step = self.steps(last).get(key) if self.body else None
        self._entered = self.places(last).get(plus(self.place, step)) if step else None
        if changes_level(last.step, percept.step):
            self.body, self.stride = None, 0
            for of_level in (self._strides, self._bumps, self._falls):
                of_level.clear()
        elif percept.restarted:
            self._bumps.clear()
            self.body = self.body and self._find(percept)
        elif percept.died:
            if self._entered is not None and not timed_out:
                self._kills[self._entered] += 1
                self._falls[self.place, key] += 1
        else:
            if self.body:
                self._follow(key, step or (0, 0), percept)
            if key in ARROWS and not percept.scroll:
                self._watch(key, percept)

    def way_to(self, targets: Container[Point], percept: Percept) -> Way:
        """To the nearest, round walls and other things where it can. Empty if there is none."""
        places, steps = self.places(percept), self.steps(percept).items()
        costs = self._costs(places)

        def moves(place: Point) -> Iterator[tuple[int, Point, float]]:
            for key, step in steps:
                if (to := plus(place, step)) in places and not self._bumps[place, key]:
                    cost = 1 if to in targets else costs[places[to]]
                    yield key, to, cost + DEADLY_COST * self._falls[place, key]

        return cheapest(self.place, moves, targets)

    def _costs(self, places: Places) -> dict[int, float]:
        counts = Counter(places.values())
        costs: dict[int, float] = dict.fromkeys(counts, THING_COST)
        costs[counts.most_common(1)[0][0]] = 1
        costs |= {colour: WALL_COST for colour in counts if self.is_wall(colour)}
        return costs | {colour: DEADLY_COST for colour in counts if self.is_deadly(colour)}

    def _follow(self, key: int, step: Point, percept: Percept) -> None:
        assert self.body
        was, place, ahead = self.body, self.place, self.body.moved(*step)
        walled = self._entered is None or self.is_wall(self._entered)
        seen = next((body for body in (ahead, was) if _shows(percept, body)), None)
        seen = seen or self._find(percept)
        self.body = seen or (was if walled else ahead)
        if self._entered is None:
            return
        if self.body == was:
            self._bumps[place, key] += 1
        if self._entered != was.colour:
            self._passes[self._entered] += -1 if self.body == was else 1

    def _watch(self, key: int, percept: Percept) -> None:
        """The body is of the colour that goes the most ways, each by a key of its own."""
        moves = [m for m in percept.moves if bool(m.dx) != bool(m.dy) and not m.thing.backdrop]
        for thing, dx, dy in moves:
            length = abs(dx + dy)
            self._strides[thing.colour, length] += 1
            self._headings[thing.colour].setdefault(key, Counter())[dx // length, dy // length] += 1
        if moves:
            colour = max(self._headings, key=self._obedience)
            if own := [move.thing for move in moves if move.thing.colour == colour]:
                lengths = {n: count for (c, n), count in self._strides.items() if c == colour}
                self.stride = max(lengths, key=lambda length: (lengths[length], -length))
                if not (self.body and self.body.colour == colour and _shows(percept, self.body)):
                    self.body = own[0]

    def _obedience(self, colour: int) -> float:
        shares: dict[Point, float] = {}
        for key, counts in self._headings[colour].items():
            ((heading, count),) = counts.most_common(1)
            share = count / (counts.total() + (1 if heading == ARROWS[key] else 2))
            shares[heading] = max(share, shares.get(heading, 0))
        return sum(shares.values())

    def _find(self, percept: Percept) -> Thing | None:
        """The nearest thing that looks like the body, in any facing."""
        assert self.body
        body, scene = self.body, tuple(by_colour(percept.board))
        found = [
            Thing(0, x, y, look)
            for look in (body.look, *body.look.turns)
            for x, y in places_of(look, scene)
        ]
        return min(found, key=lambda t: apart(middle(t.box), self.place), default=None)


def _shows(percept: Percept, body: Thing) -> bool:
    """Whether most of its main colour is there."""
    x0, y0, x1, y1 = body.box
    if min(x0, y0) < 0 or max(x1, y1) > SIZE:
        return False
    wanted = body.look.pixels == body.colour
    return bool((body.box.of(percept.board)[wanted] == body.colour).mean() > 0.5)
