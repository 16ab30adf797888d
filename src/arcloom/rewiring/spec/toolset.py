"""The built-in tools that a spec may give the planner."""

from collections.abc import Callable
from typing import Any

from agents.modeller import modeller
from agents.reviewer import reviewer
from agents.subagent import has_model
from arcloom.explorer.tools import explore, route
from arcloom.runtime.context import Context
from arcloom.worlds.sandbox.selfcheck import python_is_on
from tools.act import act
from tools.look import look
from tools.name import name
from tools.notes import notes
from tools.observe import delete_observation, observe
from tools.python import python
from tools.recall import recall
from tools.search import search
from tools.think import think
from tools.world_model import world_model

TOOLS: dict[str, Callable[..., Any]] = {
    "act": act,
    "think": think,
    "observe": observe,
    "delete_observation": delete_observation,
    "recall": recall,
    "name": name,
    "notes": notes,
    "look": look,
    "search": search,
    "python": python,
    "world_model": world_model,
    "route": route,
    "explore": explore,
    "modeller": modeller,
    "reviewer": reviewer,
}
# What the planner gets unless its graph says otherwise.
PLANNER_TOOLS = tuple(TOOLS)

_NEEDS: dict[str, Callable[[Context], bool]] = {
    "recall": lambda context: context.journal.readable,
    "python": python_is_on,
    "modeller": lambda context: has_model(context, "modeller"),
    "reviewer": lambda context: has_model(context, "reviewer"),
}


def available(tool: str, context: Context) -> bool:
    """Whether this game can have the tool. One that it can't is left out of the model's list."""
    return tool not in _NEEDS or _NEEDS[tool](context)
