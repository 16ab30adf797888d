"""A prompt node: puts a question about the board to the model, and hands on the answer."""

from collections.abc import Callable

from langgraph.runtime import Runtime

from arcloom.chat.calls import call_in_words
from arcloom.runtime.context import Context
from arcloom.runtime.drawing import board_picture
from arcloom.runtime.state import State
from arcloom.turns.player import status_line


def prompt_node(name: str, question: str) -> Callable[[State, Runtime[Context]], State]:
    """Its role is its name, so it can have a model of its own."""

    def ask(state: State, runtime: Runtime[Context]) -> State:
        context = runtime.context
        conversation = context.conversation(name)
        conversation.restart(context.prompts.render("prompt_node"))
        lines = [*state["briefing"], status_line(context)]
        if calls := [call_in_words(call) for call in state["proposal"]]:
            lines.append(context.prompts.render("proposal", calls=calls))
        text = "\n".join([*lines, "", question])
        conversation.tell(text, state["pictures"] or [board_picture(context)])
        answer = conversation.ask().text.strip()
        return {"briefing": [f"{name}: {answer}"], "scratch": {name: answer}}

    return ask
