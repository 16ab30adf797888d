"""Answers a node that holds its game with LangGraph's `interrupt()`."""

import json
from typing import Any

from arcloom.arena.errors import UserError
from arcloom.control.rewiring import WAIT_SECONDS, Answer, found_run, send
from arcloom.log.facts import QUESTION, Question
from arcloom.log.game_log import GameLog
from arcloom.log.inbox import ANSWER
from arcloom.run.runs import Run

MAX_ANSWER = 100_000


def questions(run: Run, game: str | None = None) -> dict[str, Question]:
    """What each play that waits is asking, by its name."""
    asked = {}
    for play in run.plays(game):
        with run.log(play) as log:
            if (question := log.fact(QUESTION)) and run.is_playing(log):
                asked[play.name] = question
    return asked


def answer(
    run: Run | str, value: Any, game: str | None = None, *, wait: float = WAIT_SECONDS
) -> list[Answer]:
    """`interrupt()` returns `value`, which is anything that JSON holds, in each game that waits."""
    try:
        size = len(json.dumps(value))
    except (TypeError, ValueError) as error:
        raise UserError(f"An answer must fit in JSON: {error}.") from None
    if size > MAX_ANSWER:
        raise UserError(f"An answer holds at most {MAX_ANSWER:,} characters.")
    found = found_run(run)

    def is_asking(log: GameLog) -> None:
        if not (log.fact(QUESTION) and found.is_playing(log)):
            raise UserError("No node is waiting for an answer.")

    plays: list[str | None] = [*questions(found, game)] or [game]
    body = {"value": value}
    return [said for play in plays for said in send(found, play, ANSWER, body, wait, is_asking)]
