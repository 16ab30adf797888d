"""The graphs in the agent's `graph/presets/`, by name."""

from collections.abc import Iterator, Mapping

from arcloom import starter
from arcloom.rewiring.spec.schema import GraphSpec

NAMES = sorted(path.stem for path in (starter.ROOT / "graph" / "presets").glob("[!_]*.py"))


def outlined(source: str) -> GraphSpec:
    """Of a preset's name or a reference."""
    # It brings in LangGraph, which takes seconds.
    from arcloom.rewiring.spec.derivation import derived

    return derived(source)


class _Presets(Mapping[str, GraphSpec]):
    def __getitem__(self, name: str) -> GraphSpec:
        if name not in NAMES:
            raise KeyError(name)
        return outlined(name)

    def __contains__(self, name: object) -> bool:
        return name in NAMES

    def __iter__(self) -> Iterator[str]:
        return iter(NAMES)

    def __len__(self) -> int:
        return len(NAMES)


PRESETS = _Presets()
