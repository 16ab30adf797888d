"""The seat: a person or an outside agent as the planner, whose calls arrive in the inbox."""

import time
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NoReturn

from langchain_core.messages import AIMessage

from arcloom.log.facts import SEAT_WAITING
from arcloom.log.inbox import POLL_SECONDS, SEAT_CALL, STALE
from arcloom.models.providers import SEAT
from arcloom.runtime.signals import TurnOver

if TYPE_CHECKING:
    from arcloom.chat.chat import Chat


def take_turn(chat: "Chat", state: Mapping[str, Any]) -> NoReturn:
    """Run the seat's calls until one acts. No later node gets to judge or outvote them."""
    context = chat.context
    steps = len(context.history)
    chat.offer(context.tool_schemas())
    while len(context.history) == steps:
        chat.add(_await_call(chat))
        for answer in chat.run(chat.waiting, state):
            for command in answer.commands:
                context.turn.updates |= command.update or {}
    raise TurnOver


def _await_call(chat: "Chat") -> AIMessage:
    """Wait for a letter `{"tool": ..., "arguments": ...}`, and return it as a model's message.

    The letter is answered when the seat is next asked, for then the log holds all that followed
    from it. The call carries the letter's number, so a crash can't make it run twice. A letter
    may say who it is `by`, and the one `step` at which it is good.
    """
    context = chat.context
    inbox, controls = context.log.inbox, context.gate.controls
    made = {call.id for message in chat.plain for call in message.calls}
    context.log.set_fact(SEAT_WAITING, True)
    try:
        with controls.waiting():
            while True:
                for letter in inbox.unread(SEAT_CALL):
                    id_, body = letter.call_id, letter.body
                    if id_ in made:
                        inbox.answer(letter.number)
                    elif body.get("step") not in (None, context.history.latest.step.index):
                        inbox.answer(letter.number, refused=STALE)
                    else:
                        controls.sitter = body.get("by", SEAT)
                        call = {"id": id_, "name": body["tool"], "args": body["arguments"]}
                        return AIMessage("", tool_calls=[call])
                if inbox.wants_new_turn():
                    raise TurnOver
                context.gate.idle()
                time.sleep(POLL_SECONDS)
    finally:
        context.log.set_fact(SEAT_WAITING, False)
