"""World models in the rule language, through the tool."""

import re

import pytest

import arcloom
from agents.modeller import modeller
from arcloom.arena.rules import parse
from arcloom.arena.rules.effects import EFFECTS, EVENTS
from arcloom.arena.rules.parser import KIND_FLAGS, WORDS
from arcloom.arena.types import RESET, Action
from arcloom.runtime.gate import Move
from arcloom.runtime.prompts import Prompts
from arcloom.runtime.signals import Refusal
from arcloom.runtime.tools import schema
from arcloom.runtime.tools import tool as as_tool
from arcloom.worlds.rule_model import keeper
from tests.support.model import Answer, call, in_order, model_server, offers, texts
from tests.support.playing import game_context, solution
from tests.support.solutions import SOLUTIONS
from tests.support.worlds import KEYS, RULES
from tools.world_model import world_model

TO_THE_ROTATOR = (3, 3, 1, 1)
TURNS_LEFT = RULES.replace("turn(1)", "turn(3)")
ENDLESS = RULES.replace("if turns == other.turns", "if n < 0") + "  on key: n += 1\ncounter n=0"
TILES = """rules 1
actions click
kind tile
  pixels ********** ********** ********** ********** ********** ********** ********** ********** \
********** **********
  colours 8 9
  on click: colour = 17 - colour
kind model
  pixels *** *** ***
  colours 8 9
game
  on tick if all(any(m.colour == t.colour and (m.x > 31) == (t.x > 31) and \
(m.y > 8) == (t.y > 35) for m in model) for t in tile): win
"""


@pytest.fixture
def context(tmp_path):
    with game_context(tmp_path, sandbox="off") as opened:
        yield opened


def play(context, *numbers):
    return context.gate.play([Move(Action(n)) for n in numbers], "planner", allow_noops=True)


@pytest.mark.slow
def test_without_python_a_model_writes_rules_and_the_next_run_recalls_them():
    script = in_order(
        call("world_model", reference=True),
        call("act", steps=[f"ACTION{number}" for number in TO_THE_ROTATOR]),
        call("world_model", rules=TURNS_LEFT),
        call("world_model", rules=RULES, go=True),
    )
    settings = {"sandbox": "off", "max_actions": len(SOLUTIONS["keys"][0])}
    with model_server(script) as model:
        (game,) = arcloom.play("keys", **settings, **model.settings).games
    assert offers(model.requests[0], "world_model")
    assert "on hit crate" not in str(model.requests[0])
    assert "on hit crate" in str(model.requests[1])
    assert "FAILS on level 1 at step 4" in texts(model.requests[3])[-1]
    assert game.levels_completed == 1

    with model_server(in_order(call("world_model", recall=True, go=True))) as model:
        (game,) = arcloom.play("keys", **settings, **model.settings).games
    assert "A working world model is kept for level 1" in texts(model.requests[0])[-1]
    assert game.levels_completed == 1


def test_a_mismatch_shows_the_cells_the_state_and_the_lines_that_fired(context):
    play(context, *TO_THE_ROTATOR)
    said = world_model(context, rules=TURNS_LEFT, find="win").text
    assert "wrong in 16 cells of 13:19,21:27" in said
    assert "player 12,20 turns=3" in said
    assert "Lines that fired: 14, 15." in said
    assert "Actors found: door 1, rotator 1, player 1." in said
    assert "Route" not in said
    assert context.journal.entries("world_model") == []


def test_passing_rules_stop_a_batch_where_they_are_wrong_and_only_once(context):
    assert world_model(context, rules=TURNS_LEFT).text.startswith("Passes")
    outcome = play(context, *TO_THE_ROTATOR, 4, 4)
    assert len(outcome.played) == 4
    assert "the world model failed at step 4" in outcome.stopped
    assert play(context, 4, 4).stopped == ""


def test_the_nearest_unknown_is_a_rule_that_no_step_has_tested(context):
    play(context, 1)
    said = world_model(context, rules=RULES, find="unknown", go=True).text
    assert "no step has tested: 15, 16." in said
    assert "4 actions: ACTION3 ×2, ACTION1 ×2" in said
    assert "The level is won" in world_model(context, find="unknown", go=True).text


def test_an_action_that_the_rules_leave_out_is_unknown(context):
    play(context, 3, 4, 3)
    said = world_model(context, rules=RULES.replace(" right", "")).text
    assert said.startswith("Passes: it predicts 2 steps")
    assert "UNKNOWN at 1 played steps (2)" in said


def test_resets_and_a_death_by_the_status_bar_need_no_rule(context):
    play(context, 3, RESET.id, *[1] * 44)
    assert "RESET after a game over" in world_model(context, rules=RULES, find="win").text
    play(context, RESET.id)
    assert "The level is won" in world_model(context, go=True).text


def test_clicks_are_searched_and_the_route_carries_predictions(tmp_path):
    with game_context(tmp_path, "tile", sandbox="off", require_predictions=True) as context:
        said = world_model(context, rules=TILES, go=True).text
        assert "Played 3 of 3. The level is won" in said
        assert context.log.records()[-1].expect == "level+1"


