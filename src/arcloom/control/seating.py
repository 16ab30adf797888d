"""Takes the seat: in a new run, or in one that exists."""

from typing import Any

from arcloom.api import prepare
from arcloom.arena.errors import UserError
from arcloom.control.hosting import host
from arcloom.control.seat_client import Seat
from arcloom.models.providers import SEAT
from arcloom.run.launch import spec_for
from arcloom.runtime.prompts import Prompts
from arcloom.runtime.tools import default_tools, schema
from arcloom.settings import Settings


def take_seat(
    game: str | None, run: str | None, *, tied: bool = False, **settings: Any
) -> tuple[Seat, bool]:
    """The seat, and whether a process had to be started to play its run."""
    if settings.pop("model", None):
        raise UserError("In the seat you are the model, so drop --model.")
    if run is None:
        created = prepare(game, model=SEAT, **settings).run
        seat = Seat(created, created.one_play())
    else:
        seat = Seat.find(Settings.load().home, run, game)
        if not seat.is_taken():
            seat.sit()
    hosted = not seat.run.is_live()
    if hosted:
        host(seat.run, seat.play, tied=tied)
    return seat, hosted


def tools_in_seat(settings: dict[str, Any]) -> list[dict[str, Any]]:
    """The built-in tools of a game that is yet to start, each with its schema."""
    spec = spec_for(Settings.load(model=SEAT, graph=settings.get("graph")))
    prompts, listed = Prompts(), default_tools()
    return [schema(listed[name], prompts)["function"] for name in spec.tools if name in listed]
