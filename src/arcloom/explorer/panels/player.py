"""Plays a level as a click puzzle, for as long as some guess at one stands."""

from arcloom.arena.types import CLICK
from arcloom.explorer.limits import Limits
from arcloom.explorer.panels.attempt import Attempt
from arcloom.explorer.panels.controls import Looks
from arcloom.explorer.panels.lattices import Puzzle, plain_puzzles, puzzles
from arcloom.explorer.thresholds import MAX_PUZZLES, PANEL_ACTIONS
from arcloom.runtime.gate import Move
from arcloom.vision.percept import Percept


class PanelPlayer:
    def __init__(self) -> None:
        self.looks = Looks()
        self.attempt: Attempt | None = None
        self.won: tuple[Puzzle, int] | None = None
        """The latest puzzle whose solution won a level, and the step."""

    def begin_level(self, opening: Percept) -> None:
        self._opening = self._last = opening
        clicks = CLICK in opening.step.observation.available
        self._puzzles = puzzles(opening)[:MAX_PUZZLES] if clicks else []
        self._looks_left = 0 if self._puzzles else MAX_PUZZLES
        """With no picture on the board, the first clicks that do something may show a panel."""
        self._actions = 0
        self._next_puzzle()

    def learn_win(self, percept: Percept) -> None:
        if self.attempt and self.attempt.solving:
            self.won = self.attempt.puzzle, percept.step.index

    def learn(self, percept: Percept) -> None:
        action = percept.step.action
        if (
            self._looks_left
            and action
            and action.x is not None
            and action.y is not None
            and not percept.noop
        ):
            self._puzzles = plain_puzzles(self._opening, percept, action.x, action.y)
            self._looks_left = 0 if self._puzzles else self._looks_left - 1
            self._next_puzzle()
        if self.attempt and not percept.died:
            self.attempt.learn(self._last, percept)
        self._last = percept
        if self.attempt and self.attempt.is_refuted:
            self._next_puzzle()

    def choose(self, limits: Limits) -> Move | None:
        while self.attempt and self._actions < PANEL_ACTIONS:
            if move := self.attempt.choose(limits):
                self._actions += 1
                return move
            self._next_puzzle()
        return None

    def _next_puzzle(self) -> None:
        puzzle = self._puzzles.pop(0) if self._puzzles else None
        self.attempt = puzzle and Attempt(puzzle, self._opening, self._last, self.looks)
