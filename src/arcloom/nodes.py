"""The agent's nodes and conditions, from `graph/`, for a StateGraph that may lie anywhere."""

from typing import Any

from arcloom import starter
from arcloom.rewiring.spec.derivation import first_of as first_of
from arcloom.turns.player import player as player


def __getattr__(name: str) -> Any:
    for module in () if name.startswith("_") else ("graph.conditions", "graph.nodes"):
        if name in starter.load(module).__all__:
            return getattr(starter.load(module), name)
    raise AttributeError(f"Neither graph/nodes/__init__.py nor graph/conditions.py lists {name!r}")
