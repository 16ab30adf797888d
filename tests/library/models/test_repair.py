import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from langchain_core.messages import AIMessage

from arcloom.models.repair import mend
from arcloom.models.wire.arguments import UNREADABLE
from arcloom.models.wire.streams import Completion, events_in
from arcloom.runtime.prompts import Prompts
from arcloom.runtime.tools import schema
from arcloom.runtime.tools import tool as as_tool
from tests.support.model import Answer, chunks, completion
from tools.act import act
from tools.python import python
from tools.think import think

seeded = settings(derandomize=True, max_examples=100, database=None, deadline=None)
TOOLS = [schema(as_tool(tool), Prompts()) for tool in (act, think, python)]
STEPS = {"steps": [{"action": "ACTION6", "x": 3, "y": 4}]}
JSON = json.dumps(STEPS)
LIST = json.dumps(STEPS["steps"])
CALL = json.dumps({"name": "act", "arguments": STEPS})


def calls_in(reply, choice=None):
    return [(call["name"], call["args"]) for call in mend(reply, TOOLS, choice).tool_calls]


def raw_call(name, arguments):
    return AIMessage("", invalid_tool_calls=[{"id": "a", "name": name, "args": arguments}])


@pytest.mark.parametrize(
    "name",
    ["act<|channel|>commentary", "functions.act", " Act\n", "act</think>", "to=functions.act",
     "default_api:act", "<think>act", "functions_act", "actjson", "`act`"],
)  # fmt: skip
def test_junk_around_a_name_is_dropped(name):
    assert calls_in(raw_call(name, JSON)) == [("act", STEPS)]


@pytest.mark.parametrize(
    "arguments",
    [
        json.dumps(JSON),
        repr(STEPS),
        f"```json\n{JSON}\n```",
        JSON + JSON,
        JSON + "]<|call|>",
        f"[{JSON}]",
        LIST,
        CALL,
        json.dumps({"parameters": JSON}),
        json.dumps({"steps": LIST}),
        json.dumps({"steps": repr(STEPS["steps"])}),
        json.dumps({"steps": STEPS["steps"][0]}),
        json.dumps({"steps": [json.dumps(STEPS["steps"][0])]}),
        json.dumps(STEPS["steps"][0]),
        '{"steps": [{"action": "ACTION6", "x": "3", "y": 4, "expect": null},], "because": null}',
    ],
)
def test_arguments_are_read_in_any_sensible_encoding(arguments):
    assert calls_in(raw_call("act", arguments)) == [("act", STEPS)]


@pytest.mark.parametrize("arguments", [JSON[:-3], "[1, 2]", "up", "[" * 5_000])
def test_arguments_are_never_guessed(arguments):
    assert calls_in(raw_call("act", arguments)) == [("act", {UNREADABLE: arguments[:500]})]


@pytest.mark.parametrize(
    "text",
    [
        f"So:\n<tool_call>\n{CALL}\n</tool_call>",
        f"<tool_call>{CALL}",
        f"<tool_call><function=act>\n<parameter=steps>\n{LIST}\n</parameter></function></tool_call>",
        f"<function=act>{JSON}</function>",
        f"<tool_call>act\n<arg_key>steps</arg_key>\n<arg_value>{LIST}</arg_value></tool_call>",
        f'<invoke name="act"><parameter name="steps">{LIST}</parameter></invoke>',
        f"[TOOL_CALLS]act[ARGS]{JSON}",
        f"[TOOL_CALLS][{CALL}]",
        f"<|channel|>commentary to=functions.act <|constrain|>json<|message|>{JSON}",
        "<|python_tag|>" + CALL.replace("arguments", "parameters"),
        f"I will click.\n```json\n{CALL}\n```",
        f"[act(steps={STEPS['steps']})]",
        f'<think><tool_call>{{"name": "a"}}</tool_call> No.</think><tool_call>{CALL}</tool_call>',
    ],
)
def test_a_call_left_in_the_text_is_read(text):
    assert calls_in(AIMessage(text)) == [("act", STEPS)]


def test_code_stays_text_whatever_it_looks_like():
    written = "<function=python><parameter=code>[1, 2]</parameter></function>"
    assert calls_in(AIMessage(written)) == [("python", {"code": "[1, 2]"})]


