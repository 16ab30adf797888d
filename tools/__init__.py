"""The planner's tools. To add one, write a function or a LangChain tool and list it here.

The model reads `prompts/tools/NAME.md` as a tool's description, or else its docstring. A parameter
named `context` gets the game, and raising `Refusal` corrects the model at no cost in actions.
"""

from agents.modeller import modeller
from agents.reviewer import reviewer
from arcloom import tool
from arcloom.kit import python_is_on
from tools.act import act
from tools.explore import explore
from tools.look import look
from tools.name import name
from tools.notes import notes
from tools.observe import delete_observation, observe
from tools.python import python
from tools.recall import recall
from tools.route import route
from tools.search import search
from tools.think import think
from tools.world_model import world_model

TOOLS = [
    # An agent from `create_agent` stops after this one, so that it gets a new briefing.
    tool(act, return_direct=True),
    tool(think),
    tool(observe),
    tool(delete_observation),
    tool(recall, needs=lambda context: context.journal.readable),
    tool(name),
    tool(notes),
    tool(look),
    tool(search),
    tool(python, needs=python_is_on),
    tool(world_model),
    tool(route),
    tool(explore),
    tool(modeller, needs=lambda context: context.has_model("modeller")),
    tool(reviewer, needs=lambda context: context.has_model("reviewer")),
]
