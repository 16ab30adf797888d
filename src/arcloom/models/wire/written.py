"""Finds the calls that a server left in a reply's text, in the forms that open models learn."""

import ast
import re
from collections.abc import Collection
from contextlib import suppress
from typing import Any

from arcloom.models.wire.arguments import Json, as_object, decoded, literal, tool_name

type Written = tuple[str, Json]

_BLOCK = re.compile(r"<tool_call>((?:(?!<tool_call>).)*?)(?:</tool_call>|\Z)", re.DOTALL)
_OPENING = re.compile(
    r"<tool_call>|<function=|<invoke name=|\[TOOL_CALLS]|<\|python_tag\|>|to=functions\."
)
_FUNCTION = re.compile(r"""<(?:function=|invoke name=)["']?([\w.-]+)["']?>""")
_PARAMETER = re.compile(
    r"""(?:<parameter(?:=| name=)["']?(\w+)["']?>|<arg_key>(\w+)</arg_key>\s*<arg_value>)"""
    r"\n?(.*?)\n?(?:</parameter>|</arg_value>|\Z)",
    re.DOTALL,
)
_NAME_FIRST = re.compile(r"\s*([\w.-]+)(?=\s*(?:<|\{|\[ARGS]|json|$))")
_FENCED = re.compile(r"```\w*\s(.*?)```\s*$", re.DOTALL)


def written_calls(text: str, offered: Collection[str] = ()) -> tuple[list[Written], str]:
    """The calls, and the words before them. One with no markup must name an `offered` tool."""
    if opening := _OPENING.search(text):
        marked = text[opening.start() :]
        blocks = _BLOCK.findall(marked) or _split(marked)
        calls = [call for block in blocks for call in _calls_in(block)]
        return calls, text[: opening.start()].strip() if calls else text
    fenced = _FENCED.search(text)
    bare = _calls_in(fenced[1] if fenced else text, marked=False)
    if bare and all(tool_name(name, offered) in offered for name, _ in bare):
        return bare, text[: fenced.start()].strip() if fenced else ""
    return [], text


def closing_call(thought: str) -> list[Written]:
    """A call in the reasoning counts only if it ends there: an earlier one is a draft."""
    if not thought.rstrip().endswith(("</tool_call>", "</function>")):
        return []
    return written_calls(thought)[0][-1:]


def _split(marked: str) -> list[str]:
    openings = _OPENING.findall(marked)
    bodies = _OPENING.split(marked)[1:]
    return [o + b if o.endswith("=") else b for o, b in zip(openings, bodies, strict=True)]


def _calls_in(block: str, *, marked: bool = True) -> list[Written]:
    named = _FUNCTION.search(block) or _NAME_FIRST.match(block)
    if named and marked:
        rest = block[named.end() :]
        given: Json = {one or other: raw for one, other, raw in _PARAMETER.findall(rest)}
        if not given and "{" in rest:
            given = as_object(rest[rest.index("{") :])
        return [(named[1], given)]
    found = decoded(block)
    listed = found if isinstance(found, list) else [found]
    return [call for item in listed if (call := _json_call(item))] or _python_calls(block)


def _json_call(item: Any) -> Written | None:
    if isinstance(item, dict) and isinstance(item.get("function"), dict):
        item = item["function"]
    if not isinstance(item, dict) or not isinstance(item.get("name"), str):
        return None
    beside = {key: value for key, value in item.items() if key not in ("name", "type", "id")}
    return item["name"], as_object(item.get("arguments", item.get("parameters", beside)))


def _python_calls(block: str) -> list[Written]:
    with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        tree = ast.parse(block.strip(), mode="eval").body
        return [
            (ast.unparse(call.func), {str(k.arg): literal(k.value) for k in call.keywords})
            for call in (tree.elts if isinstance(tree, ast.List) else [tree])
            if isinstance(call, ast.Call) and not call.args
        ]
    return []