def test_bare_arguments_count_only_when_that_tool_was_forced():
    assert calls_in(AIMessage(JSON), "act") == [("act", STEPS)]
    assert calls_in(AIMessage(JSON)) == calls_in(AIMessage(CALL), "none") == []


def test_a_draft_is_not_a_call():
    block = f"<tool_call>{CALL}</tool_call>"
    cut_off = {"response_metadata": {"finish_reason": "length"}}
    doubted = {"additional_kwargs": {"reasoning": f"{block} no, wait"}}
    parsed = [{"id": "a", "name": "act", "args": STEPS}]
    assert calls_in(AIMessage("", additional_kwargs={"reasoning": block})) == [("act", STEPS)]
    assert calls_in(AIMessage("", **doubted)) == []
    assert calls_in(AIMessage(f"{block} no, wait", **cut_off)) == []
    assert calls_in(AIMessage("", tool_calls=parsed, **cut_off)) == []


pieces = st.sampled_from(
    ["<tool_call>", "</tool_call>", "<function=a>", '{"name": "a b"}', '{"name": 1}', "[", "{", "]",
     "[TOOL_CALLS]", "act", "(", ")", '{"steps":', "}", "</think>", "```", "<parameter=steps>", "1"]
)  # fmt: skip


@seeded
@given(st.lists(pieces | st.text(max_size=3), max_size=10).map("".join), st.booleans())
def test_any_reply_is_left_fit_to_send_back(text, as_call):
    reply = mend(raw_call(text, text) if as_call else AIMessage(text), TOOLS)
    assert reply.content or reply.tool_calls
    assert all(re.fullmatch(r"[\w-]+", call["name"]) for call in reply.tool_calls)
    assert len({call["id"] for call in reply.tool_calls}) == len(reply.tool_calls)
    json.dumps(reply.tool_calls)


def test_an_id_is_never_used_twice_in_a_conversation():
    calls = [{"id": id_, "name": "think", "args": {}} for id_ in ("a", "b", "b", None)]
    mended = mend(AIMessage("", tool_calls=calls), TOOLS, taken={"a", "call00001"})
    assert len({call["id"] for call in mended.tool_calls} - {"a", "call00001"}) == 4


def folded(events, size=1_000):
    lines = [event if isinstance(event, str) else f"data:{json.dumps(event)}" for event in events]
    data = "\r\n\r\n".join(lines).encode()
    reply = Completion(lambda text: None)
    reply.read(events_in([data[at : at + size] for at in range(0, len(data), size)], str))
    return reply


@seeded
@given(st.text(max_size=20), st.lists(st.text(max_size=9), max_size=3), st.integers(1, 300))
def test_a_stream_is_read_back_wherever_the_network_cuts_it(text, thoughts, size):
    answer = Answer(text, [("think", {"thought": thought}) for thought in thoughts])
    reply = folded(chunks(completion(answer, 1)), size)
    assert reply.texts["content"] == text
    assert [json.loads(call.arguments)["thought"] for call in reply.calls] == thoughts


def delta(index=None, id_=None, **function):
    return {"index": index, "id": id_, "function": function}


@pytest.mark.parametrize(
    "deltas",
    [
        [delta(0, "a", name="f", arguments='{"n":1}'),
         delta(0, "b", name="f", arguments='{"n":2}')],
        [delta(name="f", arguments={"n": 1}), delta(name="f", arguments={"n": 2})],
        [delta(0, "a", name="f", arguments='{"n":'), delta(0, "a", name="f", arguments="1}"),
         delta(1, "b", name="f", arguments="{}"), delta(1, arguments='{"n":2}')],
        [delta(0, "a", name="f"), delta(1, "b", name="f"),
         delta(0, arguments='{"n":1}'), delta(1, arguments='{"n":2}')],
    ],
)  # fmt: skip
def test_streamed_calls_stay_apart_however_they_are_numbered(deltas):
    events = [{"choices": [{"delta": {"tool_calls": [one]}}]} for one in deltas]
    calls = folded([*events, "data: [DONE]"]).calls
    assert [(c.name, json.loads(c.arguments)) for c in calls] == [("f", {"n": 1}), ("f", {"n": 2})]
