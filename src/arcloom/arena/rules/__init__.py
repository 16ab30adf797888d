"""A small language for writing games and describing them. docs/games.md describes it.

A made game carries these modules in its one file, joined end to end. So they import only numpy,
the standard library and `arena.types`, and no two of them define the same name.
"""

from arcloom.arena.rules.game import Game, Outcome
from arcloom.arena.rules.model import Level, RuleError, State
from arcloom.arena.rules.parser import parse

__all__ = ["Game", "Level", "Outcome", "RuleError", "State", "parse"]
