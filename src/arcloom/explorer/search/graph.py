"""The boards of one level, seen or imagined, and the actions that lead between them."""

from arcloom.explorer.node import Node
from arcloom.explorer.novelty import Novelty
from arcloom.explorer.scene import Scene, scene_of
from arcloom.explorer.thresholds import MAX_IMAGINED, SCARCE_CELLS
from arcloom.vision.objects.cells import Cells
from arcloom.vision.objects.things import Layers
from arcloom.vision.percept import Percept


class BoardGraph:
    def __init__(self, opening: Percept, hidden: Cells) -> None:
        self.hidden = hidden
        """Every cell that has been a status bar on this level."""
        scene = scene_of(opening.board, hidden)
        self.novelty = Novelty(scene)
        self.seen: list[Node] = []
        self._nodes: dict[Scene, Node] = {}
        sizes = enumerate(cells.bit_count() for cells in scene)
        self._scarce = [(colour, size) for colour, size in sizes if size < SCARCE_CELLS]
        self.start = self.visit(scene, opening)

    @property
    def crowded(self) -> bool:
        return len(self._nodes) > len(self.seen) + MAX_IMAGINED

    def has_seen(self, scene: Scene) -> bool:
        return scene in self._nodes and self._nodes[scene].seen

    def node(self, scene: Scene, source: Node | None = None) -> Node:
        """The node that `scene` stands for when it follows `source`."""
        node = self._nodes.get(scene)
        if node is None:
            mode = frozenset([c for c, size in self._scarce if scene[c].bit_count() > size])
            node = self._nodes[scene] = Node(scene, self.novelty.layouts(scene), mode)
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
        if not node.seen:
            node.seen, node.things, node.under, node.version = True, percept.things, under, -1
            self.seen.append(node)
        self.novelty.visit(node.layouts)
        return node

    def split(self, node: Node) -> None:
        """An action did two things on this board, so from now on the way here counts too."""
        if self._nodes.setdefault(node.scene, node).twins is not None:
            return
        node.twins = {}
        for source in self.seen:
            for edge in source.edges.values():
                if edge.to is node and source is not node:
                    edge.to = twin = self.node(node.scene, source)
                    twin.bodies, twin.under = node.bodies, node.under
                    source.link()

    def hide(self, hidden: Cells) -> dict[Node, Node]:
        """A status bar was found, so some boards are one now. Says which node each became."""
        self.forget_imagined()
        self.hidden |= hidden
        self._nodes, merged = {}, {}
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

    def forget_imagined(self) -> None:
        self._nodes = {scene: node for scene, node in self._nodes.items() if node.seen}
        self.novelty.forget_unvisited()
        for node in self.seen:
            node.candidates, node.version = [], -1
            node.link()
