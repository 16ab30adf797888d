"""`context.conversation(role)`: briefings in, calls out, and each call's answer back."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from typing import Any, Literal

from langchain_core.messages import HumanMessage, ToolCall, ToolMessage

from arcloom.chat.calls import Answer, call_in_words, run_calls
from arcloom.chat.conversation import Conversation
from arcloom.chat.forcing import Forcing
from arcloom.chat.seat import take_turn
from arcloom.log.events import Said
from arcloom.log.facts import SUMMARY, SYSTEM_PROMPT
from arcloom.log.transcript import JOINS, REPLACES, content_of, current_conversation
from arcloom.models.failures import Overflow
from arcloom.models.repair import UNPARSED, finish_of, is_cut_off
from arcloom.models.request import DOCTOR
from arcloom.runtime.context import PLANNER, Context
from arcloom.runtime.signals import Halt
from arcloom.runtime.state import Progress
from arcloom.vision.words.describe import board_in_words

# The share of the window that a board in words may take: at each turn, and on a new level.
BOARD_SHARE = 1 / 16
NEW_BOARD_SHARE = 1 / 4
# A first request that takes this share of the window leaves little room to play in.
CRAMPED = 0.75

type Outcome = Literal["", "used", "refused", "sent_back", "no_call", "cut_off", "bad_json"]


class Chat(Conversation):
    """It keeps its own place in the game, and in the turn's briefing."""

    def __init__(self, context: Context, role: str) -> None:
        super().__init__(context, role)
        said = current_conversation(context.log, role)
        told = [one for one in said if one.event.message["type"] == "human"]
        self.seen = told[-1].step if told else -1
        """The newest step that it has been told of."""
        self.told_at = told[-1].number if told else 0
        """The number in the log of the message that told it."""
        self.outcome: Outcome = ""
        """What came of the newest proposal: `used` if any of its calls went through."""
        self._turn: Progress | None = None
        self._heard = 0
        self._acted = ""
        self._is_compacted = False
        self._board: str | None = None
        self._forcing = Forcing(self)

    # Telling

    @property
    def is_briefed(self) -> bool:
        """Whether it has had this turn's briefing."""
        return self._turn is self.context.turn

    def instruct(self, system: str) -> list[str]:
        """Begin with this system prompt. A changed one comes back as a line to tell instead."""
        if not self.messages:
            self.restart(system)
        if self.role != PLANNER or system == self.context.log.fact(SYSTEM_PROMPT):
            return []
        self.context.log.set_fact(SYSTEM_PROMPT, system)
        return [self.context.prompts.render("new_instructions", instructions=system)]

    def restart(self, system: str, reason: str = "") -> None:
        """Forget every message. The next briefing is given whole."""
        super().restart(system, reason)
        self._turn, self._is_compacted = None, bool(reason)
        if self.role == PLANNER:
            self.context.log.set_fact(SYSTEM_PROMPT, system)

    def brief(
        self, state: Mapping[str, Any], before: Sequence[str] = (), after: Sequence[str] = ()
    ) -> None:
        """Tell what it hasn't heard of the state's briefing.

        The first time in a turn, the pictures and the lines `before` and `after` go with that.
        While the seat is taken, the seat then plays in the planner's place, and the turn ends.
        """
        lines, turn = state["briefing"], self.context.turn
        if not self.is_briefed:
            self.tell("\n".join([*before, *lines, *after]), state["pictures"])
        elif unheard := lines[self._heard :]:
            self.tell("\n".join(unheard))
        self._turn, self._heard = turn, len(lines)
        self.seen, self.told_at = state["step"], self.context.log.newest(Said)
        if self.role == PLANNER:
            turn.briefed, turn.heard = True, len(lines)
        if turn.seated and self.is_seated:
            take_turn(self, state)

    def tell(self, text: str, pictures: Sequence[str] = ()) -> None:
        """Add the harness's words, and pictures by their names in the log.

        After tool calls they are sent as the end of the answer to the one that acted, since a
        user's message makes some chat templates drop all of the model's earlier reasoning.
        """
        self._settle()
        if self.context.board_picture in pictures:
            self._board = text
            if not self.max_pictures:
                text = f"{text}\n{self._board_in_words()}".rstrip()
        self._add(content_of(self.clip(text), pictures), len(self.messages))

    def retract(self, start: int, text: str) -> None:
        self._settle()
        self._add(text, start)

    def keep_summary(self, summary: str) -> str:
        """Returns it, or the one before if it is empty."""
        if summary:
            self.context.log.set_fact(SUMMARY, summary)
        return self.context.log.fact(SUMMARY)

    def without_pictures(self) -> None:
        if board := self._board_in_words():
            self.tell(board)

    # Asking

    @property
    def share_used(self) -> float:
        """Of the model's window, by the next request with the planner's tools."""
        return self.tokens(self.context.tool_schemas()) / self.window

    def propose(self, *, force: bool = False, patient: bool = True) -> list[ToolCall]:
        """Ask the model, with the planner's tools. With `force`, its reply has to play an action.

        Raises Overflow if the conversation is too long for it.
        """
        self._settle()
        tools = self.context.tool_schemas()
        more_room = "" if self.is_seated else f"Use --graph lean, or {self.partner.more_window}."
        if more_room and not self.size.replies and self.share_used > CRAMPED:
            self.partner.say(f"has little room to play in. {more_room}")
        try:
            reply = self._forcing.ask(tools) if force else self.ask(tools, patient=patient)
        except Overflow as overflow:
            if not self._is_compacted:
                raise
            cause = f"The model's window is too small for one turn: {overflow}"
            raise Halt("failed", f"{cause} {more_room} {DOCTOR}") from None
        self._acted, self._is_compacted = "", False
        slip: Outcome = "bad_json" if finish_of(reply) == UNPARSED else "no_call"
        self.outcome = "sent_back" if reply.tool_calls else "cut_off" if is_cut_off(reply) else slip
        return self.waiting

    @property
    def waiting(self) -> list[ToolCall]:
        """The calls of the model's last message that have no answer yet."""
        answered = set()
        for said in reversed(self.plain):
            if said.speaker == "ai":
                calls = [call for call in said.calls if call.id not in answered]
                return [ToolCall(name=c.tool, args=c.arguments, id=c.id) for c in calls]
            answered.add(said.answers)
        return []

    def run(self, proposal: Sequence[ToolCall], state: Mapping[str, Any]) -> list[Answer]:
        """Run `proposal`, and answer the model's calls. It is told of any that a node changed."""
        asked, render = {call["id"]: call for call in self.waiting}, self.context.prompts.render
        # A call that the model didn't make takes the id of one that was dropped, while any is left.
        dropped = iter([id_ for id_ in asked if all(id_ != call["id"] for call in proposal)])
        ids = [call["id"] if call["id"] in asked else next(dropped, "") for call in proposal]
        calls = [
            ToolCall(name=call["name"], args=call["args"], id=id_)
            for call, id_ in zip(proposal, ids, strict=True)
        ]
        answers, added = [], []
        with closing(run_calls(self.context, calls, state)) as running:
            for answer in running:
                answers.append(answer)
                own, text = asked.pop(answer.call["id"], None), answer.text
                if own != answer.call:
                    words = call_in_words(answer.call)
                    text = render("changed_call", call=words, answer=text, instead=bool(own))
                if answer.pictures and not self.max_pictures:
                    text += f"\n{render('slips/no_pictures')}"
                if own:
                    self._answer(own, text, answer.pictures, refused=answer.refused)
                    self._acted = own["id"] or "" if answer.acted else self._acted
                else:
                    added.append((text, answer.pictures))
        self._settle()
        for text, pictures in added:
            self.tell(text, pictures)
        if answers:
            self.outcome = "refused" if all(answer.refused for answer in answers) else "used"
        return answers

    def _answer(
        self, call: ToolCall, text: str, pictures: Sequence[str] = (), *, refused: bool = False
    ) -> None:
        content = content_of(self.clip(text) or "(no output)", pictures)
        status = "error" if refused else "success"
        self.add(ToolMessage(content, tool_call_id=call["id"], status=status))

    def _settle(self) -> None:
        """No provider takes a call with no answer. The log wins: a call is never run again."""
        for call in self.waiting:
            if self.is_briefed:
                self._answer(call, self.context.prompts.render("sent_back"), refused=True)
            else:
                played = len(self.context.history) - 1 - self.seen
                self._answer(call, self.context.prompts.render("interrupted", played=played))

    def _add(self, content: str | list[Any], place: int) -> None:
        marks: dict[str, Any] = {}
        if place < len(self.messages):
            marks[REPLACES] = len(self.messages) - place
        if place and (last := self.plain[place - 1].answers):
            marks[JOINS] = last if marks else self._acted or last
        self.add(HumanMessage(content, additional_kwargs=marks))

    def _board_in_words(self) -> str:
        """For the board's picture, once. Empty if the window can't afford a token for each cell."""
        beside, self._board, history = self._board, None, self.context.history
        if beside is None:
            return ""
        board = board_in_words(history.latest, self.context.names)
        is_new = history.level_start == len(history) - 1 or not self.size.replies
        if board in beside or len(board) > self.window * (
            NEW_BOARD_SHARE if is_new else BOARD_SHARE
        ):
            return ""
        return self.context.prompts.render("board_in_words", board=board)
