"""The planner's tools as the methods of a class, which is how TRL finds an environment's."""

import json
from collections.abc import Callable
from functools import cache, update_wrapper
from inspect import Parameter, Signature
from typing import Any

from arcloom.arena.errors import UserError
from arcloom.training.conversations import Json
from arcloom.training.rollout import Content

OWN = ("reset", "get_reward", "rows", "done", "run")
HINTS = {"string": str, "integer": int, "number": float, "boolean": bool, "array": list}


class Method(dict[str, Any]):
    """A function on its class. On an instance it is also the tool's schema.

    A chat template takes a dictionary as it is. From a function's hints it would make another
    schema than the planner's, and one that can't say what a step of `act` holds.
    """

    def __init__(self, schema: Json, function: Callable[..., Content]) -> None:
        super().__init__(schema)
        update_wrapper(self, function)
        self._function = function

    def __get__(self, episode: object, _: type) -> Callable[..., Content]:
        return self._function if episode is None else Method(self, self._function.__get__(episode))

    def __call__(self, /, *values: Any, **arguments: Any) -> Content:
        return self._function(*values, **arguments)


@cache
def with_tools(base: type, schemas: str) -> type:
    """One class for equal tools, since TRL rewards only instances of the very class it probed."""
    tools = {schema["function"]["name"]: schema for schema in json.loads(schemas)}
    if taken := [name for name in tools if name in OWN]:
        raise UserError(f"An episode has a `{taken[0]}` of its own, so rename that tool.")
    methods = {name: Method(tool, _function(tool["function"])) for name, tool in tools.items()}
    return type(base.__name__, (base, type("Tools", (), methods)), {})


def _function(tool: Json) -> Callable[..., Content]:
    """It takes any arguments, so that wrong ones get the answer that they would in play."""
    name, parameters = tool["name"], tool.get("parameters", {})
    properties, required = parameters.get("properties", {}), parameters.get("required", ())

    def method(self: Any, /, *values: Any, **arguments: Any) -> Any:
        return self._call(name, dict(zip(properties, values, strict=False)) | arguments)

    hints = {key: HINTS.get(str(about.get("type")), dict) for key, about in properties.items()}
    described = [f"    {key}: {about.get('description', key)}" for key, about in properties.items()]
    keywords = [
        Parameter(key, Parameter.KEYWORD_ONLY, annotation=hint, **more)
        for key, hint in hints.items()
        for more in [dict[str, Any]() if key in required else {"default": None}]
    ]
    vars(method)["__signature__"] = Signature(
        [Parameter("self", Parameter.POSITIONAL_ONLY), *keywords]
    )
    method.__name__, method.__annotations__ = name, hints
    method.__doc__ = "\n".join([tool.get("description") or name, "", "Args:", *described])
    return method
