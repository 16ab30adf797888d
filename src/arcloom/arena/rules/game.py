"""A game that has been read, and can be played."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from arcloom.arena.rules.drawing import between, draw, view_corner
from arcloom.arena.rules.levels import Sketch, level_on
from arcloom.arena.rules.model import KIND, Level, Mask, Rulebook, State
from arcloom.arena.rules.turn import Turn
from arcloom.arena.types import CLICK, SIZE, Action, Board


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
