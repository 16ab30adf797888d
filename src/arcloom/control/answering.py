"""Answers a node that holds its game with LangGraph's `interrupt()`."""

import json
from contextlib import suppress
from typing import Any

from arcloom.arena.errors import UserError
from arcloom.control.rewiring import (
    QUESTION_CLOSED,
    WAIT_SECONDS,
    Answer,
    Draft,
    PassedOver,
    found_run,
    send,
)
from arcloom.log.facts import QUESTION, Question
from arcloom.log.game_log import GameLog
from arcloom.log.inbox import ANSWER
from arcloom.run.runs import Run

MAX_ANSWER = 100_000


def questions(run: Run, game: str | None = None) -> dict[str, Question]:
    """What each play that waits is asking, by its name."""
    asked = {}
    for play in run.plays(game):
        with suppress(UserError), run.reading(play) as log:
            if (question := log.fact(QUESTION)) and run.is_playing(log):
                asked[play.name] = question
    return asked


def answer(
    run: Run | str,
    value: Any,
    game: str | None = None,
    *,
    question: int | None = None,
    wait: float = WAIT_SECONDS,
) -> list[Answer]:
    """`interrupt()` returns `value`, which is anything that JSON holds, in each game that waits.

    It goes to the `question` of that number, or else to the one that is open now, and to no other.
    """
    try:
        size = len(json.dumps(value))
    except (TypeError, ValueError) as error:
        raise UserError(f"An answer must fit in JSON: {error}.") from None
    if size > MAX_ANSWER:
        raise UserError(f"An answer holds at most {MAX_ANSWER:,} characters.")

    def write(log: GameLog, playing: bool) -> Draft:
        asked = log.fact(QUESTION) if playing else None
        if question is not None and not (asked and asked["number"] == question):
            raise PassedOver(QUESTION_CLOSED)
        if not asked:
            raise PassedOver("No node is waiting for an answer.")
        if log.inbox.answers_to(asked["number"]):
            raise UserError("This question has an answer already, which the game has yet to read.")
        return {"value": value, "question": asked["number"]}, ""

    return send(found_run(run), game, ANSWER, write, wait)
