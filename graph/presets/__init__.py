"""The graphs that ship. Each file here is written as a user's graph is: copy one to begin yours."""

from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path

from arcloom.rewiring.spec.schema import GraphSpec

NAMES = ("planner", "lean", "explorer", "tiered", "critic", "vote", "classic", "evolving")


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

    return derived(f"{Path(__file__).resolve().with_name(name)}.py:graph")
