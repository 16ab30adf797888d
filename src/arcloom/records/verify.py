"""Checks a run, a recording or a trace against a game on disk."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from arcloom.arena.errors import UserError
from arcloom.arena.interface import Session
from arcloom.arena.local import LocalArena
from arcloom.arena.recordings import Trace, Warn, has_frames, read_actions, read_recording
from arcloom.arena.types import RESET, GameInfo
from arcloom.games import FOLDER as BUNDLED
from arcloom.log.events import Verified
from arcloom.records.reenact import Expected, reenact
from arcloom.run.runs import Play, Run
from arcloom.settings import Settings


def games_for(settings: Settings, run: Run | None = None) -> LocalArena:
    return LocalArena([*game_folders(settings, run), BUNDLED])


def game_folders(settings: Settings, run: Run | None) -> list[Path]:
    """The folder asked for; or else the run's own and the usual one."""
    if settings.games_dir:
        return [settings.games_dir.resolve()]
    folders = [*(run.record.game_folders if run else ()), settings.environments_dir.resolve()]
    return list(filter(Path.is_dir, dict.fromkeys(folders)))


def verify_play(run: Run, play: Play, arena: LocalArena) -> Verified | None:
    """The log keeps the verdict, if it can be written to. None for a game that never opened."""
    with run.reading(play) as log:
        stop = log.last() + 1  # A live run goes on meanwhile.
        if not stop:
            return None
        start = partial(play.local_session, arena)
        verdict = _verify(
            arena, play.game.game_id, start, lambda: map(Expected.of, log.steps(0, stop))
        )
        if os.access(log.path, os.W_OK) and os.access(log.path.parent, os.W_OK):
            log.add(verdict)
    return verdict


def verify_file(
    path: Path, arena: LocalArena, game: str | None, seed: int | None, warn: Warn
) -> tuple[str, Verified]:
    """The file's game, and the verdict. `game` and `seed` beat the file's own."""
    warn = cache(warn)  # The file is read more than once.
    trace, game = read_actions(path, warn), (game or "").strip().lower()
    game_id = trace.game_id if trace.game_id.lower().startswith(game) else game
    if not game_id:
        raise UserError(f"{path} names no game. Give it with --game.")
    start = partial(arena.session, seed=trace.seed if seed is None else seed, level=trace.level)
    framed = has_frames(path)
    record = partial(_frames, path, warn) if framed else partial(_outcomes, trace)
    verdict = _verify(arena, game_id, start, record)
    detail = verdict.detail + f" It starts at level {trace.level}." * (trace.level > 1)
    detail += " The file has no frames to check." * (not framed)
    return game_id, verdict.model_copy(update={"detail": detail})


def _verify(
    arena: LocalArena,
    game_id: str,
    start: Callable[[GameInfo], Session],
    record: Callable[[], Iterable[Expected]],
) -> Verified:
    game = nearest_version(arena, game_id)
    verdict, _ = reenact(partial(start, game), record)
    if game_id.lower() in (game.game_id.lower(), game.name.lower()):
        return verdict
    detail = f"{verdict.detail} Replayed on another version of the game, {game.game_id}."
    return verdict.model_copy(update={"detail": detail})


def nearest_version(arena: LocalArena, game_id: str) -> GameInfo:
    name = GameInfo(game_id).name.lower()
    versions = [game for game in arena.games() if game.name.lower() == name]
    if not versions:
        raise UserError(
            f"{game_id} is not on disk. Give its folder with --games-dir, "
            "or run `arcloom games pull`."
        )
    return max(versions, key=lambda game: game.game_id.lower() == game_id.lower())


def _frames(path: Path, warn: Warn) -> Iterator[Expected]:
    """Some recorders leave out the opening RESET, and then their first line is step 1."""
    shift = 0
    for step in map(Expected.of, read_recording(path, warn)):
        shift = shift or int(step.index == 0 and step.action != RESET)
        yield replace(step, index=step.index + shift)


def _outcomes(trace: Trace) -> Iterator[Expected]:
    """A trace says only how many levels it ends with. A recording may say more."""
    steps = [Expected(index, action) for index, action in enumerate((RESET, *trace.actions))]
    for index, (state, levels) in enumerate(trace.outcomes, start=1):
        steps[index] = replace(steps[index], state=state, levels=levels)
    steps[-1] = replace(steps[-1], levels=trace.levels)
    return iter(steps)
