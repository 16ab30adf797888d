"""What some OpenAI-compatible servers demand of a request."""

import hashlib
import json
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from itertools import pairwise

from arcloom.models.wire.arguments import Json

REASONING_FIELDS = ("reasoning", "reasoning_content", "reasoning_details")
# Google's documented stand-in, for a call that another model made.
NO_SIGNATURE = {"google": {"thought_signature": "skip_thought_signature_validator"}}


@dataclass(frozen=True, slots=True)
class Quirk:
    words: str
    adapt: Callable[[Json], Json]


def adapted(body: Json, quirks: Collection[str]) -> Json:
    for name, quirk in QUIRKS.items():
        if name in quirks:
            body = quirk.adapt(body)
    return body


def applicable(body: Json) -> Json:
    """The quirks that would change it. Servers differ in which roles may follow which."""
    found: Json = {name: True for name, quirk in QUIRKS.items() if quirk.adapt(body) != body}
    order = set(pairwise(message["role"] for message in body["messages"]))
    return found | {"alternating": order} if "alternating" in found else found


def _replies(change: Callable[[Json], Json]) -> Callable[[Json], Json]:
    def adapt(body: Json) -> Json:
        changed = [change(m) if m["role"] == "assistant" else m for m in body["messages"]]
        return body | {"messages": changed}

    return adapt


def _without(fields: Json, *names: str) -> Json:
    return {name: value for name, value in fields.items() if name not in names}


def _with_reasoning(reply: Json) -> Json:
    return {"reasoning_content": reply.get("reasoning") or " "} | reply


def _signed(reply: Json) -> Json:
    if not (calls := reply.get("tool_calls")):
        return reply
    return reply | {"tool_calls": [{"extra_content": NO_SIGNATURE} | calls[0], *calls[1:]]}


def _short_ids(body: Json) -> Json:
    def short(id_: str) -> str:
        return hashlib.sha256(id_.encode()).hexdigest()[:9]

    messages = [dict(message) for message in body["messages"]]
    for message in messages:
        if "tool_call_id" in message:
            message["tool_call_id"] = short(message["tool_call_id"])
        if "tool_calls" in message:
            message["tool_calls"] = [c | {"id": short(c["id"])} for c in message["tool_calls"]]
    return body | {"messages": messages}


def _tools_as_text(body: Json) -> Json:
    """In the form that most open models are trained on, which `written_calls` reads back."""
    messages = []
    if tools := [
        json.dumps(tool["function"], ensure_ascii=False) for tool in body.get("tools", ())
    ]:
        form = '<tool_call>{"name": NAME, "arguments": {...}}</tool_call>'
        listing = "\n".join(["Tools:", *tools, f"Call a tool by writing {form}"])
        messages.append({"role": "system", "content": listing})
    for message in body["messages"]:
        if message["role"] == "tool":
            message = {"role": "user", "content": message["content"]}
        elif calls := [call["function"] for call in message.get("tool_calls", ())]:
            written = [f'{{"name": "{c["name"]}", "arguments": {c["arguments"]}}}' for c in calls]
            text = (message["content"] or "") + "".join(
                f"<tool_call>{w}</tool_call>" for w in written
            )
            message = _without(message, "tool_calls") | {"content": text}
        messages.append(message)
    return _alternating(_without(body, "tools", "tool_choice") | {"messages": messages})


def _without_system(body: Json) -> Json:
    messages = [m | {"role": "user"} if m["role"] == "system" else m for m in body["messages"]]
    return _alternating(body | {"messages": messages})


def _alternating(body: Json) -> Json:
    messages: list[Json] = []
    for message in body["messages"]:
        roles = (messages[-1]["role"] if messages else "", message["role"])
        if roles == ("tool", "user"):
            messages.append({"role": "assistant", "content": "OK."})
        if roles in (("user", "user"), ("system", "system")):
            message = message | {"content": _joined(messages.pop()["content"], message["content"])}
        messages.append(message)
    return body | {"messages": messages}


def _joined(*contents: str | list[Json]) -> str | list[Json]:
    if all(isinstance(content, str) for content in contents):
        return "\n\n".join(map(str, contents))
    lists = [[{"type": "text", "text": c}] if isinstance(c, str) else c for c in contents]
    return [part for parts in lists for part in parts]


def _newer_cap(body: Json) -> Json:
    return {"max_completion_tokens" if k == "max_tokens" else k: v for k, v in body.items()}


TOOLS_AS_TEXT = "tools as text"
LOSSY = ("no reasoning", TOOLS_AS_TEXT)
"""The quirks under which a model plays worse."""

# In the order in which they are applied.
QUIRKS: Mapping[str, Quirk] = {
    "newer cap": Quirk("the cap is sent as max_completion_tokens", _newer_cap),
    TOOLS_AS_TEXT: Quirk("the tools are described in the prompt", _tools_as_text),
    "alternating": Quirk("the roles are made to alternate", _alternating),
    "no system": Quirk("the instructions are sent as the user's", _without_system),
    "no reasoning": Quirk(
        "its reasoning isn't sent back", _replies(lambda reply: _without(reply, *REASONING_FIELDS))
    ),
    "always reasoning": Quirk("every reply has reasoning_content", _replies(_with_reasoning)),
    "always signed": Quirk("unsigned calls are marked so", _replies(_signed)),
    "always content": Quirk(
        "every reply has text", _replies(lambda reply: reply | {"content": reply["content"] or "."})
    ),
    "short ids": Quirk("calls get ids of nine characters", _short_ids),
}
