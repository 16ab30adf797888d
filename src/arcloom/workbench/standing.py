"""How one game stands now: its result, its controls, and what it is waiting for."""

import threading
import time
from collections.abc import Hashable
from functools import lru_cache
from typing import Any

from arcloom.control.rewiring import while_paused
from arcloom.control.seat_client import is_seated
from arcloom.log.events import GraphVersion, Notice
from arcloom.log.facts import (
    PAUSED,
    QUESTION,
    RECORDED_GAME,
    SEAT_WAITING,
    STEPPING,
    TICKET,
    WORKING,
    Fact,
)
from arcloom.log.game_log import GameLog
from arcloom.log.inbox import PAUSE
from arcloom.results import GameResult, Tally
from arcloom.rewiring.spec.versions import FALLBACK, ROLLBACK
from arcloom.run.runs import Play, Run
from arcloom.workbench.commands import commands_of
from arcloom.workbench.library import Opened
from arcloom.workbench.replies import for_page

WAITS: tuple[Fact[Any], ...] = (PAUSED, SEAT_WAITING, QUESTION)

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
    setback = version and version.event.by in (ROLLBACK, FALLBACK) and version.event
    return {
        **identity,
        **listed(result),
        **controls_of(game.run, game.play, log, result.status),
        "plays": [play.name for play in game.run.record.plays],
        "models": version.event.spec.get("models", {}) if version else {},
        "setback": [setback.version, for_page(setback.reason)] if setback else None,
    }


def listed(result: GameResult) -> dict[str, Any]:
    """The timeline has `marks` of its own, so those of the score are `notes`."""
    won = {"levels_won": result.levels_won, "levels_to_win": result.levels_to_win}
    return result.model_dump(mode="json", exclude={"marks"}) | won | {"notes": result.marks}


def controls_of(run: Run, play: Play, log: GameLog, status: str) -> dict[str, Any]:
    """`asked` has the commands that the game has yet to read.

    A killed process leaves its facts behind, so they count only while the game is live.
    """
    live = status in ("playing", "waiting")
    asked = [letter.body["command"] for letter in log.inbox.unread(PAUSE)]
    working = log.fact(WORKING) if live else None
    return {
        "play": play.name,
        "asked": asked,
        "commands": list(commands_of(play, log, playing=live)),
        "paused": live and log.fact(PAUSED),
        "stepping": live and log.fact(STEPPING),
        "seated": is_seated(run, log),
        "seat_waiting": live and log.fact(SEAT_WAITING),
        "working": working and {**working, "seconds": round(time.time() - working["since"])},
        "question": log.fact(QUESTION) if live else None,
        "card": _about_card(run, log) if live else "",
    }


def _about_card(run: Run, log: GameLog) -> str:
    """What it costs that a remote game waits for a person, and the action last spent on that."""
    if not (log.fact(TICKET) and any(log.fact(fact) for fact in WAITS)):
        return ""
    notice, newest = log.latest(Notice), log.records(max(log.last(), 1))
    if notice and newest and (newest[0].by, newest[0].index) == ("gate", notice.step):
        return f"{while_paused(run)} Step {notice.step:,}: {notice.event.text}"
    return while_paused(run)


@lru_cache(maxsize=16)
def _tally(log: Hashable, play: Play) -> Tally:
    """Kept, so that each poll counts only the model calls made since the last."""
    return Tally(play)
