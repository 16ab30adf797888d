"""`context.model(role)`: a LangChain chat model whose every call goes through the game's meter."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from langchain_core.callbacks import CallbackManagerForLLMRun
from langchain_core.language_models import BaseChatModel, LanguageModelInput
from langchain_core.messages import AIMessage, BaseMessage, ToolMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.runnables import Runnable, RunnableConfig
from langchain_core.runnables.config import ensure_config, run_in_executor, set_config_context
from langchain_core.tools import BaseTool
from langchain_core.utils.function_calling import convert_to_openai_tool
from pydantic import Field

from arcloom.chat.attachments import naming_pictures
from arcloom.chat.conversation import Conversation
from arcloom.log.events import Event, ModelCall, Offered, Restarted, Said
from arcloom.models.request import Requester
from arcloom.runtime.context import PLANNER, Context
from arcloom.runtime.signals import TurnOver

# The planner's conversation is read back from the log, so a node's messages must stay out of it.
PLANNER_ASIDE = "planner aside"


class MeteredModel(BaseChatModel):
    context: Any = Field(exclude=True, repr=False)
    role: str

    @property
    def _llm_type(self) -> str:
        return "arcloom"

    def bind_tools(
        self,
        tools: Sequence[dict[str, Any] | type | Callable[..., Any] | BaseTool],
        *,
        tool_choice: str | dict[str, Any] | bool | None = None,
        strict: bool | None = None,
        **kwargs: Any,
    ) -> Runnable[LanguageModelInput, AIMessage]:
        schemas = [convert_to_openai_tool(tool, strict=strict) for tool in tools]
        return self.bind(tools=schemas, tool_choice=_choice(tool_choice, schemas), **kwargs)

    def invoke(
        self, input: LanguageModelInput, config: RunnableConfig | None = None, **kwargs: Any
    ) -> AIMessage:
        """It makes no run of its own, so callbacks see the provider's call, and see it once."""
        messages = self._convert_input(input).to_messages()
        with set_config_context(ensure_config(config)) as configured:
            return configured.run(self._ask, messages, **kwargs)

    async def ainvoke(
        self, input: LanguageModelInput, config: RunnableConfig | None = None, **kwargs: Any
    ) -> AIMessage:
        return await run_in_executor(None, self.invoke, input, config, **kwargs)

    def _generate(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: CallbackManagerForLLMRun | None = None,
        **kwargs: Any,
    ) -> ChatResult:
        reply = self.invoke(messages, {"callbacks": []}, stop=stop, **kwargs)
        return ChatResult(generations=[ChatGeneration(message=reply)])

    def _ask(
        self,
        messages: list[BaseMessage],
        tools: Sequence[dict[str, Any]] = (),
        tool_choice: str | None = None,
        **kwargs: Any,
    ) -> AIMessage:
        draft = _Draft(self.context, self.role)
        for message in _with_calls_answered(messages, self.context.prompts.render("slips/not_run")):
            draft.add(naming_pictures(message, self.context.log))
        if self.context.turn.seated:
            _give_way(draft, tools)
        arguments = {name: value for name, value in kwargs.items() if value is not None}
        try:
            return draft.ask(tools, tool_choice, arguments=arguments)
        finally:
            draft.flush()


class _Draft(Conversation):
    """One call's messages. They are logged together at its end, since calls may run at once."""

    def __init__(self, context: Context, role: str) -> None:
        self._events: list[Event] = []
        super().__init__(context, role, afresh=True)

    def record(self, *events: Event) -> None:
        self._events += events

    def flush(self) -> None:
        """An agent's loop sends its history again at each call, and only what is new is logged."""
        role = PLANNER_ASIDE if self.role == "planner" else self.role
        said = [event.message for event in self._events if isinstance(event, Said)]
        reading = [(message.speaker, message.words, message.pictures) for message in self.plain]
        with self.context.part(Requester).logging:
            before = self.context.part(_last_logged).get(role, [])
            skipped = len(before) if reading[: len(before)] == before != reading else 0
            events: list[Event] = [] if skipped else [Restarted(role=role)]
            events += [Said(role=role, message=message) for message in said[skipped:]]
            calls = [event for event in self._events if isinstance(event, ModelCall)]
            if calls or self.is_seated:
                paid = [call.model_copy(update={"conversation": role}) for call in calls[:1]]
                events[-1:-1] = [Offered(role=role, tools=list(self.tools)), *paid]
            self.context.part(_last_logged)[role] = reading
            for event in events:
                self.context.log.add(event)


def _give_way(draft: Conversation, tools: Sequence[dict[str, Any]]) -> None:
    """A node that asks the planner's model to call tools is the player that the seat replaces."""
    context = draft.context
    if draft.role != PLANNER or not tools:
        return
    names = {tool.get("function", tool).get("name") for tool in tools}
    told = [said for said in draft.plain if said.speaker == "human"]
    if names <= context.tools.keys() and told and draft.plain[0].speaker == "system":
        chat, step = context.conversation(), len(context.history) - 1
        state = {"step": step, "briefing": [told[-1].text], "pictures": told[-1].pictures}
        chat.brief(state, before=chat.instruct(draft.plain[0].text))
    raise TurnOver  # It has tools or a manner of its own, so the agent briefs the seat.


def _with_calls_answered(messages: Sequence[BaseMessage], answer: str) -> Iterator[BaseMessage]:
    """A node may ask about a proposal, and no provider takes a call that has no answer."""
    answered = {message.tool_call_id for message in messages if isinstance(message, ToolMessage)}
    for message in messages:
        yield message
        for call in message.tool_calls if isinstance(message, AIMessage) else ():
            if call["id"] not in answered:
                yield ToolMessage(answer, tool_call_id=call["id"])


def _last_logged(_: Context) -> dict[str, list[tuple[str, str, tuple[str, ...]]]]:
    return {}


def _choice(given: str | dict[str, Any] | bool | None, tools: list[dict[str, Any]]) -> str | None:
    """Every provider's way of saying it, as None, `none`, `any` or a tool's name."""
    if isinstance(given, dict):
        given = given.get("function", given).get("name") or given.get("type")
    if given in (True, "any", "required"):
        return tools[0]["function"]["name"] if len(tools) == 1 else "any"
    return given if isinstance(given, str) and given != "auto" else None
