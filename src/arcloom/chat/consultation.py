"""An agent that the planner calls on: LangChain's own loop, with few replies and no way to act."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from langchain_core.messages import AnyMessage, HumanMessage
from langchain_core.messages.utils import count_tokens_approximately

from arcloom.log.transcript import content_of
from arcloom.models.failures import Overflow
from arcloom.models.size import CHARACTERS_PER_TOKEN
from arcloom.runtime.context import Context
from arcloom.runtime.signals import Halt, Refusal
from arcloom.runtime.tools import default_tools, offered
from arcloom.worlds.sandbox.kernel import Kernel

MAX_REPORT = 3_000
# It is never compacted. Past this share of the window, one more answer might not fit.
FULL_SHARE = 0.6


class Consultation:
    def __init__(
        self, context: Context, role: str, system: str, tools: Sequence[str], replies: int
    ) -> None:
        """`tools` are names in the agent's list."""
        self._context, self._role, self._system = context, role, system
        listed = [made for name, made in default_tools().items() if name in tools]
        self._tools = list(offered(listed, context).values())
        self._messages: list[AnyMessage] = []
        self.replies_left = replies

    def tell(self, text: str, pictures: Sequence[str] = ()) -> None:
        self._messages.append(HumanMessage(content_of(text, pictures)))

    def report(self) -> str:
        """Let it work until it answers in words, as its last reply has to."""
        # Few games get here, and importing these takes a third of a second.
        from langchain.agents import create_agent
        from langchain.agents.middleware import wrap_model_call, wrap_tool_call

        agent = create_agent(
            self._context.model(self._role),
            self._tools,
            system_prompt=self._system,
            middleware=[wrap_model_call(self._counted), wrap_tool_call(self._clipped)],
            context_schema=Context,
            checkpointer=False,
            name=self._role,
        )
        with self.working():
            given: Any = {"messages": self._messages}
            done = agent.invoke(given, {"max_concurrency": 1}, context=self._context)
        self._messages = done["messages"]
        return self._messages[-1].text.strip()[:MAX_REPORT] or f"The {self._role} gave no report."

    @contextmanager
    def working(self) -> Iterator[None]:
        """It has Python variables of its own. If its model fails, the game goes on without it."""
        context = self._context
        closed = context.gate.closed(context.prompts.render("helpers/cannot_act"))
        try:
            with closed, context.part(Kernel).lent_to(self._role):
                yield
        except Overflow:
            raise Refusal(f"The {self._role} ran out of room before it could answer.") from None
        except Halt as halt:
            if halt.status != "failed":
                raise
            context.notify(halt.reason)
            raise Refusal(halt.reason) from None

    def _clipped(self, request: Any, run: Callable[[Any], Any]) -> Any:
        answer = run(request)
        if isinstance(answer.content, str):
            answer.content = self._context.conversation(self._role).clip(answer.content)
        return answer

    def _counted(self, request: Any, ask: Callable[[Any], Any]) -> Any:
        window = self._context.conversation(self._role).window
        tokens = count_tokens_approximately(
            [self._system, *request.messages],
            chars_per_token=CHARACTERS_PER_TOKEN,
            tools=[*self._tools],
        )
        self.replies_left = 0 if tokens > FULL_SHARE * window else self.replies_left - 1
        if self.replies_left > 0:
            return ask(request)
        last = HumanMessage(self._context.prompts.render("helpers/last_reply"))
        response = ask(request.override(messages=[*request.messages, last], tool_choice="none"))
        return response.result[-1].model_copy(update={"tool_calls": []})
