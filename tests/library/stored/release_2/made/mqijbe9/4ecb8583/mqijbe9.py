"""The values of the game's world. The sandbox imports this file, so it needs numpy alone."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Self

import numpy as np
from numpy.typing import NDArray

SIZE = 64
INTERACT = 5
CLICK = 6
UNDO = 7
ACTION_NAMES = ("RESET", *(f"ACTION{number}" for number in range(1, 8)))

type Board = NDArray[np.uint8]
"""Colours 0-15, indexed `[y, x]`."""


class GameState(StrEnum):
    NOT_PLAYED = "NOT_PLAYED"
    NOT_FINISHED = "NOT_FINISHED"
    WIN = "WIN"
    GAME_OVER = "GAME_OVER"


@dataclass(frozen=True, slots=True)
class Action:
    """RESET is 0. Only a click has `x`, the column, and `y`, the row."""

    id: int
    x: int | None = None
    y: int | None = None

    @classmethod
    def named(cls, name: str, x: int | None = None, y: int | None = None) -> Self:
        """The action called `name`, in any letter case; ValueError if there is none."""
        tidy = name.strip().upper()
        if tidy not in ACTION_NAMES:
            raise ValueError(f"{name!r} is not an action: use RESET or ACTION1 to ACTION7")
        return cls(ACTION_NAMES.index(tidy), x, y)

    @property
    def name(self) -> str:
        return ACTION_NAMES[self.id]

    def __str__(self) -> str:
        return self.name if self.x is None else f"{self.name} {self.x},{self.y}"


RESET = Action(0)


@dataclass(frozen=True, slots=True, eq=False)
class Observation:
    """What one action showed. `frames` has the shape `(n, 64, 64)`, with n at least 1."""

    frames: NDArray[np.uint8]
    state: GameState
    levels_completed: int
    win_levels: int
    available: tuple[int, ...]

    @property
    def board(self) -> Board:
        """The settled board. After a level-up it is the next level's."""
        board: Board = self.frames[-1]
        return board


@dataclass(frozen=True, slots=True)
class Step:
    """An action and what followed. Step 0 is the opening RESET, which is free.

    `action` is None where a recording lost it. When `known` is false the reply was lost: the
    action may have been applied, and `observation` repeats the last board seen.
    """

    index: int
    action: Action | None
    observation: Observation
    known: bool = True


@dataclass(frozen=True, slots=True)
class GameInfo:
    """A game on offer. Agents never see this."""

    game_id: str
    title: str = ""
    tags: tuple[str, ...] = ()
    baselines: tuple[int, ...] | None = None

    @property
    def name(self) -> str:
        """The id without its version."""
        return self.game_id.split("-")[0]


"""What a text of rules is read into, and the limits that keep any text safe to run."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

VERSION = 1
MAX_TEXT = 200_000
MAX_LINE = 400
MAX_KINDS = 64
MAX_NAMES = 32  # Of properties, and of counters.
MAX_GAUGES = 16
MAX_LEVELS = 16
MAX_ACTORS = 400
MAX_SIDE = 160  # Of a map or a picture, in pixels.
MAX_NUMBER = 1_000_000
MAX_FRAMES = 100
MAX_PICTURES = 1_000  # Kept ready to draw.
MAX_DEPTH = 64  # Rules that set off rules. Python's own stack takes several times as many.
MAX_WORK = 500_000  # For one action, in terms evaluated and actors looked at: about a second.

CLEAR, TINT = -1, 16  # In a picture: a pixel that isn't drawn, and one in the actor's `colour`.
KEYS = {"up": 1, "down": 2, "left": 3, "right": 4, "interact": 5, "click": 6, "undo": 7}
HEADINGS = ((0, -1), (1, 0), (0, 1), (-1, 0))  # By quarter turns clockwise.

# An actor is a row of numbers, which is quick to copy and to hash. Its own properties follow these.
ID, KIND, X, Y, W, H, LOOK, COLOUR, TURNS, MIRRORED, SOLID, HIDDEN = range(12)
BUILT_IN = (
    "id",
    "kind",
    "x",
    "y",
    "w",
    "h",
    "look",
    "colour",
    "turns",
    "mirrored",
    "solid",
    "hidden",
)

type Actor = Sequence[int]
type Picture = NDArray[np.int8]
type Mask = NDArray[np.bool_]
type Box = tuple[int, int, int, int]
type Code = Callable[[Any], Any]
"""A checked expression or effect, as a function of the `Turn` under way."""


class RuleError(ValueError):
    """A mistake in a text of rules, found on reading or on running it. Line 0 is the whole text."""

    def __init__(self, reason: str, line: int = 0) -> None:
        super().__init__(reason, line)
        self.reason, self.line = reason, line

    def __str__(self) -> str:
        return f"line {self.line}: {self.reason}" if self.line else self.reason


@dataclass(frozen=True, slots=True)
class State:
    """All that changes in a level. States that differ only in `steps` are equal."""

    actors: tuple[tuple[int, ...], ...]
    counters: tuple[int, ...]
    steps: int = field(default=0, compare=False)


class Branch(NamedTuple):
    """An `on` line, or an `else` line after it."""

    line: int
    condition: Code | None
    effects: tuple[Code, ...]


@dataclass(slots=True)
class Rule:
    """`owner` is None for the game's own. `only` holds the keys or kinds that it is limited to."""

    owner: int | None
    only: frozenset[int]
    branches: list[Branch] = field(default_factory=list)
    cost: int = 0


@dataclass(slots=True)
class Kind:
    name: str
    number: int
    line: int
    looks: list[Picture] = field(default_factory=list)
    defaults: dict[str, int] = field(default_factory=dict)
    flags: set[str] = field(default_factory=set)
    layer: int = 0
    colours: tuple[int, ...] = ()
    over: int | None = None
    within: Box | None = None


@dataclass(frozen=True, slots=True)
class Gauge:
    """A bar, a row of pips or digits, drawn over everything else."""

    style: str
    box: Box
    colours: tuple[int, int]
    backwards: bool
    value: Code
    full: Code
    line: int


@dataclass(slots=True)
class Rulebook:
    """All of a game but its levels."""

    actions: tuple[int, ...] = (1, 2, 3, 4, 5, 6)
    cell: int = 1
    background: int = 0
    glide: int = 1
    kinds: dict[str, Kind] = field(default_factory=dict)
    numbered: list[Kind] = field(default_factory=list)
    shaped: set[int] = field(default_factory=set)
    properties: list[str] = field(default_factory=lambda: list(BUILT_IN))
    counters: dict[str, int] = field(default_factory=dict)
    marks: dict[str, list[tuple[Kind, dict[str, int]]]] = field(default_factory=dict)
    rules: dict[str, list[Rule]] = field(default_factory=dict)
    gauges: list[Gauge] = field(default_factory=list)
    ignored: list[Box] = field(default_factory=list)
    pictures: dict[tuple[int, ...], Picture] = field(default_factory=dict)

    def actor(self, kind: Kind, number: int, x: int, y: int, given: dict[str, int]) -> list[int]:
        values = {"id": number, "kind": kind.number, "x": x, "y": y} | kind.defaults | given
        actor = [values.get(name, 0) for name in self.properties]
        self.fit(actor)
        actor[W], actor[H] = values.get("w", actor[W]), values.get("h", actor[H])
        return actor

    def fit(self, actor: list[int]) -> None:
        """Gives the actor the size of its picture, or of a cell if it has none."""
        looks = self.numbered[actor[KIND]].looks
        actor[TURNS] %= 4
        high, wide = looks[actor[LOOK] % len(looks)].shape if looks else (self.cell, self.cell)
        actor[W], actor[H] = (high, wide) if actor[TURNS] % 2 else (wide, high)

    def picture(self, actor: Actor) -> Picture:
        """Mirrored, then turned, then repeated or cut to the actor's size. Don't change it."""
        key = (actor[KIND], *actor[W:SOLID])
        if (pixels := self.pictures.get(key)) is None:
            pixels = self._posed(actor)
            if len(self.pictures) < MAX_PICTURES:
                self.pictures[key] = pixels
        return pixels

    def _posed(self, actor: Actor) -> Picture:
        looks = self.numbered[actor[KIND]].looks
        if not looks:
            return np.full((actor[H], actor[W]), CLEAR, np.int8)
        pixels = looks[actor[LOOK] % len(looks)]
        if actor[MIRRORED]:
            pixels = pixels[:, ::-1]
        if actor[TURNS]:
            pixels = np.rot90(pixels, -actor[TURNS])
        if pixels.shape != (actor[H], actor[W]):
            rows, columns = np.ogrid[: actor[H], : actor[W]]
            pixels = pixels[rows % pixels.shape[0], columns % pixels.shape[1]]
        return np.where(pixels == TINT, np.int8(actor[COLOUR] % 16), pixels)


@dataclass(slots=True, eq=False)
class Level:
    """The static map, and the state that play starts from.

    `terrain` pairs one actor for each sort of fixed thing with the pixels that the sort covers.
    `follow` is the kind that the view scrolls with; `fog` is a kind, a radius and a colour.
    """

    backdrop: Picture
    terrain: list[tuple[Actor, Mask]]
    start: State
    origin: tuple[int, int] = (0, 0)
    limit: int = 0
    follow: int | None = None
    fog: tuple[int, int, int] | None = None
    under: dict[Box, list[Actor]] = field(default_factory=dict)


def paste(canvas: NDArray[Any], values: Any, where: Mask, x: int, y: int) -> None:
    """Copies `values` where `where` holds, with its corner at x, y. What falls outside is lost."""
    left, top = max(-x, 0), max(-y, 0)
    right = min(where.shape[1], canvas.shape[1] - x)
    bottom = min(where.shape[0], canvas.shape[0] - y)
    if left < right and top < bottom:
        part = np.s_[top:bottom, left:right]
        source = values[part] if isinstance(values, np.ndarray) else values
        np.copyto(canvas[y + top : y + bottom, x + left : x + right], source, where=where[part])


"""One action under way: a working copy of the state, and what rules can do to it."""

