"""What the families of games have in common. A family's mechanics can share one level."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from random import Random
from typing import ClassVar

from arcloom.arena.maker.search import wander
from arcloom.arena.maker.style import Style
from arcloom.arena.rules import Game, Level, parse
from arcloom.arena.rules.levels import build_level
from arcloom.arena.rules.model import VERSION
from arcloom.arena.rules.parser import parse_level
from arcloom.arena.types import Action


@dataclass(frozen=True)
class Draft:
    """A level's lines, and the shortest solution found."""

    lines: Sequence[str]
    solution: Sequence[Action]


class Family(ABC):
    """One game's rules, and a source of levels for it. The first mechanic is in every level."""

    CORES: ClassVar[tuple[str, ...]]
    EXTRAS: ClassVar[tuple[str, ...]]
    CLASHES: ClassVar[tuple[set[str], ...]] = ()  # No game has two from one of these.

    ease = 0  # Tries that have failed at this level. A family may then ask for less.

    def __init__(self, rng: Random, style: Style, mechanics: Sequence[str]) -> None:
        self.rng, self.style, self.mechanics = rng, style, mechanics

    @abstractmethod
    def rules(self) -> list[str]:
        """The text of the actions, kinds and rules. It is asked for once."""

    @abstractmethod
    def draft(self, number: int, mechanics: Sequence[str]) -> Draft | None:
        """A try at level `number`, counted from 0. None if it came to nothing."""

    @cached_property
    def text(self) -> str:
        rules = self.rules()
        head = [
            f"rules {VERSION}",
            f"background {self.style.wall}",
            "counter stage stages columns rows",
        ]
        return "\n".join([*head, *self.style.gauges, *rules])

    @cached_property
    def game(self) -> Game:
        return parse(self.text)

    def level(self, lines: Sequence[str]) -> Level:
        return build_level(self.game.book, parse_level(self.game, "\n".join(["level", *lines])))

    def won_by_chance(self, number: int, draft: Draft) -> bool:
        level = self.level([*draft.lines, f"limit {self.style.limit(len(draft.solution))}"])
        trials = self.chance_trials(number) // 2
        return any(outcome.won for outcome in wander(self.game, level, self.rng, trials))

    def chance_trials(self, number: int) -> int:
        """Random actions that must fail to win a level. Later levels are longer, and need fewer."""
        return (1600, 500)[number] if number < 2 else 150
