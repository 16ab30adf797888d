"""The seat: a model that is a person or an outside agent, whose calls arrive in the inbox."""

import time
from collections.abc import Sequence

from langchain_core.messages import AIMessage

from arcloom.log.facts import SEAT_WAITING
from arcloom.log.inbox import POLL_SECONDS, SEAT_CALL, STALE
from arcloom.log.transcript import Message
from arcloom.models.providers import SEAT
from arcloom.runtime.context import Context
from arcloom.runtime.signals import TurnOver


def await_call(context: Context, conversation: Sequence[Message]) -> AIMessage:
    """Wait for a letter `{"tool": ..., "arguments": ...}`, and return it as a model's message.

    The letter is answered when the seat is next asked, for then the log holds all that followed
    from it. The call carries the letter's number, so a crash can't make it run twice. A letter
    may say who it is `by`, and the one `step` at which it is good.
    """
    inbox, controls = context.log.inbox, context.gate.controls
    made = {call.id for message in conversation for call in message.calls}
    context.log.set_fact(SEAT_WAITING, True)
    try:
        with controls.waiting():
            while True:
                for letter in inbox.unread(SEAT_CALL):
                    id_, body = f"seat{letter.number:05}", letter.body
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
