"""Runs the user's files, and finds in them what a spec names."""

import inspect
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from types import ModuleType
from typing import Any, cast

from langchain_core.runnables import Runnable
from langchain_core.tools import BaseTool
from langgraph.graph.state import CompiledStateGraph, StateGraph

from arcloom import starter
from arcloom.arena.errors import UserError
from arcloom.rewiring.spec.references import GIVEN, NO_FILE, parse, split
from arcloom.rewiring.spec.schema import is_reference
from arcloom.rewiring.spec.versions import Version
from arcloom.runtime.context import Context
from arcloom.runtime.faults import in_brief
from arcloom.runtime.tools import default_tools, schema
from arcloom.runtime.tools import tool as as_tool
from arcloom.runtime.user_files import run_file
from arcloom.turns.guard import accepts
from arcloom.vision.perceiver import Perceiver, PerceiverFactory

WITHIN = ContextVar("within", default="")
"""What the user's code is being run as, if anything."""

type AnyGraph = StateGraph[Any, Any, Any, Any]


class Loader:
    """One for a game. A file's globals are that game's own, and last until its text changes."""

    def __init__(self) -> None:
        self._modules: dict[object, ModuleType] = {}
        self._made: dict[object, object] = {}

    def find(self, reference: str, sources: Mapping[str, str], kind: str = "function") -> Any:
        path, name = split(reference)
        if reference in GIVEN:
            return GIVEN[reference]
        if path == NO_FILE:
            raise UserError(
                f"The {kind} {name} was handed over in Python, and no file is known to hold it. "
                "Give it again from Python, or name it as FILE.py:NAME."
            )
        found = getattr(self.module_of(reference, sources), name, None)
        if not (callable(found) or isinstance(found, Runnable | StateGraph)):
            raise UserError(f"{path} has no {kind} {name!r}.")
        return found

    def graph(self, reference: str, sources: Mapping[str, str]) -> AnyGraph:
        """From a StateGraph, a compiled one, or a function that makes either."""
        if is_reference(reference):
            found = self.find(reference, sources, "graph")
        else:
            found = getattr(self.module_of(reference, sources), "graph", None)
        try:
            if inspect.isfunction(found) and accepts(found, 0):
                if found not in self._made:
                    self._made[found] = found()
                found = self._made[found]
            if isinstance(found, StateGraph):
                was_compiled = found.compiled
                found.validate().compiled = was_compiled
        except Exception as error:
            raise UserError(f"Can't use the graph {reference}: {in_brief(error)}.") from error
        if not isinstance(found, StateGraph | CompiledStateGraph):
            raise UserError(
                f"{reference} is not a StateGraph. A player's function goes to --player."
            )
        return _supported(found)

    def tools(self, version: Version) -> list[BaseTool]:
        tools: dict[str, BaseTool] = {}
        listed = default_tools() if version.spec.tools else {}
        for name in version.spec.tools:
            if name in listed:
                tools[name] = listed[name]
            elif is_reference(name):
                tool = _own_tool(self.find(name, version.sources))
                tools[tool.name] = tool
            else:
                raise UserError(f"{name!r} is not FILE.py:function or one of {', '.join(listed)}.")
        return list(tools.values())

    def vetoes(self, version: Version) -> list[Callable[..., Any]]:
        found = [self.find(reference, version.sources) for reference in version.spec.vetoes]
        for reference, veto in zip(version.spec.vetoes, found, strict=True):
            if not accepts(veto, 2) or inspect.iscoroutinefunction(veto):
                raise UserError(f"The veto {reference} must be a plain function(moves, context).")
        return found

    def perceiver(self, version: Version) -> PerceiverFactory:
        if not (reference := version.spec.perceiver):
            return Perceiver
        make: PerceiverFactory = self.find(reference, version.sources, "class")
        try:
            if not callable(getattr(make(), "see", None)):
                raise TypeError("what it makes has no method see(step)")
        except Exception as error:
            raise UserError(f"Can't make a perceiver of {reference}: {in_brief(error)}.") from error
        return make

    def module_of(self, reference: str, sources: Mapping[str, str]) -> ModuleType:
        """The file of `FILE.py:NAME`, or a preset's."""
        path = split(reference)[0] if is_reference(reference) else reference
        entered = WITHIN.set("A node file")
        try:
            if not is_reference(reference):
                return cast(ModuleType, starter.load(f"graph.presets.{reference}"))
            key = (path, sources[path], starter.load("graph"))  # It holds on to the agent's code.
            if key not in self._modules:
                self._modules[key] = run_file(path, parse(path, sources[path]))
            return self._modules[key]
        except (Exception, SystemExit) as error:
            raise UserError(f"Can't load {path}: {in_brief(error)}.") from error
        finally:
            WITHIN.reset(entered)


def refuse_nesting() -> None:
    """A script that is also a node file would otherwise start runs without end."""
    if what := WITHIN.get():
        raise UserError(f'{what} can\'t start a run. Put that under `if __name__ == "__main__":`.')


def _supported(found: AnyGraph | CompiledStateGraph[Any, Any, Any, Any]) -> AnyGraph:
    graph = found if isinstance(found, StateGraph) else found.builder
    if any(getattr(found, f"interrupt_{when}_nodes", ()) for when in ("before", "after")):
        raise UserError("interrupt_before and interrupt_after can't work: call interrupt().")
    if graph.channels.keys() & {"jump_to", "remaining_steps"} and "briefing" not in graph.channels:
        raise UserError(
            "An agent from create_agent reads `messages`, so nothing would brief it. Call it from "
            'a node: agent.invoke({"messages": [Seen(state, runtime.context).message()]}).'
        )
    if graph.context_schema not in (None, Context):
        raise UserError("runtime.context is arcloom's Context. Keep your own values in the state.")
    for name, node in graph.nodes.items():
        if node.timeout:
            raise UserError(f"The timeout of {name} could split a batch. Use --node-timeout.")
        if node.error_handler_node:
            raise UserError(f"The node {name} can't have an error_handler. Catch the error in it.")
    return graph


def _own_tool(function: Callable[..., Any] | BaseTool) -> BaseTool:
    try:
        tool = as_tool(function)
        schema(tool)
    except Exception as error:
        raise UserError(f"Can't make a tool of {function!r}: {in_brief(error)}.") from error
    return tool
