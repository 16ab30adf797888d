"""How one game stands now: its result, its controls, and what it is waiting for."""

import threading
import time
from collections.abc import Hashable
from functools import lru_cache
from typing import Any

from arcloom.control.seat_client import is_seated
from arcloom.log.events import GraphVersion
from arcloom.log.facts import (
    PAUSED,
    QUESTION,
    RECORDED_GAME,
    SEAT_WAITING,
    STEPPING,
    WORKING,
)
from arcloom.log.game_log import GameLog
from arcloom.log.inbox import GRAPH, PAUSE
from arcloom.results import Tally
from arcloom.rewiring.spec.versions import FALLBACK, ROLLBACK
from arcloom.run.runs import Play, Run
from arcloom.workbench.library import Opened
from arcloom.workbench.replies import for_page

_counting = threading.Lock()


def standing_of(game: Opened) -> dict[str, Any]:
    """Read before the steps are, so that a game said to be over has no more to come.

    `identity` changes when another run or file takes the name.
    """
    log, identity = game.log, {"identity": f"{game.key[0].parent.name} {game.key[1]}"}
    if not (game.run and game.play):
        return identity | {"game_id": log.fact(RECORDED_GAME), "status": "recording", "plays": []}
    live = game.run.is_live()
    with _counting:
        result = _tally(game.key, game.play).result(log, live=live)
    version = log.latest(GraphVersion)
    return {
        **identity,
        **result.model_dump(mode="json"),
        **controls_of(game.run, log, live=result.status in ("playing", "waiting")),
        "plays": [play.name for play in game.run.record.plays],
        "models": version.event.spec.get("models", {}) if version else {},
        "setbacks": _setbacks(log, version.event if version else None),
    }


def controls_of(run: Run, log: GameLog, *, live: bool) -> dict[str, Any]:
    """`asked` has the commands that the game has yet to read.

    A killed process leaves its facts behind, so they count only while the game is `live`.
    """
    asked = [letter.body["command"] for letter in log.inbox.unread(PAUSE)]
    working = log.fact(WORKING) if live else None
    return {
        "asked": asked,
        "paused": live and log.fact(PAUSED),
        "stepping": live and log.fact(STEPPING),
        "seated": is_seated(run, log),
        "seat_waiting": live and log.fact(SEAT_WAITING),
        "working": working and {**working, "seconds": round(time.time() - working["since"])},
        "question": log.fact(QUESTION) if live else None,
    }


def _setbacks(log: GameLog, version: GraphVersion | None) -> dict[str, str]:
    """What went wrong with the graph most recently, by keys that are never used again."""
    found = {
        f"letter {letter.number}": f"An edit was refused. {for_page(reason)}"
        for letter, reason in log.inbox.refused(GRAPH)[-1:]
    }
    if version and version.by in (ROLLBACK, FALLBACK):
        found[f"version {version.version}"] = for_page(version.reason)
    return found


@lru_cache(maxsize=16)
def _tally(log: Hashable, play: Play) -> Tally:
    """Kept, so that each poll counts only the model calls made since the last."""
    return Tally(play)
