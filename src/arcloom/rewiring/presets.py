"""The graphs in the agent's `graph/presets/`, by name."""

from arcloom import starter
from arcloom.rewiring.spec.schema import GraphSpec

PRESETS = sorted(path.stem for path in (starter.ROOT / "graph" / "presets").glob("[!_]*.py"))


def outlined(source: str) -> GraphSpec:
    """Of a preset's name or a reference."""
    # It brings in LangGraph, which takes seconds.
    from arcloom.rewiring.spec.derivation import derived

    return derived(source)
