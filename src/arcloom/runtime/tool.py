"""Fits a LangChain tool, or a plain function, to the game: its prompt, its Context, its reply."""

import inspect
from base64 import b64decode
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from typing import Any, get_type_hints

from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.tools import BaseTool, StructuredTool, ToolException
from langchain_core.utils.function_calling import convert_to_openai_function
from langchain_core.utils.pydantic import get_fields
from pydantic import BaseModel, ConfigDict, ValidationError, create_model

from arcloom.runtime.awaiting import EventLoop, is_async
from arcloom.runtime.prompts import Prompts
from arcloom.runtime.signals import Refusal

MAX_PROBLEMS = 3


@dataclass(frozen=True, slots=True)
class Reply:
    """A tool's answer, where text alone won't do. The pictures are PNG."""

    text: str
    pictures: tuple[bytes, ...] = ()


@dataclass(frozen=True)
class Tool:
    """A function's annotated parameters are the arguments; one named `context` gets the Context.

    The model reads `prompts/tools/NAME.md` as its description, or else its docstring. It returns
    text or a Reply, and raises Refusal to tell the model that it asked wrongly.
    """

    name: str
    function: Callable[..., Any] | BaseTool

    @classmethod
    def of(cls, function: Callable[..., Any] | BaseTool, name: str = "") -> "Tool":
        if isinstance(function, BaseTool):
            return cls(name or function.name, function)
        return _shared(name or function.__name__, function)

    def schema(self, prompts: Prompts) -> dict[str, Any]:
        """In OpenAI's form, which every LangChain provider takes."""
        template, function = f"tools/{self.name}", dict(self._described)
        if template in prompts.texts:
            function["description"] = prompts.render(template)
        return {"type": "function", "function": function}

    def checked(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """The arguments as a plain function's annotations want them, or a Refusal."""
        try:
            return dict(self._arguments.model_validate(arguments))
        except ValidationError as error:
            raise Refusal(f"Bad arguments for {self.name}. {problems_in(error)}") from error

    def run(self, context: Any, arguments: dict[str, Any], call_id: str = "") -> Reply:
        """As a LangChain tool, so that callbacks and traces see it. `context` is the Context."""
        try:
            if isinstance(self.function, BaseTool):
                return _through_tool_node(self.function, context, arguments, call_id)
            given = self.checked(arguments)
            if "context" in inspect.signature(self.function).parameters:
                given["context"] = context
            work = partial(_called, self.function, given, context)
            result = StructuredTool(name=self.name, func=work, args_schema={}).invoke(arguments)
        except ToolException as error:
            raise Refusal(str(error)) from error
        return result if isinstance(result, Reply) else Reply(str(result))

    @cached_property
    def _arguments(self) -> type[BaseModel]:
        assert not isinstance(self.function, BaseTool)
        hints = get_type_hints(self.function, include_extras=True)
        fields: dict[str, Any] = {
            name: (hints.get(name, Any), ... if given.default is given.empty else given.default)
            for name, given in inspect.signature(self.function).parameters.items()
            if name != "context"
        }
        return create_model(self.name, __config__=ConfigDict(extra="forbid"), **fields)

    @cached_property
    def _described(self) -> dict[str, Any]:
        if isinstance(self.function, BaseTool):
            description, source = self.function.description, self.function
            parameters = convert_to_openai_function(source)["parameters"]
            parameters["properties"].pop("context", None)
            parameters["required"] = [n for n in parameters.get("required", ()) if n != "context"]
        else:
            description = inspect.getdoc(self.function) or self.name
            parameters = convert_to_openai_function(self._arguments)["parameters"]
        return {"name": self.name, "description": description, "parameters": _tidy(parameters)}


@lru_cache(maxsize=256)
def _shared(name: str, function: Callable[..., Any]) -> Tool:
    """One for all games, since its schema takes milliseconds to make."""
    return Tool(name, function)


def problems_in(error: ValidationError) -> str:
    """The first few, on one line."""
    return " ".join(
        f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}.".removeprefix(": ")
        for problem in error.errors()[:MAX_PROBLEMS]
    )


def _called(function: Callable[..., Any], given: dict[str, Any], context: Any, /, **_: Any) -> Any:
    result = function(**given)
    return context.part(EventLoop).wait_for(result) if inspect.iscoroutine(result) else result


def _through_tool_node(tool: BaseTool, context: Any, arguments: dict[str, Any], id_: str) -> Reply:
    """LangGraph's own node gives a tool its `ToolRuntime`, the state and the store."""
    from langgraph.prebuilt import ToolNode

    if "context" in get_fields(tool.get_input_schema()):
        arguments = arguments | {"context": context}
    call = AIMessage("", tool_calls=[{"name": tool.name, "args": arguments, "id": id_ or "call"}])
    node, state = ToolNode([tool], messages_key="__call__"), {**context.state, "__call__": [call]}
    if is_async(tool):
        result = context.part(EventLoop).wait_for(node.ainvoke(state))
    else:
        result = node.invoke(state)
    if not isinstance(result, dict):
        raise TypeError("a planner's tool returns its answer, and can't return a Command")
    (message,) = result["__call__"]
    if message.status == "error":
        raise Refusal(message.text)
    return message.artifact if isinstance(message.artifact, Reply) else _reply(message)


def _reply(message: ToolMessage) -> Reply:
    images = [block for block in message.content_blocks if block["type"] == "image"]
    pictures = [b64decode(image["base64"]) for image in images if "base64" in image]
    return Reply(message.text, tuple(pictures))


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
