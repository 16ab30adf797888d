"""A board in the graph: the actions tried on it, and the candidates that are still untried."""

import math
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import NamedTuple

from arcloom.arena.types import Action
from arcloom.explorer.novelty import Layout
from arcloom.explorer.rules.bodies import Body
from arcloom.explorer.rules.repaints import Repaint
from arcloom.explorer.rules.shift import Stride
from arcloom.explorer.scene import Scene
from arcloom.explorer.thresholds import BORED, DEADLY, HOPE, UNFAMILIAR, VISIT
from arcloom.vision.objects.things import Layers, Thing


@dataclass(slots=True)
class Tally:
    """What came of an action in one sort of situation."""

    tries: int = 0
    surprise: float = 0.0
    """How much it showed that no hypothesis foresaw."""
    noops: int = 0
    deaths: int = 0
    held: int = 0
    """How often its forecast held, at least for the lead body."""
    refill: int = 0
    """The actions that were left after it, if it last topped the timer up."""
    step: int = 0


@dataclass(eq=False, slots=True)
class Candidate:
    action: Action
    thing: Thing | None
    control: Hashable
    """The key, or the very thing that is clicked."""
    prior: float
    """The chance of surprise, before any tally."""
    tallies: list[Tally] = field(default_factory=list)
    """From the broadest situation to the narrowest. Each refines the one before."""
    strides: list[Stride] = field(default_factory=list)
    repaint: Repaint | None = None
    after: "Node | None" = None
    """The board that it leads to, if it does what the hypotheses say or hope."""
    trusted: bool = False
    """Whether plans may pass through it untried."""

    @property
    def deadly(self) -> bool:
        last = self.tallies[-1]
        return 2 * last.deaths > last.tries

    def leads_to(self, scene: Scene) -> bool:
        return self.after is not None and self.after.scene == scene

    def moved_as_forecast(self, after: Scene) -> bool:
        lead = next((stride for stride in self.strides if stride.passes is not False), None)
        return lead is not None and lead.arrived(after)

    def count_detour(self, met: "Candidate") -> None:
        """A plan for this ended in `met`. That counts as a try, or mirages would lure for ever."""
        for tally in self.tallies:
            tally.tries += all(tally is not other for other in met.tallies)

    def belief(self) -> float:
        """The chance that it leads to `after`."""
        belief = 1.0
        for tally in self.tallies:
            belief = (tally.held + belief) / (tally.tries + 1)
        return 0.0 if self.deadly else belief

    def worth(self) -> float:
        """On a log scale."""
        chance = self.prior
        for tally in self.tallies:
            chance = (tally.surprise + chance) / (tally.tries + 1)
        tries = self.tallies[-1].tries
        if not tries:
            chance += HOPE * self.prior / (1 + self._disappointments())
        worth = chance * (1 + UNFAMILIAR / (1 + tries))
        if self.trusted and self.after and not self.after.seen:
            worth += VISIT * self.belief() / (1 + tries / BORED)
        return math.log(worth * DEADLY if tries and self.deadly else worth)

    def _disappointments(self) -> float:
        """Hope fades for clicks, of which there are many. The few keys each have a purpose."""
        if self.thing is None:
            return 2
        broadest, *others = self.tallies
        return broadest.noops / 4 + max([tally.tries for tally in others])


@dataclass(eq=False, slots=True)
class Edge:
    """What an action last did on a board. `to` is None where it killed."""

    to: "Node | None"
    refill: int = 0
    """The actions left afterwards, if it topped the timer up."""


class Link(NamedTuple):
    """A step that plans may take. One that is only forecast has the `record` of its kind."""

    action: Action
    to: "Node"
    refill: int
    record: Tally | None = None


@dataclass(eq=False, slots=True)
class Node:
    scene: Scene
    layouts: list[Layout]
    mode: frozenset[int]
    """The scarce colours of which there is more than at the start, as when something is lit."""
    seen: bool = False
    things: tuple[Thing, ...] = ()
    bodies: list[Body] | None = None
    under: Layers = ()
    """What the bodies hide."""
    twins: "dict[Scene, Node] | None" = None
    """Where one board stands for several states: a node for each board that leads to it."""
    edges: dict[Action, Edge] = field(default_factory=dict)
    candidates: list[Candidate] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    version: int = -1
    """Of the forecaster that `candidates` came from."""
    bounds: dict[Hashable, float] = field(default_factory=dict)
    """The value of its best candidate for each goal, when last worked out. Values mostly fall."""
    gaps: dict[Hashable, float] = field(default_factory=dict)

    def record(self, action: Action, edge: Edge) -> None:
        self.edges[action] = edge
        self.candidates = [candidate for candidate in self.candidates if candidate.action != action]
        self.link()

    def link(self) -> None:
        self.links = [
            Link(action, edge.to, edge.refill)
            for action, edge in self.edges.items()
            if edge.to and edge.to is not self
        ]
        self.links += [
            Link(
                candidate.action,
                candidate.after,
                candidate.tallies[-1].refill,
                candidate.tallies[0],
            )
            for candidate in self.candidates
            if candidate.trusted and candidate.after
        ]
