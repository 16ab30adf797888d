"""A text of rules, in the form that the checker and the search take."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from arcloom.arena.rules import Game, RuleError, parse
from arcloom.arena.rules.drawing import Owners, draw
from arcloom.arena.rules.model import HIDDEN, ID, KIND, MAX_ACTORS, Level, State, W, X, Y
from arcloom.arena.rules.words import lines_of
from arcloom.arena.types import CLICK, SIZE, UNDO, Action
from arcloom.worlds.rule_model.clicks import Clicks
from arcloom.worlds.sandbox.inside.checker import Drawings
from arcloom.worlds.sandbox.inside.grids import ANY
from arcloom.worlds.sandbox.inside.limits import MAX_SOURCE
from arcloom.worlds.sandbox.inside.moments import Grid, Key, Moment
from arcloom.worlds.sandbox.inside.rules import Ending

GUIDE = "to_go"
"""A counter of this name is an estimate of the actions to a win."""
DRAWINGS = Drawings("the first drawing", "the drawing")


class Position:
    """A state in its level. It has no `__dict__`, so the search takes it as its own key."""

    __slots__ = ("_hash", "_key", "game", "level", "state")

    def __init__(self, game: Game, level: Level, state: State, names: set[str]) -> None:
        """Ids and the count of steps tell positions apart only if the rules' `names` have them.

        So a search doesn't try every order of equal crates.
        """
        self.game, self.level, self.state = game, level, state
        actors = state.actors if "id" in names else tuple(sorted(a[KIND:] for a in state.actors))
        self._key = actors, state.counters, "steps" in names and state.steps
        self._hash = hash(self._key)

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Position) and self._key == other._key

    def __repr__(self) -> str:
        """The counters, then the actors, rarest kinds first: a long one is cut short."""
        book, actors = self.game.book, self.state.actors
        counts = Counter(actor[KIND] for actor in actors)
        parts = [f"{n}={v}" for n, v in zip(book.counters, self.state.counters, strict=True)]
        for actor in sorted(actors, key=lambda actor: counts[actor[KIND]]):
            kind = book.numbered[actor[KIND]]
            usual = book.actor(kind, actor[ID], actor[X], actor[Y], {})
            values = zip(book.properties, actor, usual, strict=True)
            own = "".join(f" {name}={value}" for name, value, plain in values if value != plain)
            parts.append(f"{kind.name} {actor[X]},{actor[Y]}{own}")
        return "; ".join(parts) or "no actors"


class RuleModel:
    def __init__(self, source: str, from_level: int = 1) -> None:
        """RuleError if the text has a mistake. Levels before `from_level` are passed over."""
        if len(source) > MAX_SOURCE:
            raise RuleError(f"a world model holds at most {MAX_SOURCE:,} characters")
        self.source, self.from_level = source, from_level
        self.game = parse(source)
        book = self.game.book
        self.lines = {b.line for rules in book.rules.values() for r in rules for b in r.branches}
        """Those that hold a rule."""
        self.fired: list[int] = []
        """The lines that ran in the last call of `step`, once for each time."""
        self.tested: set[int] = set()
        """The lines that have fired in a step that was played, and came out right."""
        self.doubted: set[int] = set()
        """An action that fires one of these lines is UNKNOWN."""
        self.first: Position | None = None
        """What the last call of `start` read."""
        self.distance: Callable[[Any], float] | None = None
        if GUIDE in book.counters:
            index = list(book.counters).index(GUIDE)
            self.distance = lambda position: position.state.counters[index]
        rules = " ".join(line.rest for line in lines_of(source) if line.word in ("on", "else"))
        self._names = set(re.findall(r"\w+", rules))
        self._clicks = Clicks(book, anywhere=bool(self._names & {"click_x", "click_y"}))
        self._compared = self.game.compared()

    def start(self, moment: Moment) -> Position | Ending:
        """From the text's own map, if it draws one for this level, and else from the board."""
        if moment.level < self.from_level:
            return Ending.UNKNOWN
        game, number = self.game, moment.level - 1
        sketch = game.sketches[number] if number < len(game.sketches) else None
        if sketch and (sketch.rows or sketch.backdrop) and moment.restarted:
            level = game.levels[number]
        else:
            level = game.level_on(moment.board.astype(np.uint8), number)
        self.first = Position(game, level, level.start, self._names)
        return self.first

    def step(self, state: Position, action: Key) -> Position | Ending:
        played = Action(action) if isinstance(action, int) else Action(CLICK, *action)
        self.fired = []
        if played.id not in self.game.book.actions:
            return Ending.UNKNOWN
        outcome = self.game.step(state.level, state.state, played, animate=False)
        self.fired = [line for line, _ in outcome.fired]
        if not self.doubted.isdisjoint(self.fired):
            return Ending.UNKNOWN
        if outcome.won or outcome.lost:
            return Ending.WIN if outcome.won else Ending.DEAD
        return Position(self.game, state.level, outcome.state, self._names)

    def render(self, state: Position) -> Grid:
        drawn = self.game.render(state.level, state.state).astype(np.int64)
        return np.where(self._compared, drawn, ANY)

    def actions(self, state: Position, available: list[int]) -> list[Key]:
        listed = self.game.book.actions
        keys = [n for n in available if n != CLICK and (n != UNDO or n in listed)]
        clicks = CLICK in available and CLICK in listed
        return [*keys, *(self._clicks.worth_trying(state.level, state.state) if clicks else ())]

    def with_unseen(self, read: Position, believed: Position) -> Position:
        """`read` from a board, with what no board shows: the counters, and what actors cover."""
        shown = set(np.unique(self._owners(believed)).tolist())
        found = {actor[KIND:W] for actor in read.state.actors}
        covered = [
            actor
            for actor in believed.state.actors
            if not (actor[ID] in shown or actor[HIDDEN] or actor[KIND:W] in found)
        ]
        actors = sorted([*covered, *read.state.actors], key=lambda actor: actor[KIND])[:MAX_ACTORS]
        numbered = tuple((number, *actor[KIND:]) for number, actor in enumerate(actors, 1))
        state = replace(believed.state, actors=numbered)
        beneath = believed.level.backdrop[:SIZE, :SIZE]
        backdrop = np.where(self._owners(read) > 0, beneath, read.level.backdrop[:SIZE, :SIZE])
        return Position(self.game, replace(read.level, backdrop=backdrop), state, self._names)

    def _owners(self, position: Position) -> Owners:
        owners = np.zeros((SIZE, SIZE), np.int32)
        draw(self.game.book, position.level, position.state, owners)
        return owners

    def census(self) -> str:
        """What `start` last found, such as `hero 1, crate 3, key 0`."""
        if self.first is None:
            return ""
        counts = Counter(actor[KIND] for actor in self.first.state.actors)
        kinds = [kind for kind in self.game.book.numbered if "fixed" not in kind.flags]
        return ", ".join(f"{kind.name} {counts[kind.number]}" for kind in kinds) or "none"
