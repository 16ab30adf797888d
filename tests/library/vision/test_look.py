import io

import pytest
from langgraph.runtime import Runtime
from PIL import Image

from arcloom.runtime.signals import Refusal
from graph.nodes.delta import delta
from tests.support.playing import game_context, use_tool
from tests.support.solutions import SOLUTIONS
from tools.act import act
from tools.look import look


def play(context, actions):
    steps = [{"action": action.name} for action in actions]
    use_tool(context, act, **{"steps": steps, "because": "to have something to look at"})


@pytest.fixture
def ask(tmp_path):
    """Calls `look` once the first level of a bundled game is won."""
    with game_context(tmp_path, "keys") as context:
        play(context, SOLUTIONS["keys"][0])
        yield lambda **arguments: use_tool(context, look, **arguments)
        assert len(context.history) == len(SOLUTIONS["keys"][0]) + 1, "looking costs no action"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"view": "board", "step": 1}, "left to r3c1"),
        ({"view": "crop", "step": 0, "box": " 27 : 30, 36:37"}, "x27 x28\ny36 3   cc"),
        ({"view": "crop", "step": 0, "box": "r3c2"}, "x28\ny36"),
        ({"view": "crop", "step": 0, "box": "r1c1 : r0c0"}, "x12      x20\ny12"),
        ({"view": "change"}, "Right: step 7's solved board"),
        ({"view": "change", "step": 2, "since": 0}, "Left: step 0. Right: step 2."),
        ({"view": "animation"}, "frames from 0"),
        ({"view": "map"}, "0,0 is 0,0"),
    ],
)
def test_each_view_gives_words_and_a_picture(ask, arguments, words):
    reply = ask(**arguments)
    assert words in reply.text
    assert Image.open(io.BytesIO(reply.pictures[0])).format == "PNG"


def test_text_tells_the_frames_of_one_step_apart(ask):
    assert (
        ask(view="text", frame=0).text != ask(view="text").text == ask(view="text", frame=-1).text
    )


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"view": "board", "step": 99}, "the steps are 0 to 7"),
        ({"view": "crop", "box": "9:3,0:5"}, "x0 < x1"),
        ({"view": "crop", "box": "70:80,0:5"}, "from 0 to 64"),
        ({"view": "crop", "box": "r40c1"}, "out of view"),
        ({"view": "crop", "frame": 500}, "has the frames 0 to"),
        ({"view": "change", "step": 0}, "no board before"),
        ({"view": "animation", "step": 1}, "had no animation"),
        ({"view": "map", "box": "0:5,0:5"}, "belongs to"),
        ({"view": "sideways"}, "Bad arguments"),
    ],
)
def test_a_wrong_request_is_told_how_to_mend_it(ask, arguments, words):
    with pytest.raises(Refusal, match=words):
        ask(**arguments)


def test_the_map_of_a_scrolling_game_is_wider_than_the_board(tmp_path):
    with game_context(tmp_path, "trek") as context:
        play(context, SOLUTIONS["trek"][0][:-1])
        latest = context.history.latest
        assert latest.origin[0] > 0
        assert latest.map.pixels.shape[1] == 64 + latest.origin[0]


def test_the_planner_hears_what_a_scroll_brought_into_view(tmp_path):
    with game_context(tmp_path, "trek") as context:
        play(context, SOLUTIONS["trek"][0][:-1])
        last, runtime = context.history.latest.step.index, Runtime(context=context)
        told = delta({"seen": 0, "step": last}, runtime)["briefing"][-1]
        assert told.startswith("came into view, map: ")
        assert delta({"seen": last, "step": last}, runtime)["briefing"] == []
