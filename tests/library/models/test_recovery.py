"""Servers that refuse requests. Unless a test says otherwise, their words tell nothing."""

import json

import pytest

from arcloom.arena.types import Action
from arcloom.models.model import Lessons, Model
from arcloom.runtime.signals import Halt
from tests.support.model import (
    Answer,
    Error,
    Raw,
    act,
    chunks,
    completion,
    count_pictures,
    count_tokens,
    in_order,
    offers,
    texts,
)
from tests.support.providers.bare import GO, owned_by, talk
from tests.support.providers.talking import table

NO = Error(400, "Nein.")
LEFT = act(Action(3))


def replies(request):
    return [message for message in request["messages"] if message["role"] == "assistant"]


def roles(request):
    return " ".join(message["role"] for message in request["messages"])


def refusing(breaks_rule, refusal=NO, reply=GO):
    return lambda request: refusal if breaks_rule(request) else reply


def stored_lessons(game):
    return Model(game.context, "openai:scripted").lessons


@pytest.mark.parametrize(
    "breaks_rule",
    [
        lambda r: "tool user" in roles(r),
        lambda r: "system" in roles(r),
        lambda r: "tools" in r,
        lambda r: "stream_options" in r,
        lambda r: r["stream"],
        lambda r: "temperature" in r,
        lambda r: "max_tokens" in r,
        lambda r: r.get("max_tokens", 9_999) > 8_192,
        lambda r: any("reasoning" in m for m in replies(r)),
        lambda r: any("reasoning_content" not in m for m in replies(r)),
        lambda r: any(m["content"] is None for m in replies(r)),
        lambda r: any(len(m.get("tool_call_id", "9 letters")) != 9 for m in r["messages"]),
        lambda r: any(
            "extra_content" not in c for m in replies(r) for c in m.get("tool_calls", ())
        ),
        lambda r: count_pictures(r) > 0,
        lambda r: count_pictures(r) > 1,
    ],
)
def test_a_rule_is_learnt_and_then_kept(tmp_path, breaks_rule):
    reply = Answer(calls=GO.calls, extra={"reasoning": "Left."})
    with talk(tmp_path, refusing(breaks_rule, reply=reply), temperature=0.5) as game:
        game.turn(3)
        asked = len(game.requests)
        game.turn(3)
        assert (len(game.played), game.restarts, len(game.requests) - asked) == (6, 0, 3)
        assert len(game.notices) == 1
        assert len(stored_lessons(game).in_words()) == 1


def test_two_rules_are_learnt_at_once(tmp_path):
    def strict(request):
        if "temperature" in request:
            return NO
        return Error(400, "Non.") if "system" in roles(request) else GO

    with talk(tmp_path, strict, temperature=0.5) as game:
        game.turn(2)
        assert stored_lessons(game).quirks == ("temperature", "no system")


@pytest.mark.parametrize("status", [400, 500])
def test_a_limit_of_four_pictures_is_learnt(tmp_path, status):
    refusal = Error(status, "Image count 5 exceeds limit 4 per request.")
    script = refusing(lambda request: count_pictures(request) > 4, refusal)
    with talk(tmp_path, script, owned_by("sglang")) as game:
        game.turn(10)
        assert (len(game.played), game.restarts) == (10, 0)
        assert stored_lessons(game) == Lessons(pictures=4)


@pytest.mark.parametrize(
    ("error", "times"),
    [
        (Error(500, "Context size has been exceeded."), 1),
        (Error(500, "Context size has been exceeded."), 5),
        (Error(500, "image input is not supported"), 1),
        (Error(400, "The maximum context length is 4096 tokens."), 1),
        (Error(400, "The maximum context length is 4096 tokens."), 2),
        (Error(400, "temperature is not supported"), 2),
    ],
)
def test_a_passing_error_changes_nothing_for_good(tmp_path, error, times):
    script = in_order(GO, GO, *[error] * times, then=lambda request: GO)
    pages = owned_by("vllm", max_model_len=131_072)
    with talk(tmp_path, script, pages, temperature=0.5) as game:
        game.turn(5)
        first, last = game.requests[0], game.requests[-1]
        assert (len(game.played), game.restarts, stored_lessons(game)) == (5, 0, Lessons())
        assert (last | {"messages": []}, count_pictures(last)) == (first | {"messages": []}, 5)


