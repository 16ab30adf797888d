"""Makes a model's reply fit to run and to keep: servers refuse a history with a malformed call."""

import json
import re
import zlib
from collections.abc import Collection, Sequence
from itertools import count
from typing import Any

from langchain_core.messages import AIMessage, ToolCall

from arcloom.log.transcript import Message, read_message
from arcloom.models.wire.arguments import Json, as_object, decoded, fitted, tool_name
from arcloom.models.wire.quirks import REASONING_FIELDS
from arcloom.models.wire.written import Written, closing_call, written_calls

UNPARSED = "unparsed"
"""The finish reason of a reply that its own server couldn't parse."""
NO_REPLY = "(no reply)"

# Text this long that compresses this well says one thing over and over.
LOOP_CHARACTERS = 4_500
LOOP_RATIO = 0.05
# The characters kept of a loop, and of a reply that ran out of room.
LOOP_EXCERPT = 400
CUT_OFF_EXCERPT = 3_000
BLANK_TOKENS = 100
_PROSE_ARGUMENTS = ("thought", "because")
_CALL_BLOCKS = ("function_call", "tool_use", "tool_call", "invalid_tool_call")
_SENT_AS_CALLS = ("tool_calls", "function_call")
_CUT_OFF = ("length", "max_tokens", "incomplete", "context_exceeded")

type Found = tuple[str | None, str, Json]


def mend(
    reply: AIMessage,
    tools: Sequence[Json] = (),
    tool_choice: str | None = None,
    taken: Collection[str] = (),
) -> AIMessage:
    """Every call gets a tool's name, an object of arguments and an id that isn't `taken`."""
    functions = [tool["function"] for tool in tools if "function" in tool]
    schemas = {function["name"]: function.get("parameters", {}) for function in functions}
    may_call = bool(tools) and tool_choice != "none"
    plain, cut_off = reading_of(reply), is_cut_off(reply)
    found: list[Found] = [(c["id"], c["name"], c["args"]) for c in reply.tool_calls]
    found += [(c["id"], c["name"] or "", as_object(c["args"])) for c in reply.invalid_tool_calls]
    text = plain.text
    if cut_off:
        found = []  # Each may lack its end, or be a draft that the server took for a call.
    elif may_call and not found:
        written, text = _written(plain, schemas, tool_choice)
        found = [(None, name, arguments) for name, arguments in written]
    calls = _calls(found, schemas, taken)
    unused = cut_off and may_call and not calls
    text, thought = (_shortened(words, unused) for words in (text, plain.reasoning))
    extra = {k: v for k, v in reply.additional_kwargs.items() if k not in _SENT_AS_CALLS}
    content: str | list[Any] = text
    is_as_made = (text, thought) == (plain.text, plain.reasoning) and not cut_off
    if isinstance(reply.content, list) and is_as_made and (calls or text.strip()):
        content = _blocks(reply.content, calls)
    elif thought != plain.reasoning or (thought and isinstance(reply.content, list)):
        # Sealed reasoning can't be shortened, nor sent without what followed it.
        field = "reasoning" if "reasoning" in extra else "reasoning_content"
        extra = {k: v for k, v in extra.items() if k not in REASONING_FIELDS} | {field: thought}
    changes = {"tool_calls": calls, "invalid_tool_calls": [], "additional_kwargs": extra}
    # Some servers refuse an assistant message with nothing in it.
    changes["content"] = content if calls or text.strip() else NO_REPLY
    return reply.model_copy(update=changes)


def reading_of(reply: AIMessage) -> Message:
    fields = ("type", "content", "tool_calls", "additional_kwargs")
    return read_message({name: getattr(reply, name) for name in fields})


def finish_of(reply: AIMessage) -> str:
    """Why it ended, in LangChain's word where there is one."""
    about = reply.response_metadata
    names = ("normalized_finish_reason", "finish_reason", "stop_reason", "done_reason", "status")
    return next((str(about[name]).lower() for name in names if about.get(name)), "")


def is_cut_off(reply: AIMessage) -> bool:
    return finish_of(reply) in _CUT_OFF


def is_blank(reply: AIMessage) -> bool:
    """Past their window, some servers answer with nothing. Hidden reasoning is something."""
    written = reply.usage_metadata["output_tokens"] if reply.usage_metadata else 0
    is_empty = reading_of(reply).words.strip() in ("", NO_REPLY) and not reply.invalid_tool_calls
    return is_empty and written < BLANK_TOKENS and finish_of(reply) != UNPARSED


def _written(plain: Message, schemas: Json, choice: str | None) -> tuple[list[Written], str]:
    """A server with no parser for it leaves the reasoning in the text too."""
    thought, mark, said = plain.text.rpartition("</think>")
    if not said.strip():
        return closing_call(thought or plain.reasoning), plain.text
    calls, before = written_calls(said, schemas)
    if not calls and choice in schemas and isinstance(given := decoded(said), dict):
        calls, before = [(choice, as_object(given))], ""
    return calls, thought + mark + before


def _calls(found: Sequence[Found], schemas: Json, taken: Collection[str]) -> list[ToolCall]:
    calls: list[ToolCall] = []
    used = set(taken)
    for id_, written, arguments in found:
        if not id_ or id_ in used:
            fresh = (f"call{number:05}" for number in count(len(used)))
            id_ = next(one for one in fresh if one not in used)
        used.add(id_)
        name = tool_name(written, schemas)
        if not arguments and (inside := re.search(r"\{.*}", written, re.DOTALL)):
            arguments = as_object(inside[0])
        arguments = fitted(arguments, schemas.get(name, {}))
        for key in arguments.keys() & _PROSE_ARGUMENTS:
            if isinstance(arguments[key], str):
                arguments[key] = _shortened(arguments[key], unused=False)
        calls.append(ToolCall(id=id_, name=name, args=arguments, type="tool_call"))
    return calls


def _blocks(content: list[Any], calls: Sequence[ToolCall]) -> list[Any]:
    """Some providers hold each call in the content too, where it must match the mended one."""
    by_id = {call["id"]: call for call in calls}
    blocks = []
    for block in content:
        if isinstance(block, dict) and block["type"] in _CALL_BLOCKS:
            if not (call := by_id.pop(block.get("call_id") or block.get("id"), None)):
                continue
            block = {key: value for key, value in block.items() if key != "partial_json"}
            forms = {"name": call["name"], "input": call["args"], "args": call["args"]}
            forms["arguments"] = json.dumps(call["args"], ensure_ascii=False)
            block |= {key: value for key, value in forms.items() if key in block}
        blocks.append(block)
    return blocks


def _shortened(text: str, unused: bool) -> str:
    """What a model reads of its own loop, it goes on with."""
    data = text.encode(errors="replace")
    loops = len(text) > LOOP_CHARACTERS and len(zlib.compress(data, 1)) < LOOP_RATIO * len(data)
    kept = LOOP_EXCERPT if loops else CUT_OFF_EXCERPT if unused else len(text)
    return excerpt(text, kept)


def excerpt(text: str, kept: int) -> str:
    if len(text) <= kept:
        return text
    half = kept // 2
    return f"{text[:half]}\n[{len(text) - 2 * half:,} characters left out]\n{text[-half:]}"
