"""Routes that fork a game, and find its branches."""

from dataclasses import asdict
from typing import Annotated, Any

from fastapi import APIRouter
from pydantic import BaseModel, Field, StringConstraints

from arcloom.arena.errors import UserError
from arcloom.control.hosting import host
from arcloom.forking import prepare_fork
from arcloom.records.branches import branches_of
from arcloom.rewiring.presets import PRESETS
from arcloom.run.runs import remove_runs
from arcloom.workbench.library import TheGame, TheLibrary
from arcloom.workbench.replies import Json

MAX_SEEDS = 100

type Typed = Annotated[str, StringConstraints(strip_whitespace=True)]

router = APIRouter()
_cancelled: set[str] = set()


class Fork(BaseModel, extra="forbid"):
    """What is left empty stays as it was in the source."""

    step: int = Field(ge=0)
    seeds: int = Field(1, ge=1, le=MAX_SEEDS)
    name: Typed = ""
    graph: Typed = ""
    model: Typed = ""
    max_actions: int | None = None
    max_cost: float | None = None
    price_input: float | None = None
    price_output: float | None = None
    prompts: dict[str, str] = {}


@router.post("/runs/{run}/{play}/fork")
def fork(library: TheLibrary, game: TheGame, asked: Fork, ticket: str = "") -> Json:
    """One that fails to start, or is cancelled by its `ticket` first, leaves no run behind."""
    (run, play), home = game.played(), library.settings.home
    if asked.graph and asked.graph not in PRESETS:  # The page may name no file.
        raise UserError(f"The presets are {', '.join(PRESETS)}, not {asked.graph!r}.")
    given: dict[str, Any] = asked.model_dump(exclude_defaults=True)
    made = prepare_fork(str(run.folder), game=play.name, home=home, **given).run
    try:
        host(made, made.record.plays[0], cancelled=lambda: ticket in _cancelled)
    except UserError:
        remove_runs(home, [made.name])
        raise
    return Json({"run": made.name, "play": made.record.plays[0].name})


@router.delete("/forks/{ticket}")
def cancel(ticket: str) -> Json:
    _cancelled.add(ticket)
    return Json({})


@router.get("/runs/{run}/{play}/branches")
def branches(library: TheLibrary, game: TheGame) -> Json:
    return Json(list(map(asdict, branches_of(library.settings.home, *game.played()))))
