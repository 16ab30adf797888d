"""A node of your own: it keeps a count from turn to turn, and briefs the planner.

To put it into a live run instead:
    arcloom graph insert visits --after delta --node examples/custom_node.py:visits --run RUN
"""

from arcloom import ScriptedModel, State, edited, edits, play


def visits(state: State, runtime) -> State:
    """Warn the planner when it keeps coming back to a board."""
    board = str(runtime.context.history.latest.key)
    counts = state["scratch"].get("visits", {})
    counts[board] = counts.get(board, 0) + 1
    lines = [f"You have had this board {counts[board]} times."] if counts[board] > 1 else []
    return {"briefing": lines, "scratch": {"visits": counts}}


def push_left(messages):
    """Stands in for a model, and prints what the node told it."""
    for line in messages[-1].splitlines():
        if line.startswith("You have had"):
            print(line)
    return "act", {"steps": [{"action": "ACTION3"}]}


if __name__ == "__main__":
    graph = edited("planner", edits.Insert(name="visits", after="delta", node=visits))
    play("keys", graph=graph, model=ScriptedModel(script=push_left), max_actions=8)
