"""Routes for the list of runs and recordings, one run's games, and a sweep."""

from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from fastapi import APIRouter, Request
from starlette.concurrency import run_in_threadpool

from arcloom.arena.errors import UserError
from arcloom.lab.comparison import compare_runs
from arcloom.lab.judging import BUDGETS
from arcloom.results import RunResult, result_of
from arcloom.run.runs import LOG_FILE, Play, Run, sweeps_in
from arcloom.vision.pictures.palette import PALETTE
from arcloom.workbench.library import TheLibrary
from arcloom.workbench.replies import Json, digits
from arcloom.workbench.standing import controls_of, listed

# The page sends the whole file. A larger one is opened in place, by `arcloom ui FILE`.
MAX_UPLOAD = 500_000_000
SUMMED = ("levels_won", "levels_to_win", "actions", "model_calls")
TOKENS = ("input_tokens", "cached_tokens", "output_tokens")

router = APIRouter()


@router.get("/palette")
def palette() -> Json:
    return Json(PALETTE)


@router.get("/runs")
def list_runs(library: TheLibrary) -> Json:
    runs = []
    for name, folder in reversed(library.folders().items()):
        try:
            run = Run.open(folder)
            runs.append(_summary(run, *_result(run)))
        except UserError as error:
            runs.append({"name": name, "error": str(error)})
    files = [(name, path.stat()) for name, path in library.recordings.files().items()]
    recordings = [
        {"name": name, "bytes": stat.st_size, "time": stat.st_mtime}
        for name, stat in sorted(files, key=lambda file: -file[1].st_mtime)
    ]
    return Json({"home": str(library.settings.home), "runs": runs, "recordings": recordings})


@router.get("/runs/{run}")
def show_run(library: TheLibrary, run: str) -> Json:
    found = library.run(run)
    result, live = _result(found)
    games = [
        listed(game) | _glance(found, play, game.status)
        for play, game in zip(found.record.plays, result.games, strict=True)
    ]
    return Json(_summary(found, result, live) | {"games": games})


@router.get("/sweeps/{sweep}")
def show_sweep(library: TheLibrary, sweep: str) -> Json:
    runs = sweeps_in(library.settings.home).get(sweep)
    if not runs:
        raise UserError(f"There is no sweep {sweep!r} in {library.settings.home}.")
    statuses = [game.status for run in runs for game in _result(run)[0].games]
    state = (*map(_stamps, runs), *statuses)
    return Json(_compared(tuple(run.folder for run in runs), state) | {"statuses": statuses})


@router.put("/recordings/{name}")
async def open_recording(library: TheLibrary, name: str, request: Request) -> Json:
    if int(request.headers.get("content-length", MAX_UPLOAD + 1)) > MAX_UPLOAD:
        raise UserError(f"Open a file over {MAX_UPLOAD // 10**6} MB with `arcloom ui FILE`.")
    path = library.recordings.new_file()
    with path.open("wb") as file:
        async for chunk in request.stream():
            file.write(chunk)
    try:
        return Json({"name": await run_in_threadpool(library.recordings.add, path, name)})
    except UserError as error:
        path.unlink()
        raise UserError(str(error).replace(str(path), name)) from error


def _result(run: Run) -> tuple[RunResult, bool]:
    """And whether the run is live."""
    live = run.is_live()
    return result_of(run) if live else _result_at_rest(run.folder, _stamps(run)), live


def _stamps(run: Run) -> tuple[tuple[int, int], ...]:
    """They change when its logs do, and only then is a run at rest read again."""
    stamps = []
    for play in run.record.plays:
        for path in run.play_folder(play).glob(f"{LOG_FILE}*"):
            # Readers make and remove an empty write-ahead file, and that is no change.
            with suppress(FileNotFoundError):
                stat = path.stat()
                if stat.st_size and not path.name.endswith("-shm"):
                    stamps.append((stat.st_size, stat.st_mtime_ns))
    return tuple(stamps)


@lru_cache(maxsize=2_048)
def _result_at_rest(folder: Path, stamps: object) -> RunResult:
    return result_of(Run.open(folder))


@lru_cache(maxsize=8)
def _compared(folders: tuple[Path, ...], stamps: object) -> dict[str, Any]:
    found = compare_runs([Run.open(folder) for folder in folders])
    limits = " and ".join(f"{limit:,.10g} {BUDGETS[name]}" for name, limit in found.budget.items())
    return found.model_dump(mode="json", exclude={"games", "levels"}) | {"limits": limits}


def _summary(run: Run, result: RunResult, live: bool) -> dict[str, Any]:
    games, graph = result.games, run.record.graph
    costs = [game.cost for game in games if game.cost is not None]
    return {
        "name": run.name,
        "identity": run.id,
        "sweep": run.record.sweep,
        "arm": run.record.arm,
        "live": live,
        "time": run.record.created.timestamp(),
        "graph": graph.get("name", ""),
        "model": graph.get("models", {}).get("planner") or run.record.settings.get("model"),
        "plays": [play.name for play in run.record.plays],
        "statuses": [game.status for game in games],
        "score": result.score,
        "notes": result.marks,
        "caveats": result.caveats,
        "cost": sum(costs) if costs else None,
        **{name: sum(getattr(game, name) for game in games) for name in (*SUMMED, *TOKENS)},
    }


def _glance(run: Run, play: Play, status: str) -> dict[str, Any]:
    """A damaged log gives the play's name alone. Its result says what is wrong."""
    glance: dict[str, Any] = {"play": play.name, "board": None, "asked": [], "commands": []}
    with suppress(UserError), run.reading(play) as log:
        glance |= controls_of(run, play, log, status)
        if newest := next(log.steps(max(log.last(), 0)), None):
            glance["board"] = digits(newest.observation.board)
    return glance
