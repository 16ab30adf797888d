"""Models that loop, or only talk."""

import json

import pytest
from jsonschema import Draft202012Validator

from arcloom.arena.types import Action
from arcloom.chat.conversation import Conversation
from arcloom.chat.forcing import legal_batch
from arcloom.runtime.signals import Halt, Refusal
from tests.support.model import Answer, act, call, in_order, texts
from tests.support.playing import game_context
from tests.support.providers.talking import table
from tools.act import PlannedStep
from tools.act import act as act_tool

LEFT = act(Action(3))
TALK = Answer("Let me describe this board.")


def allowed(request):
    """The actions in a request's JSON schema."""
    schema = request["response_format"]["json_schema"]["schema"]
    return schema["properties"]["steps"]["items"]["properties"]["action"]["enum"]


def by_schema(request):
    if "response_format" in request:
        return Answer(json.dumps({"steps": [{"action": allowed(request)[-1]}]}))
    return TALK


@pytest.mark.parametrize(
    "script",
    [
        lambda request: LEFT if isinstance(request.get("tool_choice"), dict) else TALK,
        lambda request: LEFT if request.get("tool_choice") == "required" else TALK,
        by_schema,
        lambda request: Answer("I would play ACTION3 here."),
    ],
)
def test_a_model_that_only_talks_is_made_to_play_by_what_its_server_obeys(tmp_path, script):
    with table(tmp_path, script) as game:
        game.turn(2)
        before = len(game.requests)
        game.turn(3)
        assert (len(game.actions), len(game.requests) - before) == (5, 3)


def test_ollama_gets_a_schema_at_once(tmp_path):
    pages = {"/v1/models": {"data": []}, "/api/ps": {"models": []}, "/api/show": {"license": ""}}
    with table(tmp_path, by_schema, pages) as game:
        game.turn()
        assert allowed(game.requests[2]) == ["ACTION1", "ACTION2", "ACTION3", "ACTION4"]


def test_a_model_that_slips_now_and_then_is_never_forced(tmp_path):
    with table(tmp_path, in_order(*[TALK, LEFT] * 3)) as game:
        game.turn(3)
        assert not any("tool_choice" in request for request in game.requests)


def test_a_loop_of_no_ops_is_named_then_refused_then_forced_out_of(tmp_path):
    def into_the_wall(request):
        return (
            by_schema(request) if "response_format" in request else call("act", steps=["ACTION2"])
        )

    with table(tmp_path, into_the_wall) as game:
        while game.actions[-1:] != ["ACTION4"]:
            game.turn()
        noops = [p for p in game.context.history.since(1) if p.noop]
        told = [m.text for m in game.chat.plain if "in a loop" in m.text]
        assert len(noops) == 8
        assert "3 times" in told[0]
        assert "ACTION2" not in allowed(game.requests[-1])


def test_waiting_on_purpose_is_allowed(tmp_path):
    with game_context(tmp_path) as context:
        steps = [PlannedStep(action="ACTION2")]
        act_tool(context, steps * 14, allow_noops=True)
        with pytest.raises(Refusal, match="allow_noops"):
            act_tool(context, steps)
        assert act_tool(context, steps, allow_noops=True) == "Played 1 of 1."


def test_copies_of_a_call_are_taken_out_of_view(tmp_path):
    def until_forced(request):
        return LEFT if "tool_choice" in request else call("think", thought="The wall, again.")

    with table(tmp_path, until_forced) as game:
        game.turn()
        assert [json.dumps(r).count("The wall, again.") for r in game.requests] == [0, 1, 2, 1]
        assert "copies were removed" in texts(game.requests[-1])[-1]
        assert Conversation(game.context, "planner").plain == game.chat.plain


def test_a_model_that_nothing_can_move_fails_with_advice(tmp_path):
    with table(tmp_path, lambda request: TALK) as game, pytest.raises(Halt, match="doctor"):
        game.turn()


@pytest.mark.parametrize("game", ["keys", "tile"])
def test_only_legal_actions_fit_the_schema(tmp_path, game):
    tried = [Action(id_) for id_ in (0, 1, 5, 6)] + [Action(6, 0, 63), Action(6, 64, 0)]
    with game_context(tmp_path, game) as context:
        fits = Draft202012Validator(legal_batch(context)).is_valid
        for action in tried:
            steps = act(action).calls[0][1]["steps"]
            assert fits({"steps": steps}) == (not context.gate.objection(action))
