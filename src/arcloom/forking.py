"""Starts a new run from any step of an old one. The old one is only read."""

import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from os import PathLike, fspath
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from arcloom.api import Callbacks, Prepared
from arcloom.arena.errors import UserError
from arcloom.journal.events import JournalFrozen, Mark
from arcloom.log.branching.copying import copy_until, cut_at
from arcloom.log.branching.origin import Origin
from arcloom.log.game_log import GameLog
from arcloom.records.forks.inheritance import graph_in_force, inherit
from arcloom.records.forks.point import chosen_step, unapplied_steps
from arcloom.records.verify import game_folders, games_for, nearest_version
from arcloom.results import RunResult
from arcloom.rewiring.spec.builder import tried_out
from arcloom.rewiring.spec.schema import GraphSpec
from arcloom.rewiring.spec.versions import Version, read_versions
from arcloom.run.launch import Draft, draft_run
from arcloom.run.runs import LOG_FILE, Play, find_run
from arcloom.run.sources import Sources
from arcloom.settings import Settings
from arcloom.turns.observers import Observers


def fork(
    run: str | PathLike[str] | None = None, *, callbacks: Callbacks = (), **options: Any
) -> RunResult:
    """Play on from a `step` or a `level` of a run, by default the latest, as a new run."""
    return prepare_fork(run, **options).played(Observers(callbacks))


def prepare_fork(
    run: str | PathLike[str] | None, *, name: str | None = None, **options: Any
) -> Prepared:
    with drafted_fork(run, **options) as draft:
        return Prepared.of(draft, name)


@contextmanager
def drafted_fork(
    run: str | PathLike[str] | None,
    *,
    game: str | None = None,
    step: int | None = None,
    level: int | None = None,
    **options: Any,
) -> Iterator[Draft]:
    """`options` are those of `play`, and `seeds`. What they leave out is as in the source."""
    options = {option: value for option, value in options.items() if value is not None}
    today = Settings.load(home=options.get("home"), games_dir=options.get("games_dir"))
    source = find_run(today.home, None if run is None else fspath(run))
    play, arena = source.one_play(game), games_for(today, source)
    on_disk = nearest_version(arena, play.game.game_id)
    with TemporaryDirectory() as folder, GameLog(Path(folder, LOG_FILE)) as start:
        with source.reading(play) as log:
            cut = cut_at(log, chosen_step(log, step, level))
            origin = Origin(
                run=source.name,
                run_id=source.id,
                play=play.name,
                step=cut.step,
                event=cut.event,
                moment=datetime.fromtimestamp(cut.time, UTC),
                engine_seed=play.engine_seed,
                disguise_seed=play.origin.disguise_seed if play.origin else play.seed,
                unapplied=unapplied_steps(log, play, arena, on_disk, cut.step),
                lacks=tuple(copy_until(log, start, cut)),
            )
        asked = inherit(source, play, graph_in_force(start), today, options)
        if asked.settings.max_actions <= cut.step:
            raise UserError(
                f"--max-actions counts from the game's start, so give more than {cut.step:,}."
            )
        start.add(JournalFrozen(time=cut.time))
        _log_graph(start, tried_out(asked.spec))
        draft = draft_run(
            asked.settings,
            Sources(asked.settings, game_folders(today, source), None),
            [(replace(on_disk, baselines=play.game.baselines or on_disk.baselines), False)],
            asked.spec,
            asked.providers,
            origin,
        )
        # Its journal is its source's, whatever has been written since.
        draft.record.journal = Mark(time=cut.time, fingerprint=f"as {source.name} had it")
        if found := source.record.journal:
            draft.record.journal = found.model_copy(update={"sealed": False})
        name = f"{source.name[:60]}-at{cut.step}-{secrets.token_hex(2)}"
        yield replace(draft, name=name, fill=partial(_fill, start))


def _log_graph(start: GameLog, spec: GraphSpec) -> None:
    """A game goes on with its log's newest version, so another graph must be logged as the next."""
    versions, version = read_versions(start), Version.first(spec)
    if versions and version != versions[-1]:
        start.add(replace(version, reason="The fork's graph.", by="fork").event(len(versions) + 1))


def _fill(start: GameLog, _: Play, log: GameLog) -> None:
    start.connection.backup(log.connection)

    def the_log(folder: str, names: list[str]) -> list[str]:
        return [n for n in names if n.startswith(LOG_FILE) and Path(folder) == start.path.parent]

    shutil.copytree(start.path.parent, log.path.parent, ignore=the_log, dirs_exist_ok=True)