import numpy as np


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


"""Checks an expression, and turns it into a function of the `Turn`.

Python's parser reads the text, but Python never runs it: each allowed form becomes a closure here.
A term is a number or an actor. Truth is 1 or 0, and an actor that isn't there is None.
"""

import ast
import difflib
import operator
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any


MAX_NESTING = 24

OPERATORS: dict[type, Callable[[int, int], int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.FloorDiv: lambda a, b: a // b if b else 0,
    ast.Mod: lambda a, b: a % b if b else 0,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
OF_THE_TURN: dict[str, Code] = {
    **{n: operator.attrgetter(n) for n in ("dx", "dy", "key", "click_x", "click_y", "steps")},
    "cell": lambda t: t.book.cell,
    "limit": lambda t: t.level.limit,
}
DERIVED: dict[str, Callable[[Turn, Live], int]] = {
    "col": lambda t, a: (a[X] - t.level.origin[0]) // t.book.cell,
    "row": lambda t, a: (a[Y] - t.level.origin[1]) // t.book.cell,
    "fx": lambda t, a: HEADINGS[a[TURNS]][0],
    "fy": lambda t, a: HEADINGS[a[TURNS]][1],
}
OF_NUMBERS: dict[str, tuple[int, Callable[..., int]]] = {
    "abs": (1, abs),
    "sign": (1, lambda n: (n > 0) - (n < 0)),
    "min": (2, min),
    "max": (2, max),
}
OF_MANY: dict[str, Callable[[Iterator[int]], int]] = {"any": any, "all": all, "sum": sum}
FUNCTIONS = (*OF_NUMBERS, *OF_MANY, "count", "at", "free", "distance", "alike")


def syntax(text: str) -> list[ast.stmt]:
    try:
        tree = ast.parse(text.strip())
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise RuleError(f"can't read `{text.strip()}`: {getattr(error, 'msg', error)}") from None
    layer: list[ast.AST] = [tree]
    for _ in range(MAX_NESTING):
        layer = [child for node in layer for child in ast.iter_child_nodes(node)]
    if layer:
        raise RuleError("this is nested too deeply: split it up")
    return tree.body


def expression(text: str) -> ast.expr:
    match syntax(text):
        case [ast.Expr(value)]:
            return value
    raise RuleError(f"`{text.strip()}` is not an expression (to compare, write ==)")


def size_of(node: ast.AST) -> int:
    return sum(isinstance(part, ast.expr) for part in ast.walk(node))


def unknown(what: str, name: str, known: Iterable[str]) -> RuleError:
    near = difflib.get_close_matches(name, list(known), 1)
    return RuleError(f"there is no {what} `{name}`" + (f": is it `{near[0]}`?" if near else ""))


def kind_named(book: Rulebook, name: str) -> Kind:
    if name not in book.kinds:
        raise unknown("kind", name, book.kinds)
    return book.kinds[name]


@dataclass(frozen=True)
class Scope:
    """`owned` is whether there is a `me`. `bound` holds the names that a `for` has given."""

    book: Rulebook
    owned: bool
    bound: tuple[str, ...] = ()

    def truth(self, node: ast.expr) -> Code:
        """Code whose value is only ever tested, so that it may be an actor."""
        return self.actor(node) if self._is_actor(node) else self.number(node)

    def _is_actor(self, node: ast.expr) -> bool:
        match node:
            case ast.Name(name):
                return name in ("me", "other", *self.bound) or name in self.book.kinds
            case ast.Call(ast.Name("at")):
                return True
        return False

    def kind(self, node: ast.expr) -> Kind:
        return kind_named(self.book, ast.unparse(node))

    def actor(self, node: ast.expr) -> Code:
        match node:
            case ast.Name("me") if not self.owned:
                raise RuleError("only a kind's rules have a `me`: name the actor, as in `hero.x`")
            case ast.Name("me" | "other" as name):
                return operator.attrgetter(name)
            case ast.Name(name) if name in self.bound:
                return lambda t: t.bound[name]
            case ast.Name():
                number = self.kind(node).number
                return lambda t: group[0] if (group := t.groups.get(number)) else None
            case ast.Call(ast.Name("at"), [who, what, *offset], []) if len(offset) in (0, 2):
                return self._at(self.actor(who), self.kind(what).number, offset)
        raise RuleError(f"`{ast.unparse(node)}` is not an actor, such as `me` or `at(me, KIND)`")

    def _at(self, who: Code, kind: int, offset: list[ast.expr]) -> Code:
        shift = list(map(self.number, offset))

        def at(t: Turn) -> Live | None:
            if not (actor := who(t)):
                return None
            x, y = actor[X], actor[Y]
            if shift:
                x, y = x + shift[0](t) * t.book.cell, y + shift[1](t) * t.book.cell
            found = t.touching(actor, x, y, kind)
            return found[0] if found else None

        return at

    def number(self, node: ast.expr) -> Code:
        if self._is_actor(node):
            text = ast.unparse(node)
            raise RuleError(f"`{text}` is an actor, not a number: take a property, as `{text}.x`")
        match node:
            case ast.Constant(int(value)) if abs(value) <= MAX_NUMBER:
                return lambda t: value
            case ast.Name(name):
                return self._named(name)
            case ast.Attribute(who, name):
                return self._property(self.actor(who), name)
            case ast.Call(ast.Name(name), arguments, []):
                return self._call(name, arguments)
            case ast.Subscript(ast.Tuple(items) | ast.List(items), index) if items:
                table, place = list(map(self.number, items)), self.number(index)
                return lambda t: table[place(t) % len(table)](t)
        return self._operation(node)

    def _operation(self, node: ast.expr) -> Code:
        match node:
            case ast.UnaryOp(ast.Not(), operand):
                inner = self.truth(operand)
                return lambda t: not inner(t)
            case ast.UnaryOp(ast.USub(), operand):
                return self.number(ast.BinOp(ast.Constant(0), ast.Sub(), operand))
            case ast.BoolOp(_, [only]):
                return self.truth(only)
            case ast.BoolOp(joint, terms):  # In halves, so that a long chain isn't a deep one.
                halves = terms[: len(terms) // 2], terms[len(terms) // 2 :]
                a, b = (self._operation(ast.BoolOp(joint, half)) for half in halves)
                if isinstance(joint, ast.And):
                    return lambda t: bool(a(t) and b(t))
                return lambda t: bool(a(t) or b(t))
            case ast.IfExp(test, body, orelse):
                holds, a, b = self.truth(test), self.number(body), self.number(orelse)
                return lambda t: a(t) if holds(t) else b(t)
            case ast.BinOp(left, op, right) | ast.Compare(left, [op], [right]) if (
                type(op) in OPERATORS
            ):
                apply, a, b = OPERATORS[type(op)], self.number(left), self.number(right)
                return lambda t: apply(a(t), b(t))
            case ast.Compare(left, [_, _, *_] as ops, rights):
                pairs = zip([left, *rights], ops, rights, strict=False)
                each: list[ast.expr] = [ast.Compare(p, [op], [q]) for p, op, q in pairs]
                return self.number(ast.BoolOp(ast.And(), each))
        raise RuleError(
            f"`{ast.unparse(node)}` is not allowed: use whole numbers up to {MAX_NUMBER:,},"
            " names, + - * // %, comparisons, and, or, not"
        )

    def _named(self, name: str) -> Code:
        if name in OF_THE_TURN:
            return OF_THE_TURN[name]
        if name in self.book.counters:
            index = list(self.book.counters).index(name)
            return lambda t: t.counters[index]
        if self.owned and name in self.book.properties:
            index = self.book.properties.index(name)
            return lambda t: t.me[index]
        if name in self.book.properties or name in DERIVED:
            return self._property(self.actor(ast.Name("me")), name)
        book = self.book
        raise unknown("name", name, [*OF_THE_TURN, *book.counters, *book.properties, *book.kinds])

    def _property(self, who: Code, name: str) -> Code:
        if name in DERIVED:
            derive = DERIVED[name]
            return lambda t: derive(t, actor) if (actor := who(t)) else 0
        if name not in self.book.properties:
            raise unknown("property", name, [*self.book.properties, *DERIVED])
        index = self.book.properties.index(name)
        return lambda t: actor[index] if (actor := who(t)) else 0

    def _call(self, name: str, arguments: list[ast.expr]) -> Code:
        match name, arguments:
            case _, [ast.GeneratorExp(term, [loop])] if name in OF_MANY:
                return self._over(name, term, loop)
            case _ if name in OF_NUMBERS and len(arguments) == OF_NUMBERS[name][0]:
                function, terms = OF_NUMBERS[name][1], list(map(self.number, arguments))
                return lambda t: function(*[term(t) for term in terms])
            case "count", [what]:
                kind = self.kind(what).number
                return lambda t: len(t.groups.get(kind, ()))
            case "free", [who, across, down]:
                one, dx, dy = self.actor(who), self.number(across), self.number(down)
                return lambda t: bool(actor := one(t)) and t.free(actor, dx(t), dy(t))
            case "distance" | "alike", [who, whom]:
                one, two = self.actor(who), self.actor(whom)
                measure = Turn.alike if name == "alike" else _distance
                return lambda t: measure(t, a, b) if (a := one(t)) and (b := two(t)) else 0
        if name in FUNCTIONS:
            raise RuleError(f"`{name}` has the wrong arguments")
        raise unknown("function", name, FUNCTIONS)

    def _over(self, name: str, term: ast.expr, loop: ast.comprehension) -> Code:
        if not isinstance(loop.target, ast.Name) or self._is_actor(loop.target):
            raise RuleError("`for` needs one new name, as in `for c in crate`")
        variable, kind = loop.target.id, self.kind(loop.iter).number
        inner = replace(self, bound=(*self.bound, variable))
        value = inner.number(term) if name == "sum" else inner.truth(term)
        test = inner._operation(ast.BoolOp(ast.And(), loop.ifs)) if loop.ifs else None
        gather, cost = OF_MANY[name], size_of(term) + size_of(loop)

        def values(t: Turn) -> Iterator[Any]:
            group = t.groups.get(kind, ())
            t.spend(cost * len(group))
            for t.bound[variable] in group:
                if test is None or test(t):
                    yield value(t)

        return lambda t: gather(values(t))


def _distance(turn: Turn, one: Live, other: Live) -> int:
    return (abs(one[X] - other[X]) + abs(one[Y] - other[Y])) // turn.book.cell


"""Checks an effect, and turns it into a function of the `Turn`."""

import ast
from collections.abc import Callable


EVENTS = ("start", "key", "click", "tick", "hit", "enter")
FLAGS_OF_THE_TURN = {"win": "won", "lose": "lost", "stop": "halted"}


def checked(name: str, value: int, line: int = 0) -> int:
    """The value, if a property or counter of this name may hold it."""
    low, high = (0, MAX_SIDE) if name in ("w", "h") else (-MAX_NUMBER, MAX_NUMBER)
    if not low <= value <= high:
        raise RuleError(f"`{name}` must stay between {low:,} and {high:,}", line)
    return int(value)


def settable(book: Rulebook, name: str) -> int:
    if name not in book.properties[X:]:
        raise unknown("property that can be set called", name, book.properties[X:])
    return book.properties.index(name)


def _turn(turn: Turn, actor: Live, quarters: int) -> None:
    actor[TURNS] += quarters
    turn.book.fit(actor)


def _face(turn: Turn, actor: Live, dx: int, dy: int) -> None:
    if (dx, dy) in HEADINGS and (dx, dy) != HEADINGS[actor[TURNS]]:
        _turn(turn, actor, HEADINGS.index((dx, dy)) - actor[TURNS])


def _mirror(turn: Turn, actor: Live) -> None:
    """Left and right change places on the screen, however the actor is turned."""
    actor[MIRRORED], actor[TURNS] = int(not actor[MIRRORED]), -actor[TURNS] % 4


def _push(turn: Turn, actor: Live) -> None:
    if turn.other:
        turn.move(turn.other, turn.dx, turn.dy)


# What an actor can do, with how many numbers each takes.
DEEDS: dict[str, tuple[int, Callable[..., object]]] = {
    "move": (2, Turn.move),
    "slide": (2, Turn.slide),
    "push": (0, _push),
    "turn": (1, _turn),
    "face": (2, _face),
    "mirror": (0, _mirror),
    "remove": (0, Turn.remove),
}
EFFECTS = (*DEEDS, *FLAGS_OF_THE_TURN, "wait", "send", "spawn")


def effect(scope: Scope, node: ast.stmt) -> Code:
    match node:
        case ast.Assign([target], value):
            return _assignment(scope, target, scope.number(value))
        case ast.AugAssign(target, op, value):
            return _assignment(scope, target, scope.number(ast.BinOp(target, op, value)))
        case ast.Expr(ast.Name() | ast.Attribute() as bare):
            return _command(scope, ast.Call(bare, [], []))
        case ast.Expr(ast.Call() as call):
            return _command(scope, call)
    raise RuleError(f"`{ast.unparse(node)}` is not an effect, such as `move(1, 0)` or `x = 3`")


def _assignment(scope: Scope, target: ast.expr, value: Code) -> Code:
    match target:
        case ast.Name("dx" | "dy" as name):
            return lambda t: setattr(t, name, checked(name, value(t), t.line))
        case ast.Name(name) if name in scope.book.counters:
            index = list(scope.book.counters).index(name)
            return lambda t: t.counters.__setitem__(index, checked(name, value(t), t.line))
        case ast.Name(name):
            settable(scope.book, name)
            return _setter(scope, ast.Name("me"), name, value)
        case ast.Attribute(who, name):
            return _setter(scope, who, name, value)
    raise RuleError(f"`{ast.unparse(target)}` can't be set")


def _setter(scope: Scope, whose: ast.expr, name: str, value: Code) -> Code:
    who, index = scope.actor(whose), settable(scope.book, name)

    def assign(t: Turn) -> None:
        if actor := who(t):
            actor[index] = checked(name, value(t), t.line)
            if index in (LOOK, TURNS):
                t.book.fit(actor)

    return assign


def _command(scope: Scope, call: ast.Call) -> Code:
    match call:
        case ast.Call(ast.Name(name), [], []) if name in FLAGS_OF_THE_TURN:
            return lambda t: setattr(t, FLAGS_OF_THE_TURN[name], True)
        case ast.Call(ast.Name("wait"), [], []):
            return Turn.wait
        case ast.Call(ast.Name("send"), [ast.Name(signal)], []):
            if signal in EVENTS or signal not in scope.book.rules:
                raise RuleError(f"`send` needs a signal of your own, with a rule `on {signal}`")
            return lambda t: t.send(signal, t.me)
        case ast.Call(ast.Name("spawn"), [what], keywords):
            return _spawning(scope, what, keywords)
        case ast.Call(ast.Name(name) | ast.Attribute(_, name) as verb, arguments, keywords):
            if name not in EFFECTS:
                raise unknown("effect", name, EFFECTS)
            if name not in DEEDS or keywords or len(arguments) != DEEDS[name][0]:
                raise RuleError(f"`{name}` has the wrong arguments")
            who = scope.actor(verb.value if isinstance(verb, ast.Attribute) else ast.Name("me"))
            deed, terms = DEEDS[name][1], list(map(scope.number, arguments))
            if len(terms) == 2:
                dx, dy = terms
                return lambda t: (actor := who(t)) and deed(t, actor, dx(t), dy(t))
            return lambda t: (actor := who(t)) and deed(t, actor, *[term(t) for term in terms])
    raise RuleError(f"`{ast.unparse(call)}` is not an effect")


def _spawning(scope: Scope, what: ast.expr, keywords: list[ast.keyword]) -> Code:
    kind = scope.kind(what)
    if "fixed" in kind.flags:
        raise RuleError(f"`{kind.name}` is fixed, so it can't be spawned")
    terms = {str(keyword.arg): scope.number(keyword.value) for keyword in keywords}
    for name in terms:
        settable(scope.book, name)

    def spawn(t: Turn) -> None:
        given = {name: checked(name, term(t), t.line) for name, term in terms.items()}
        t.spawn(kind, t.me[X] if t.me else 0, t.me[Y] if t.me else 0, given)

    return spawn


"""From a state to the 64×64 board, with an account of what each pixel shows."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray


FOG, GAUGE = -1, -2  # Owners of pixels that show neither an actor nor the map.
ABOVE_FOG = 50  # The lowest layer that fog doesn't hide.
# Three pixels by five, one octal digit a row.
NUMERALS = (
    "75557",
    "26227",
    "71747",
    "71717",
    "55711",
    "74717",
    "74757",
    "71111",
    "75757",
    "75717",
)

type Owners = NDArray[np.int32]


def first_of(state: State, kind: int | None) -> Actor | None:
    return next((actor for actor in state.actors if actor[KIND] == kind), None)


def view_corner(level: Level, state: State) -> tuple[int, int]:
    """The pixel of the map at the board's top left."""
    if not (actor := first_of(state, level.follow)):
        return 0, 0
    high, wide = level.backdrop.shape
    x, y = actor[X] + (actor[W] - SIZE) // 2, actor[Y] + (actor[H] - SIZE) // 2
    return min(max(x, 0), wide - SIZE), min(max(y, 0), high - SIZE)


def draw(book: Rulebook, level: Level, state: State, owners: Owners | None = None) -> Board:
    """`owners`, if given, is filled with the id of the actor that each pixel shows."""
    left, top = view_corner(level, state)
    board = level.backdrop[top : top + SIZE, left : left + SIZE].copy()

    def show(actors: list[Actor]) -> None:
        for actor in actors:
            pixels = book.picture(actor)
            shown, x, y = pixels != CLEAR, actor[X] - left, actor[Y] - top
            paste(board, pixels, shown, x, y)
            if owners is not None:
                paste(owners, actor[ID], shown, x, y)

    def layer(actor: Actor) -> int:
        return book.numbered[actor[KIND]].layer

    visible: list[Actor] = sorted((a for a in state.actors if not a[HIDDEN]), key=layer)
    show(visible)
    if level.fog and (lamp := first_of(state, level.fog[0])):
        rows, columns = np.ogrid[top : top + SIZE, left : left + SIZE]
        across, down = 2 * (columns - lamp[X]) + 1 - lamp[W], 2 * (rows - lamp[Y]) + 1 - lamp[H]
        dark = across**2 + down**2 > (2 * level.fog[1]) ** 2
        board[dark] = level.fog[2]
        if owners is not None:
            owners[dark] = FOG
        show([actor for actor in visible if layer(actor) >= ABOVE_FOG])
    for gauge, (value, full) in zip(book.gauges, readings(book, level, state), strict=True):
        if full > 0:
            pixels = _gauge(gauge, value, full)
            paste(board, pixels, pixels != CLEAR, *gauge.box[:2])
            if owners is not None:
                paste(owners, GAUGE, pixels != CLEAR, *gauge.box[:2])
    return board.view(np.uint8)


def readings(book: Rulebook, level: Level, state: State) -> list[tuple[int, int]]:
    """Each gauge's value, and the value at which it is full. It is shown if that is positive."""
    turn, found = Turn(book, level, state), []
    turn.work = MAX_WORK - MAX_WORK // MAX_FRAMES  # One frame's share.
    for gauge in book.gauges:
        turn.line = gauge.line
        found.append((max(int(gauge.value(turn)), 0), int(gauge.full(turn))))
    return found


def _gauge(gauge: Gauge, value: int, full: int) -> Picture:
    x0, y0, x1, y1 = gauge.box
    pixels = np.full((y1 - y0, x1 - x0), gauge.colours[1], np.int8)
    if gauge.style == "digits":
        for place, digit in enumerate(reversed(str(value))):
            paste(pixels, gauge.colours[0], _numeral(int(digit)), x1 - x0 - 3 - 4 * place, 0)
        return pixels
    along = pixels if x1 - x0 >= y1 - y0 else pixels.T
    along = along[:, ::-1] if gauge.backwards else along
    thick, length = along.shape
    if gauge.style == "bar":
        along[:, : -(-min(value, full) * length // full)] = gauge.colours[0]
    else:
        pitch = max(2, min(thick + 1, (length + 1) // full))
        along[:, : min(value, length) * pitch] = gauge.colours[0]
        along[:, pitch - 1 :: pitch] = along[:, min(full, length) * pitch :] = CLEAR
    return pixels


def _numeral(digit: int) -> Mask:
    return np.array([[int(row) & bit for bit in (4, 2, 1)] for row in NUMERALS[digit]], bool)


def between(book: Rulebook, before: State, after: State) -> list[State]:
    """The scenes in which actors that step to the next cell glide there."""
    was = {actor[ID]: actor for actor in before.actors}
    steps = {
        a[ID]: (a[X] - old[X], a[Y] - old[Y])
        for a in after.actors
        if (old := was.get(a[ID])) and abs(a[X] - old[X]) + abs(a[Y] - old[Y]) == book.cell
    }

    def part_way(actor: tuple[int, ...], part: int) -> tuple[int, ...]:
        dx, dy = (int(step * part / book.glide) for step in steps.get(actor[ID], (0, 0)))
        return (*actor[:X], actor[X] + dx, actor[Y] + dy, *actor[W:])

    parts = range(1, book.glide) if steps else ()
    return [replace(before, actors=tuple(part_way(a, n) for a in before.actors)) for n in parts]


"""Builds a level from what its text says, or from a board on which its actors are found."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np


MAX_TERRAIN = 64  # Sorts of fixed thing in a level.
MAX_PLACED = 5_000
MAX_AREA = 500_000
MAX_COMPARED = 100_000  # Pixels of pictures sought on a board: about a second.

type Placement = tuple[Kind, int, int, dict[str, int]]


@dataclass
class Sketch:
    """A level as its text gives it."""

    line: int = 0
    origin: tuple[int, int] = (0, 0)
    limit: int = 0
    counters: dict[str, int] = field(default_factory=dict)
    rows: list[str] = field(default_factory=list)
    backdrop: list[Picture] = field(default_factory=list)
    placed: list[Placement] = field(default_factory=list)
    follow: int | None = None
    fog: tuple[int, int, int] | None = None


def build_level(book: Rulebook, sketch: Sketch) -> Level:
    (left, top), cell = sketch.origin, book.cell
    wide = max(
        SIZE, *(left + len(row) * cell for row in sketch.rows), *map(len, sketch.backdrop), 0
    )
    high = max(SIZE, top + len(sketch.rows) * cell, len(sketch.backdrop))
    if max(wide, high) > MAX_SIDE:
        raise RuleError(f"the map is over {MAX_SIDE} pixels across", sketch.line)
    backdrop = np.full((high, wide), book.background, np.int8)
    for y, pixels in enumerate(sketch.backdrop):
        np.copyto(backdrop[y, : len(pixels)], pixels, where=pixels != CLEAR)
    marked = (
        (kind, left + column * cell, top + number * cell, given)
        for number, row in enumerate(sketch.rows)
        for column, mark in enumerate(row)
        for kind, given in book.marks.get(mark, ())
    )
    return _populated(book, sketch, backdrop, [*islice(marked, MAX_PLACED + 1), *sketch.placed])


def level_on(book: Rulebook, board: Board, sketch: Sketch) -> Level:
    """Actors are lifted off the board, kinds in the order of the text. What is left is the map."""
    backdrop, unclaimed = board.astype(np.int8), board.astype(np.int8)
    found: list[Placement] = []
    compared = 0
    for kind in book.numbered:
        for given in _poses(kind):
            pixels = book.picture(book.actor(kind, 0, 0, 0, given))
            compared += pixels.size + SIZE
            if compared > MAX_COMPARED:
                raise RuleError("there are too many pictures to seek on a board", kind.line)
            for x, y in _claim(unclaimed, pixels, kind):
                found.append((kind, x, y, given))
                if "fixed" not in kind.flags:
                    ground = book.background if kind.over is None else kind.over
                    paste(backdrop, ground, pixels != CLEAR, x, y)
    return _populated(book, sketch, backdrop, [*found, *sketch.placed])


def _poses(kind: Kind) -> Iterator[dict[str, int]]:
    for look, pixels in enumerate(kind.looks):
        tinted = bool((pixels == TINT).any())
        for colour in kind.colours if tinted and kind.colours else [kind.defaults.get("colour", 0)]:
            for pose in range(8 if "turning" in kind.flags else 1):
                yield {"look": look, "colour": colour, "turns": pose % 4, "mirrored": pose // 4}


def _claim(unclaimed: Picture, pixels: Picture, kind: Kind) -> Iterator[tuple[int, int]]:
    """Each place that shows the picture, in reading order. No pixel is found twice."""
    x0, y0, x1, y1 = kind.within or (0, 0, SIZE, SIZE)
    (high, wide), shown = pixels.shape, pixels != CLEAR
    across, down = x1 - x0 - wide + 1, y1 - y0 - high + 1
    if across <= 0 or down <= 0 or not shown.any():
        return
    matches = np.ones((down, across), bool)
    for y, x in np.argwhere(shown).tolist():
        matches &= unclaimed[y0 + y : y0 + y + down, x0 + x : x0 + x + across] == pixels[y, x]
    for y, x in np.add(np.argwhere(matches), (y0, x0)).tolist():
        window = unclaimed[y : y + high, x : x + wide]
        if (window[shown] != CLEAR).all():
            window[shown] = CLEAR
            yield x, y


def _populated(book: Rulebook, sketch: Sketch, backdrop: Picture, placed: list[Placement]) -> Level:
    if len(placed) > MAX_PLACED:
        raise RuleError(f"the level has over {MAX_PLACED:,} things", sketch.line)
    actors: list[tuple[int, ...]] = []
    sorts: dict[tuple[int, ...], Mask] = {}
    area = 0
    for kind, x, y, given in placed:
        if "fixed" not in kind.flags:
            if len(actors) == MAX_ACTORS:
                raise RuleError(f"with `{kind.name}` there are over {MAX_ACTORS} actors", kind.line)
            actors.append(tuple(book.actor(kind, len(actors) + 1, x, y, given)))
            continue
        thing = book.actor(kind, 0, x, y, given)
        area += thing[W] * thing[H]
        if area > MAX_AREA:
            raise RuleError(f"the level's fixed things cover over {MAX_AREA:,} pixels", kind.line)
        pixels = book.picture(thing)
        paste(backdrop, pixels, pixels != CLEAR, thing[X], thing[Y])
        covered = pixels != CLEAR if "shaped" in kind.flags else np.ones(pixels.shape, bool)
        sort = (*thing[:X], 0, 0, book.cell, book.cell, *thing[H + 1 :])
        if sort not in sorts:
            if len(sorts) == MAX_TERRAIN:
                raise RuleError(f"the level has over {MAX_TERRAIN} sorts of fixed thing", kind.line)
            sorts[sort] = np.zeros(backdrop.shape, bool)
        paste(sorts[sort], True, covered, thing[X], thing[Y])
    terrain: list[tuple[Actor, Mask]] = list(sorts.items())
    for kind in book.numbered:
        if "fixed" in kind.flags and kind.colours and not kind.looks:
            terrain.append((book.actor(kind, 0, 0, 0, {}), np.isin(backdrop, kind.colours)))
    start = State(tuple(actors), tuple((book.counters | sketch.counters).values()))
    level = Level(backdrop, terrain, start, sketch.origin, sketch.limit, sketch.follow, sketch.fog)
    turn = Turn(book, level, start)
    turn.send("start")
    return replace(level, start=turn.state())


"""A game that has been read, and can be played."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np



class Outcome(NamedTuple):
    """What one action did. `scenes` has a state for each frame, and ends with `state`.

    `fired` has the line of each rule that ran, with its actor's id, or 0 for the game's own.
    """

    state: State
    scenes: tuple[State, ...]
    fired: tuple[tuple[int, int], ...]
    won: bool
    lost: bool


@dataclass(frozen=True, eq=False)
class Game:
    """Nothing here changes in play: a level and a state go in, and a new state comes out."""

    book: Rulebook
    levels: tuple[Level, ...]
    sketches: tuple[Sketch, ...]

    def level_on(self, board: Board, number: int = 0) -> Level:
        """A level that starts as `board`, with what the text's level `number` places or sets."""
        sketch = self.sketches[number] if number < len(self.sketches) else Sketch()
        return level_on(self.book, board, sketch)

    def step(self, level: Level, state: State, action: Action, animate: bool = True) -> Outcome:
        """RuleError if the rules pass a limit. A search saves time by leaving out `animate`."""
        turn = Turn(self.book, level, state, animate)
        if action.id in self.book.actions:
            turn.steps += 1
            if action.id == CLICK:
                left, top = view_corner(level, state)
                turn.click(left + (action.x or 0), top + (action.y or 0))
            else:
                turn.press(action.id)
            turn.send("tick")
        after = turn.state()
        scenes = self._film(state, turn.scenes or [], after) if animate else (after,)
        won = turn.won and not turn.lost
        lost = turn.lost or (not won and 0 < level.limit <= turn.steps)
        return Outcome(after, scenes, tuple(turn.fired), won, lost)

    def _film(self, before: State, waits: list[State], after: State) -> tuple[State, ...]:
        if not waits and self.book.glide > 1:
            waits = between(self.book, before, after)
        return (*(waits[:-1] if waits[-1:] == [after] else waits), after)

    def render(self, level: Level, state: State) -> Board:
        return draw(self.book, level, state)

    def frames(self, level: Level, outcome: Outcome) -> list[Board]:
        return [draw(self.book, level, scene) for scene in outcome.scenes]

    def compared(self) -> Mask:
        """The pixels that the rules claim to predict: all but those under `ignore`."""
        mask = np.ones((SIZE, SIZE), bool)
        for x0, y0, x1, y1 in self.book.ignored:
            mask[y0:y1, x0:x1] = False
        return mask

    def describe(self, state: State) -> list[tuple[str, dict[str, int]]]:
        """Each actor's kind, and its properties by name."""
        names, kinds = self.book.properties, self.book.numbered
        return [(kinds[a[KIND]].name, dict(zip(names, a, strict=True))) for a in state.actors]


"""Reads the lines of a text of rules, and the numbers, names and pictures in them."""

import keyword
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np


PIXEL_VALUES = {".": CLEAR, "*": TINT} | {f"{colour:x}": colour for colour in range(16)}


class Line(NamedTuple):
    """A row of a map has the word `|`, and keeps its case and its spaces."""

    number: int
    word: str
    rest: str


@contextmanager
def blaming(line: int) -> Iterator[None]:
    try:
        yield
    except RuleError as error:
        raise RuleError(error.reason, error.line or line) from None


def lines_of(text: str) -> list[Line]:
    if len(text) > MAX_TEXT:
        raise RuleError(f"the text is over {MAX_TEXT:,} characters")
    lines: list[Line] = []
    for number, raw in enumerate(re.split(r"\r\n|\r|\n", text.removeprefix("\ufeff")), 1):
        raw = raw.strip()
        if len(raw) > MAX_LINE:
            raise RuleError(f"the line is over {MAX_LINE} characters", number)
        if raw.startswith("|"):
            lines.append(Line(number, "|", raw[1:]))
        elif mark := re.fullmatch(r"(?i:mark)\s+(\S)\s([^#]*).*", raw):
            lines.append(Line(number, "mark", mark[1] + mark[2].lower()))
        elif said := raw.partition("#")[0].strip().lower():
            if lines and lines[-1].word in ("on", "else") and lines[-1].rest.endswith((":", ";")):
                lines[-1] = lines[-1]._replace(rest=f"{lines[-1].rest} {said}")
                if len(lines[-1].rest) > 4 * MAX_LINE:
                    raise RuleError("the rule is too long: split it up", lines[-1].number)
            else:
                word = re.split(r"[\s:]", said)[0]
                lines.append(Line(number, word, said[len(word) :].strip()))
    return lines


def words_in(text: str) -> list[str]:
    return text.replace(",", " ").split()


def numbers(text: str, count: int | None, low: int, high: int) -> tuple[int, ...]:
    """`count` is None for one or more."""
    words = words_in(text)
    well_formed = all(re.fullmatch(r"-?[0-9]+", word) for word in words)
    if well_formed and words and count in (None, len(words)):
        values = tuple(map(int, words))
        if low <= min(values) and max(values) <= high:
            return values
    wanted = "a number" if count == 1 else f"{count or 'some'} numbers"
    raise RuleError(f"expected {wanted} from {low} to {high}, not `{text.strip()}`")


def box_in(text: str) -> Box:
    x0, y0, x1, y1 = numbers(text, 4, 0, SIZE)
    if x0 >= x1 or y0 >= y1:
        raise RuleError("a box is `x0 y0 x1 y1`, with x1 and y1 just past its far corner")
    return x0, y0, x1, y1


def new_name(text: str) -> str:
    if not re.fullmatch(r"[a-z][a-z0-9_]*", text) or keyword.iskeyword(text):
        raise RuleError(
            f"`{text}` can't be a name: use letters, digits and _, and no Python keyword"
        )
    return text


def settings_in(text: str) -> dict[str, int]:
    """From `a=1 b=2`. A name alone is 0."""
    found = {}
    for word in words_in(re.sub(r"\s*=\s*", "=", text)):
        name, equals, value = word.partition("=")
        if equals and not re.fullmatch(r"-?[0-9]+", value):
            raise RuleError(f"`{name}` needs a whole number, not `{value}`")
        found[new_name(name)] = checked(name, int(value or 0))
    return found


def picture_in(text: str) -> Picture:
    rows = text.split()
    if strange := set("".join(rows)) - set(PIXEL_VALUES):
        raise RuleError(f"`{min(strange)}` is not a pixel: use 0-9, a-f, `.` or `*`")
    if len({len(row) for row in rows}) != 1 or max(len(rows), len(rows[0])) > MAX_SIDE:
        raise RuleError(f"a picture needs rows of one length, and at most {MAX_SIDE} pixels a side")
    return np.array([[PIXEL_VALUES[mark] for mark in row] for row in rows], np.int8)


"""Reads a text of rules into a `Game`. Names are gathered first, so their order doesn't matter."""

import ast
import re

import numpy as np


KIND_FLAGS = ("fixed", "solid", "shaped", "turning")
GAUGE_STYLES = ("bar", "pips", "digits")
GAME_WORDS = ("actions", "cell", "background", "glide", "ignore", "counter")
KIND_WORDS = ("pixels", "has", "layer", "colours", "over", "within")
LEVEL_WORDS = ("|", "origin", "limit", "set", "backdrop", "place", "follow", "fog")
LATE_WORDS = ("on", "else", "mark", *GAUGE_STYLES)
WORDS = (*GAME_WORDS, *KIND_WORDS, *LEVEL_WORDS, *LATE_WORDS, "kind", "game", "level")


def parse(text: str) -> Game:
    """RuleError, with a line and a reason, for any text that isn't a game."""
    lines = lines_of(text)
    if not lines or (lines[0].word, lines[0].rest) != ("rules", str(VERSION)):
        raise RuleError(
            f"the text must begin with `rules {VERSION}`", lines[0].number if lines else 1
        )
    book, late, levels = _sections(lines[1:])
    previous: Rule | None = None
    for line, owner in late:
        with blaming(line.number):
            if line.word == "mark":
                book.marks[line.rest[0]] = [_thing(book, part) for part in line.rest[1:].split("+")]
            elif line.word in GAUGE_STYLES:
                book.gauges.append(_read_gauge(book, line))
            else:
                previous = _rule(book, line, owner, previous)
    _check_signals(book, [line for line, _ in late])
    sketches = tuple(_sketch(book, lines) for lines in levels)
    return Game(book, tuple(build_level(book, sketch) for sketch in sketches), sketches)


def parse_level(game: Game, text: str) -> Sketch:
    """One more level for a game that has been read, from its `level` line on."""
    return _sketch(game.book, lines_of(text))


def _sections(
    lines: list[Line],
) -> tuple[Rulebook, list[tuple[Line, Kind | None]], list[list[Line]]]:
    """The book with its names, the lines that use names with their kind, and each level's lines."""
    book, kind = Rulebook(), None
    late: list[tuple[Line, Kind | None]] = []
    levels: list[list[Line]] = []
    for line in lines:
        with blaming(line.number):
            if line.word == "kind":
                kind = _kind(book, line)
            elif line.word in ("game", "level"):
                kind = None
                levels += [[line]] if line.word == "level" else []
                _at_most(MAX_LEVELS, len(levels), "levels")
            elif line.word in GAME_WORDS:
                _about_game(book, line)
            elif line.word in KIND_WORDS and kind:
                _about_kind(book, kind, line)
            elif line.word in LEVEL_WORDS and levels:
                levels[-1].append(line)
            elif line.word in LATE_WORDS:
                late.append((line, kind))
                if line.word == "on":
                    book.rules.setdefault(re.split(r"[\s:,]", line.rest)[0], [])
            elif line.word in WORDS:
                header = "kind" if line.word in KIND_WORDS else "level"
                raise RuleError(f"`{line.word}` belongs under a `{header}` line")
            else:
                raise unknown("line that begins with", line.word, WORDS)
    return book, late, levels


def _check_signals(book: Rulebook, lines: list[Line]) -> None:
    """A misspelt event would otherwise be a signal that never comes."""
    sent = {name for line in lines for name in re.findall(r"\bsend\s*\(\s*(\w+)", line.rest)}
    for event, rules in book.rules.items():
        if rules and event not in EVENTS and event not in sent:
            reason = f"nothing sends `{event}`, and it is none of {', '.join(EVENTS)}"
            raise RuleError(reason, rules[0].branches[0].line)


def _at_most(limit: int, count: int, what: str) -> None:
    if count > limit:
        raise RuleError(f"there are over {limit} {what}")


def _unused(book: Rulebook, name: str) -> str:
    taken = ("me", "other", *OF_THE_TURN, *DERIVED, *book.kinds, *book.counters, *book.properties)
    if new_name(name) in taken:
        raise RuleError(f"the name `{name}` is taken")
    return name


def _kind(book: Rulebook, line: Line) -> Kind:
    name, *flags = words_in(line.rest.rstrip(":")) or [""]
    for flag in flags:
        if flag not in KIND_FLAGS:
            raise unknown("flag", flag, KIND_FLAGS)
    kind = Kind(_unused(book, name), len(book.kinds), line.number, flags=set(flags))
    kind.defaults["solid"] = int("solid" in flags)
    book.kinds[name] = kind
    book.numbered.append(kind)
    if "shaped" in flags:
        book.shaped.add(kind.number)
    _at_most(MAX_KINDS, len(book.kinds), "kinds")
    return kind


def _about_game(book: Rulebook, line: Line) -> None:
    match line.word:
        case "actions":
            book.actions = tuple(sorted(_keys(words_in(line.rest) or [""])))
        case "cell":
            (book.cell,) = numbers(line.rest, 1, 1, SIZE)
        case "background":
            (book.background,) = numbers(line.rest, 1, 0, 15)
        case "glide":
            (book.glide,) = numbers(line.rest, 1, 1, 16)
        case "ignore":
            book.ignored.append(box_in(line.rest))
        case "counter":
            for name, value in settings_in(line.rest).items():
                book.counters[_unused(book, name)] = value
            _at_most(MAX_NAMES, len(book.counters), "counters")


def _about_kind(book: Rulebook, kind: Kind, line: Line) -> None:
    match line.word:
        case "pixels":
            kind.looks.append(picture_in(line.rest))
        case "layer":
            (kind.layer,) = numbers(line.rest, 1, -99, 99)
        case "colours":
            kind.colours = numbers(line.rest, None, 0, 15)
        case "over":
            (kind.over,) = numbers(line.rest, 1, 0, 15)
        case "within":
            kind.within = box_in(line.rest)
        case "has":
            for name, value in settings_in(line.rest).items():
                if name not in book.properties:
                    book.properties.append(_unused(book, name))
                settable(book, name)
                kind.defaults[name] = value
            _at_most(MAX_NAMES, len(book.properties) - len(BUILT_IN), "properties")


def _keys(names: list[str]) -> frozenset[int]:
    for name in names:
        if name not in KEYS:
            raise unknown("action", name, KEYS)
    return frozenset(KEYS[name] for name in names)


def _thing(book: Rulebook, text: str) -> tuple[Kind, dict[str, int]]:
    name, *rest = text.split() or [""]
    kind, given = kind_named(book, name), settings_in(" ".join(rest))
    for name in given:
        settable(book, name)
    return kind, given


def _rule(book: Rulebook, line: Line, kind: Kind | None, previous: Rule | None) -> Rule:
    head, colon, body = line.rest.partition(":")
    if not colon or not body.strip():
        raise RuleError("a rule is `on EVENT: EFFECTS` or `on EVENT if CONDITION: EFFECTS`")
    event, *condition = re.split(r"\bif\b", head, maxsplit=1)
    owner = kind.number if kind else None
    if line.word == "on":
        rule = _listening(book, words_in(event) or [""], kind)
    elif previous and previous.owner == owner and not event.strip():
        rule = previous
    else:
        raise RuleError("`else:` or `else if CONDITION:` must follow a rule")
    scope, effects = Scope(book, owned=kind is not None), syntax(body)
    tests = [expression(text) for text in condition]
    test = scope.truth(tests[0]) if tests else None
    rule.branches.append(Branch(line.number, test, tuple(effect(scope, e) for e in effects)))
    rule.cost += sum(map(size_of, [*tests, *effects]))
    return rule


def _listening(book: Rulebook, words: list[str], kind: Kind | None) -> Rule:
    event, *details = words
    only: frozenset[int] = frozenset()
    if kind and "fixed" in kind.flags:
        raise RuleError(
            f"`{kind.name}` is fixed and owns no rules: put them under `game` or a kind"
        )
    if event in KEYS and event != "click":
        raise RuleError(f"for a key, write `on key {event}`")
    if event == "key":
        only = _keys(details) if details else frozenset(KEYS.values()) - {CLICK}
    elif event in ("hit", "enter"):
        if not kind:
            raise RuleError(f"`on {event}` belongs under the kind that moves")
        only = frozenset(kind_named(book, name).number for name in details)
    elif details:
        raise RuleError(f"expected `if` or `:` after `on {event}`")
    rule = Rule(kind.number if kind else None, only)
    book.rules.setdefault(new_name(event), []).append(rule)
    return rule


def _read_gauge(book: Rulebook, line: Line) -> Gauge:
    _at_most(MAX_GAUGES, len(book.gauges) + 1, "gauges")
    form = re.fullmatch(r"(.*)\bcolours\b(.*?)(backwards)?\s*:(.*)", line.rest)
    terms = expression(form[4]) if form else None
    if not form or not isinstance(terms, ast.Tuple) or len(terms.elts) != 2:
        raise RuleError(f"expected `{line.word} BOX colours ON OFF: VALUE, FULL`")
    on, off = numbers(form[2], 2, 0, 15)
    value, full = map(Scope(book, owned=False).number, terms.elts)
    return Gauge(line.word, box_in(form[1]), (on, off), bool(form[3]), value, full, line.number)


def _sketch(book: Rulebook, lines: list[Line]) -> Sketch:
    sketch = Sketch(lines[0].number)
    for line in lines[1:]:
        with blaming(line.number):
            _about_level(book, sketch, line)
    return sketch


def _about_level(book: Rulebook, sketch: Sketch, line: Line) -> None:
    first, *rest = words_in(line.rest) or [""]
    match line.word:
        case "|":
            if strange := set(line.rest) - {".", " ", *book.marks}:
                raise RuleError(f"there is no line `mark {min(strange)} KIND`")
            sketch.rows.append(line.rest)
        case "origin":
            x, y = numbers(line.rest, 2, 0, MAX_SIDE)
            sketch.origin = x, y
        case "limit":
            (sketch.limit,) = numbers(line.rest, 1, 0, MAX_NUMBER)
        case "set":
            sketch.counters |= settings_in(line.rest)
            if strange := set(sketch.counters) - set(book.counters):
                raise unknown("counter", min(strange), book.counters)
        case "backdrop":
            pixels = picture_in(line.rest)
            sketch.backdrop += list(np.where(pixels == TINT, np.int8(book.background), pixels))
        case "place":
            x, y = numbers(" ".join(rest[:2]), 2, -MAX_SIDE, MAX_SIDE)
            kind, given = _thing(book, " ".join([first, *rest[2:]]))
            sketch.placed.append((kind, x, y, given))
        case "follow":
            sketch.follow = kind_named(book, line.rest).number
        case "fog":
            radius, colour = numbers(" ".join(rest), 2, 0, SIZE)
            sketch.fog = kind_named(book, first).number, radius, numbers(str(colour), 1, 0, 15)[0]


"""Plays a text of rules in the official toolkit. Every made game's file ends with this."""

from typing import Any

import arcengine



class Projector(arcengine.Camera):
    """Shows the board that the rules drew, in place of the toolkit's sprites."""

    board: Board

    def render(self, sprites: Any) -> Any:
        return self.board.astype("int8")


class RuledGame(arcengine.ARCBaseGame):
    NAME = RULES = ""

    def __init__(self) -> None:
        self.game, self.projector = parse(self.RULES), Projector()
        levels = [arcengine.Level() for _ in self.game.levels]
        actions = list(self.game.book.actions)
        super().__init__(self.NAME, levels, self.projector, available_actions=actions)

    def on_set_level(self, level: arcengine.Level) -> None:
        self.level = self.game.levels[self.level_index]
        self.position = self.level.start
        self.coming: list[Board] = []
        self.projector.board = self.game.render(self.level, self.position)

    def step(self) -> None:
        if self.action.id == arcengine.GameAction.RESET:
            self.complete_action()
            return
        if not self.coming:
            action = Action(
                self.action.id.value, self.action.data.get("x"), self.action.data.get("y")
            )
            self.outcome = self.game.step(self.level, self.position, action)
            self.position, self.coming = (
                self.outcome.state,
                self.game.frames(self.level, self.outcome),
            )
        self.projector.board = self.coming.pop(0)
        if not self.coming:
            if self.outcome.won:
                self.next_level()
            elif self.outcome.lost:
                self.lose()
            self.complete_action()


class Mqijbe9(RuledGame):
    NAME = "mqijbe9"
    RULES = """rules 1
background 4
counter stage stages columns rows
bar 10 1 58 3 colours 5 4: limit - steps, limit
actions up down left right interact
cell 10
glide 1
counter values reach brush charge charges
kind swatch fixed
  pixels eee eee eee
  pixels ddd ddd ddd
  pixels 888 888 888
  pixels 777 777 777
  pixels 666 666 666
kind symbol fixed
  pixels .5. 555 55.
  pixels .55 555 ..5
  pixels 5.. 555 5..
  pixels 555 5.5 5..
  pixels 555 5.. 5..
kind plate fixed
  pixels *
kind fence fixed solid
kind pot fixed
  pixels .......... .......... ...eee.... ..eeeee... ..eeeee... ..eeeee... ...eee.... .......... .......... ..........
  pixels .......... .......... ...ddd.... ..ddddd... ..ddddd... ..ddddd... ...ddd.... .......... .......... ..........
  pixels .......... .......... ...888.... ..88888... ..88888... ..88888... ...888.... .......... .......... ..........
  pixels .......... .......... ...777.... ..77777... ..77777... ..77777... ...777.... .......... .......... ..........
  pixels .......... .......... ...666.... ..66666... ..66666... ..66666... ...666.... .......... .......... ..........
kind roller fixed
  pixels .......... .......... ....e..... ...eee.... ...eee.... ..eeeee... ..eeeee... .......... .......... ..........
  pixels .......... .......... ....d..... ...ddd.... ...ddd.... ..ddddd... ..ddddd... .......... .......... ..........
  pixels .......... .......... ....8..... ...888.... ...888.... ..88888... ..88888... .......... .......... ..........
  pixels .......... .......... ....7..... ...777.... ...777.... ..77777... ..77777... .......... .......... ..........
  pixels .......... .......... ....6..... ...666.... ...666.... ..66666... ..66666... .......... .......... ..........
kind wheel fixed
  pixels .......... .......... ....f..... ...fff.... ..fffff... ....f..... ....f..... .......... .......... ..........
kind flipper fixed
  pixels .......... .......... ..fffff... ...fff.... ....f..... ...fff.... ..fffff... .......... .......... ..........
kind wanted
  has hidden=1
kind tile
  pixels .......... .5555555.. .5555555.. .eeeeeee.. .eeeeeee.. .eeeeeee.. .eeeeeee.. .eeeeeee.. .......... ..........
  pixels .......... .5555555.. .5555555.. .ddddddd.. .ddddddd.. .ddddddd.. .ddddddd.. .ddddddd.. .......... ..........
  pixels .......... .5555555.. .5555555.. .8888888.. .8888888.. .8888888.. .8888888.. .8888888.. .......... ..........
  pixels .......... .5555555.. .5555555.. .7777777.. .7777777.. .7777777.. .7777777.. .7777777.. .......... ..........
  pixels .......... .5555555.. .5555555.. .6666666.. .6666666.. .6666666.. .6666666.. .6666666.. .......... ..........
  has ax ay
  on toggle: ax = abs(col - other.col); ay = abs(row - other.row)
  on toggle if (ax + ay <= 1, ax == ay and ax <= 1, ay == 0, ax == 0, ax <= 1 and ay <= 1, ax + ay == 0)[reach]: look = (look + 1) % values
  on roll if (row == other.row if dx else col == other.col): look = at(other, roller).look
  on shift if (row == other.row if dx else col == other.col): x += ((col + dx) % columns - col) * cell; y += ((row + dy) % rows - row) * cell
  on reverse if (row == other.row if dx else col == other.col): x += abs(dx) * (columns - 1 - 2 * col) * cell; y += abs(dy) * (rows - 1 - 2 * row) * cell
kind badge
  pixels .......... .......... .......... ...5b5.... ...bbb.... ...5b5.... .......... .......... .......... ..........
  pixels .......... .......... .......... ...b5b.... ...5b5.... ...b5b.... .......... .......... .......... ..........
  pixels .......... .......... .......... ...555.... ...bbb.... ...555.... .......... .......... .......... ..........
  pixels .......... .......... .......... ...5b5.... ...5b5.... ...5b5.... .......... .......... .......... ..........
  pixels .......... .......... .......... ...bbb.... ...bbb.... ...bbb.... .......... .......... .......... ..........
  pixels .......... .......... .......... ...555.... ...5b5.... ...555.... .......... .......... .......... ..........
  layer 1
kind picked
  pixels ********** *........* *........* *........* *........* *........* *........* *........* *........* **********
  layer 2
  has colour=15
kind cursor
  pixels 99......99 9........9 .......... .......... .......... .......... .......... .......... 9........9 99......99
  layer 3
  on press if at(me, pot): brush = at(me, pot).look; picked.x = x; picked.y = y
  else if at(me, roller): dx = at(me, roller).fx; dy = at(me, roller).fy; send(roll)
  else if at(me, wheel): dx = at(me, wheel).fx; dy = at(me, wheel).fy; send(shift)
  else if at(me, flipper): dx = at(me, flipper).fx; dy = at(me, flipper).fy; send(reverse)
  else if at(me, badge): reach = at(me, badge).look; send(toggle)
  else if at(me, tile) and (charge or not charges): charge -= charges > 0; send(touch)
  on touch: at(me, tile).look = brush
  on key up down left right: move(dx, dy)
  on key interact: send(press)
game
on tick if all(at(t, tile).look == t.look for t in wanted): win
level
  set stage=1 stages=6
  limit 88
  origin 7 9
  place fence 6 9 w=1 h=50
  place fence 37 9 w=1 h=50
  place fence 7 8 w=30 h=1
  place fence 7 59 w=30 h=1
  place pot 7 49 look=0
  place pot 17 49 look=1
  place pot 27 49 look=2
  place tile 7 9 look=0
  place tile 17 9 look=0
  place tile 27 9 look=0
  place tile 7 19 look=0
  place tile 17 19 look=0
  place tile 27 19 look=0
  place tile 7 29 look=0
  place tile 17 29 look=0
  place tile 27 29 look=0
  place tile 7 39 look=0
  place tile 17 39 look=0
  place tile 27 39 look=0
  place wanted 7 9 look=1
  place wanted 17 9 look=0
  place wanted 27 9 look=0
  place wanted 7 19 look=1
  place wanted 17 19 look=0
  place wanted 27 19 look=0
  place wanted 7 29 look=0
  place wanted 17 29 look=2
  place wanted 27 29 look=1
  place wanted 7 39 look=0
  place wanted 17 39 look=2
  place wanted 27 39 look=0
  place picked 7 49 hidden=0
  place cursor 7 9
  backdrop 4444444444444444444444444444444444444444444444444444444444444444
  backdrop 4444444444444444444444444444444444444444444444444444444444444444
  backdrop 4444444444444444444444444444444444444444444444444444444444444444
  backdrop 4444444444444444444444444444444444444444444444444444444444444444
  backdrop 4444444444444444444444444444444444444444444444444444444444444444
  backdrop 4444444444444444444444444444444444444444444444444444444444444444
  backdrop 4444455555555555555555555555555555555554444444444444444444444444
  backdrop 4444544444444444444444444444444444444445444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 4444544444444444444444444444444444444445444444444444444444444444
  backdrop 4444455555555555555555555555555555555554444444444444444444444444
  backdrop 4444444444444444444444444444444444444444444444444444444444444444
  backdrop 4444444444444444444444444444444444444444444444444444444444444444
  set values=3 columns=3 rows=4
  place plate 46 15 w=15 h=19 colour=5
  place plate 47 16 w=13 h=17 colour=11
  place symbol 48 17 look=1
  place symbol 52 17 look=3
  place symbol 56 17 look=3
  place symbol 48 21 look=1
  place symbol 52 21 look=3
  place symbol 56 21 look=3
  place symbol 48 25 look=3
  place symbol 52 25 look=4
  place symbol 56 25 look=1
  place symbol 48 29 look=3
  place symbol 52 29 look=4
  place symbol 56 29 look=3
  place plate 48 37 w=11 h=5 colour=11
  place plate 53 39 w=1 h=1 colour=5
  place symbol 49 38 look=1
  place swatch 55 38 look=1
  place plate 48 42 w=11 h=5 colour=11
  place plate 53 44 w=1 h=1 colour=5
  place symbol 49 43 look=3
  place swatch 55 43 look=0
  place plate 48 47 w=11 h=5 colour=11
  place plate 53 49 w=1 h=1 colour=5
  place symbol 49 48 look=4
  place swatch 55 48 look=2
level
  set stage=2 stages=6
  limit 96
  origin 7 9
  place fence 6 9 w=1 h=50
  place fence 37 9 w=1 h=50
  place fence 7 8 w=30 h=1
  place fence 7 59 w=30 h=1
  place pot 7 49 look=0
  place pot 17 49 look=1
  place pot 27 49 look=2
  place tile 17 9 look=0
  place tile 27 9 look=0
  place tile 7 19 look=0
  place tile 17 19 look=0
  place tile 27 19 look=0
  place tile 7 29 look=0
  place tile 17 29 look=0
  place tile 27 29 look=0
  place tile 7 39 look=0
  place tile 17 39 look=0
  place wanted 17 9 look=0
  place wanted 27 9 look=1
  place wanted 7 19 look=1
  place wanted 17 19 look=0
  place wanted 27 19 look=2
  place wanted 7 29 look=1
  place wanted 17 29 look=1
  place wanted 27 29 look=0
  place wanted 7 39 look=0
  place wanted 17 39 look=2
  place picked 7 49 hidden=0
  place cursor 7 9
  backdrop 4444444444444444444444444444444444444444444444444444444444444444
  backdrop 4444444444444444444444444444444444444444444444444444444444444444
  backdrop 4444444444444444444444444444444444444444444444444444444444444444
  backdrop 4444444444444444444444444444444444444444444444444444444444444444
  backdrop 4444444444444444444444444444444444444444444444444444444444444444
  backdrop 4444444444444444444444444444444444444444444444444444444444444444
  backdrop 4444455555555555555555555555555555555554444444444444444444444444
  backdrop 4444544444444444444444444444444444444445444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 444454bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb45444444444444444444444444
  backdrop 4444544444444444444444444444444444444445444444444444444444444444
  backdrop 4444455555555555555555555555555555555554444444444444444444444444
  backdrop 4444444444444444444444444444444444444444444444444444444444444444
  backdrop 4444444444444444444444444444444444444444444444444444444444444444
  set values=3 columns=3 rows=4
  place plate 46 15 w=15 h=19 colour=5
  place plate 47 16 w=13 h=17 colour=11
  place symbol 52 17 look=2
  place symbol 56 17 look=3
  place symbol 48 21 look=3
  place symbol 52 21 look=2
  place symbol 56 21 look=0
  place symbol 48 25 look=3
  place symbol 52 25 look=3
  place symbol 56 25 look=2
  place symbol 48 29 look=2
  place symbol 52 29 look=0
  place plate 48 37 w=11 h=5 colour=11
  place plate 53 39 w=1 h=1 colour=5
  place symbol 49 38 look=0
  place swatch 55 38 look=2
  place plate 48 42 w=11 h=5 colour=11
  place plate 53 44 w=1 h=1 colour=5
  place symbol 49 43 look=2
  place swatch 55 43 look=0
  place plate 48 47 w=11 h=5 colour=11
  place plate 53 49 w=1 h=1 colour=5
  place symbol 49 48 look=3
  place swatch 55 48 look=1
level
  set stage=3 stages=6
  limit 80
  origin 12 19
  place fence 1 9 w=1 h=50
  place fence 42 9 w=1 h=50
  place fence 2 8 w=40 h=1
  place fence 2 59 w=40 h=1
  place pot 12 49 look=0
  place pot 22 49 look=1
  place pot 32 49 look=2
  place flipper 22 9 look=0 turns=2
  place flipper 2 39 look=0 turns=1
  place tile 12 19 look=0
  place tile 22 19 look=1
  place tile 32 19 look=1
  place tile 12 29 look=1
  place tile 22 29 look=0
  place tile 32 29 look=2
  place tile 12 39 look=0
  place tile 22 39 look=2
  place tile 32 39 look=2
  place wanted 12 19 look=1
  place wanted 22 19 look=2
  place wanted 32 19 look=1
  place wanted 12 29 look=1
  place wanted 22 29 look=1
  place wanted 32 29 look=1
  place wanted 12 39 look=1
  place wanted 22 39 look=1
  place wanted 32 39 look=0
  place picked 12 49 hidden=0
  place cursor 12 19
  backdrop 4444444444444444444444444444444444444444444444444444444444444444
  backdrop 4444444444444444444444444444444444444444444444444444444444444444
  backdrop 4444444444444444444444444444444444444444444444444444444444444444
  backdrop 4444444444444444444444444444444444444444444444444444444444444444
  backdrop 4444444444444444444444444444444444444444444444444444444444444444
  backdrop 4444444444444444444444444444444444444444444444444444444444444444
  backdrop 5555555555555555555555555555555555555555555544444444444444444444
  backdrop 4444444444444444444444444444444444444444444454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4444444444444444444444444444444444444444444454444444444444444444
  backdrop 5555555555555555555555555555555555555555555544444444444444444444
  backdrop 4444444444444444444444444444444444444444444444444444444444444444
  backdrop 4444444444444444444444444444444444444444444444444444444444444444
  set values=3 columns=3 rows=3
  place plate 46 17 w=15 h=15 colour=5
  place plate 47 18 w=13 h=13 colour=11
  place symbol 48 19 look=1
  place symbol 52 19 look=2
  place symbol 56 19 look=1
  place symbol 48 23 look=1
  place symbol 52 23 look=1
  place symbol 56 23 look=1
  place symbol 48 27 look=1
  place symbol 52 27 look=1
  place symbol 56 27 look=3
  place plate 48 35 w=11 h=5 colour=11
  place plate 53 37 w=1 h=1 colour=5
  place symbol 49 36 look=2
  place swatch 55 36 look=2
  place plate 48 40 w=11 h=5 colour=11
  place plate 53 42 w=1 h=1 colour=5
  place symbol 49 41 look=1
  place swatch 55 41 look=1
  place plate 48 45 w=11 h=5 colour=11
  place plate 53 47 w=1 h=1 colour=5
  place symbol 49 46 look=3
  place swatch 55 46 look=0
level
  set stage=4 stages=6
  limit 96
  origin 12 19
  place fence 1 9 w=1 h=50
  place fence 42 9 w=1 h=50
  place fence 2 8 w=40 h=1
  place fence 2 59 w=40 h=1
  place pot 12 49 look=0
  place pot 22 49 look=1
  place pot 32 49 look=2
  place wheel 32 9 look=0 turns=2
  place wheel 2 19 look=0 turns=1
  place wheel 12 9 look=0 turns=2
  place tile 12 19 look=1
  place tile 22 19 look=0
  place tile 32 19 look=1
  place tile 12 29 look=2
  place tile 22 29 look=1
  place tile 32 29 look=0
  place tile 12 39 look=0
  place tile 22 39 look=2
  place tile 32 39 look=2
  place wanted 12 19 look=1
  place wanted 22 19 look=1
  place wanted 32 19 look=2
  place wanted 12 29 look=1
  place wanted 22 29 look=2
  place wanted 32 29 look=1
  place wanted 12 39 look=2
  place wanted 22 39 look=2
  place wanted 32 39 look=1
  place picked 12 49 hidden=0
  place cursor 12 19
  backdrop 4444444444444444444444444444444444444444444444444444444444444444
  backdrop 4444444444444444444444444444444444444444444444444444444444444444
  backdrop 4444444444444444444444444444444444444444444444444444444444444444
  backdrop 4444444444444444444444444444444444444444444444444444444444444444
  backdrop 4444444444444444444444444444444444444444444444444444444444444444
  backdrop 4444444444444444444444444444444444444444444444444444444444444444
  backdrop 5555555555555555555555555555555555555555555544444444444444444444
  backdrop 4444444444444444444444444444444444444444444454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4444444444444444444444444444444444444444444454444444444444444444
  backdrop 5555555555555555555555555555555555555555555544444444444444444444
  backdrop 4444444444444444444444444444444444444444444444444444444444444444
  backdrop 4444444444444444444444444444444444444444444444444444444444444444
  set values=3 columns=3 rows=3
  place plate 46 17 w=15 h=15 colour=5
  place plate 47 18 w=13 h=13 colour=11
  place symbol 48 19 look=1
  place symbol 52 19 look=1
  place symbol 56 19 look=3
  place symbol 48 23 look=1
  place symbol 52 23 look=3
  place symbol 56 23 look=1
  place symbol 48 27 look=3
  place symbol 52 27 look=3
  place symbol 56 27 look=1
  place plate 48 35 w=11 h=5 colour=11
  place plate 53 37 w=1 h=1 colour=5
  place symbol 49 36 look=1
  place swatch 55 36 look=1
  place plate 48 40 w=11 h=5 colour=11
  place plate 53 42 w=1 h=1 colour=5
  place symbol 49 41 look=0
  place swatch 55 41 look=0
  place plate 48 45 w=11 h=5 colour=11
  place plate 53 47 w=1 h=1 colour=5
  place symbol 49 46 look=3
  place swatch 55 46 look=2
level
  set stage=5 stages=6
  limit 72
  origin 12 19
  place fence 1 9 w=1 h=50
  place fence 42 9 w=1 h=50
  place fence 2 8 w=40 h=1
  place fence 2 59 w=40 h=1
  place pot 12 49 look=0
  place pot 22 49 look=1
  place pot 32 49 look=2
  place wheel 2 39 look=0 turns=1
  place flipper 32 9 look=0 turns=2
  place wheel 22 9 look=0 turns=2
  place flipper 2 29 look=0 turns=1
  place wheel 12 9 look=0 turns=2
  place tile 12 19 look=0
  place tile 22 19 look=2
  place tile 32 19 look=0
  place tile 12 29 look=2
  place tile 22 29 look=1
  place tile 32 29 look=2
  place tile 12 39 look=1
  place tile 22 39 look=1
  place tile 32 39 look=0
  place wanted 12 19 look=1
  place wanted 22 19 look=2
  place wanted 32 19 look=2
  place wanted 12 29 look=2
  place wanted 22 29 look=1
  place wanted 32 29 look=2
  place wanted 12 39 look=2
  place wanted 22 39 look=2
  place wanted 32 39 look=2
  place picked 12 49 hidden=0
  place cursor 12 19
  backdrop 4444444444444444444444444444444444444444444444444444444444444444
  backdrop 4444444444444444444444444444444444444444444444444444444444444444
  backdrop 4444444444444444444444444444444444444444444444444444444444444444
  backdrop 4444444444444444444444444444444444444444444444444444444444444444
  backdrop 4444444444444444444444444444444444444444444444444444444444444444
  backdrop 4444444444444444444444444444444444444444444444444444444444444444
  backdrop 5555555555555555555555555555555555555555555544444444444444444444
  backdrop 4444444444444444444444444444444444444444444454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4444444444444444444444444444444444444444444454444444444444444444
  backdrop 5555555555555555555555555555555555555555555544444444444444444444
  backdrop 4444444444444444444444444444444444444444444444444444444444444444
  backdrop 4444444444444444444444444444444444444444444444444444444444444444
  set values=3 columns=3 rows=3
  place plate 46 17 w=15 h=15 colour=5
  place plate 47 18 w=13 h=13 colour=11
  place symbol 48 19 look=0
  place symbol 52 19 look=1
  place symbol 56 19 look=1
  place symbol 48 23 look=1
  place symbol 52 23 look=0
  place symbol 56 23 look=1
  place symbol 48 27 look=1
  place symbol 52 27 look=1
  place symbol 56 27 look=1
  place plate 48 35 w=11 h=5 colour=11
  place plate 53 37 w=1 h=1 colour=5
  place symbol 49 36 look=2
  place swatch 55 36 look=0
  place plate 48 40 w=11 h=5 colour=11
  place plate 53 42 w=1 h=1 colour=5
  place symbol 49 41 look=0
  place swatch 55 41 look=1
  place plate 48 45 w=11 h=5 colour=11
  place plate 53 47 w=1 h=1 colour=5
  place symbol 49 46 look=1
  place swatch 55 46 look=2
level
  set stage=6 stages=6
  limit 80
  origin 12 19
  place fence 1 9 w=1 h=50
  place fence 42 9 w=1 h=50
  place fence 2 8 w=40 h=1
  place fence 2 59 w=40 h=1
  place pot 12 49 look=0
  place pot 22 49 look=1
  place pot 32 49 look=2
  place wheel 12 9 look=0 turns=2
  place flipper 2 19 look=0 turns=1
  place wheel 32 9 look=0 turns=2
  place flipper 2 29 look=0 turns=1
  place wheel 22 9 look=0 turns=2
  place tile 12 19 look=1
  place tile 22 19 look=1
  place tile 32 19 look=0
  place tile 12 29 look=2
  place tile 22 29 look=0
  place tile 32 29 look=1
  place tile 12 39 look=0
  place tile 22 39 look=2
  place tile 32 39 look=2
  place wanted 12 19 look=2
  place wanted 22 19 look=1
  place wanted 32 19 look=2
  place wanted 12 29 look=1
  place wanted 22 29 look=1
  place wanted 32 29 look=1
  place wanted 12 39 look=2
  place wanted 22 39 look=1
  place wanted 32 39 look=2
  place picked 12 49 hidden=0
  place cursor 12 19
  backdrop 4444444444444444444444444444444444444444444444444444444444444444
  backdrop 4444444444444444444444444444444444444444444444444444444444444444
  backdrop 4444444444444444444444444444444444444444444444444444444444444444
  backdrop 4444444444444444444444444444444444444444444444444444444444444444
  backdrop 4444444444444444444444444444444444444444444444444444444444444444
  backdrop 4444444444444444444444444444444444444444444444444444444444444444
  backdrop 5555555555555555555555555555555555555555555544444444444444444444
  backdrop 4444444444444444444444444444444444444444444454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb454444444444444444444
  backdrop 4444444444444444444444444444444444444444444454444444444444444444
  backdrop 5555555555555555555555555555555555555555555544444444444444444444
  backdrop 4444444444444444444444444444444444444444444444444444444444444444
  backdrop 4444444444444444444444444444444444444444444444444444444444444444
  set values=3 columns=3 rows=3
  place plate 46 17 w=15 h=15 colour=5
  place plate 47 18 w=13 h=13 colour=11
  place symbol 48 19 look=3
  place symbol 52 19 look=2
  place symbol 56 19 look=3
  place symbol 48 23 look=2
  place symbol 52 23 look=2
  place symbol 56 23 look=2
  place symbol 48 27 look=3
  place symbol 52 27 look=2
  place symbol 56 27 look=3
  place plate 48 35 w=11 h=5 colour=11
  place plate 53 37 w=1 h=1 colour=5
  place symbol 49 36 look=2
  place swatch 55 36 look=1
  place plate 48 40 w=11 h=5 colour=11
  place plate 53 42 w=1 h=1 colour=5
  place symbol 49 41 look=4
  place swatch 55 41 look=0
  place plate 48 45 w=11 h=5 colour=11
  place plate 53 47 w=1 h=1 colour=5
  place symbol 49 46 look=3
  place swatch 55 46 look=2
"""
