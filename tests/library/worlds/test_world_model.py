import pytest

import arcloom
from arcloom.arena.types import RESET, Action
from arcloom.runtime.gate import Move
from arcloom.runtime.signals import Refusal
from arcloom.worlds.sandbox.kept import Kept, read_kept
from tests.support.model import call, in_order, model_server, texts
from tests.support.playing import game_context
from tests.support.solutions import SOLUTIONS
from tests.support.worlds import KEYS, TURNS_LEFT, WARY
from tools.python import python
from tools.world_model import world_model

TO_THE_ROTATOR = (3, 3, 1, 1)


def play(context, *numbers):
    moves = [Move(Action(number)) for number in numbers]
    return context.gate.play(moves, "planner", allow_noops=True)


@pytest.mark.slow
def test_a_scripted_model_writes_checks_and_searches_a_model_and_the_next_run_recalls_it():
    script = in_order(
        call("python", code=f"act({list(TO_THE_ROTATOR)})"),
        call("world_model", code=TURNS_LEFT),
        call("world_model", code=KEYS, find="win", go=True),
        call("python", code="act(world_model(find='win'))"),
        call("world_model", go=True),
    )
    shortest = [len(level) for level in SOLUTIONS["keys"]]
    with model_server(script) as model:
        (game,) = arcloom.play("keys", **model.settings).games
    assert "FAILS on level 1 at step 4" in texts(model.requests[2])[-1]
    assert (game.status, list(game.level_actions)) == ("won", shortest)

    with model_server(in_order(*[call("world_model", recall=True, go=True)] * 3)) as model:
        (game,) = arcloom.play("keys", **model.settings).games
    assert "A working world model is kept for level 1, 2, 3" in texts(model.requests[0])[-1]
    assert (game.status, list(game.level_actions)) == ("won", shortest)


def test_the_first_mismatch_is_shown_cell_by_cell(context):
    play(context, *TO_THE_ROTATOR, 4)
    said = world_model(context, TURNS_LEFT, find="win").text
    assert said.startswith("FAILS on level 1 at step 4 ACTION1")
    assert "render is wrong in 16 cells of 13:19,21:27" in said
    assert "13,21 is 12, not 0" in said
    assert "y21-22 cccc00" in said.partition("Game:")[2]
    assert "Route" not in said
    assert context.journal.entries("world_model") == []


def test_a_passing_model_stops_a_batch_where_it_is_wrong_and_only_once(context):
    assert world_model(context, TURNS_LEFT).text.startswith("Passes")
    outcome = play(context, *TO_THE_ROTATOR, 4, 4)
    assert len(outcome.played) == 4
    assert "the world model failed at step 4" in outcome.stopped
    assert play(context, 4, 4).stopped == ""


def test_it_finds_the_nearest_unknown_and_then_the_next(context):
    assert 'try find="unknown"' in world_model(context, WARY, find="win").text
    assert "4 actions: ACTION3 ×2, ACTION1 ×2" in world_model(context, find="unknown", go=True).text
    said = world_model(context, find="unknown").text
    assert "UNKNOWN at 1 played steps (4)" in said


def test_resets_and_a_death_by_the_status_bar_need_no_rule(context):
    play(context, 3, RESET.id, *[1] * 44)
    assert context.history.latest.died
    assert "RESET after a game over" in world_model(context, KEYS, find="win").text
    play(context, RESET.id)
    assert "The level is won" in world_model(context, go=True).text


def test_a_wrong_idea_of_the_goal_fails_once_it_is_tried(context):
    eager = KEYS.replace("WIN if shape(ahead) == key else state", "WIN")
    assert "A prediction missed" in world_model(context, eager, go=True).text
    assert "expected the level won, saw the level go on" in world_model(context).text


def test_a_model_that_wins_is_kept_even_if_the_next_level_is_beyond_it(context):
    code = KEYS.replace("scenery = board", "scenery = {1: board}[level]")
    assert "The level is won" in world_model(context, code, go=True).text
    assert "and is off: KeyError: 2" in context.log.records()[-1].remark
    (entry,) = context.journal.entries("world_model")
    assert entry.data == {"version": 2, "level": 1, "source": code}


def test_the_route_carries_predictions(tmp_path):
    with game_context(tmp_path, require_predictions=True) as context:
        assert "The level is won" in world_model(context, KEYS, go=True).text
        assert context.log.records()[-1].expect == "level+1"


def test_a_model_may_change_its_state_in_place_and_guide_the_search(context):
    code = KEYS + (
        "\nplain_start, plain_step, plain_render = start, step, render"
        "\ndef start(board, level): return {'at': plain_start(board, level)}"
        "\ndef render(state): return plain_render(state['at'])"
        "\ndef distance(state): global asked; asked = True; return state['at'][1] - 1"
        "\ndef step(state, action):"
        "\n    state['at'] = plain_step(state['at'], action)"
        "\n    return WIN if state['at'] is WIN else state"
    )
    assert "Route to WIN, 7 actions" in world_model(context, code, find="win").text
    assert python(context, "import world; world.asked").text == "True"


def test_a_search_of_clicks_gives_up_in_time(tmp_path):
    endless = (
        "start = lambda *_: 1\nstep = lambda n, _: n + 1\nrender = lambda n: history[0].board\n"
    )
    with game_context(tmp_path, "tile", python_timeout=1) as context:
        assert "Define actions(state)" in world_model(context, endless, find="win").text
        said = world_model(context, endless + "actions = lambda n: [(3, 4)]", find="win").text
        assert "ran out of time after" in said


def test_what_is_no_model_is_told_why(context):
    play(context, 3)
    assert "no world.py yet" in world_model(context).text
    for code, why in {
        "def start(": "SyntaxError",
        "start = step = print": "must define render(state)",
        KEYS + "def step(state, action): pass": "step returned None",
        KEYS + "def step(state, action): return 1 / 0": "world.py line 47",
        KEYS + "def render(state): return [[1]]": "64x64",
        KEYS + "def render(state): return np.full((64, 64), -1)": "leaves every cell",
        KEYS + "def start(board, level): return UNKNOWN": "UNKNOWN for the present board",
    }.items():
        assert why in world_model(context, code).text
    with pytest.raises(Refusal, match="no world model"):
        world_model(context, recall=True)


def test_python_that_a_release_kept_still_opens():
    assert read_kept({"version": 1, "level": 2, "source": KEYS}) == (2, Kept(KEYS))
    assert read_kept({"version": 3, "level": 2, "source": KEYS}) is None
