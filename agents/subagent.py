"""What the modeller and the reviewer share: a fresh conversation, with tools that can't act."""

from collections.abc import Callable, Sequence
from typing import Any, TypedDict

from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import Runtime

from agents.planner.briefing import status_line
from agents.planner.recall import entry_line
from arcloom.chat.calls import answer_calls
from arcloom.chat.conversation import Conversation, Overflow, conversation_of
from arcloom.log.events import Notice
from arcloom.models.providers import SEAT
from arcloom.runtime.context import Context
from arcloom.runtime.drawing import board_picture
from arcloom.runtime.signals import Halt, Refusal
from arcloom.runtime.step_lines import step_lines
from arcloom.runtime.tool import Tool
from arcloom.vision.words.describe import relations, scene
from arcloom.worlds.sandbox.kernel import Kernel
from arcloom.worlds.sandbox.selfcheck import python_is_on
from tools.python import python

# Of the level's steps, a helper is told so many; `search` and `history` have the rest.
STEPS_TOLD = 80
MAX_JOURNAL_ENTRIES = 30
MAX_REPORT = 3_000
# A helper is never compacted. Past this share of the window, one more answer might not fit.
FULL_SHARE = 0.6


class Consultation(TypedDict):
    """A helper's state. Its messages are in the log, as the planner's are."""

    request: str
    replies_left: int
    calling: bool
    """Whether the model's last message called a tool."""
    sent_back: bool
    report: str


type Subgraph = CompiledStateGraph[Consultation, Context, Consultation, Consultation]


class Helper:
    """A role, and the nodes that every helper's subgraph has."""

    def __init__(self, role: str, tools: Sequence[Callable[..., Any]], max_replies: int) -> None:
        self._role = role
        self._tools = [Tool.of(function) for function in tools]
        self._max_replies = max_replies

    def consult(self, context: Context, subgraph: Subgraph, request: str) -> str:
        """A helper whose model fails costs the planner this answer, and not the game."""
        start = Consultation(
            request=request,
            replies_left=self._max_replies,
            calling=False,
            sent_back=False,
            report="",
        )
        closed = context.gate.closed(context.prompts.render("helpers/cannot_act"))
        try:
            with closed, context.part(Kernel).lent_to(self._role):
                return str(subgraph.invoke(start, context=context)["report"])
        except Overflow:
            raise Refusal(f"The {self._role} ran out of room before it could answer.") from None
        except Halt as halt:
            if halt.status != "failed":
                raise
            context.log.add(Notice(text=halt.reason))
            raise Refusal(halt.reason) from None

    def conversation(self, context: Context) -> Conversation:
        return conversation_of(context, self._role)

    def read(self, state: Consultation, runtime: Runtime[Context]) -> dict[str, object]:
        """Begin afresh, from the log and the journal, without the planner's conversation."""
        context = runtime.context
        history, prompts = context.history, context.prompts
        latest, stop = history.latest, len(history)
        conversation = self.conversation(context)
        system = prompts.render(f"helpers/{self._role}", replies=self._max_replies)
        conversation.restart(f"{prompts.render('helpers/game')}\n\n{system}", "It was called on.")
        case = prompts.render(
            "helpers/case",
            request=state["request"],
            journal=[entry_line(e) for e in context.journal.best(MAX_JOURNAL_ENTRIES)],
            steps=step_lines(context, max(history.level_start, stop - STEPS_TOLD), stop),
            scene="\n".join([scene(latest, context.names), *relations(latest, context.names)]),
            status=status_line(context),
        )
        conversation.show(case, [board_picture(context)])
        return {}

    def ask(self, state: Consultation, runtime: Runtime[Context]) -> dict[str, object]:
        """The last reply that it is allowed must be its report."""
        context = runtime.context
        conversation = self.conversation(context)
        schemas = [tool.schema(context.prompts) for tool in self._offered(context).values()]
        full = conversation.tokens(schemas) > FULL_SHARE * conversation.window
        last = full or state["replies_left"] <= 1
        if last:
            conversation.tell(context.prompts.render("helpers/last_reply"))
        reply = conversation.ask(schemas, "none" if last else None)
        return {
            "replies_left": 0 if last else state["replies_left"] - 1,
            "calling": bool(reply.tool_calls) and not last,
            "report": reply.text.strip()[:MAX_REPORT] or f"The {self._role} gave no report.",
        }

    def use_tools(self, state: Consultation, runtime: Runtime[Context]) -> dict[str, object]:
        answer_calls(self.conversation(runtime.context), self._offered(runtime.context))
        return {}

    def _offered(self, context: Context) -> dict[str, Tool]:
        computes = python_is_on(context)
        return {t.name: t for t in self._tools if computes or t.function is not python}


def has_model(context: Context, role: str) -> bool:
    """Whoever sits in the seat is the planner, and can't be its helper too."""
    return (context.models.get(role) or context.models.get("planner")) not in (None, SEAT)
