"""Routes for one game's steps. None of them waits for perception."""

from itertools import groupby
from typing import Annotated, Any

from fastapi import APIRouter, Path, Query, Response

from arcloom.arena.errors import UserError
from arcloom.arena.types import RESET, GameState, Step
from arcloom.log.events import GraphVersion, Hinted
from arcloom.log.game_log import Record
from arcloom.workbench.library import TheGame
from arcloom.workbench.recordings import UNKNOWN
from arcloom.workbench.replies import Json, digits
from arcloom.workbench.standing import standing_of
from arcloom.workbench.turns import turn_at

# The page asks for steps this many at a time: more than its list shows, and about 130 kB.
PAGE = 32
MAX_STEP = 10**9
# In SQL, because making a Record of each of 20,000 steps would be most of the time to open them.
MARKS = {
    "miss": "miss != ''",
    "held": "expect != '' AND known AND ifnull(miss, '') = ''",
    "reset": f"action = {RESET.id} AND step > 0",
    "death": f"state = '{GameState.GAME_OVER}'",
}
LEVEL_CHANGES = "(levels_completed != level OR step = 0)"

Index = Annotated[int, Path(ge=0, le=MAX_STEP)]

router = APIRouter(prefix="/runs/{run}/{play}")


@router.get("/timeline")
def timeline(game: TheGame, start: Annotated[int, Query(ge=0, le=MAX_STEP)] = 0) -> Json:
    """How the game stands, and the steps worth a mark from `start` on."""
    standing = standing_of(game)
    last = game.log.last()

    def select(columns: str, condition: str = "TRUE") -> list[Any]:
        query = f"SELECT {columns} FROM steps WHERE step BETWEEN ? AND ? AND {condition} ORDER BY 1"
        return game.log.connection.execute(query, (start, last)).fetchall()

    marks = {kind: [step for (step,) in select("step", test)] for kind, test in MARKS.items()}
    steered = [*game.log.events(GraphVersion)[1:], *game.log.events(Hinted)]
    marks["steered"] = sorted(logged.step for logged in steered if logged.step >= start)
    actors = [next(same) for _, same in groupby(select("step, actor"), lambda row: row[1])]
    changes = select("step, levels_completed, win_levels, level", LEVEL_CHANGES)
    marks["level"] = [step for step, now, _, before in changes if step and now > before]
    marks["restart"] = [step for step, now, _, before in changes if now < before]
    levels = [change[:3] for change in changes]
    shape = {"marks": marks, "actors": actors, "levels": levels}
    return Json(standing | {"page": PAGE, "last": last} | shape)


@router.get("/steps/{page}")
def steps(game: TheGame, page: Index) -> Json:
    """Each with its settled board. `before` is the board that the first one acted on."""
    start = page * PAGE
    records = game.log.records(start, start + PAGE)
    before = next(game.log.steps(start - 1, start), None)
    pairs = zip(records, game.log.steps(start, start + len(records)), strict=True)
    return Json(
        {
            "before": before and digits(before.observation.board),
            "steps": [_described(record, step) for record, step in pairs],
        }
    )


@router.get("/frames/{step}")
def frames(game: TheGame, step: Index) -> Json:
    found = next(game.log.steps(step, step + 1), None)
    if found is None:
        raise UserError(f"There is no step {step}.")
    return Json([digits(frame) for frame in found.observation.frames])


@router.get("/turn/{step}")
def turn(game: TheGame, step: Index) -> Json:
    return Json(turn_at(game, step))


@router.get("/pictures/{name}")
def picture(game: TheGame, name: str) -> Response:
    try:
        return Response(game.log.picture(name), media_type="image/png")
    except KeyError:
        raise UserError("The log has no such picture.") from None


def _described(record: Record, step: Step) -> dict[str, Any]:
    action = record.action
    return {
        "index": record.index,
        "action": None if action == UNKNOWN else action.name,
        "x": action.x,
        "y": action.y,
        "level": record.level,
        "levels_completed": record.levels_completed,
        "state": record.state,
        "known": record.known,
        "by": record.by,
        "why": record.why,
        "expect": record.expect,
        "miss": record.miss,
        "remark": record.remark,
        "available": step.observation.available,
        "frames": len(step.observation.frames),
        "board": digits(step.observation.board),
    }
