"""The built-in tools that a spec may give the planner."""

from collections.abc import Callable
from typing import Any

from agents.explorer.tools import explore, route
from agents.search import search
from tools.act import act
from tools.look import look
from tools.remember import delete_observation, name, notes, observe, think

TOOLS: dict[str, Callable[..., Any]] = {
    "act": act,
    "think": think,
    "observe": observe,
    "delete_observation": delete_observation,
    "name": name,
    "notes": notes,
    "look": look,
    "search": search,
    "route": route,
    "explore": explore,
}
