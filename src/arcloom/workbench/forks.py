"""Routes that fork a game, and find its branches."""

from typing import Annotated, Any

from fastapi import APIRouter
from pydantic import BaseModel, Field, StringConstraints

from arcloom.arena.errors import UserError
from arcloom.control.hosting import host
from arcloom.forking import prepare_fork
from arcloom.records.branches import branches_of
from arcloom.rewiring.presets import PRESETS
from arcloom.workbench.library import TheGame, TheLibrary
from arcloom.workbench.replies import Json

MAX_SEEDS = 100

type Typed = Annotated[str, StringConstraints(strip_whitespace=True)]

router = APIRouter(prefix="/runs/{run}/{play}")


class Fork(BaseModel, extra="forbid"):
    """What is left empty stays as it was in the source."""

    step: int = Field(ge=0)
    seeds: int = Field(1, ge=1, le=MAX_SEEDS)
    name: Typed = ""
    graph: Typed = ""
    model: Typed = ""
    max_actions: int | None = None
    prompts: dict[str, str] = {}


@router.post("/fork")
def fork(library: TheLibrary, game: TheGame, asked: Fork) -> Json:
    run, play = game.played()
    if asked.graph and asked.graph not in PRESETS:  # The page may name no file.
        raise UserError(f"The presets are {', '.join(PRESETS)}, not {asked.graph!r}.")
    given: dict[str, Any] = asked.model_dump(exclude_defaults=True)
    made = prepare_fork(str(run.folder), game=play.name, home=library.settings.home, **given).run
    host(made, made.record.plays[0])
    return Json({"run": made.name, "play": made.record.plays[0].name})


@router.get("/branches")
def branches(library: TheLibrary, game: TheGame) -> Json:
    found = branches_of(library.settings.home, *game.played())
    return Json([branch.model_dump(mode="json") for branch in found])
