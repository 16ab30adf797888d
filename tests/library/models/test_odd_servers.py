"""Servers that refuse, misreport or stall, with errors as their users have reported them."""

import json
import time

import pytest

from arcloom.arena.types import Action
from arcloom.log.facts import WORKING
from arcloom.log.game_log import GameLog
from arcloom.models.request import Line
from arcloom.runtime.signals import Halt
from tests.support.model import (
    Answer,
    Error,
    Raw,
    act,
    chunks,
    completion,
    count_pictures,
    in_order,
    offers,
    texts,
)
from tests.support.providers.talking import table

LEFT = act(Action(3))


def left(request):
    return LEFT if offers(request, "act") else Answer("Summary\nI went left.")


def replies(request):
    return [message for message in request["messages"] if message["role"] == "assistant"]


def test_what_must_be_sent_back_is_sent_back(tmp_path):
    signature = {"google": {"thought_signature": "c2ln"}}
    thought = {"type": "reasoning.text", "index": 0}
    whole = completion(LEFT, 100)
    whole["choices"][0]["message"]["tool_calls"][0]["extra_content"] = signature
    parts = [{"text": "Go "}, {"text": "left."}, {"signature": "s"}]
    details = [{"choices": [{"delta": {"reasoning_details": [thought | p]}}]} for p in parts]
    with table(tmp_path, in_order(Raw([*details, *chunks(whole)]), LEFT)) as game:
        game.turn(2)
        (sent,) = replies(game.requests[1])
        assert sent["tool_calls"][0]["extra_content"] == signature
        assert sent["reasoning_details"] == [thought | {"text": "Go left.", "signature": "s"}]
        assert game.chat.plain[2].reasoning == "Go left."


def test_a_server_that_ignores_streaming_and_sends_an_object_for_arguments(tmp_path):
    whole = completion(LEFT, 100)
    whole["choices"][0]["message"]["tool_calls"][0]["function"]["arguments"] = LEFT.calls[0][1]
    with table(tmp_path, in_order(Raw(whole))) as game:
        game.turn()
        assert game.actions == ["ACTION3"]


CREDIT = {"error": {"message": "out of credit", "code": 402}}


@pytest.mark.parametrize("api", ["chat", "responses"])
@pytest.mark.parametrize("body", [CREDIT, [": working", CREDIT]])
def test_an_error_inside_a_200_counts_as_its_status(tmp_path, body, api):
    with table(tmp_path, in_order(Raw(body)), api=api) as game:
        with pytest.raises(Halt, match=r"402: out of credit.*arcloom doctor"):
            game.turn()
        assert len(game.requests) == 1


@pytest.mark.parametrize(
    "broken",
    [
        Raw("<html>Bad gateway</html>"),
        Raw({"choices": []}),
        Error(500, "unexpected end of stream"),
        Raw({"error": "upstream timed out"}),
        Raw(chunks(completion(act(Action(4)), 100))[:-3]),
    ],
)
def test_a_reply_that_is_not_whole_is_asked_for_again(tmp_path, broken):
    with table(tmp_path, in_order(broken, LEFT)) as game:
        game.turn()
        assert game.actions == ["ACTION3"]
        assert game.requests[0] == game.requests[1]


def test_a_first_call_waits_as_long_as_the_server_asks(tmp_path, monkeypatch):
    waits = []
    monkeypatch.setattr(Line, "_sleep", lambda self, seconds: waits.append(seconds))
    with table(
        tmp_path, in_order(Error(429, "Slow.", headers={"Retry-After": "40"}), LEFT)
    ) as game:
        game.turn()
    assert waits == [40]


def test_a_server_that_cuts_the_prompt_is_named_once(tmp_path):
    def cutting(request):
        return Raw(completion(Answer("I look around, and go. " * 20, LEFT.calls), 500))

    with table(tmp_path, cutting) as game:
        game.turn(6)
        (notice,) = game.notices
        assert "OLLAMA_CONTEXT_LENGTH" in notice


