"""The boards of one level, seen or imagined, and the actions that lead between them."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from agents.explorer.motion import Bodies
from agents.explorer.novelty import Layout, Novelty
from agents.explorer.scene import Scene, scene_of
from arena.types import Action, Board
from vision.cells import Cells
from vision.percept import Percept
from vision.things import Layers, Thing

if TYPE_CHECKING:
    from agents.explorer.mechanics import Option

RARE = 400
# Imagined boards are forgotten beyond this many, which bounds memory.
MAX_IMAGINED = 6_000
SPLIT = True


@dataclass(eq=False, slots=True)
class Edge:
    """What an action last did on a board. `to` is None where it killed."""

    to: "Node | None"
    tries: int = 0
    refill: int = 0
    """The actions left afterwards, if it topped the timer up."""


@dataclass(eq=False, slots=True)
class Node:
    """`board` is None while it has only been imagined."""

    scene: Scene
    layouts: list[Layout]
    mode: frozenset[int]
    under: Layers = ()
    """What the bodies on it hide."""
    bodies: Bodies = field(default_factory=list)
    things: tuple[Thing, ...] = ()
    board: Board | None = None
    twins: "dict[Scene, Node] | None" = None
    """Where one board stands for several states: a node for each board that leads to it."""
    edges: dict[Action, Edge] = field(default_factory=dict)
    options: list["Option"] = field(default_factory=list)
    ways: list[tuple[Action, "Node", int]] = field(default_factory=list)
    """Where one can go from here, by seen or forecast steps, each with its refill."""
    version: int = -1
    """Of the mechanics that `options` came from."""
    bounds: dict[Hashable, float] = field(default_factory=dict)
    """The value of its best option for each goal, when last worked out. Values mostly fall."""
    gaps: dict[Hashable, float] = field(default_factory=dict)

    def link(self) -> None:
        self.ways = [
            (action, edge.to, edge.refill, None)
            for action, edge in self.edges.items()
            if edge.to and edge.to is not self
        ]
        self.ways += [
            (option.action, option.after, option.tallies[-1].refill, option.tallies[0])
            for option in self.options
            if option.after and option.trusted
        ]


class Atlas:
    def __init__(self, percept: Percept) -> None:
        self.hidden = percept.bar_cells
        opening = scene_of(percept.board, self.hidden)
        self.novelty = Novelty(opening)
        self.seen: list[Node] = []
        self._nodes: dict[Scene, Node] = {}
        sizes = enumerate(cells.bit_count() for cells in opening)
        self._rare = [(colour, size) for colour, size in sizes if size < RARE]
        self.start = self.visit(opening, percept)

    def has_seen(self, scene: Scene) -> bool:
        node = self._nodes.get(scene)
        return node is not None and node.board is not None

    def node(self, scene: Scene, source: Node | None = None) -> Node:
        """The node that `scene` stands for when it follows `source`."""
        node = self._nodes.get(scene)
        if node is None:
            node = self._nodes[scene] = Node(scene, self.novelty.layouts(scene), self.mode(scene))
        elif node.twins is not None and source:
            if source.scene == scene:
                return source
            if source.scene not in node.twins:
                node.twins[source.scene] = Node(scene, node.layouts, node.mode)
            return node.twins[source.scene]
        return node

    def visit(
        self, scene: Scene, percept: Percept, source: Node | None = None, under: Layers = ()
    ) -> Node:
        node = self.node(scene, source)
        if node.board is None:
            node.board, node.things, node.under = percept.board, percept.things, under
            node.version = -1
            self.seen.append(node)
        self.novelty.visit(node.layouts)
        if len(self._nodes) > len(self.seen) + MAX_IMAGINED:
            self._forget_imagined()
        return node

    def split(self, node: Node) -> None:
        """An action did two things on this board, so from now on the way here counts too."""
        if self._nodes[node.scene].twins is not None or not SPLIT:
            return
        node.twins = {}
        for source in list(self.seen):
            for edge in source.edges.values():
                if edge.to is node and source is not node:
                    edge.to = self.node(node.scene, source)
                    edge.to.bodies, edge.to.under = node.bodies, node.under
                    source.link()

    def mode(self, scene: Scene) -> frozenset[int]:
        """The rare colours of which there is more than at the start, as when something is lit."""
        return frozenset([c for c, size in self._rare if scene[c].bit_count() > size])

    def hide(self, hidden: Cells) -> dict[Node, Node]:
        """A status bar was found, so some boards are one now. Says which node each became."""
        self._forget_imagined()
        self.hidden, self._nodes, merged = hidden, {}, {}
        for node in self.seen:
            node.scene, node.twins = tuple(cells & ~hidden for cells in node.scene), None
            merged[node] = self._nodes.setdefault(node.scene, node)
            merged[node].edges |= node.edges
        self.start, self.seen = merged[self.start], list(self._nodes.values())
        self.novelty = Novelty(self.start.scene)
        for node in self.seen:
            node.layouts = self.novelty.layouts(node.scene)
            self.novelty.visit(node.layouts)
            node.edges = {a: e for a, e in node.edges.items() if not e.to or e.to in merged}
            for edge in node.edges.values():
                edge.to = edge.to and merged[edge.to]
            node.link()
        return merged

    def _forget_imagined(self) -> None:
        self._nodes = {scene: n for scene, n in self._nodes.items() if n.board is not None}
        self.novelty.forget_unvisited()
        for node in self.seen:
            node.options, node.version = [], -1
            node.link()
