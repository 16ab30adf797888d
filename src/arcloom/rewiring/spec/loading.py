"""Runs the user's files, and finds in them what a spec names."""

import inspect
import sys
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from pathlib import Path
from types import ModuleType
from typing import Any

from langchain_core.runnables import Runnable
from langchain_core.tools import BaseTool
from langgraph.graph.state import CompiledStateGraph, StateGraph

from arcloom import starter
from arcloom.arena.errors import UserError
from arcloom.rewiring.presets import node_names
from arcloom.rewiring.spec.references import GIVEN, NO_FILE, parse, split
from arcloom.rewiring.spec.schema import is_reference
from arcloom.rewiring.spec.versions import Version
from arcloom.runtime.faults import in_brief
from arcloom.runtime.tools import default_tools, schema
from arcloom.runtime.tools import tool as as_tool
from arcloom.vision.perceiver import Perceiver, PerceiverFactory

_loading = ContextVar("loading", default=False)


class Loader:
    """One for a game. A file's globals are that game's own, and last until its text changes."""

    def __init__(self) -> None:
        self._modules: dict[tuple[str, str], ModuleType] = {}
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
        found = getattr(self.module(path, sources[path]), name, None)
        if not (callable(found) or isinstance(found, Runnable | StateGraph)):
            raise UserError(f"{path} has no {kind} {name!r}.")
        return found

    def graph(self, reference: str, sources: Mapping[str, str]) -> StateGraph[Any, Any, Any, Any]:
        """From a StateGraph, a compiled one, or a function that makes either."""
        found = self.find(reference, sources, "graph")
        try:
            if inspect.isfunction(found) and accepts(found, 0):
                if found not in self._made:
                    self._made[found] = found()
                found = self._made[found]
            if isinstance(found, StateGraph):
                was_compiled = found.compiled
                found.validate().compiled = was_compiled
                return found
        except Exception as error:
            raise UserError(f"Can't use the graph {reference}: {in_brief(error)}.") from error
        if not isinstance(found, CompiledStateGraph):
            raise UserError(
                f"{reference} is not a StateGraph. A player's function goes to --player."
            )
        if found.interrupt_before_nodes or found.interrupt_after_nodes:
            raise UserError("interrupt_before and interrupt_after can't work: call interrupt().")
        return found.builder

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

    def module(self, path: str, text: str) -> ModuleType:
        if (path, text) not in self._modules:
            code = compile(parse(path, text), path, "exec")
            module = ModuleType(f"arcloom_user_{Path(path).stem}")
            module.__file__ = path
            if _is_preset(path):
                vars(module)["__builtins__"] = starter.BUILTINS
            # Dataclasses and type hints look their module up by name.
            sys.modules[module.__name__] = module
            # As for a script, so that the file can import its neighbours.
            if (folder := str(Path(path).parent)) not in sys.path and not _is_preset(path):
                sys.path.append(folder)
            entered = _loading.set(True)
            try:
                exec(code, vars(module))
            except (Exception, SystemExit) as error:
                raise UserError(f"Can't load {path}: {in_brief(error)}.") from error
            finally:
                _loading.reset(entered)
            self._modules[path, text] = module
        return self._modules[path, text]


def refuse_while_loading() -> None:
    if _loading.get():
        raise UserError(
            'A node file can\'t start a run. Put that under `if __name__ == "__main__":`.'
        )


def built_in(name: str) -> Callable[..., Any]:
    node: Callable[..., Any] = getattr(starter.load("graph.nodes"), name)
    return node


def built_in_name(function: object) -> str:
    """Empty if it is not a built-in node."""
    name = getattr(function, "__name__", "")
    return name if name in node_names() and built_in(name) is function else ""


def function_of(runnable: object) -> Any:
    """The function that LangGraph made a Runnable of, if it did."""
    return getattr(runnable, "func", None) or getattr(runnable, "afunc", None)


def accepts(function: Callable[..., Any], arguments: int) -> bool:
    try:
        inspect.signature(function).bind(*range(arguments))
    except (TypeError, ValueError):
        return False
    return True


def _is_preset(path: str) -> bool:
    return Path(path).parent == starter.ROOT / "graph" / "presets"


def _own_tool(function: Callable[..., Any] | BaseTool) -> BaseTool:
    try:
        tool = as_tool(function)
        schema(tool)
    except Exception as error:
        raise UserError(f"Can't make a tool of {function!r}: {in_brief(error)}.") from error
    return tool