def test_a_key_in_a_header_is_redacted(tmp_path):
    key = {"default_headers": {"X-Auth": "Bearer secret-123456"}}
    with (
        table(tmp_path, in_order(Error(401, "Bad key secret-123456")), arguments=key) as game,
        pytest.raises(Halt, match=r"Bad key \[key]"),
    ):
        game.turn()


OLLAMA = {
    "/v1/models": {"data": [{"id": "scripted:latest", "owned_by": "library"}]},
    "/api/ps": {"models": [{"name": "scripted:latest", "context_length": 16_000}]},
    "/api/show": {"capabilities": ["completion", "tools"]},
}
LLAMA_CPP = {
    "/v1/models": {"data": [{"id": "any.gguf", "owned_by": "llamacpp"}]},
    "/props": {"default_generation_settings": {"n_ctx": 16_000}, "modalities": {"vision": False}},
}
ROUTED = {"context_length": 16_000, "architecture": {"input_modalities": ["text"]}}


@pytest.mark.parametrize(
    ("pages", "pictures"),
    [
        (OLLAMA, 0),
        (LLAMA_CPP, 0),
        ({"/v1/models": {"data": [{"id": "scripted", **ROUTED}]}}, 0),
        ({"/v1/models": {"data": [{"id": "scripted", "max_model_len": 16_000}]}}, 1),
    ],
)
def test_the_window_and_pictures_are_taken_from_the_server(tmp_path, pages, pictures):
    with table(tmp_path, left, pages, context_window=64_000) as game:
        game.turn()
        (request,) = game.requests
        assert (request["max_tokens"], count_pictures(request)) == (4_000, pictures)


def test_they_are_taken_from_a_known_models_profile(tmp_path):
    profile = {"max_input_tokens": 8192, "image_inputs": False}
    with table(tmp_path, left, arguments={"profile": profile}) as game:
        assert (game.chat.window, game.chat.max_pictures) == (
            8192,
            0,
        )


def test_settings_reach_the_request(tmp_path):
    given = {"temperature": 0.6, "top_p": 0.9, "service_tier": "flex", "stream": False}
    with table(tmp_path, left, model_seed=7, max_reply_tokens=900, **given) as game:
        game.turn()
        assert game.requests[0].items() >= (given | {"seed": 7, "max_tokens": 900}).items()


@pytest.mark.slow
def test_a_reply_that_keeps_arriving_is_waited_for_and_shown(tmp_path):
    events = chunks(completion(Answer("Let me think." * 4, LEFT.calls), 100))
    seen = []

    def slowly():
        for event in events:
            yield from (0.1, event)
            with GameLog(tmp_path / "log.db") as log:
                seen.append(log.fact(WORKING))

    class Lazy(list):
        __iter__ = staticmethod(slowly)

    began = time.time()
    with table(tmp_path, in_order(Raw(Lazy())), model_timeout=2, model_patience=0) as game:
        game.turn()
        (call,) = game.calls
        assert call.first_token_seconds < call.seconds > 2
        assert game.context.log.fact(WORKING) is None
    working = [fact for fact in seen if fact][-1]
    assert (working["role"], working["characters"] > 0) == ("planner", True)
    assert working["since"] >= began


@pytest.mark.parametrize("stall", [[5.0], [": alive", 0.01] * 500])
def test_a_reply_that_stalls_is_an_outage(tmp_path, stall):
    events = chunks(completion(Answer("Let me think.", LEFT.calls), 100))
    script = in_order(Raw([*events[:3], *stall, *events[3:]]))
    with (
        table(tmp_path, script, model_timeout=0.05, model_patience=0) as game,
        pytest.raises(Halt, match="silent"),
    ):
        game.turn()


@pytest.mark.parametrize("stream", [True, False])
def test_a_thought_that_loops_is_kept_only_as_an_excerpt(tmp_path, stream):
    loop = Answer(extra={"reasoning": "The wall is in the way. " * 1_300}, finish="length")
    with table(tmp_path, in_order(loop, LEFT), stream=stream) as game:
        game.turn()
        assert len(json.dumps(replies(game.requests[1]))) < 600
        assert "ran out of room" in texts(game.requests[1])[-1]
