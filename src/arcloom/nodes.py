"""The built-in nodes and conditions, for a StateGraph of your own. See `graph/presets/`."""

from arcloom.turns.player import player
from graph.conditions import acted, first_of, level_is_young, level_won
from graph.nodes.compare import compare, judged_compare
from graph.nodes.delta import delta, narrated_delta
from graph.nodes.explore import explore
from graph.nodes.plan import brief, plan
from graph.nodes.reflect import reflect
from graph.nodes.supervise import supervise
from graph.nodes.tools import tools
from graph.nodes.vision import vision

__all__ = [
    "acted",
    "brief",
    "compare",
    "delta",
    "explore",
    "first_of",
    "judged_compare",
    "level_is_young",
    "level_won",
    "narrated_delta",
    "plan",
    "player",
    "reflect",
    "supervise",
    "tools",
    "vision",
]
