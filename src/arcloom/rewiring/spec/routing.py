"""Leads a graph's own routers and Commands to where its edits have put their targets."""

from collections.abc import Callable, Sequence
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.graph import StateGraph
from langgraph.types import Send

from arcloom import starter
from arcloom.arena.errors import UserError
from arcloom.rewiring.spec.checks import check_listed
from arcloom.rewiring.spec.derivation import outline
from arcloom.rewiring.spec.loading import AnyGraph
from arcloom.rewiring.spec.schema import END, GOTO, START, Edge, GraphSpec, is_reference, node_name
from arcloom.turns.guard import Code, NodeFault, Target, Untraced, function_of, listed

type Router = Callable[[Any, RunnableConfig | None], list[Target]]


class Routing:
    def __init__(self, spec: GraphSpec, source: AnyGraph, find: Callable[[str], Any]) -> None:
        self._spec, self._source, self._find = spec, source, find
        written = {node_name(name): name for name in ("__start__", "__end__", *source.nodes)}
        self.places = {name: written.get(name, name) for name in (START, END, *spec.nodes)}
        """LangGraph's name for each of the spec's, which Commands, streams and traces use."""
        self._held: dict[str, list[Target]] = {}
        """Where a node's Command leads, kept for the router that an edit has put after it."""
        self._gotos = {name: self._chosen(name, GOTO) for name in spec.nodes}

    def connect(self, graph: StateGraph[Any, Any]) -> None:
        """Give the copy its edges: as they were written, wherever no edit has changed them."""
        spec, written = self._spec, outline(self._source, self._spec.source)
        for name in (START, *spec.nodes):
            is_kept = spec.edges_from(name) == written.edges_from(name)
            (self._keep if is_kept else self._reroute)(graph, name, self.places[name])
        joins = {edge for edge in spec.edges if edge.waits}
        if joins == {edge for edge in written.edges if edge.waits}:
            graph.waiting_edges = set(self._source.waiting_edges)
            return
        for target in {edge.target for edge in joins}:
            starts = sorted(self.places[edge.source] for edge in joins if edge.target == target)
            graph.add_edge(starts, self.places[target])

    def steer(self, name: str, goto: list[Target]) -> list[Target]:
        edges, node = self._gotos[name], self._spec.nodes[name]
        if not goto and edges and (node.disabled or not node.part):
            goto = [self.places[self._spec.onward_from(name)]]
        else:
            goto = self._followed(name, goto, edges)
        if name not in self._held:
            return goto
        self._held[name] = goto
        return []

    def _keep(self, graph: StateGraph[Any, Any], name: str, place: str) -> None:
        graph.edges |= {edge for edge in self._source.edges if edge[0] == place}
        if name != START:
            graph.nodes[place].ends = tuple(self.places[e.target] for e in self._gotos[name])
        for label, branch in self._source.branches.get(place, {}).items():
            is_free = not branch.ends or (name != START and self._spec.nodes[name].disabled)
            targets = self._anywhere() if is_free else list((branch.ends or {}).values())
            route = Untraced(self._router(name, node_name(label)), label)
            graph.add_conditional_edges(place, route, targets)

    def _reroute(self, graph: StateGraph[Any, Any], name: str, place: str) -> None:
        places, edges = self.places, [e for e in self._spec.edges_from(name) if not e.waits]
        always: list[Any] = [places[edge.target] for edge in edges if not edge.when]
        if len(always) == len(edges):
            graph.edges |= {(place, target) for target in always}
            return
        first = [(self._condition(e.when), e.target) for e in edges if e.when and not e.answer]
        routers = [self._router(*key) for key in {(e.origin, e.when): 0 for e in edges if e.answer}]

        def route(state: Any, config: RunnableConfig | None) -> list[Target]:
            for holds, target in first:
                if holds.run(state, config, name, "has a condition that raised"):
                    return [places[target]]
            return always + [target for ask in routers for target in ask(state, config)]

        targets = self._anywhere() if routers else [places[edge.target] for edge in edges]
        graph.add_conditional_edges(place, Untraced(route, "route"), targets)

    def _anywhere(self) -> list[str]:
        return [place for name, place in self.places.items() if name != START]

    def _chosen(self, origin: str, label: str) -> list[Edge]:
        return [edge for edge in self._spec.edges if (edge.origin, edge.when) == (origin, label)]

    def _condition(self, name: str) -> Code:
        if is_reference(name):
            return Code(self._find(name), name)
        check_listed(name, "graph.conditions", "conditions")
        return Code(starter.listed("graph.conditions")[name], name)

    def _router(self, origin: str, label: str) -> Router:
        if label == GOTO:
            self._held[origin] = []
            return lambda *_: self._held[origin]
        branches = self._source.branches.get(self.places.get(origin, ""), {})
        branch = next((b for name, b in branches.items() if node_name(name) == label), None)
        if branch is None:
            raise UserError(f"The graph has no conditional edge {label} after {origin}.")
        # A trace of each call of a plain function would cost more than the call.
        path = function_of(branch.path) if hasattr(branch.path, "trace") else branch.path
        code = Code(path, label, branch.input_schema or self._source.state_schema)
        edges, ends = self._chosen(origin, label), branch.ends or {}

        def ask(state: Any, config: RunnableConfig | None) -> list[Target]:
            try:
                said = listed(code.run(state, config, origin, "has a condition that raised"))
            except NodeFault:
                # It may read what its node no longer writes.
                if origin in self._spec.nodes and self._spec.nodes[origin].disabled:
                    return [self.places[self._spec.onward_from(origin)]]
                raise
            answers = [one if isinstance(one, Send) else ends.get(one, one) for one in said]
            return self._followed(origin, answers, edges)

        return ask

    def _followed(self, origin: str, answers: Sequence[Any], edges: Sequence[Edge]) -> list[Target]:
        targets: list[Target] = []
        for answer in answers:
            said = answer.node if isinstance(answer, Send) else answer
            name = node_name(said) if isinstance(said, str) else ""
            for target in [edge.target for edge in edges if edge.answer == name] or [name]:
                if target not in self.places or target == START:
                    raise NodeFault(origin, f"leads to {said!r}, which is no node of this graph")
                place = self.places[target]
                targets.append(Send(place, answer.arg) if isinstance(answer, Send) else place)
        return targets
