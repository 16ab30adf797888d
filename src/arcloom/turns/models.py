"""What `context.model` and `context.messages` lead to."""

from dataclasses import dataclass

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage

from agents.planner.planner import Planner
from arcloom.chat.metered import metered_model
from arcloom.runtime.context import Context


@dataclass(frozen=True)
class Models:
    context: Context

    def model(self, role: str) -> BaseChatModel:
        return metered_model(self.context, role)

    def messages(self) -> list[BaseMessage]:
        """Without a proposal that has had no answer, which no provider would take."""
        messages = list(self.context.part(Planner).conversation.outgoing())
        return messages[:-1] if messages and isinstance(messages[-1], AIMessage) else messages
