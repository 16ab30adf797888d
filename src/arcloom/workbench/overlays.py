"""Routes for what perception sees.

It runs in a process of its own: in a thread, its seconds of pure Python would hold up each board.
"""

import multiprocessing
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import Any

from fastapi import APIRouter, Request

from arcloom.arena.errors import UserError
from arcloom.workbench import perceiving
from arcloom.workbench.library import TheGame
from arcloom.workbench.replies import Json
from arcloom.workbench.steps import PAGE, Index

router = APIRouter(prefix="/runs/{run}/{play}")


class Seer:
    """The process starts at the first question, and again if it has died."""

    def __init__(self) -> None:
        self._pool = _new_pool()

    def ask(self, question: Callable[..., dict[str, Any]], *arguments: object) -> Json:
        return Json(self.answer(question, *arguments))

    def answer[T](self, question: Callable[..., T], *arguments: object) -> T:
        try:
            return self._pool.submit(question, *arguments).result()
        except BrokenProcessPool:
            self._pool = _new_pool()
            raise UserError("Perception stopped, and is starting again.") from None

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)


@router.get("/sight/{page}")
def see_steps(request: Request, game: TheGame, page: Index) -> Json:
    seer: Seer = request.app.state.seer
    return seer.ask(perceiving.see_steps, game.key, page * PAGE, (page + 1) * PAGE)


@router.get("/map/{step}")
def see_map(request: Request, game: TheGame, step: Index) -> Json:
    seer: Seer = request.app.state.seer
    return seer.ask(perceiving.see_map, game.key, step)


def _new_pool() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), perceiving.end_with_parent)
