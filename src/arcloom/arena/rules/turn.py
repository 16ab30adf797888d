"""One action under way: a working copy of the state, and what rules can do to it."""

import numpy as np

from arcloom.arena.rules.model import (
    CLEAR,
    HIDDEN,
    ID,
    KIND,
    MAX_ACTORS,
    MAX_DEPTH,
    MAX_FRAMES,
    MAX_SIDE,
    MAX_WORK,
    SOLID,
    Actor,
    H,
    Kind,
    Level,
    Mask,
    Rule,
    Rulebook,
    RuleError,
    State,
    W,
    X,
    Y,
    paste,
)

KEY_DIRECTIONS = {1: (0, -1), 2: (0, 1), 3: (-1, 0), 4: (1, 0)}
PICTURE_COST = 100  # Comparing pixels takes about as long as this many terms.
TERRAIN_COST = 4
MAX_FILMED = 5_000_000  # Pixels of actors in an action's frames. Later waits show nothing.
MAX_REMEMBERED = 20_000  # Boxes whose terrain a level keeps.

type Live = list[int]
"""An actor in the working copy. A removed one has its id negated, and a fixed one has id 0."""


class Turn:
    def __init__(self, book: Rulebook, level: Level, state: State, filmed: bool = False) -> None:
        self.book, self.level = book, level
        self.actors = list(map(list, state.actors))
        self.groups: dict[int, list[Live]] = {}
        for actor in self.actors:
            self.groups.setdefault(actor[KIND], []).append(actor)
        self.counters = list(state.counters)
        self.steps = state.steps
        self.me: Live | None = None
        self.other: Live | None = None
        self.bound: dict[str, Live] = {}
        self.key = self.dx = self.dy = self.click_x = self.click_y = 0
        self.line = self.depth = self.work = self.last_id = self.filmed = 0
        self.won = self.lost = self.halted = False
        self.fired: list[tuple[int, int]] = []
        self.scenes: list[State] | None = [] if filmed else None

    def state(self) -> State:
        return State(tuple(map(tuple, self.actors)), tuple(self.counters), self.steps)

    def press(self, key: int) -> None:
        self.key = key
        self.dx, self.dy = KEY_DIRECTIONS.get(key, (0, 0))
        self.send("key", key=key)

    def click(self, x: int, y: int) -> None:
        """The game hears every click. Of the actors there that listen, the topmost hears it."""
        self.click_x, self.click_y = x, y
        rules = self.book.rules.get("click", ())
        listening = {rule.owner for rule in rules}
        under = [a for a in self.actors if a[KIND] in listening and self._covers(a, x, y)]
        top = max(reversed(under), key=lambda a: self.book.numbered[a[KIND]].layer, default=None)
        for rule in rules:
            if rule.owner is None:
                self._run(rule, None, top)
            elif top and rule.owner == top[KIND]:
                self._run(rule, top, None)

    def send(self, event: str, sender: Live | None = None, key: int = 0) -> None:
        rules, groups = self.book.rules.get(event, ()), self.groups
        self.work += len(rules)
        for rule in rules:
            if key and key not in rule.only:
                continue
            if rule.owner is None:
                self._run(rule, None, sender)
            elif rule.owner in groups:
                for actor in groups[rule.owner][:]:
                    self._run(rule, actor, sender)

    def _run(self, rule: Rule, me: Live | None, other: Live | None) -> None:
        if self.won or self.lost or (me and me[ID] < 0):
            return
        outer = self.me, self.other, self.line
        self.me, self.other = me, other
        self.work += rule.cost
        for self.line, condition, effects in rule.branches:
            if self.work > MAX_WORK:
                self.spend(0)
            if condition is None or condition(self):
                self.fired.append((self.line, me[ID] if me else 0))
                self.depth += 1
                if self.depth > MAX_DEPTH:
                    raise RuleError(f"rules set each other off over {MAX_DEPTH} deep", self.line)
                for effect in effects:
                    effect(self)
                self.depth -= 1
                break
        self.me, self.other, self.line = outer

    def spend(self, work: int) -> None:
        self.work += work
        if self.work > MAX_WORK:
            raise RuleError("one action takes too much work: do these rules loop?", self.line)

    def touching(self, actor: Actor, x: int, y: int, kind: int | None = None) -> list[Live]:
        """What the actor would overlap at x, y: actors first, then fixed things."""
        wide, high, shaped = actor[W], actor[H], self.book.shaped
        right, bottom = x + wide, y + high
        among = self.actors if kind is None else self.groups.get(kind, ())
        self.spend(len(among) + TERRAIN_COST * len(self.level.terrain))
        found = [
            b
            for b in among
            if b[X] < right and x < b[X] + b[W] and b[Y] < bottom and y < b[Y] + b[H]
            if b is not actor and (not shaped or self._meets(actor, x, y, b))
        ]
        fixed = self.level.under.get((x, y, wide, high))
        for thing in self._terrain(actor, x, y) if fixed is None or shaped else fixed:
            if kind is None or thing[KIND] == kind:
                found.append([0, thing[KIND], x, y, *thing[W:]])
        return found

    def _shaped(self, actor: Actor) -> bool:
        return actor[KIND] in self.book.shaped

    def _outline(self, actor: Actor) -> Mask:
        self.spend(PICTURE_COST + actor[W] * actor[H] // 16)
        if self._shaped(actor):
            return np.not_equal(self.book.picture(actor), CLEAR)
        return np.ones((actor[H], actor[W]), bool)

    def _covers(self, actor: Actor, x: int, y: int) -> bool:
        x, y = x - actor[X], y - actor[Y]
        if actor[HIDDEN] or not (0 <= x < actor[W] and 0 <= y < actor[H]):
            return False
        return not self._shaped(actor) or bool(self._outline(actor)[y, x])

    def _meets(self, actor: Actor, x: int, y: int, other: Actor) -> bool:
        """Given that their boxes overlap."""
        if not (self._shaped(actor) or self._shaped(other)):
            return True
        theirs = np.zeros((actor[H], actor[W]), bool)
        paste(theirs, True, self._outline(other), other[X] - x, other[Y] - y)
        return bool((theirs & self._outline(actor)).any())

    def _terrain(self, actor: Actor, x: int, y: int) -> list[Actor]:
        box, under = (x, y, actor[W], actor[H]), self.level.under
        if self._shaped(actor):
            self.spend(PICTURE_COST * len(self.level.terrain))
            covered = np.zeros(self.level.backdrop.shape, bool)
            paste(covered, True, self._outline(actor), x, y)
            return [thing for thing, mask in self.level.terrain if (mask & covered).any()]
        if (found := under.get(box)) is None:
            part = np.s_[max(y, 0) : max(y + actor[H], 0), max(x, 0) : max(x + actor[W], 0)]
            found = [thing for thing, mask in self.level.terrain if mask[part].any()]
            if len(under) < MAX_REMEMBERED:
                under[box] = found
        return found

    def _inside(self, actor: Actor, x: int, y: int) -> bool:
        high, wide = self.level.backdrop.shape
        return bool(0 <= x <= wide - actor[W] and 0 <= y <= high - actor[H])

    def free(self, actor: Actor, dx: int, dy: int) -> bool:
        x, y = actor[X] + dx * self.book.cell, actor[Y] + dy * self.book.cell
        return self._inside(actor, x, y) and not any(b[SOLID] for b in self.touching(actor, x, y))

    def move(self, actor: Live, dx: int, dy: int) -> bool:
        """Solid things are hit first, and the move goes on if that has cleared the way."""
        was = actor[X], actor[Y]
        x, y = was[0] + dx * self.book.cell, was[1] + dy * self.book.cell
        if actor[ID] <= 0 or (x, y) == was:
            return False
        ahead = self.touching(actor, x, y)
        if ahead and (solid := [b for b in ahead if b[SOLID]]):
            fired = len(self.fired)
            self._collide("hit", actor, solid, dx, dy)
            if len(self.fired) == fired or was != (actor[X], actor[Y]) or actor[ID] < 0:
                return False
            ahead = self.touching(actor, x, y)
            if any(b[SOLID] for b in ahead):
                return False
        if not self._inside(actor, x, y):
            return False
        actor[X], actor[Y] = x, y
        if ahead:
            self._collide("enter", actor, ahead, dx, dy)
        return True

    def _collide(self, event: str, actor: Live, others: list[Live], dx: int, dy: int) -> None:
        outer = self.dx, self.dy
        rules = self.book.rules.get(event, ())
        self.spend(len(rules) * len(others))
        for rule in rules:
            if rule.owner == actor[KIND]:
                for other in others:
                    if other[ID] >= 0 and (not rule.only or other[KIND] in rule.only):
                        self.dx, self.dy = dx, dy
                        self._run(rule, actor, other)
        self.dx, self.dy = outer

    def slide(self, actor: Live, dx: int, dy: int) -> None:
        self.halted = False
        for _ in range(MAX_SIDE):
            if not self.move(actor, dx, dy) or self.halted or self.won or self.lost:
                break
            self.wait()
        self.halted = False

    def wait(self) -> None:
        self.spend(len(self.actors))
        if self.scenes is not None and len(self.scenes) < MAX_FRAMES - 1:
            self.filmed += sum(actor[W] * actor[H] for actor in self.actors)
            if self.filmed <= MAX_FILMED:
                self.scenes.append(self.state())

    def spawn(self, kind: Kind, x: int, y: int, given: dict[str, int]) -> None:
        if len(self.actors) >= MAX_ACTORS:
            raise RuleError(f"there would be over {MAX_ACTORS} actors", self.line)
        self.spend(len(self.actors))
        newest = self.actors[-1][ID] if self.actors else 0
        self.last_id = max(self.last_id, newest, len(self.level.start.actors)) + 1
        actor = self.book.actor(kind, self.last_id, x, y, given)
        self.actors.append(actor)
        self.groups.setdefault(kind.number, []).append(actor)

    def remove(self, actor: Live) -> None:
        if actor[ID] > 0:
            self.spend(len(self.actors))
            self.actors.remove(actor)
            self.groups[actor[KIND]].remove(actor)
            self.last_id = max(self.last_id, actor[ID])
            actor[ID] = -actor[ID]

    def alike(self, one: Actor, other: Actor) -> bool:
        self.spend(2 * PICTURE_COST + (one[W] * one[H] + other[W] * other[H]) // 16)
        return np.array_equal(self.book.picture(one) != CLEAR, self.book.picture(other) != CLEAR)
