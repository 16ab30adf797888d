"""The graphs in the agent's `graph/presets/`, by name."""

from collections.abc import Iterator, Mapping
from functools import cache

from arcloom import starter
from arcloom.rewiring.spec.schema import GraphSpec

FOLDER = starter.ROOT / "graph" / "presets"
NAMES = sorted(path.stem for path in FOLDER.glob("[!_]*.py"))


def node_names() -> list[str]:
    return list(starter.load("graph.nodes").__all__)


def condition_names() -> list[str]:
    return list(starter.load("graph.conditions").__all__)


class _Presets(Mapping[str, GraphSpec]):
    """By name. Each is read at its first use."""

    def __getitem__(self, name: str) -> GraphSpec:
        if name not in NAMES:
            raise KeyError(name)
        return _read(name)

    def __iter__(self) -> Iterator[str]:
        return iter(NAMES)

    def __len__(self) -> int:
        return len(NAMES)


PRESETS = _Presets()


@cache
def _read(name: str) -> GraphSpec:
    from arcloom.rewiring.spec.derivation import (
        derived,  # It brings in LangGraph, which takes seconds.
    )

    return derived(f"{FOLDER / name}.py:graph")
