"""Where the pictures of a tool's answer go, on each kind of server."""

import json

import pytest

from tests.support.model import Answer, count_pictures, messages
from tests.support.providers.bare import GO, owned_by, talk


def holders(request):
    sent = [message for message in messages(request) if "data:image" in json.dumps(message)]
    return [message.get("role") or message["type"] for message in sent]


@pytest.mark.parametrize(
    ("given", "holder"),
    [
        ({}, "user"),
        ({"pages": owned_by("vllm")}, "user"),
        ({"pages": owned_by("sglang")}, "tool"),
        ({"api": "responses"}, "function_call_output"),
    ],
)
def test_they_go_where_the_server_takes_them_and_the_prefix_stays(tmp_path, given, holder):
    with talk(tmp_path, lambda request: GO, **given) as game:
        game.turn(4)
    before, last = map(messages, game.requests[-2:])
    assert holders(game.requests[-1]) == ["user", holder, holder, holder]
    assert last[: len(before)] == before


def test_none_comes_between_the_answers_to_one_reply(tmp_path):
    with talk(tmp_path, lambda request: Answer(calls=GO.calls * 2), max_pictures=2) as game:
        game.turn(2)
    sent = game.requests[-1]
    assert [m["role"] for m in sent["messages"][2:]] == ["assistant", *["tool"] * 2, *["user"] * 2]
    assert count_pictures(sent) == 2
