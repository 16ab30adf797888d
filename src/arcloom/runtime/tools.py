"""Makes LangChain tools that fit a game, so that any ToolNode in its graph can run them."""

import inspect
from base64 import b64encode
from collections.abc import Callable, Iterable
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import lru_cache, wraps
from typing import Any, get_type_hints

from langchain_core.messages import ToolMessage
from langchain_core.tools import BaseTool, StructuredTool, ToolException
from langchain_core.utils.function_calling import convert_to_openai_function
from langgraph.runtime import get_runtime
from langgraph.types import Command
from pydantic import BaseModel, ConfigDict, ValidationError, create_model

from arcloom import starter
from arcloom.arena.errors import UserError
from arcloom.runtime.awaiting import EventLoop
from arcloom.runtime.context import Context
from arcloom.runtime.faults import in_brief
from arcloom.runtime.prompts import Prompts
from arcloom.runtime.signals import Refusal

MAX_PROBLEMS = 3

CALL = ContextVar("call", default="")
"""The id of the call that `run_calls` is running."""


@dataclass(frozen=True, slots=True)
class Reply:
    """A tool's answer, where text alone won't do. The pictures are PNG."""

    text: str
    pictures: tuple[bytes, ...] = ()


def tool(
    given: Callable[..., Any] | BaseTool,
    *,
    needs: Callable[[Context], bool] | None = None,
    return_direct: bool = False,
) -> BaseTool:
    """A LangChain tool that may take a `context`, return a Reply and raise a Refusal.

    A function's other annotated parameters are its arguments. The model reads
    `prompts/tools/NAME.md` as the description, or else the docstring. In a game where `needs`
    doesn't hold, the tool isn't offered.
    """
    made = _refitted(given) if isinstance(given, BaseTool) else _from_function(given)
    changes: dict[str, Any] = {"return_direct": return_direct or made.return_direct}
    if needs:
        changes["extras"] = {**(made.extras or {}), "needs": needs}
    return made.model_copy(update=changes)


def default_tools() -> dict[str, BaseTool]:
    """The agent's list, by name."""
    try:
        return {made.name: made for made in map(tool, starter.load("tools").TOOLS)}
    except Exception as error:
        raise UserError(f"Can't load tools/: {in_brief(error)}.") from error


def offered(
    tools: Iterable[Callable[..., Any] | BaseTool], context: Context
) -> dict[str, BaseTool]:
    """Those that this game can have, by name, and described by its prompts."""
    found = {}
    for made in map(tool, tools):
        extras = dict(made.extras or {})
        if extras.pop("needs", lambda _: True)(context):
            changes = {"description": _description(made, context.prompts), "extras": extras or None}
            found[made.name] = made.model_copy(update=changes)
    return found


def schema(made: BaseTool, prompts: Prompts | None = None) -> dict[str, Any]:
    """In OpenAI's form, which every LangChain provider takes."""
    parameters = made.args_schema if isinstance(made.args_schema, dict) else _parameters(made)
    description = _description(made, prompts) if prompts else made.description
    function = {"name": made.name, "description": description, "parameters": parameters}
    return {"type": "function", "function": function}


def problems_in(error: ValidationError) -> str:
    """The first few, on one line."""
    return " ".join(
        f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}.".removeprefix(": ")
        for problem in error.errors()[:MAX_PROBLEMS]
    )


def _description(made: BaseTool, prompts: Prompts) -> str:
    template = f"tools/{made.name}"
    return prompts.render(template) if template in prompts.texts else made.description


@lru_cache(maxsize=256)
def _from_function(function: Callable[..., Any]) -> BaseTool:
    """One for all games, since its schema takes milliseconds to make."""
    name, hints = function.__name__, get_type_hints(function, include_extras=True)
    parameters = inspect.signature(function).parameters
    if "runtime" in parameters:  # ToolNode fills that in, for a tool that LangChain has made.
        return _refitted(StructuredTool.from_function(function))
    fields: dict[str, Any] = {
        key: (hints.get(key, Any), ... if given.default is given.empty else given.default)
        for key, given in parameters.items()
        if key != "context"
    }
    arguments = create_model(name, __config__=ConfigDict(extra="forbid"), **fields)

    def checked(**given: Any) -> Any:
        try:
            valid = dict(arguments.model_validate(given))
        except ValidationError as error:
            raise Refusal(f"Bad arguments for {name}. {problems_in(error)}") from error
        return function(**valid, **{"context": _context()} if "context" in parameters else {})

    return StructuredTool(
        name=name,
        description=inspect.getdoc(function) or name,
        args_schema=_parameters(arguments),
        func=_fitted(checked),
        handle_tool_error=True,
    )


def _refitted(given: BaseTool) -> BaseTool:
    function = getattr(given, "func", None) or getattr(given, "coroutine", None)
    if function is None or hasattr(function, "is_fitted"):
        return given
    changes = {"func": _fitted(function), "handle_tool_error": given.handle_tool_error or True}
    return given.model_copy(update=changes)


def _fitted(function: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(function)
    def fitted(*values: Any, **arguments: Any) -> Any:
        try:
            result = function(*values, **arguments)
            if inspect.iscoroutine(result):
                result = _context().part(EventLoop).wait_for(result)
        except Refusal as refusal:
            raise ToolException(str(refusal)) from refusal
        return _in_langchain_form(result)

    vars(fitted)["is_fitted"] = True
    return fitted


def _in_langchain_form(result: Any) -> Any:
    match result:
        case Reply(text, ()):
            return text
        case Reply(text, pictures):
            encoded = [b64encode(png).decode() for png in pictures]
            images = [{"type": "image", "base64": png, "mime_type": "image/png"} for png in encoded]
            return [{"type": "text", "text": text}, *images]
        case Command(update=dict() | None) if CALL.get():
            # ToolNode refuses a Command that doesn't answer the call.
            answer = {"messages": [ToolMessage("Done.", tool_call_id=CALL.get())]}
            return replace(result, update=answer | (result.update or {}))
    return result


def _context() -> Context:
    return get_runtime(Context).context


def _parameters(source: BaseTool | type[BaseModel]) -> dict[str, Any]:
    parameters = convert_to_openai_function(source)["parameters"]
    parameters["properties"].pop("context", None)
    if "context" in parameters.get("required", ()):
        parameters["required"].remove("context")
    return dict(_tidy(parameters))


def _tidy(schema: Any) -> Any:
    """Without `null` as a choice or a default: it is shorter, and some servers mangle `anyOf`."""
    if isinstance(schema, list):
        return list(map(_tidy, schema))
    if not isinstance(schema, dict):
        return schema
    tidy = {key: _tidy(value) for key, value in schema.items() if (key, value) != ("default", None)}
    choices = [choice for choice in tidy.get("anyOf", ()) if choice != {"type": "null"}]
    if len(choices) == 1:
        del tidy["anyOf"]
        return choices[0] | tidy
    return tidy
