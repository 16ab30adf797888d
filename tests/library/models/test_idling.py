"""A graph that keeps asking a model, and never acts."""

import pytest
from langgraph.graph import START, StateGraph

from arcloom import Move, State, play, resume
from arcloom.arena.types import Action
from tests.support.model import Answer, model_server


def by_model(context):
    return context.model("judge").invoke("May I?").text


def by_conversation(context):
    chat = context.conversation("judge")
    chat.restart("Judge.")
    chat.tell("May I?")
    return chat.ask().text


def asking(ask):
    def nag(state, runtime):
        while ask(runtime.context) != "YES":
            pass
        runtime.context.gate.play([Move(Action(3))], by="nag")

    return StateGraph(State).add_node(nag).add_edge(START, "nag")


@pytest.mark.parametrize("ask", [by_model, by_conversation])
def test_it_fails_after_100_calls_and_can_be_resumed(ask):
    with model_server(lambda request: Answer("NO")) as model:
        (game,) = play("keys", graph=asking(ask), name="nag", **model.settings).games
        assert (game.status, len(model.requests)) == ("failed", 100)
        assert "100 by the node nag" in game.reason
        model.script = lambda request: Answer("NO" if len(model.requests) % 55 else "YES")
        (game,) = resume("nag", graph=asking(ask), max_actions=3).games
        assert (game.status, game.actions, len(model.requests)) == ("out_of_actions", 3, 220)
