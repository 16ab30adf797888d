"""The boards of one level, seen or imagined, and the actions that lead between them."""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from agents.explorer.motion import Bodies
from agents.explorer.scene import Scene, scene_of
from arena.types import Action, Board
from vision.cells import Cells
from vision.things import Layers, Thing

if TYPE_CHECKING:
    from agents.explorer.mechanics import Option

# Imagined boards are forgotten beyond this many, which bounds memory.
RARE = 400
MAX_IMAGINED = 6_000


@dataclass(slots=True)
class Count:
    visits: int = 0


@dataclass(eq=False, slots=True)
class Edge:
    """What an action last did on a board. `to` is None where it killed."""

    to: "Node | None"
    tries: int = 0
    misses: int = 0
    """How often it led elsewhere than the time before: a sign of hidden state."""
    refill: int = 0
    """The actions left afterwards, if it topped the timer up."""


@dataclass(eq=False, slots=True)
class Node:
    """`board` is None while it has only been imagined."""

    scene: Scene
    under: Layers
    """What the bodies on it hide."""
    layouts: list[Count]
    things: tuple[Thing, ...] = ()
    board: Board | None = None
    bodies: Bodies = field(default_factory=list)
    edges: dict[Action, Edge] = field(default_factory=dict)
    options: list["Option"] = field(default_factory=list)
    ways: list[tuple[Action, "Node", int]] = field(default_factory=list)
    """Where one can go from here, by seen or forecast steps, each with its refill."""
    version: int = -1
    """Of the mechanics that `options` came from."""
    bounds: dict[Hashable, float] = field(default_factory=dict)
    """The value of its best option for each goal, when last worked out. Values mostly fall."""
    gaps: dict[Hashable, float] = field(default_factory=dict)

    @property
    def novelty(self) -> float:
        """High where some colours are laid out in a way that has seldom been visited."""
        return sum([(1 + count.visits) ** -0.5 for count in self.layouts])

    def link(self) -> None:
        self.ways = [
            (action, edge.to, edge.refill)
            for action, edge in self.edges.items()
            if edge.to and edge.to is not self and 2 * edge.misses <= edge.tries + 1
        ]
        self.ways += [
            (option.action, option.after, 0)
            for option in self.options
            if option.after and option.trusted and option.action not in self.edges
        ]


class Atlas:
    def __init__(self, board: Board, things: tuple[Thing, ...], hidden: Cells) -> None:
        self.hidden = hidden
        self._nodes: dict[Scene, Node] = {}
        self._layouts: dict[tuple[int, Cells], Count] = defaultdict(Count)
        self._imagined = 0
        self._opening = scene_of(board, hidden)
        self._ever = list(self._opening)
        sizes = enumerate(cells.bit_count() for cells in self._opening)
        self._rare = [(colour, size) for colour, size in sizes if size < RARE]
        self.start = self.visit(self._opening, board, things, ())

    def find(self, scene: Scene) -> Node | None:
        """The node of a board that has really been seen."""
        node = self._nodes.get(scene)
        return node if node and node.board is not None else None

    def imagine(self, scene: Scene, under: Layers, things: tuple[Thing, ...]) -> Node:
        node = self._nodes.get(scene)
        if node is None:
            node = self._nodes[scene] = Node(scene, under, self._layouts_of(scene), things)
            self._imagined += 1
        return node

    def visit(self, scene: Scene, board: Board, things: tuple[Thing, ...], under: Layers) -> Node:
        node = self.imagine(scene, under, things)
        if node.board is None:
            node.board, node.things, node.under, node.version = board, things, under, -1
            node.bounds.clear()
            self._imagined -= 1
            self._ever = [ever | cells for ever, cells in zip(self._ever, scene, strict=True)]
        for count in node.layouts:
            count.visits += 1
        if self._imagined > MAX_IMAGINED:
            self._forget_imagined()
        return node

    def seen(self) -> list[Node]:
        return [node for node in self._nodes.values() if node.board is not None]

    def mode(self, scene: Scene) -> frozenset[int]:
        """The rare colours of which there is more than at the start, as when something is lit."""
        return frozenset([c for c, size in self._rare if scene[c].bit_count() > size])

    def breaks_ground(self, scene: Scene) -> bool:
        """Whether some cell has a colour that it never had before."""
        return any(cells & ever != cells for ever, cells in zip(self._ever, scene, strict=True))

    def hide(self, hidden: Cells) -> None:
        """Perception has changed its mind about the status bars, so some boards are one now."""
        self._forget_imagined()
        old, self._nodes, self.hidden = list(self._nodes.values()), {}, hidden
        merged = {}
        for node in old:
            assert node.board is not None
            node.scene = scene_of(node.board, hidden)
            merged[node] = self._nodes.setdefault(node.scene, node)
            merged[node].edges |= node.edges
        self.start = merged[self.start]
        self._opening = self.start.scene
        for node in self._nodes.values():
            node.layouts = self._layouts_of(node.scene)
            for edge in node.edges.values():
                edge.to = edge.to and merged[edge.to]
            node.link()

    def _layouts_of(self, scene: Scene) -> list[Count]:
        return [self._layouts[layer] for layer in enumerate(scene) if layer[1]]

    def _forget_imagined(self) -> None:
        self._nodes = {scene: n for scene, n in self._nodes.items() if n.board is not None}
        self._layouts = defaultdict(Count, {k: c for k, c in self._layouts.items() if c.visits})
        self._imagined = 0
        for node in self._nodes.values():
            node.options, node.version = [], -1
            node.link()