@pytest.mark.parametrize(
    "refusal",
    [
        NO,
        Error(500, "Nein."),
        Error(400, "Höchstens 8192, nicht 8531."),
        Raw({"error": {"message": "Nein.", "code": 400}}),
        Answer(""),
    ],
)
def test_an_unstated_window_is_found(tmp_path, refusal):
    script = refusing(lambda request: count_tokens(request) > 8_192, refusal)
    with talk(tmp_path, script, max_pictures=0) as game:
        game.briefing = "A wall, and a door. " * 200
        game.turn(24)
        asked, played = len(game.requests), len(game.played)
        game.turn(10)
        assert (len(game.requests) - asked, len(game.played) - played) == (10, 10)
        assert 8_192 <= stored_lessons(game).window < 10_000
        assert stored_lessons(game).quirks == ()


def test_the_planner_compacts_when_its_server_answers_with_nothing(tmp_path):
    def silent_when_full(request):
        if len(request["messages"]) > 12:
            return Answer("")
        return (
            act(Action(3 + len(game.actions) % 2)) if offers(request, "act") else Answer("Paced.")
        )

    with table(tmp_path, silent_when_full) as game:
        game.turn(8)
        assert "Paced." in texts(game.requests[-1])[1]


def test_a_cap_that_overflows_a_window_is_lowered_with_no_compaction(tmp_path):
    refusal = Error(400, "The maximum context length is 16384 tokens.")
    script = refusing(lambda r: count_tokens(r) + r["max_tokens"] > 16_384, refusal)
    with talk(tmp_path, script) as game:
        game.turn(3)
        assert (game.restarts, stored_lessons(game)) == (0, Lessons(window=16_384))


@pytest.mark.parametrize("status", [400, 500])
def test_a_server_that_refuses_everything_costs_no_conversation(tmp_path, status):
    script = in_order(GO, GO, then=lambda request: Error(status, "Your balance is too low."))
    with talk(tmp_path, script, model_patience=0.1) as game:
        with pytest.raises(Halt, match="balance"):
            game.turn(3)
        assert (game.restarts, stored_lessons(game)) == (0, Lessons())


def test_a_server_that_was_not_up_at_first_is_asked_about_itself_again(tmp_path):
    with talk(tmp_path, lambda request: GO) as game:
        assert game.chat.partner.known_window is None
        game.server.pages = owned_by("sglang", max_model_len=16_000)
        game.turn()
        assert (game.chat.window, game.chat.partner.sees_answers) == (16_000, True)


def test_reasoning_that_the_server_no_longer_accepts_is_left_out(tmp_path):
    with talk(tmp_path, lambda request: GO, api="responses") as game:
        game.turn(2)
        stale = next(item["id"] for item in game.requests[1]["input"] if "summary" in item)
        game.server.script = refusing(lambda request: f'"{stale}"' in json.dumps(request))
        game.turn(3)
        assert (len(game.played), game.restarts) == (5, 0)
        assert json.dumps(game.requests[-1]).count("sealed-") == 2


BROKE_OFF = Raw([*chunks(completion(Answer("I go left."), 9))[:3], {"error": {"message": "Nein."}}])


@pytest.mark.parametrize(
    "errors", [[Error(400, "Nein.", {"failed_generation": "<tool_call>{"})], [BROKE_OFF] * 2]
)
def test_a_bad_generation_reported_as_an_error_is_a_slip(tmp_path, errors):
    with table(tmp_path, in_order(*errors, LEFT)) as game:
        game.turn()
        assert "Send the call again" in texts(game.requests[-1])[-1]


@pytest.mark.parametrize("drafts", [1, 2])
def test_a_reply_that_reached_its_cap_is_not_played(tmp_path, drafts):
    draft = completion(Answer(calls=act(Action(4)).calls * drafts), 100)
    draft["usage"] |= {"completion_tokens": 900, "total_tokens": 1_000}
    with table(tmp_path, in_order(Raw(draft), LEFT), max_reply_tokens=900) as game:
        game.turn()
        assert game.actions == ["ACTION3"]
        assert "ran out of room" in texts(game.requests[-1])[-1]
