"""What has become of the commands that were sent to a game, and the route that cancels one."""

from collections.abc import Iterator
from typing import Annotated, Any

from fastapi import APIRouter, Path

from arcloom.control.rewiring import outcome_of
from arcloom.control.seat_client import PERSON
from arcloom.log.facts import STEPPING
from arcloom.log.game_log import END, GameLog
from arcloom.log.inbox import ANSWER, GRAPH, HINT, PAUSE, SEAT_CALL, Letter
from arcloom.log.transcript import said_in
from arcloom.run.runs import Play
from arcloom.workbench.library import TheGame
from arcloom.workbench.replies import Json, for_page

# More than a person sends between two readings of the page.
RECENT = 8
QUOTED = 40
OUTCOMES = {"queued": "waiting", "accepted": "done"}
NAMES = {
    GRAPH: "Graph edit",
    HINT: "Hint",
    "step": "One turn",
    "sit": "Take the seat",
    "leave": "Leave the seat",
}

router = APIRouter(prefix="/runs/{run}/{play}")


@router.delete("/commands/{number}")
def cancel(game: TheGame, number: Annotated[int, Path(ge=0, le=END)]) -> Json:
    """The next reading of the game says whether that came in time."""
    for letter in game.log.inbox.recent(0):
        if letter.number == number and _name(game.log, letter):
            game.log.inbox.cancel(number)
    return Json({})


def commands_of(play: Play, log: GameLog, *, playing: bool) -> Iterator[dict[str, Any]]:
    for letter in log.inbox.recent(RECENT):
        if name := _name(log, letter):
            answer = outcome_of(play, log, letter.number, playing=playing)
            yield {
                "number": letter.number,
                "name": name,
                "outcome": OUTCOMES.get(answer.outcome, answer.outcome),
                "reason": for_page(answer.reason),
            }


def _name(log: GameLog, letter: Letter) -> str:
    """Empty for what the game is carrying out, and for an outside agent's calls.

    A press counts only while it waits, since its own request tells how it ended.
    """
    body = letter.body
    if letter.topic == PAUSE:
        is_under_way = body["command"] == "step" and letter.reply and log.fact(STEPPING)
        return "" if is_under_way else NAMES.get(body["command"], body["command"].capitalize())
    if letter.topic == ANSWER:  # Another tab may be answering too.
        return f"Answer “{str(body['value'])[:QUOTED]}”"
    if letter.topic == SEAT_CALL and body.get("by") == PERSON and letter.reply is None:
        said = said_in(log, range(body["step"], body["step"] + 1))
        taken = letter.call_id in {call.id for _, _, message in said for call in message.calls}
        return "" if taken else str(body["arguments"]["steps"][0]["action"])
    return NAMES.get(letter.topic, "")
