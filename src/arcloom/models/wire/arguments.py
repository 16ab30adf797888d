"""Reads a call's name and arguments, however a model or a server has encoded them."""

import ast
import json
import re
from collections.abc import Collection
from contextlib import suppress
from typing import Any

type Json = dict[str, Any]

UNREADABLE = "unreadable_json"
"""A call whose arguments weren't a JSON object holds their text under this key."""

MAX_UNREADABLE = 500
# Deeper encodings aren't seen in practice, and each costs a pass over the text.
MAX_ENCODINGS = 3
_FENCE = re.compile(r"^```\w*\s*|\s*```$")
_WRAPPERS = ("arguments", "parameters", "args", "input")
_JSON = json.JSONDecoder(strict=False, parse_constant=str)
_CONSTANTS = {"true": True, "false": False, "null": None}


def tool_name(written: str, offered: Collection[str]) -> str:
    """The offered tool that `written` names, or else a name that is legal to send back."""
    if written in offered:
        return written
    by_case = {name.lower(): name for name in offered}
    for word in re.findall(r"[\w-]+", re.sub(r"<[^<>]*>", " ", written.lower())):
        bare = re.sub(r"^(functions?|tools?)_|(json|commentary)$", "", word)
        if found := by_case.get(word) or by_case.get(bare):
            return found
    return re.sub(r"[^a-zA-Z0-9_-]", "_", written)[:64] or "unnamed"


def decoded(value: Any) -> Any:
    """The list or object in a text of JSON or Python, even if fenced or encoded twice."""
    found = value
    for _ in range(MAX_ENCODINGS):
        if isinstance(found, str):
            found = _parsed(_FENCE.sub("", found.strip()))
    return found if isinstance(found, dict | list) else value


def as_object(given: Any) -> Json:
    """Arguments as LangChain can hold them. `fitted` may yet make sense of the unreadable."""
    found = decoded(given)
    if isinstance(found, dict):
        return {str(key): value for key, value in found.items()}
    text = given if isinstance(given, str) else json.dumps(given)
    return {} if text.strip() in ("", "null", '""') else {UNREADABLE: text}


def fitted(arguments: Json, schema: Json) -> Json:
    """In the shape that the tool's schema asks for, where there is one way to read them."""
    known, required = schema.get("properties", {}), schema.get("required", ())
    if len(arguments) <= 2 and not arguments.keys() & (known.keys() - {"name"}):
        for wrapper in arguments.keys() & _WRAPPERS:
            arguments = as_object(arguments[wrapper])
    main = required[0] if len(required) == 1 else ""
    items = known.get(main, {}).get("items")
    if UNREADABLE in arguments:
        found = decoded(arguments[UNREADABLE])
        listed = found if isinstance(found, list) else []
        if len(listed) == 1 and isinstance(listed[0], dict) and listed[0].keys() <= known.keys():
            arguments = listed[0]
        elif items and listed and all(isinstance(item, dict | str) for item in listed):
            arguments = {main: listed}
        else:
            return {UNREADABLE: str(arguments[UNREADABLE])[:MAX_UNREADABLE]}
    elif items and main not in arguments:
        lone = {key: arguments[key] for key in items.get("properties", ()) if key in arguments}
        if lone:
            arguments = {main: [lone]} | {k: v for k, v in arguments.items() if k not in lone}
    return dict(_fit(arguments, schema | {"type": "object"}))


def _fit(value: Any, schema: Json) -> Any:
    choices = [one for one in schema.get("anyOf", [schema]) if one.get("type") != "null"]
    if len(choices) != 1 or value is None:
        return value
    (schema,) = choices
    match schema.get("type"), value:
        case "array", _:
            found = decoded(value)
            if isinstance(found, str) and found.lstrip().startswith(("[", "{")):
                return value
            items = schema.get("items")
            listed = found if isinstance(found, list) else [found]
            return [_fit(item, items) for item in listed] if isinstance(items, dict) else listed
        case "object", _ if isinstance(found := decoded(value), dict):
            known = schema.get("properties", {})
            optional = known.keys() - set(schema.get("required", ()))
            return {
                key: _fit(given, known.get(key, {}))
                for key, given in found.items()
                if given is not None or key not in optional
            }
        case "string", int() | float():
            return json.dumps(value)
        case "integer" | "number" | "boolean", str():
            return _parsed(value.strip())
    return value


def _parsed(text: str) -> Any:
    with suppress(ValueError, RecursionError):
        value, end = _JSON.raw_decode(text)
        if isinstance(value, dict | list) or end == len(text):
            return value
    with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return literal(ast.parse(text, mode="eval").body)
    return text


def literal(node: ast.expr) -> Any:
    """A Python literal as JSON would hold it. It may use JSON's words for the constants."""
    return json.loads(json.dumps(ast.literal_eval(_Constants().visit(node))))


class _Constants(ast.NodeTransformer):
    def visit_Name(self, node: ast.Name) -> ast.expr:
        return ast.Constant(_CONSTANTS[node.id]) if node.id in _CONSTANTS else node
