"""After a compaction too, the model sees what the graph gave it and nothing else."""

import io

import pytest
from langgraph.graph import END, START, StateGraph
from PIL import Image

from arcloom import State, nodes, play
from arcloom.arena.types import Action
from arcloom.log.events import Restarted, Said
from arcloom.log.transcript import read_message
from tests.support.model import (
    Answer,
    act,
    count_pictures,
    current_step,
    model_server,
    offers,
    texts,
)
from tests.support.playing import log_of


def pacing(request):
    if not offers(request, "act"):
        return Answer("Summary\nI was pacing.")
    return act(Action(3 + current_step(request) % 2), because="to fill the window " * 100)


def after_compactions(*before_plan):
    """The first acting request after each compaction, in a graph with only these before `plan`."""
    graph = StateGraph(State).add_sequence([*before_plan, nodes.plan, nodes.tools])
    graph.add_edge(START, before_plan[0].__name__)
    graph.add_conditional_edges("tools", nodes.acted, {True: END, False: "plan"})
    with model_server(pacing) as model:
        play(
            "keys", graph=graph, name="run", max_actions=20, context_window=12_000, **model.settings
        )
    pairs = zip(model.requests, model.requests[1:], strict=False)
    found = [later for earlier, later in pairs if not offers(earlier, "act")]
    assert found
    return found


def own_line(state):
    return {"briefing": [f"My own line in turn {state['turn']}."]}


def own_picture(state, runtime):
    png = io.BytesIO()
    Image.new("L", (8, 8), state["turn"]).save(png, "PNG")
    name = runtime.context.log.keep_picture(png.getvalue())
    return {"pictures": [name], "briefing": [f"This is {name}."]}


def test_a_graph_with_no_vision_and_no_delta_gets_neither_picture_nor_map():
    for request in after_compactions(own_line):
        assert count_pictures(request) == 0
        assert "#" not in "".join(texts(request)[1:])


def test_a_picture_of_ones_own_is_the_one_that_is_shown_again():
    requests = after_compactions(own_picture)
    assert {count_pictures(request) for request in requests} == {1}
    with log_of("run") as log:
        assert any(logged.event.reason for logged in log.events(Restarted))
        said = [read_message(logged.event.message) for logged in log.events(Said)]
    assert all(name in message.text for message in said for name in message.pictures)


@pytest.mark.parametrize("before", [(own_line,), (nodes.vision, nodes.delta, own_line)])
def test_a_line_from_the_turn_that_compacts_reaches_the_request_that_acts(before):
    for request in after_compactions(*before):
        assert f"My own line in turn {current_step(request) + 1}." in texts(request)[-1]


def test_delta_recaps_the_steps_and_the_board_that_its_briefings_had_told():
    for request in after_compactions(nodes.vision, nodes.delta):
        opening = "".join(texts(request)[1:])
        assert "Earlier steps:" in opening and "The board now:" in opening
        assert count_pictures(request) == 1


def test_the_words_beside_a_call_that_was_forbidden_are_not_taken_for_the_summary():
    def playing_on(request):
        if request.get("tool_choice") == "none":
            return Answer("Left it is.", calls=act(Action(3)).calls)
        return pacing(request)

    with model_server(playing_on) as model:
        play("keys", max_actions=12, context_window=12_000, **model.settings)
    opening = texts(model.requests[-1])[1]
    assert "I was pacing." in opening and "Left it is." not in opening
