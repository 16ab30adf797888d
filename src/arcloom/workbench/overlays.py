"""Routes for what perception sees, and for the account of a game's actions, which needs all of it.

It runs in a process of its own: in a thread, its seconds of pure Python would hold up each board.
"""

import multiprocessing
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Request

from arcloom.arena.errors import UserError
from arcloom.records.explain import KINDS, explain
from arcloom.run.runs import Run
from arcloom.workbench import perceiving
from arcloom.workbench.library import TheGame
from arcloom.workbench.replies import Json
from arcloom.workbench.steps import PAGE, Index

router = APIRouter(prefix="/runs/{run}/{play}")


class Seer:
    """The process starts at the first question, and again if it has died."""

    def __init__(self) -> None:
        self._pool = _new_pool()

    def ask[T](self, question: Callable[..., T], *arguments: object) -> T:
        try:
            return self._pool.submit(question, *arguments).result()
        except BrokenProcessPool:
            self._pool = _new_pool()
            raise UserError("Perception stopped, and is starting again.") from None

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)


async def _seer(request: Request) -> Seer:
    seer: Seer = request.app.state.seer
    return seer


TheSeer = Annotated[Seer, Depends(_seer)]


@router.get("/sight/{page}")
def see_steps(seer: TheSeer, game: TheGame, page: Index) -> Json:
    return Json(seer.ask(perceiving.see_steps, game.key, page * PAGE, (page + 1) * PAGE))


@router.get("/map/{step}")
def see_map(seer: TheSeer, game: TheGame, step: Index) -> Json:
    return Json(seer.ask(perceiving.see_map, game.key, step))


@router.get("/explanation")
def explanation(seer: TheSeer, game: TheGame) -> Json:
    run, play = game.played()
    return Json(seer.ask(_explained, run.folder, play.name, (game.key, game.log.last())))


@lru_cache(maxsize=64)
def _explained(folder: Path, play: str, state: object) -> dict[str, Any]:
    run = Run.open(folder)
    return explain(run, run.one_play(play)).model_dump(mode="json") | {"kinds": KINDS}


def _new_pool() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), perceiving.end_with_parent)