def test_earlier_levels_can_be_left_out(context):
    for action in solution("keys")[: len(SOLUTIONS["keys"][0])]:
        context.gate.play([Move(action)], "planner")
    assert "`from_level` leaves" in world_model(context, rules=TURNS_LEFT).text
    assert world_model(context, from_level=2).text.startswith("Passes: it predicts 0 steps")
    assert world_model(context, rules=TURNS_LEFT + "\n").text.startswith("Passes")
    with pytest.raises(Refusal, match="past this level"):
        world_model(context, from_level=3)


def test_waiting_is_a_move_where_rules_count_the_steps(context):
    late = RULES + "game\n on tick if steps == 2 and player.x == 28 and player.y == 36: win"
    stuck = late.replace("on key: move(dx, dy)", "")
    assert "Route to WIN, 2 actions" in world_model(context, rules=stuck, find="win").text


def test_a_search_is_bounded_in_time_and_memory_and_can_be_guided(tmp_path, monkeypatch):
    with game_context(tmp_path, sandbox="off", python_timeout=0.3) as context:
        assert "ran out of time" in world_model(context, rules=ENDLESS, find="win").text
    monkeypatch.setattr(keeper, "MAX_SEARCH_BYTES", 200_000)
    (tmp_path / "next").mkdir()
    with game_context(tmp_path / "next", sandbox="off") as context:
        far = ENDLESS.replace("n += 1", "n += 1 if dx == 1 else 20 * key")
        far += "\n on tick if n == 15: win"
        assert "ran out of memory" in world_model(context, rules=far, find="win").text
        guided = far + "\ncounter to_go=15\ngame\n on tick: to_go = 15 - n if n < 16 else n"
        assert "ACTION4 ×15" in world_model(context, rules=guided, find="win").text


def test_a_mistake_gets_its_line_and_reason(context):
    said = world_model(context, rules=RULES.replace("turn(1)", "trun(1)")).text
    assert re.match(r"FAILS: line 15: .*`trun`.*\n +on enter rotator: trun\(1\)", said)
    looping = RULES + "  on key left: send(again)\n  on again: send(again)"
    assert "The search stopped: line 18" in world_model(context, rules=looping, find="win").text
    assert "the world model failed at step 1, and is off: line 18" in play(context, 3).stopped
    assert "line 18: rules set each other off" in world_model(context).text
    with pytest.raises(Refusal, match="at most 100,000"):
        world_model(context, rules=RULES + "#" * 100_000)


def test_rules_may_be_given_as_code_and_as_any_editor_saves_them(context):
    typed = "\ufeff# \ud83d\r\n\r\n" + RULES.upper().replace("\n", " \r\n")
    assert "The level is won" in world_model(context, typed, go=True).text


def test_python_is_refused_where_it_is_off(context):
    for arguments in ({"code": KEYS}, {"find": "win"}):
        with pytest.raises(Refusal, match="give `rules`"):
            world_model(context, **arguments)
    with pytest.raises(Refusal, match="only one"):
        world_model(context, KEYS, rules=RULES)


def test_the_rules_outlast_the_process(tmp_path):
    with game_context(tmp_path, sandbox="off") as context:
        world_model(context, rules=RULES)
    with game_context(tmp_path, sandbox="off") as context:
        assert "Route to WIN, 7 actions" in world_model(context, find="win").text


def test_one_model_is_in_force_and_each_language_is_kept(tmp_path):
    with game_context(tmp_path) as context:
        play(context, 3)
        world_model(context, KEYS.replace("key = tuple(zip(*key[::-1]))", "pass"))
        world_model(context, rules=RULES)
        assert play(context, 3, 1, 1).stopped == ""
        world_model(context, rules=(newest := RULES.replace("other.turns", "9")))
        assert "Actors found" not in world_model(context, KEYS).text
        assert "Route to WIN, 3 actions" in world_model(context, find="win").text
        python, rules = (entry.data for entry in context.journal.entries("world_model"))
        assert rules == {"version": 2, "level": 1, "rules": newest, "from_level": 1}
        assert python == {"version": 2, "level": 1, "source": KEYS}


def test_the_modeller_writes_rules_where_python_is_off(tmp_path):
    script = in_order(
        call("world_model", rules=TURNS_LEFT),
        Answer("It turns left."),
        call("world_model", rules=RULES),
        Answer("It turns right."),
        Answer("It is as it was."),
    )
    with (
        model_server(script) as model,
        game_context(tmp_path, model_url=model.url, sandbox="off") as context,
    ):
        play(context, *TO_THE_ROTATOR)
        assert "Route to WIN, 3 actions" in modeller(context, "Find the rules.")
        assert "does not pass yet" in texts(model.requests[2])[-1]
        modeller(context, "Again.")
        assert "on enter rotator: turn(1)" in str(texts(model.requests[4]))
        assert [entry.author for entry in context.journal.entries("world_model")] == ["modeller"]


def test_the_reference_has_the_language_and_the_schema_does_not():
    reference = Prompts().render("rules/reference")
    parse(reference.split("```")[1])
    for_made_games = {"|", "mark", "origin", "backdrop", "glide", "follow", "fog"}
    words = {*WORDS, *KIND_FLAGS, *EFFECTS, *EVENTS} - for_made_games
    assert words - set(re.findall(r"\w+", reference)) == set()
    assert len(str(schema(as_tool(world_model), Prompts()))) < 1_600
