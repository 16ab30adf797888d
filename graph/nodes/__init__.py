"""The nodes, which graphs reach as `arcloom.nodes` and live edits by their names here.

Each takes the state and returns an update. `@Does` tells the library what it may expect of one.
"""

from graph.nodes.compare import compare, judged_compare
from graph.nodes.delta import delta, narrated_delta
from graph.nodes.explore import explore
from graph.nodes.plan import brief, plan
from graph.nodes.reflect import reflect
from graph.nodes.supervise import supervise
from graph.nodes.tools import tools
from graph.nodes.vision import vision

__all__ = [
    "brief",
    "compare",
    "delta",
    "explore",
    "judged_compare",
    "narrated_delta",
    "plan",
    "reflect",
    "supervise",
    "tools",
    "vision",
]
