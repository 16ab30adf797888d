"""Turns a spec into a LangGraph StateGraph."""

import inspect
import time
from collections.abc import Callable, Sequence
from typing import Any

from langgraph import graph as lg
from langgraph.runtime import Runtime, get_runtime

from graph.conditions import CONDITIONS
from graph.loading import load_function
from graph.nodes.compare import compare, judged_compare
from graph.nodes.delta import delta, narrated_delta
from graph.nodes.explore import explore
from graph.nodes.plan import plan
from graph.nodes.prompt import prompt_node
from graph.nodes.reflect import reflect
from graph.nodes.tools import tools
from graph.nodes.vision import vision
from graph.spec import END, START, Edge, GraphSpec, NodeSpec
from graph.state import State
from tools.context import Context

NODES: dict[str, Callable[..., Any]] = {
    "vision": vision,
    "delta": delta,
    "narrated_delta": narrated_delta,
    "compare": compare,
    "judged_compare": judged_compare,
    "plan": plan,
    "tools": tools,
    "explore": explore,
    "reflect": reflect,
}


def build(spec: GraphSpec, sources: dict[str, str]) -> lg.StateGraph[State, Context]:
    """`sources` is the text of the user's files, as `load_function` takes it."""
    graph = lg.StateGraph(State, context_schema=Context)
    for name, node in spec.nodes.items():
        graph.add_node(name, _timed(name, _function(name, node, sources)))
    for source in (START, *spec.nodes):
        edges = [edge for edge in spec.edges if edge.source == source]
        if len(edges) == 1:
            graph.add_edge(_place(source), _place(edges[0].target))
        else:
            targets = [_place(edge.target) for edge in edges]
            graph.add_conditional_edges(_place(source), _router(edges), targets)
    return graph


def _function(name: str, node: NodeSpec, sources: dict[str, str]) -> Callable[..., Any]:
    if node.disabled:
        return lambda state: {}
    if node.prompt:
        return prompt_node(name, node.prompt)
    return NODES.get(node.use) or load_function(node.use, sources)


def _timed(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
    takes_runtime = len(inspect.signature(function).parameters) > 1

    def node(state: State, runtime: Runtime[Context]) -> Any:
        context = runtime.context
        context.node, started = name, time.perf_counter()
        try:
            return function(state, runtime) if takes_runtime else function(state)
        finally:
            context.seconds[name] = context.seconds.get(name, 0) + time.perf_counter() - started

    return node


def _router(edges: Sequence[Edge]) -> Callable[[State], str]:
    def route(state: State) -> str:
        context = get_runtime(Context).context
        taken = (e for e in edges if not e.when or CONDITIONS[e.when](state, context))
        return _place(next(taken).target)

    return route


def _place(name: str) -> str:
    return {START: lg.START, END: lg.END}.get(name, name)
