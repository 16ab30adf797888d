"""Derives a spec from a StateGraph, so that what people read is what runs, and can be rewired."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from types import CodeType
from typing import Any

from langgraph.graph import StateGraph

from arcloom.arena.errors import UserError
from arcloom.rewiring.conditions import ELSE, FirstOf, conditions_by_name
from arcloom.rewiring.spec.checks import check_graph
from arcloom.rewiring.spec.loading import Loader, built_in_name, function_of
from arcloom.rewiring.spec.references import (
    GIVEN,
    NO_FILE,
    read_text,
    reference_to,
    sources_for,
    split,
)
from arcloom.rewiring.spec.schema import END, GOTO, START, Edge, GraphSpec, NodeSpec, node_name
from arcloom.rewiring.spec.versions import Version
from arcloom.runtime.context import Context
from arcloom.runtime.state import State
from arcloom.runtime.tools import default_tools

type AnyGraph = StateGraph[Any, Any, Any, Any]


def derived(reference: str, known: Mapping[str, str] | None = None) -> GraphSpec:
    """`known` has the text of its file, unless that is to be read from the disk."""
    path = split(reference)[0]
    sources = sources_for(GraphSpec(source=reference, nodes={}, edges=()), known or {})
    loader = Loader()
    graph = loader.graph(reference, sources)
    if graph.context_schema not in (None, Context):
        raise UserError("runtime.context is arcloom's Context. Keep your own values in the state.")
    nodes = {node_name(name): _node(graph, name, reference) for name in graph.nodes}
    if len(nodes) < len(graph.nodes):
        raise UserError(
            f"The nodes' names must differ in more than case: {', '.join(graph.nodes)}."
        )
    edges = [edge for name in ("__start__", *graph.nodes) for edge in _edges(graph, name)]
    is_own = any(node.part for node in nodes.values()) or any(edge.answer for edge in edges)
    asked = {key: v for node in graph.nodes.values() for key, v in (node.metadata or {}).items()}
    # A node of the user's may call `plan` or `tools`, or hold them in a subgraph.
    has_tools = any(node.part or node.use in ("plan", "tools") for node in nodes.values())

    def named(given: object) -> str:
        return given if isinstance(given, str) else _reference(given, reference, loader, sources)

    spec = GraphSpec(
        name="custom" if path == NO_FILE else Path(path).stem,
        source=reference if is_own or graph.state_schema is not State else "",
        nodes=nodes,
        edges=tuple(edges),
        tools=tuple(map(named, asked.get("tools", default_tools() if has_tools else ()))),
        vetoes=tuple(map(named, asked.get("vetoes", ()))),
        prompt_set=asked.get("prompt_set", ""),
    )
    check_graph(spec, sources)
    return spec


def _node(graph: AnyGraph, name: str, reference: str) -> NodeSpec:
    node = graph.nodes[name]
    built_in = built_in_name(function_of(node.runnable))
    for option, why in (
        ("timeout", "it can't stop a node between two actions: use --node-timeout"),
        ("error_handler_node", "a failing node is rolled back: catch the error in the node"),
    ):
        if getattr(node, option, None):
            raise UserError(f"The node {name} has a {option.removesuffix('_node')}, but {why}.")
    if built_in and node.retry_policy:
        raise UserError(f"{name} can't have a retry_policy: it would repeat its calls or actions.")
    return NodeSpec(use=built_in) if built_in else NodeSpec(use=reference, part=name)


def _edges(graph: AnyGraph, name: str) -> list[Edge]:
    source, order = node_name(name), [*graph.nodes, "__end__"]
    plain = sorted((end for start, end in graph.edges if start == name), key=order.index)
    edges = [Edge(source=source, target=node_name(end)) for end in plain]
    for starts, end in sorted(graph.waiting_edges):
        if name in starts:
            edges.append(Edge(source=source, target=node_name(end), waits=True))
    if node := graph.nodes.get(name):
        code = _code(node.runnable)
        says_goto = code and "Command" in (*code.co_names, *code.co_freevars)
        edges += _routed(
            source, GOTO, list(node.ends or _named_in(code if says_goto else None, graph))
        )
    branches = graph.branches.get(name, {})
    for label, branch in branches.items():
        alone = not edges and len(branches) == 1
        if alone and (chain := _built_in_chain(source, function_of(branch.path), branch.ends)):
            return chain
        ends = list(branch.ends.values()) if branch.ends else _named_in(_code(branch.path), graph)
        edges += _routed(source, node_name(label), ends or ["__end__"])
    return edges or ([] if source == START else [Edge(source=source, target=END)])


def _routed(source: str, label: str, ends: list[str]) -> list[Edge]:
    names = dict.fromkeys(map(node_name, ends))
    return [Edge(source=source, target=to, when=label, origin=source, answer=to) for to in names]


def _built_in_chain(source: str, router: object, ends: Mapping[Any, str] | None) -> list[Edge]:
    """The edges of a router that uses built-in conditions alone; otherwise none."""
    conditions = router.conditions if isinstance(router, FirstOf) else (router,)
    names = [
        next((n for n, c in conditions_by_name().items() if c is one), "") for one in conditions
    ]
    if not all(names):
        return []
    answers = [*names, ELSE] if isinstance(router, FirstOf) else [True, False]
    if not ends or any(answer not in ends for answer in answers):
        raise UserError(f"The condition after {source} needs a map from {answers} to nodes.")
    return [
        Edge(source=source, target=node_name(ends[answer]), when=when)
        for answer, when in zip(answers, [*names, ""], strict=True)
    ]


def _code(runnable: object) -> CodeType | None:
    return getattr(function_of(runnable), "__code__", None)


def _named_in(code: CodeType | None, graph: AnyGraph) -> list[str]:
    """Where code that declares no targets seems to lead. It may still go to any other node."""
    if code is None:
        return []
    words = set(_constants(code)) | ({"__end__"} if "END" in code.co_names else set())
    return [name for name in (*graph.nodes, "__end__") if name in words]


def _constants(value: object) -> Iterator[object]:
    if isinstance(value, CodeType | tuple):
        for inner in value.co_consts if isinstance(value, CodeType) else value:
            yield from _constants(inner)
    else:
        yield value


def _reference(given: object, graph: str, loader: Loader, sources: Mapping[str, str]) -> str:
    """By its name in the graph's file, so that any process finds it."""
    if graph in GIVEN:
        return reference_to(given)
    path = split(graph)[0]
    for name, value in vars(loader.module(path, sources[path])).items():
        if value is given:
            return f"{path}:{name}"
    raise UserError(f"Give {given!r} a name of its own at the top level of {path}.")


def reloaded(version: Version, path: str) -> Version:
    """With this file as it is now. A graph that nobody has rewired takes the file's new shape."""
    spec, sources = version.spec, version.sources | {path: read_text(path)}
    if spec.source and split(spec.source)[0] == path:
        old = derived(spec.source, version.sources)
        if (old.nodes, old.edges) == (spec.nodes, spec.edges):
            new = derived(spec.source, sources)
            spec = spec.but(nodes=new.nodes, edges=new.edges)
    check_graph(spec, sources)
    return Version(spec, sources)
