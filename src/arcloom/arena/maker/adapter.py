"""Plays a text of rules in the official toolkit. Every made game's file ends with this."""

from typing import Any

import arcengine

from arcloom.arena.rules.parser import parse
from arcloom.arena.types import Action, Board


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
