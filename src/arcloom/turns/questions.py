"""LangGraph's `interrupt()`: holds the game until a person answers through the inbox."""

import json
import time
from typing import Any

from arcloom.log.events import Answered, Notice
from arcloom.log.facts import QUESTION
from arcloom.log.inbox import POLL_SECONDS
from arcloom.runtime.context import Context
from arcloom.runtime.signals import TurnOver

MAX_QUESTION = 4_000


def await_answer(context: Context, node: str, asked: object) -> Any:
    """An edit, or a stop, gives the question up. The node asks again when it next runs."""
    log, gate = context.log, context.gate
    said = asked if isinstance(asked, str) else json.dumps(asked, ensure_ascii=False, default=str)
    text = context.redact(said)[:MAX_QUESTION]
    notice = Notice(text=f"{node} asks: {text} Reply with: arcloom answer {context.run} TEXT")
    number = log.add(notice)
    log.set_fact(QUESTION, {"number": number, "node": node, "text": text})
    try:
        with gate.controls.waiting():
            while not (letters := log.inbox.answers_to(number)):
                if log.inbox.wants_new_turn():
                    raise TurnOver
                gate.idle()
                time.sleep(POLL_SECONDS)
        value = letters[0].body["value"]
        with log.transaction():
            log.add(Answered(node=node, question=text, value=value))
            log.inbox.answer(letters[0].number)
    finally:
        log.set_fact(QUESTION, None)
    return value
