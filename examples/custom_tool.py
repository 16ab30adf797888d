"""A tool of your own. The model sees its name, its docstring and its annotated parameters."""

from arcloom import Context, Refusal, ScriptedModel, play


def count_cells(colour: int, context: Context) -> str:
    """Count the cells of one colour on the board. It costs no action."""
    if not 0 <= colour <= 15:
        raise Refusal("Colours are 0 to 15.")
    board = context.history.latest.board
    return f"{(board == colour).sum()} cells have colour {colour}."


calls = [
    ("count_cells", {"colour": 99}),
    ("count_cells", {"colour": 5}),
    ("act", {"steps": [{"action": "ACTION1"}]}),
]


def follow_calls(messages):
    """Stands in for a model, and prints the tool's answers."""
    if len(messages) > 2:
        print(messages[-1])
    return calls.pop(0)


if __name__ == "__main__":
    play("keys", tools=[count_cells], model=ScriptedModel(script=follow_calls), max_actions=1)
