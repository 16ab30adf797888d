"""Turns a spec into the LangGraph StateGraph that is played."""

import threading
from collections.abc import Callable
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.graph import END, START, StateGraph
from langgraph.runtime import Runtime

from arcloom.rewiring.prompt_node import prompt_node
from arcloom.rewiring.spec import schema
from arcloom.rewiring.spec.checks import check_graph, check_roles
from arcloom.rewiring.spec.guard import Node, guarded, own_node
from arcloom.rewiring.spec.loading import Loader, built_in, refuse_while_loading
from arcloom.rewiring.spec.references import anchored, sources_for
from arcloom.rewiring.spec.routing import Routing
from arcloom.rewiring.spec.schema import GraphSpec, is_reference, node_name
from arcloom.rewiring.spec.updates import state_with
from arcloom.rewiring.spec.versions import Version
from arcloom.runtime.context import Context
from arcloom.runtime.prompts import Prompts


def build(version: Version, loader: Loader) -> StateGraph[Any, Context]:
    spec = version.spec
    source = loader.graph(spec.source, version.sources) if spec.source else None
    # Commands, streams and traces know each node by the name that its StateGraph gave it.
    places = {name: name for name in spec.nodes} | {schema.START: START, schema.END: END}
    places |= {node_name(name): name for name in (source.nodes if source else ())}
    routing = Routing(version, loader, source, places)
    state = state_with(source)
    graph: StateGraph[Any, Context] = StateGraph(state, context_schema=Context)
    for name in spec.nodes:
        run, options = _node(name, version, loader, state)
        timed = _timed(name, run, routing)
        graph.add_node(places[name], timed, input_schema=state, **options, **routing.drawn(name))
    routing.connect(graph)
    return graph


def tried_out(spec: GraphSpec, *, with_models: bool = True) -> GraphSpec:
    """`spec` with absolute paths, once it has passed every check and its files have loaded."""
    refuse_while_loading()
    spec = spec.with_references(anchored)
    version = Version(spec, sources_for(spec, {}))
    check_graph(spec, version.sources)
    if with_models:
        check_roles(spec)
    Prompts(version.prompts, spec.prompt_set)
    loader = Loader()
    build(version, loader)
    loader.tools(version)
    loader.vetoes(version)
    loader.perceiver(version)
    return spec


def _node(name: str, version: Version, loader: Loader, state: type) -> tuple[Node, dict[str, Any]]:
    """What runs, and more arguments for `add_node`."""
    node = version.spec.nodes[name]
    if node.disabled:
        return lambda *_: {}, {}
    if node.asks:
        ask = prompt_node(name, node.prompt or version.sources[node.use])
        return guarded(name, lambda state, runtime, _: ask(state, runtime), state), {}
    if is_reference(node.use):
        run, options = own_node(name, node, version, loader)
        return guarded(name, run, state), options
    function = built_in(node.use)
    return lambda state, runtime, _: function(state, runtime), {}


def _timed(name: str, run: Node, routing: Routing) -> Callable[..., Any]:
    def node(state: Any, runtime: Runtime[Context], config: RunnableConfig) -> Any:
        context, clock = runtime.context, runtime.context.gate.controls.clock
        context.budget.check()
        context.node, started = name, clock()
        context.running[name] = threading.get_ident()
        try:
            return routing.steered(name, run(state, runtime, config))
        finally:
            context.running.pop(name, None)
            context.seconds[name] = context.seconds.get(name, 0) + clock() - started

    return node
