"""A model that follows a script, for trying out nodes, tools and prompts with no key."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar, Self

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.outputs import ChatGeneration, ChatResult


class ScriptedModel(BaseChatModel):
    """`script` gets the text of each message so far, and returns words or `(tool, arguments)`."""

    script: Callable[[list[str]], str | tuple[str, dict[str, Any]]]
    sees_answers: ClassVar[bool] = True
    """Pictures stay in a tool's answer, so the last message is always the newest briefing."""

    @property
    def _llm_type(self) -> str:
        return "scripted"

    def bind_tools(self, tools: Sequence[Any], **_: Any) -> Self:
        return self

    def _generate(self, messages: list[BaseMessage], *_: Any, **__: Any) -> ChatResult:
        reply = self.script([message.text for message in messages])
        if isinstance(reply, str):
            message = AIMessage(reply)
        else:
            call = {"id": f"call{len(messages)}", "name": reply[0], "args": reply[1]}
            message = AIMessage("", tool_calls=[call])
        return ChatResult(generations=[ChatGeneration(message=message)])
