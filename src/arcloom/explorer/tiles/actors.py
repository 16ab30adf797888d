"""How the actors move: each is given the simple habit that has missed least often."""

from collections import Counter, defaultdict
from collections.abc import Callable
from typing import NamedTuple

from arcloom.explorer.tiles.kinds import Kinds
from arcloom.explorer.tiles.rules import ONWARD, Rules
from arcloom.explorer.tiles.state import OUTSIDE, WIDTH, Actor, State

CLOCKWISE = {-WIDTH: 1, 1: WIDTH, WIDTH: -1, -1: -WIDTH, 0: 0}


class Habit(NamedTuple):
    steps: Callable[[Actor, int, int], tuple[int, ...]]
    """From the actor, the key's step and the avatar's place: the steps that it tries, in order."""
    steered: bool = False


def _steered(x: int, y: int) -> Habit:
    """It obeys the arrow keys too, reversed along an axis whose factor is -1."""
    return Habit(lambda _, key, __: (key * (x if abs(key) == 1 else y),), steered=True)


def _circling(way: int) -> Habit:
    def steps(actor: Actor, key: int, avatar: int) -> tuple[int, ...]:
        turn = way * CLOCKWISE[actor.heading]
        return actor.heading, turn, -turn, -actor.heading

    return Habit(steps)


def _chasing(actor: Actor, key: int, avatar: int) -> tuple[int, ...]:
    dx, dy = avatar % WIDTH - actor.place % WIDTH, avatar // WIDTH - actor.place // WIDTH
    across, down = (dx > 0) - (dx < 0), WIDTH * ((dy > 0) - (dy < 0))
    return (across, down) if abs(dx) >= abs(dy) else (down, across)


HABITS = (
    # To and fro, with or without a pause at each end.
    Habit(lambda actor, *_: (actor.heading, -actor.heading)),
    Habit(lambda actor, *_: (actor.heading,)),
    *(_steered(x, y) for y in (1, -1) for x in (1, -1)),
    *map(_circling, (1, -1)),
    Habit(_chasing),
)


class Actors:
    def __init__(self, rules: Rules, kinds: Kinds) -> None:
        self.habits: dict[int, Habit] = defaultdict(
            lambda: max(HABITS, key=self._earlier.__getitem__)
        )
        """By the actor's index."""
        self._rules, self._kinds = rules, kinds
        self._crossed: set[int] = set()
        """The kinds that actors have stood on."""
        self._misses: dict[int, Counter[Habit]] = defaultdict(Counter)
        self._earlier: Counter[Habit] = Counter()
        """How often each habit fitted on earlier levels, which settles ties."""
        self._rounds: dict[Actor, int] = {}
        """Where an actor that isn't steered went from a place and heading, against its habit."""
        self._restless = False
        """Whether those that aren't steered move even when the avatar doesn't."""

    def begin_level(self) -> None:
        self._earlier.update(self.habits.values())
        for known in (self.habits, self._misses, self._rounds):
            known.clear()

    def after(self, before: State, key: int, tiles: bytes, avatar: int) -> tuple[Actor, ...]:
        moved, waiting = [], avatar == before.place and not self._restless
        for index, actor in enumerate(before.actors):
            habit = self.habits[index]
            if habit.steered:
                moved.append(Actor(self._place(habit, actor, key, tiles, avatar), 0))
            elif waiting:
                moved.append(actor)
            else:
                place = self._rounds.get(actor) or self._place(habit, actor, key, tiles, avatar)
                moved.append(actor.moved_to(place))
        return tuple(moved)

    def catches(self, before: State, after: State) -> bool:
        """Whether one that isn't steered meets the avatar, or is where the avatar steps."""
        for index, (was, now) in enumerate(zip(before.actors, after.actors, strict=False)):
            if after.place in (was.place, now.place) and not self.habits[index].steered:
                return after.place == now.place or now.place in (before.place, was.place)
        return False

    def steered(self, state: State) -> list[int]:
        """The places of the avatar and of the actors that the keys steer."""
        actors = enumerate(state.actors)
        return [state.place, *[actor.place for n, actor in actors if self.habits[n].steered]]

    def learn(self, before: State, key: int, after: State) -> State:
        """Returns `after`, with the old headings if the actors had no turn."""
        pairs = list(zip(before.actors, after.actors, strict=False))
        if after.place == before.place and not self._restless:
            if all(was.place == now.place for was, now in pairs):
                return after._replace(actors=before.actors + after.actors[len(pairs) :])
            self._restless = True
        for index, (was, now) in enumerate(pairs):
            if OUTSIDE in (was.place, now.place):
                continue
            self._crossed.add(after.tiles[now.place])
            misses = self._misses[index]
            for habit in HABITS:
                # A first step shows the heading, so it is no miss for a habit that needs one.
                blind = not was.heading and not habit.steered and not misses
                place = self._place(habit, was, key, after.tiles, after.place)
                misses[habit] += place != now.place and not (blind and habit is not HABITS[-1])
            habit = self.habits[index] = min(HABITS, key=lambda h: (misses[h], -self._earlier[h]))
            if self._place(habit, was, key, after.tiles, after.place) == now.place:
                self._rounds.pop(was, None)
            else:
                self._rounds[was] = now.place
        return after

    def _enters(self, habit: Habit, kind: int) -> bool:
        untested = habit.steered and self._kinds.special[kind] and kind not in self._rules.trees
        return kind != OUTSIDE and (self._rules.is_open[kind] or kind in self._crossed or untested)

    def _place(self, habit: Habit, actor: Actor, key: int, tiles: bytes, avatar: int) -> int:
        for step in habit.steps(actor, key, avatar) if actor.place else ():
            if step and self._enters(habit, tiles[actor.place + step]):
                place = actor.place + step
                while (
                    habit.steered
                    and self._rules.drifts[tiles[place]] == ONWARD
                    and self._enters(habit, tiles[place + step])
                ):
                    place += step
                return place
        return actor.place
