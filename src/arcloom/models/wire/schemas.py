"""Rewrites a tool's schema for Gemini, which refuses an object that lists no properties."""

from typing import Any

from arcloom.models.wire.arguments import Json


def with_properties(tool: Json) -> Json:
    """Such an object is asked for as JSON in a string, which `fitted` decodes."""
    if "function" not in tool:
        return tool
    function = dict(tool["function"])
    if (parameters := function.pop("parameters", {})).get("properties"):
        function["parameters"] = _rewritten(parameters)
    return tool | {"function": function}


def _rewritten(schema: Any) -> Any:
    if isinstance(schema, list):
        return list(map(_rewritten, schema))
    if not isinstance(schema, dict):
        return schema
    if schema.get("type") == "object" and not schema.get("properties"):
        words = f"{schema.get('description', '')} A JSON object, written as a string."
        return {"type": "string", "description": words.strip()}
    # LangChain would drop this key too, with a warning at each request.
    return {k: _rewritten(value) for k, value in schema.items() if k != "additionalProperties"}
