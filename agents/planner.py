"""The planner: one long conversation that plays the game through its tools."""

from agents.coach import Coach
from arcloom import Context, State
from arcloom.kit import Chat, status_line
from memory.recall import recalled


def system_prompt(context: Context) -> str:
    options = context.options
    return context.prompts.render(
        "planner",
        tools=list(context.tools),
        hints=options.hints,
        require_predictions=options.require_predictions,
    )


def briefed(state: State, context: Context) -> Chat:
    """The conversation, once it has heard all that the graph has said in this turn."""
    chat = context.conversation("planner")
    context.part(Coach).review()
    if chat.is_briefed:
        chat.brief(state)
    else:
        opening = [*chat.instruct(system_prompt(context)), *recalled(context)]
        chat.brief(state, before=opening, after=[status_line(context)])
    return chat
