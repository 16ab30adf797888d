"""Gives a built graph its edges, and leads the user's own routers and Commands along them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.graph import StateGraph
from langgraph.runtime import Runtime
from langgraph.types import Command, Send

from arcloom.arena.errors import UserError
from arcloom.rewiring.conditions import conditions_by_name
from arcloom.rewiring.spec.guard import NodeFault, blaming, invoked, runnable_of
from arcloom.rewiring.spec.loading import Loader
from arcloom.rewiring.spec.schema import END, GOTO, START, Edge, is_reference, node_name
from arcloom.rewiring.spec.updates import as_schema
from arcloom.rewiring.spec.versions import Version
from arcloom.runtime.context import Context

type Target = str | Send
type Ask = Callable[[Any, Runtime[Context], RunnableConfig], Any]


class Routing:
    """`places` has LangGraph's name for each of the spec's."""

    def __init__(
        self,
        version: Version,
        loader: Loader,
        source: StateGraph[Any, Any, Any, Any] | None,
        places: Mapping[str, str],
    ) -> None:
        self._spec, self._sources, self._loader = version.spec, version.sources, loader
        self._source = source
        self._places = places
        self._gotos: dict[str, list[Target]] = {}
        """Where a node's Command leads, kept until a node that was inserted after it has run."""

    def connect(self, graph: StateGraph[Any, Context]) -> None:
        spec, places = self._spec, self._places
        for name in (START, *spec.nodes):
            edges = [e for e in spec.edges_from(name) if not e.waits and not self._is_direct(e)]
            if any(edge.when for edge in edges):
                targets = [places[place] for place in (*spec.nodes, END)]
                drawn = [places[edge.target] for edge in edges]
                is_own = any(edge.answer for edge in edges)
                graph.add_conditional_edges(
                    places[name], self._router(edges), targets if is_own else drawn
                )
            else:
                for edge in edges:
                    graph.add_edge(places[name], places[edge.target])
        for target in dict.fromkeys(edge.target for edge in spec.edges if edge.waits):
            sources = [places[e.source] for e in spec.edges if e.waits and e.target == target]
            graph.add_edge(sources, places[target])

    def drawn(self, name: str) -> dict[str, Any]:
        """For `add_node`: where the node's own Command may lead."""
        direct = filter(self._is_direct, self._spec.edges_from(name))
        return {"destinations": tuple(self._places[edge.target] for edge in direct)}

    def steered(self, name: str, update: Any) -> Any:
        """A node's update, with its Command turned to where the edges lead now."""
        edges = [edge for edge in self._spec.edges if edge.origin == name and edge.when == GOTO]
        goto = _listed(update.goto) if isinstance(update, Command) else []
        node = self._spec.nodes[name]
        if goto:
            targets = self._followed(name, goto, edges)
        elif edges and (node.disabled or not node.part):
            targets = [self._places[self._spec.onward_from(name)]]
        else:
            self._gotos.pop(name, None)
            return update
        command = update if isinstance(update, Command) else Command(update=update)
        if all(map(self._is_direct, edges)):
            return replace(command, goto=targets)
        self._gotos[name] = targets
        return replace(command, goto=())

    def _is_direct(self, edge: Edge) -> bool:
        """Whether the node's Command takes it with no router: no edit has come between."""
        is_command = bool(edge.answer) and edge.when == GOTO and edge.origin == edge.source
        edges = self._spec.edges_from(edge.source)
        return is_command and all(other.answer or not other.when for other in edges)

    def _router(self, edges: Sequence[Edge]) -> Callable[..., list[Target]]:
        first = [(self._condition(e), e.target) for e in edges if e.when and not e.answer]
        always: list[Target] = [self._places[edge.target] for edge in edges if not edge.when]
        routers = dict.fromkeys((edge.origin, edge.when) for edge in edges if edge.answer)
        own = [self._own_router(*router, edges) for router in routers]

        def route(state: Any, runtime: Runtime[Context], config: RunnableConfig) -> list[Target]:
            for holds, target in first:
                if holds(state, runtime, config):
                    return [self._places[target]]
            return always + [target for ask in own for target in ask(state, runtime, config)]

        return route

    def _condition(self, edge: Edge) -> Ask:
        if not is_reference(edge.when):
            return lambda state, runtime, _: conditions_by_name()[edge.when](state, runtime)
        runnable = runnable_of(self._loader.find(edge.when, self._sources), edge.when)

        def holds(state: Any, runtime: Runtime[Context], config: RunnableConfig) -> bool:
            with blaming(edge.source, "has a condition that raised"):
                return bool(invoked(runnable, state, runtime, config))

        return holds

    def _own_router(self, origin: str, label: str, edges: Sequence[Edge]) -> Ask:
        if label == GOTO:
            return lambda *_: self._gotos.pop(origin, [])
        branches = (
            self._source.branches.get(self._places.get(origin, ""), {}) if self._source else {}
        )
        branch = next((b for name, b in branches.items() if node_name(name) == label), None)
        if self._source is None or branch is None:
            raise UserError(f"The graph has no conditional edge {label} after {origin}.")
        wanted = branch.input_schema or self._source.state_schema
        own = [edge for edge in edges if (edge.origin, edge.when) == (origin, label)]

        def ask(state: Any, runtime: Runtime[Context], config: RunnableConfig) -> list[Target]:
            try:
                with blaming(origin, "has a condition that raised"):
                    said = _listed(invoked(branch.path, as_schema(wanted, state), runtime, config))
            except NodeFault:
                # It may read what its node no longer writes.
                if origin in self._spec.nodes and self._spec.nodes[origin].disabled:
                    return [self._places[self._spec.onward_from(origin)]]
                raise
            ends = branch.ends or {}
            return self._followed(
                origin, [a if isinstance(a, Send) else ends.get(a, a) for a in said], own
            )

        return ask

    def _followed(self, origin: str, answers: Sequence[Any], edges: Sequence[Edge]) -> list[Target]:
        targets: list[Target] = []
        for answer in answers:
            said = answer.node if isinstance(answer, Send) else answer
            name = node_name(said) if isinstance(said, str) else ""
            for target in [edge.target for edge in edges if edge.answer == name] or [name]:
                if target not in (*self._spec.nodes, END):
                    raise NodeFault(origin, f"leads to {said!r}, which is no node of this graph")
                place = self._places[target]
                targets.append(Send(place, answer.arg) if isinstance(answer, Send) else place)
        return targets


def _listed(answer: object) -> list[Any]:
    return list(answer) if isinstance(answer, list | tuple) else [answer]
