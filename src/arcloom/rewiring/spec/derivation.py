"""Outlines a StateGraph as a spec, which is what people are shown and what edits name."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from langgraph.runtime import Runtime

from arcloom import starter
from arcloom.arena.errors import UserError
from arcloom.rewiring.spec.checks import check_graph
from arcloom.rewiring.spec.loading import AnyGraph, Loader
from arcloom.rewiring.spec.references import (
    GIVEN,
    NO_FILE,
    read_text,
    reference_to,
    sources_for,
    split,
)
from arcloom.rewiring.spec.schema import (
    END,
    GOTO,
    Declared,
    Edge,
    GraphSpec,
    NodeSpec,
    is_reference,
    node_name,
)
from arcloom.rewiring.spec.versions import Version
from arcloom.runtime.abilities import does
from arcloom.runtime.context import Context
from arcloom.runtime.state import State
from arcloom.runtime.tools import default_tools
from arcloom.turns.guard import function_of

# The keys of a node's metadata that speak to arcloom, and are left out of traces.
SETTINGS = ("tools", "vetoes", "prompt_set")
# Any other is for traces, unless it is so like one of these that it was meant for us.
_MEANT_FOR_US = (*SETTINGS, "prompts", "prompt_files", "models", "perceiver")
ELSE = "else"


@dataclass(frozen=True)
class FirstOf:
    conditions: tuple[Callable[..., bool], ...]

    def __call__(self, state: State, runtime: Runtime[Context]) -> str:
        return next((holds.__name__ for holds in self.conditions if holds(state, runtime)), ELSE)


def first_of(*conditions: Callable[..., bool]) -> FirstOf:
    """A router that gives the name of the first condition that holds, or "else"."""
    return FirstOf(conditions)


def derived(source: str, known: Mapping[str, str] | None = None) -> GraphSpec:
    """Of a preset's name or a reference. `known` has its file's text, unless that is to be read."""
    sources = sources_for(GraphSpec(source=source, nodes={}, edges=()), known or {})
    loader = Loader()
    graph = loader.graph(source, sources)
    spec = outline(graph, source)
    asked = {key: v for node in graph.nodes.values() for key, v in (node.metadata or {}).items()}
    for key in asked.keys() - SETTINGS:
        if get_close_matches(str(key).lower(), _MEANT_FOR_US, cutoff=0.8):
            raise UserError(f"A node's metadata can set {', '.join(SETTINGS)}, but not {key!r}.")

    def named(given: object) -> str:
        """By its name in the graph's file, so that any process finds it."""
        if isinstance(given, str) or source in GIVEN:
            return given if isinstance(given, str) else reference_to(given)
        module = loader.module_of(source, sources)
        for name, value in vars(module).items():
            if value is given:
                return f"{module.__file__}:{name}"
        raise UserError(f"Give {given!r} a name of its own at the top level of {module.__file__}.")

    # A node of the user's may call the planner's nodes, or hold them in a subgraph.
    has_tools = spec.doing("proposes", "runs_proposal") or any(n.part for n in spec.nodes.values())
    path = split(source)[0] if is_reference(source) else source
    spec = spec.but(
        name="custom" if path == NO_FILE else Path(path).stem,
        tools=tuple(map(named, asked.get("tools", default_tools() if has_tools else ()))),
        vetoes=tuple(map(named, asked.get("vetoes", ()))),
        prompt_set=asked.get("prompt_set", ""),
    )
    check_graph(spec, sources)
    return spec


def outline(graph: AnyGraph, source: str) -> GraphSpec:
    """Its nodes and edges, as far as it declares them."""
    nodes = {}
    for name, node in graph.nodes.items():
        function = function_of(node.runnable) or node.runnable
        said = Declared.of(does(function))
        use = _listed_as(function, "graph.nodes")
        nodes[node_name(name)] = NodeSpec(use=use or source, part="" if use else name, does=said)
    if len(nodes) < len(graph.nodes):
        raise UserError(
            f"The nodes' names must differ in more than case: {', '.join(graph.nodes)}."
        )
    ways = {node_name(name): _edges(graph, name) for name in ("__start__", *graph.nodes)}
    is_hidden = nodes.keys() - {edge.target for edges in ways.values() for edge in edges}
    for name in nodes:
        if not ways[name] and nodes[name].part and is_hidden:  # Only its Command can lead to those.
            ways[name] = _routed(name, GOTO, _anywhere(graph, name), guessed=True)
        ways[name] = ways[name] or [Edge(source=name, target=END)]
    edges = tuple(edge for edges in ways.values() for edge in edges)
    return GraphSpec(source=source, nodes=nodes, edges=edges, as_written=True)


def _edges(graph: AnyGraph, name: str) -> list[Edge]:
    source, order = node_name(name), [*graph.nodes, "__end__"]
    plain = sorted((end for start, end in graph.edges if start == name), key=order.index)
    edges = [Edge(source=source, target=node_name(end)) for end in plain]
    for starts, end in sorted(graph.waiting_edges):
        if name in starts:
            edges.append(Edge(source=source, target=node_name(end), waits=True))
    if node := graph.nodes.get(name):
        edges += _routed(source, GOTO, list(node.ends or ()))
    branches = graph.branches.get(name, {})
    for label, branch in branches.items():
        alone = not edges and len(branches) == 1
        if alone and (chain := _conditions(source, function_of(branch.path), branch.ends)):
            return chain
        ends = list(branch.ends.values()) if branch.ends else _anywhere(graph, source)
        edges += _routed(source, node_name(label), ends, guessed=not branch.ends)
    return edges


def _anywhere(graph: AnyGraph, source: str) -> list[str]:
    return [name for name in (*graph.nodes, "__end__") if node_name(name) != source]


def _routed(source: str, label: str, ends: list[str], *, guessed: bool = False) -> list[Edge]:
    edge = Edge(source=source, target=END, when=label, origin=source, guessed=guessed)
    return [edge.but(target=to, answer=to) for to in dict.fromkeys(map(node_name, ends))]


def _conditions(source: str, router: object, ends: Mapping[Any, str] | None) -> list[Edge]:
    """The edges of a router that is made of the agent's conditions alone; otherwise none."""
    conditions = router.conditions if isinstance(router, FirstOf) else (router,)
    names = [_listed_as(condition, "graph.conditions") for condition in conditions]
    if not all(names):
        return []
    answers = [*names, ELSE] if isinstance(router, FirstOf) else [True, False]
    if not ends or any(answer not in ends for answer in answers):
        raise UserError(f"The condition after {source} needs a map from {answers} to nodes.")
    return [
        Edge(source=source, target=node_name(ends[answer]), when=when)
        for answer, when in zip(answers, [*names, ""], strict=True)
    ]


def _listed_as(function: object, module: str) -> str:
    return next((name for name, one in starter.listed(module).items() if one is function), "")


def reloaded(version: Version, *paths: str) -> Version:
    """With these files as they are now. A graph that no edit has reshaped is outlined afresh."""
    spec, sources = version.spec, version.sources | {path: read_text(path) for path in paths}
    if spec.as_written and spec.source not in GIVEN:
        new = derived(spec.source, sources)
        listed = default_tools()
        kept = [name for name in spec.tools if is_reference(name) or name in listed]
        tools = tuple(dict.fromkeys([*new.tools, *kept]))
        spec = spec.but(nodes=new.nodes, edges=new.edges, tools=tools, as_written=True)
    sources |= sources_for(spec, sources)
    check_graph(spec, sources)
    return replace(version, spec=spec, sources=sources)
