"""Runs the tool calls in a model's message, one after another, and answers each."""

import json
import sqlite3
import traceback
from collections.abc import Generator, Mapping, Sequence
from contextlib import ExitStack, closing

from langchain_core.messages import AIMessage, ToolCall, ToolMessage
from langgraph.errors import GraphBubbleUp

from arcloom.arena.errors import ArenaError
from arcloom.chat.conversation import Conversation
from arcloom.log.events import Notice
from arcloom.log.transcript import Call
from arcloom.models.repair import UNREADABLE
from arcloom.runtime.context import Context
from arcloom.runtime.faults import LOGGER, in_brief, keep_traceback
from arcloom.runtime.prompts import PromptFault
from arcloom.runtime.signals import Fault, Halt, Refusal, TurnOver
from arcloom.runtime.tool import Reply, Tool


def open_calls(conversation: Conversation) -> list[Call]:
    """The calls of the model's last message that have no answer yet."""
    answered = set()
    for message, plain in zip(conversation.messages[::-1], conversation.plain[::-1], strict=True):
        if isinstance(message, AIMessage):
            return [call for call in plain.calls if call.id not in answered]
        if isinstance(message, ToolMessage):
            answered.add(message.tool_call_id)
    return []


def answer_calls(
    conversation: Conversation,
    tools: Mapping[str, Tool],
    proposal: Sequence[ToolCall] | None = None,
) -> bool:
    """Whether any call went through. A `proposal` is run in place of the model's own calls."""
    context, render = conversation.context, conversation.context.prompts.render
    asked = {call.id: call for call in open_calls(conversation)}
    calls = list(asked.values()) if proposal is None else _in_place_of(asked, proposal)
    pictures: list[str] = []
    added, succeeded = [], False
    with closing(run_calls(context, tools, calls)) as results:
        for call, reply, refused in results:
            succeeded |= not refused
            pictures += map(context.log.keep_picture, reply.pictures)
            own, text = asked.pop(call.id, None), reply.text
            if own != call:
                text = render(
                    "changed_call", call=call_in_words(call), answer=text, instead=bool(own)
                )
            if own:
                answer(conversation, own, text, refused=refused)
            else:
                added.append(text)
    for call in asked.values():
        answer(conversation, call, render("sent_back"), refused=True)
    if added:
        conversation.tell("\n".join(added))
    # Chat Completions takes pictures in the user's messages only.
    if pictures and conversation.max_pictures:
        conversation.tell(render("pictures_asked_for"), pictures)
    elif pictures:
        conversation.tell(render("slips/no_pictures"))
    return succeeded


def run_calls(
    context: Context, tools: Mapping[str, Tool], calls: Sequence[Call]
) -> Generator[tuple[Call, Reply, bool], None, None]:
    """Each call, its reply and whether that is a refusal. Once one has acted, no other may."""
    steps = len(context.history)
    with ExitStack() as stack:
        for call in calls:
            try:
                reply, refused = _run(context, tools, call), False
            except Refusal as refusal:
                reply, refused = Reply(str(refusal)), True
            yield call, reply, refused
            if len(context.history) > steps:
                stack.enter_context(context.gate.closed(context.prompts.render("slips/second_act")))


def answer(conversation: Conversation, call: Call, text: str, *, refused: bool = False) -> None:
    content = conversation.clip(text) or "(no output)"
    status = "error" if refused else "success"
    conversation.add(ToolMessage(content, tool_call_id=call.id, status=status))


def call_of(proposed: ToolCall) -> Call:
    return Call(proposed["id"] or "", proposed["name"], proposed["args"])


def call_in_words(call: Call) -> str:
    return f"{call.tool} {json.dumps(call.arguments, ensure_ascii=False, default=str)}"


def _in_place_of(asked: Mapping[str, Call], proposal: Sequence[ToolCall]) -> list[Call]:
    """A call that the model didn't make takes the id of one that was dropped, while any is left."""
    dropped = (id_ for id_ in asked if all(id_ != call["id"] for call in proposal))
    return [
        Call(call.id if call.id in asked else next(dropped, ""), call.tool, call.arguments)
        for call in map(call_of, proposal)
    ]


def _run(context: Context, tools: Mapping[str, Tool], call: Call) -> Reply:
    if call.tool not in tools:
        raise Refusal(context.prompts.render("slips/unknown_tool", name=call.tool, tools=tools))
    if UNREADABLE in call.arguments:
        raise Refusal(context.prompts.render("slips/bad_json"))
    try:
        return tools[call.tool].run(context, call.arguments, call.id)
    except (Refusal, Halt, TurnOver, Fault, PromptFault, ArenaError, sqlite3.Error):
        raise
    except GraphBubbleUp as error:
        # LangGraph would go on by running the whole node again, and so repeat its actions.
        raise Fault(f"The tool {call.tool} called interrupt(), which only a node may.") from error
    except (Exception, SystemExit) as error:
        problem = context.redact(f"The tool {call.tool} failed: {in_brief(error)}.")
        if context.options.strict:
            raise Fault(problem) from error
        # A bug in one tool, most often a user's own, needn't end a game that can go on without it.
        where = keep_traceback(context.redact(traceback.format_exc()), context.log.path.parent)
        context.log.add(Notice(text=f"{problem} {where}"))
        LOGGER.warning("%s: %s %s", context.game, problem, where)
        raise Refusal(problem) from error
