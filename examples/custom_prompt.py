"""Prompts of your own: a template in place of a shipped one, and a node that asks a question."""

from arcloom import ScriptedModel, edited, edits, play

PLANNER = """You play a grid game whose rules you must find out, in as few actions as you can.
Try each action once before you plan. Your tools are {{ tools | join(", ") }}."""
QUESTION = "Which object looks most like a goal?"


def stand_in(messages):
    """Stands in for a model in both roles, and prints what the planner is told."""
    if messages[-1].endswith(QUESTION):
        return "The framed shape near the top."
    print(messages[0])
    print(*(line for line in messages[-1].splitlines() if line.startswith("goal:")))
    return "act", {"steps": [{"action": "ACTION1"}]}


graph = edited(
    "planner",
    edits.SetPrompt(name="planner", text=PLANNER),
    edits.Insert(name="goal", after="compare", prompt=QUESTION),
)
play("keys", graph=graph, model=ScriptedModel(script=stand_in), max_actions=1)
