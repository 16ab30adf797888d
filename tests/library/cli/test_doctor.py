"""`arcloom doctor`, against scripted servers."""

import os
from dataclasses import replace
from unittest.mock import patch

import pytest

from tests.support.command import command
from tests.support.model import (
    Answer,
    Error,
    Raw,
    call,
    completion,
    count_pictures,
    count_tokens,
    model_server,
    texts,
)


def sound(request):
    if "Report" in texts(request)[-1]:
        return call("Report", number=7)
    return Answer("Orange." if count_pictures(request) else "OK.")


def examined(script, *flags, pages=()):
    with model_server(script) as server, patch.dict(os.environ, server.env):
        server.pages = dict(pages)
        said = command("doctor", "--json", "--sandbox", "off", *flags)
    found = {one["subject"]: f"{one['verdict']}: {one['text']}" for one in said.json["findings"]}
    return said.code, found, server.requests


def test_a_sound_model_passes_in_a_few_calls_and_leaves_no_run(home):
    code, found, requests = examined(sound)
    assert list(found) == [
        "model",
        "tools",
        "pictures",
        "reasoning",
        "caching",
        "window",
        "speed",
        "price",
        "games",
        "sandbox",
    ]
    assert all(text.startswith("ok") for subject, text in found.items() if subject != "speed")
    assert (code, len(requests)) == (0, 7)
    assert not (home / "runs").exists()


def test_each_fault_of_a_weak_setup_comes_with_its_setting():
    def weak(request):
        reply = Answer('{"number": 7}' if "response_format" in request else "[img-0] Hello.")
        whole = completion(reply, min(count_tokens(request), 2_050))
        del whole["usage"]["prompt_tokens_details"]
        return Raw(whole)

    code, found, _ = examined(weak, "--max-cost", "3")
    assert code == 1
    assert "--graph lean" in found["tools"]
    assert "ARCLOOM_MAX_PICTURES=0" in found["pictures"]
    assert "--enable-prefix-caching" in found["caching"]
    assert "to 2,050" in found["window"]
    assert found["price"].startswith("failed: --max-cost needs")


@pytest.mark.parametrize(("keeps", "verdict"), [(True, "ok: Its earlier"), (False, "warning")])
def test_it_finds_whether_reasoning_reaches_the_next_prompt(keeps, verdict):
    def thinking(request):
        thoughts = sum(len(message.get("reasoning", "")) for message in request["messages"])
        reply = replace(sound(request), extra={"reasoning": "53, 59, 61, 67, 71, 73, 79. " * 9})
        return Raw(completion(reply, count_tokens(request) + keeps * thoughts // 4))

    assert examined(thinking)[1]["reasoning"].startswith(verdict)


def test_a_window_that_only_an_error_names_is_found():
    def small(request):
        too_long = count_tokens(request) > 40_000
        return (
            Error(400, "The maximum context length is 40000 tokens.")
            if too_long
            else sound(request)
        )

    assert examined(small)[1]["window"] == "ok: 40,000 tokens."


def test_a_wrong_name_gets_the_names_that_the_server_has():
    pages = {"/v1/models": {"data": [{"id": "qwen"}]}}
    code, found, requests = examined(lambda request: Error(404, "No such model."), pages=pages)
    assert (code, len(requests)) == (1, 1)
    assert found["model"].endswith("The server has: qwen.")
    assert found["games"].startswith("ok")


def test_a_missing_key_and_a_missing_game_are_both_named():
    said = command("doctor", "nosuch", "--model", "openai:gpt-5", "--sandbox", "off")
    model, games, _ = said.out.splitlines()
    assert said.code == 1
    assert "Set OPENAI_API_KEY" in model
    assert games.startswith("failed")
