"""An action that hasn't been tried on a board, and how much trying it would teach."""

import math
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from agents.explorer.motion import Stride, arrived
from agents.explorer.repaints import Repaint
from agents.explorer.scene import Scene
from arena.types import Action
from vision.things import Thing

if TYPE_CHECKING:
    from agents.explorer.atlas import Node

VISIT = 0.25
UNFAMILIAR = 2.0
DEADLY = 0.02
BORED = 30
HOPE = 0.3


@dataclass(slots=True)
class Tally:
    """What came of an action in one sort of situation."""

    tries: int = 0
    news: float = 0.0
    """How much it showed that no hypothesis foresaw."""
    noops: int = 0
    deaths: int = 0
    held: int = 0
    """How often its forecast held, at least for the bodies."""
    refill: int = 0
    """The actions that were left after it, if it topped the timer up."""
    step: int = 0


@dataclass(eq=False, slots=True)
class Option:
    """`control` is the key, or the very thing that is clicked."""

    action: Action
    thing: Thing | None
    control: Hashable
    prior: float
    """The chance of news, before any tally."""
    tallies: list[Tally] = field(default_factory=list)
    """From the broadest situation to the narrowest."""
    strides: list[Stride] = field(default_factory=list)
    repaint: Repaint | None = None
    after: "Node | None" = None
    """The board that it leads to, if it does what the hypotheses say or hope."""
    trusted: bool = False
    """Whether plans may pass through it untried."""

    def moved_as_forecast(self, after: Scene) -> bool:
        going = [stride for stride in self.strides if stride.passes is not False]
        return bool(going) and arrived(going[0], after)

    def belief(self) -> float:
        """The chance that it leads to `after`."""
        belief = 1.0
        for tally in self.tallies:
            belief = (tally.held + belief) / (tally.tries + 1)
        return belief

    def worth(self) -> float:
        """On a log scale. Each tally refines the estimate of the broader one before it."""
        chance = self.prior
        for tally in self.tallies:
            if tally.tries:
                chance = (tally.news + chance) / (tally.tries + 1)
        if not tally.tries:
            tries = max([t.tries for t in self.tallies[1:]]) if self.thing else 2
            chance += HOPE * self.prior / (1 + tries)
        worth = chance * (1 + UNFAMILIAR / (1 + tally.tries))
        if self.trusted and self.after and self.after.board is None:
            worth += VISIT * self.belief() / (1 + tally.tries / BORED)
        return math.log(worth * (DEADLY if tally.deaths > tally.tries / 2 else 1) + 1e-9)
