"""The graph that is played: a copy of the user's StateGraph, with its edits made."""

from dataclasses import dataclass, replace
from typing import Any

from langgraph.graph import StateGraph
from langgraph.graph.state import CompiledStateGraph

from arcloom import starter
from arcloom.arena.errors import UserError
from arcloom.rewiring.prompt_node import prompt_node
from arcloom.rewiring.spec.checks import check_graph, check_listed, check_roles
from arcloom.rewiring.spec.derivation import SETTINGS
from arcloom.rewiring.spec.loading import AnyGraph, Loader, refuse_nesting
from arcloom.rewiring.spec.references import anchored
from arcloom.rewiring.spec.routing import Routing
from arcloom.rewiring.spec.schema import Declared, GraphSpec, is_reference
from arcloom.rewiring.spec.versions import Version
from arcloom.runtime.abilities import Does, does
from arcloom.runtime.context import Context
from arcloom.runtime.prompts import Prompts, check_shipped_prompts
from arcloom.runtime.state import State
from arcloom.turns.guard import Code, Guard, Untraced, accepts, function_of, listed, until_it_acts
from arcloom.turns.player import player
from arcloom.turns.updates import state_with


@dataclass(frozen=True)
class Playable:
    graph: StateGraph[Any, Context]
    spec: GraphSpec
    """With what each node says of itself, now that its file has run."""
    abilities: list[Does]


def playable(version: Version, loader: Loader) -> Playable:
    """A spec with no `source`, as one written by hand, edits an empty graph."""
    spec, sources = version.spec, version.sources
    source = loader.graph(spec.source, sources) if spec.source else StateGraph(State)
    routing = Routing(spec, source, lambda reference: loader.find(reference, sources))
    graph: StateGraph[Any, Context] = StateGraph(state_with(source), Context)
    described, abilities = {}, []
    for name, node in spec.nodes.items():
        written = _node(name, version, loader, source, routing.places[name])
        code = Code(written.runnable, f"The node {name}", written.input_schema)
        described[name] = node if node.disabled else node.but(does=Declared.of(code.does))
        abilities += [] if node.disabled else _abilities(code.runnable)
        policies = written.retry_policy or []
        policies = [policies] if hasattr(policies, "retry_on") else listed(policies)
        graph.nodes[routing.places[name]] = replace(
            written,
            runnable=Untraced(Guard(name, code, graph.channels, routing.steer), name),
            input_schema=graph.state_schema,
            metadata={k: v for k, v in (written.metadata or {}).items() if k not in SETTINGS},
            retry_policy=list(map(until_it_acts, policies)) or None,
            ends=(),
        )
    routing.connect(graph)
    return Playable(graph, spec.but(nodes=described, as_written=spec.as_written), abilities)


def tried_out(spec: GraphSpec, *, with_models: bool = True) -> GraphSpec:
    """`spec` with absolute paths, once it has passed every check and its files have loaded."""
    refuse_nesting()
    spec = spec.with_references(anchored)
    version, loader = Version.first(spec), Loader()
    check_graph(spec, version.sources)
    spec = playable(version, loader).spec
    check_graph(spec, {})
    if with_models:
        check_roles(spec)
    check_shipped_prompts()
    Prompts(version.prompts, spec.prompt_set)
    loader.tools(version)
    loader.vetoes(version)
    loader.perceiver(version)
    return spec


def _node(name: str, version: Version, loader: Loader, source: AnyGraph, place: str) -> Any:
    """LangGraph's record of it: the user's own, unless an edit has brought it in."""
    node, written = version.spec.nodes[name], source.nodes.get(place)
    found: Any
    if node.disabled:
        found = _nothing
    elif node.part:
        if written := loader.graph(node.use, version.sources).nodes.get(node.part):
            return written
        raise UserError(f"{node.use} has no node {node.part!r}.")
    elif node.asks:
        found = prompt_node(name, node.prompt or version.sources[node.use])
    elif is_reference(node.use):
        found = loader.find(node.use, version.sources)
    else:
        check_listed(node.use, "graph.nodes", "nodes")
        found = starter.listed("graph.nodes")[node.use]
    if written and function_of(written.runnable) is found:
        return written
    if node.player and not node.disabled:
        if not accepts(found, 1):
            raise UserError(f"The player {node.use} must take one argument: what is seen.")
        found = player(found)
    runnable = Code(found, f"The node {name}").runnable
    return StateGraph(State).add_node("node", runnable).nodes["node"]


def _abilities(runnable: Any) -> list[Does]:
    """A subgraph's are those of its nodes."""
    if not isinstance(runnable, CompiledStateGraph):
        return [does(function_of(runnable) or runnable)]
    return [one for node in runnable.builder.nodes.values() for one in _abilities(node.runnable)]


def _nothing(state: State) -> None:
    pass
