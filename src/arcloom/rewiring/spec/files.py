"""Finds a graph by its name, and keeps specs in files, whose paths are relative to the file."""

import json
import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from arcloom import files
from arcloom.arena.errors import UserError
from arcloom.rewiring.presets import PRESETS, outlined
from arcloom.rewiring.spec.checks import check_graph
from arcloom.rewiring.spec.references import anchored, read_text, reference_to, sources_for, split
from arcloom.rewiring.spec.schema import Declared, GraphSpec, NodeSpec, complaint, node_name

if TYPE_CHECKING:
    from langgraph.graph.state import CompiledStateGraph, StateGraph

_PYTHON_GRAPH = re.compile(r"(?P<path>.+\.py)\s*(:\s*(?P<name>.*))?", re.IGNORECASE)
_SPEC_FILE = rb'(\xef\xbb\xbf)?\s*\{.*"(nodes|edges)"\s*:'

type AnyGraph = StateGraph[Any, Any, Any, Any] | CompiledStateGraph[Any, Any, Any, Any]
type Graph = str | os.PathLike[str] | GraphSpec | AnyGraph


def spec_of(graph: Graph) -> GraphSpec:
    if isinstance(graph, GraphSpec):
        return graph
    if isinstance(graph, str | os.PathLike):
        return read_spec(os.fspath(graph))
    return outlined(reference_to(graph))


def player_spec(reference: str) -> GraphSpec:
    """The explorer's graph, with a function of the user's in its place, under that one's name."""
    spec, reference = outlined("explorer"), anchored(reference)
    name = node_name(split(reference)[1])
    name = "player" if name in spec.nodes or name.startswith("lambda") else name
    old = spec.doing("acts")[-1]
    nodes = {key: node for key, node in spec.nodes.items() if key != old}
    nodes[name] = NodeSpec(use=reference, player=True, acts=True, does=Declared(acts=True))
    edges = [edge.but(source=name) if edge.source == old else edge for edge in spec.edges]
    edges = [edge.but(target=name) if edge.target == old else edge for edge in edges]
    return spec.but(name=name, nodes=nodes, edges=tuple(edges))


def is_spec_file(name: str) -> bool:
    return name.strip().lower() not in PRESETS and not _PYTHON_GRAPH.fullmatch(name.strip())


def read_spec(name: str) -> GraphSpec:
    """A preset, `FILE.py:NAME` or a spec file. A graph that is broken is a UserError."""
    if (preset := name.strip().lower()) in PRESETS:
        return outlined(preset)
    if found := _PYTHON_GRAPH.fullmatch(name.strip()):
        return outlined(anchored(f"{found['path']}:{found['name'] or 'graph'}"))
    if not os.access(name, os.F_OK):
        raise UserError(f"{name!r} is neither a file nor one of {', '.join(PRESETS)}.")
    try:
        spec = GraphSpec.model_validate_json(read_text(name))
    except ValidationError as error:
        raise complaint(error, f"{name} is not a graph spec") from error
    try:
        spec = spec.with_references(lambda reference: anchored(reference, Path(name).parent))
        check_graph(spec, sources_for(spec, {}))
    except UserError as error:
        raise UserError(f"{name}: {error}") from error
    return spec


def spec_text(spec: GraphSpec, folder: Path) -> str:
    """JSON for a file in `folder`. Paths under it are written relative, so the two can move."""
    inside = f"{folder.resolve()}{os.sep}"
    portable = spec.bare().with_references(lambda reference: reference.removeprefix(inside))
    fields = {"version": spec.version} | portable.model_dump(mode="json", exclude_defaults=True)
    return json.dumps(fields, indent=2) + "\n"


def write_spec(spec: GraphSpec, path: Path) -> None:
    files.write(path, spec_text(spec, path.parent), _SPEC_FILE)
