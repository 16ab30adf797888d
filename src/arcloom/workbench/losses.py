"""The route for the account of where a game's actions went."""

from functools import lru_cache
from pathlib import Path
from typing import Any

from fastapi import APIRouter, Request

from arcloom.records.explain import KINDS, explain
from arcloom.run.runs import Run
from arcloom.workbench.library import TheGame
from arcloom.workbench.overlays import Seer
from arcloom.workbench.replies import Json

router = APIRouter(prefix="/runs/{run}/{play}")


@router.get("/explanation")
def explanation(request: Request, game: TheGame) -> Json:
    """It perceives every step, so it is worked out in perception's process."""
    run, play = game.played()
    seer: Seer = request.app.state.seer
    return seer.ask(_explained, run.folder, play.name, (game.key, game.log.last()))


@lru_cache(maxsize=64)
def _explained(folder: Path, play: str, state: object) -> dict[str, Any]:
    run = Run.open(folder)
    return explain(run, run.one_play(play)).model_dump(mode="json") | {"kinds": KINDS}
