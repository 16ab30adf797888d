"""The planner: one long conversation that plays the game through its tools."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from langchain_core.messages import ToolCall

from agents.planner.briefing import status_line, system_prompt
from agents.planner.compaction import compact
from agents.planner.loops import Coach
from agents.planner.recall import Recall
from arcloom.chat.calls import answer, answer_calls, open_calls
from arcloom.chat.conversation import Conversation, Overflow
from arcloom.log.facts import SEEN, SYSTEM_PROMPT
from arcloom.models.request import DOCTOR
from arcloom.models.size import FULL_SHARE
from arcloom.runtime.context import Context
from arcloom.runtime.model_options import SMALLEST_WINDOW
from arcloom.runtime.signals import Halt

ROLE = "planner"
# A compaction that would save less of the window than this would be needed again at once.
LEAST_SAVING = 1 / 8


class Planner:
    """`context.part(Planner)`."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self.conversation = Conversation(context, ROLE)
        self._recall = Recall(context, lambda: self.conversation.window)
        self._coach = Coach(self.conversation)

    def brief(self, lines: Sequence[str], pictures: Sequence[str]) -> None:
        """Tell the model what has happened since it last looked."""
        context, conversation = self._context, self.conversation
        self._close_open_calls()
        # The system prompt stays until a compaction, so a new one arrives as a message.
        system = system_prompt(context)
        if not conversation.messages:
            conversation.restart(system)
        elif system != context.log.fact(SYSTEM_PROMPT):
            lines = [context.prompts.render("new_instructions", instructions=system), *lines]
        text = "\n".join([*self._recall.read(), *lines, status_line(context)])
        with context.log.transaction():
            conversation.show(text, pictures)
            context.log.set_fact(SYSTEM_PROMPT, system)
            context.log.set_fact(SEEN, len(context.history) - 1)
        self._coach.begin_turn()

    def plan(self) -> None:
        """Ask the model for its next message."""
        conversation, tools = self.conversation, self._schemas()
        if conversation.is_seated:
            conversation.ask(tools)
            return
        self._coach.check_progress()
        is_full = self._is_full(tools)
        if is_full and conversation.size.grown > LEAST_SAVING * conversation.window:
            self._compact("The conversation filled the window.")
        elif is_full and not conversation.size.replies:
            conversation.partner.say(f"has little room to play in. {self._more_room()}")
        try:
            self._ask(tools)
        except Overflow:
            conversation.partner.limit_window(max(conversation.tokens(tools), SMALLEST_WINDOW))
            self._compact("The server said that the conversation was too long.")
            try:
                self._ask(tools)
            except Overflow as overflow:
                cause = f"The model's window is too small for one turn: {overflow}"
                raise Halt("failed", f"{cause} {self._more_room()} {DOCTOR}") from None

    def use_tools(self, proposal: Sequence[ToolCall] | None = None) -> None:
        """Run the calls in that message, or `proposal` in their place. Correct one with none."""
        conversation, history = self.conversation, self._context.history
        speakers = [message.speaker for message in conversation.plain]
        steps = len(history)
        used = answer_calls(conversation, self._context.tools, proposal)
        if "ai" in speakers and not conversation.is_seated:
            place = len(speakers) - 1 - speakers[::-1].index("ai")
            self._coach.review(place, used=used, acted=len(history) > steps)

    def close_game(self, lines: Sequence[str]) -> None:
        """One last word after the win, for the journal. Nothing that goes wrong here matters."""
        if self.conversation.is_seated or self._is_full(self._schemas()):
            return
        self._close_open_calls()
        self.conversation.tell("\n".join(lines))
        with suppress(Halt, Overflow):
            self.conversation.ask(self._schemas(), patient=False)
            answer_calls(self.conversation, self._context.tools)

    def _schemas(self) -> list[dict[str, Any]]:
        return [tool.schema(self._context.prompts) for tool in self._context.tools.values()]

    def _is_full(self, tools: list[dict[str, Any]]) -> bool:
        return self.conversation.tokens(tools) > FULL_SHARE * self.conversation.window

    def _ask(self, tools: list[dict[str, Any]]) -> None:
        force, amend = self._coach.prepare(), self._coach.calls_in_prose
        self.conversation.ask(tools, force.tool_choice, schema=force.schema, amend=amend)

    def _compact(self, reason: str) -> None:
        compact(self.conversation, self._schemas(), self._recall, reason)
        self._coach.forget()

    def _more_room(self) -> str:
        return f"Use --graph lean, or {self.conversation.partner.more_window}."

    def _close_open_calls(self) -> None:
        """After an interruption the log wins: a call is told what happened, and never rerun."""
        context = self._context
        for call in open_calls(self.conversation):
            played = len(context.history) - 1 - context.log.fact(SEEN)
            answer(self.conversation, call, context.prompts.render("interrupted", played=played))
