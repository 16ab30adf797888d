"""Routes that reach a live game: edits, hints, pauses, answers and the seat, by its inbox."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel

from arcloom.arena.errors import UserError
from arcloom.control import answering, rewiring
from arcloom.control.rewiring import Answer
from arcloom.control.seat_client import Seat
from arcloom.run.runs import Run
from arcloom.workbench.library import TheLibrary
from arcloom.workbench.replies import Json, for_page

# So long, the dialog of an edit stays open for a refusal. `commands.py` tells of a later one.
WAIT_SECONDS = 3.0

router = APIRouter(prefix="/runs/{run}")


class ToGames(BaseModel, extra="forbid"):
    """With no `play`, it goes to every game of the run."""

    play: str | None = None


class Rewiring(ToGames):
    edit: dict[str, Any]


class Hint(ToGames):
    text: str = ""
    bar: str = ""
    unbar: str = ""


class Command(ToGames):
    command: str


class Press(BaseModel, extra="forbid"):
    action: str
    x: int | None = None
    y: int | None = None
    expect: str | None = None
    step: int | None = None
    """The step whose board the person saw."""


class Reply(BaseModel, extra="forbid"):
    play: str
    question: int
    text: str


@router.post("/edit")
def edit(library: TheLibrary, run: str, letter: Rewiring) -> Json:
    found = library.run(run)
    confined = rewiring.confined_edit(found, letter.edit)
    return _told(rewiring.rewire(found, confined, letter.play, wait=WAIT_SECONDS))


@router.post("/hint")
def hint(library: TheLibrary, run: str, letter: Hint) -> Json:
    found, bar, unbar = _playing(library, run, letter.play), letter.bar, letter.unbar
    answers = rewiring.hint(found, letter.text, letter.play, bar=bar, unbar=unbar, wait=0)
    unread = rewiring.UNREAD_ADVICE
    return Json([_shown(answer) | {"advice_unread": unread in answer.reason} for answer in answers])


@router.post("/pause")
def pause(library: TheLibrary, run: str, letter: Command) -> Json:
    found = _playing(library, run, letter.play)
    return _told(rewiring.pause(found, letter.command, letter.play, wait=0))


@router.post("/answer")
def answer(library: TheLibrary, run: str, reply: Reply) -> Json:
    found = library.run(run)
    return _told(answering.answer(found, reply.text, reply.play, question=reply.question, wait=0))


@router.put("/{play}/seat")
def take_seat(library: TheLibrary, run: str, play: str) -> Json:
    _seat(library, run, play).sit()
    return Json({})


@router.delete("/{play}/seat")
def leave_seat(library: TheLibrary, run: str, play: str) -> Json:
    _seat(library, run, play).leave()
    return Json({})


@router.post("/{play}/seat")
def press(library: TheLibrary, run: str, play: str, pressed: Press) -> Json:
    action = pressed.model_dump(exclude_none=True, exclude={"step"})
    _seat(library, run, play).press(action, pressed.step)
    return Json({})


def _seat(library: TheLibrary, run: str, play: str) -> Seat:
    found = _playing(library, run, play)
    return Seat(found, found.one_play(play))


def _playing(library: TheLibrary, run: str, play: str | None) -> Run:
    """The page may be behind the times, and what it sends must not wait for a resume."""
    found = library.run(run)
    if play is None and found.is_live():
        return found
    if play:
        with found.reading(found.one_play(play)) as log:
            if found.is_playing(log):
                return found
    raise UserError(f"{play or run} isn't being played. Go on with `arcloom resume {run}`.")


def _told(answers: Iterable[Answer]) -> Json:
    return Json(list(map(_shown, answers)))


def _shown(answer: Answer) -> dict[str, Any]:
    return asdict(answer) | {"reason": for_page(answer.reason)}
