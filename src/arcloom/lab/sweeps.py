"""Plays several arms over the same games and seeds. Each arm is an ordinary run, `SWEEP-ARM`."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from arcloom.api import Callbacks, Prepared, drafted, drive_for_a_program
from arcloom.arena.errors import UserError
from arcloom.forking import drafted_fork
from arcloom.lab import differences
from arcloom.lab.comparison import Comparison, compare_runs
from arcloom.lab.judging import BUDGETS
from arcloom.results import result_of
from arcloom.run.inputs import shown
from arcloom.run.launch import Draft, default_name
from arcloom.run.limits import ENDINGS
from arcloom.run.runs import Play, Run, check_new_name, sweeps_in
from arcloom.turns.observers import Observers

type Options = Mapping[str, Any]

# The arms play the same games, from the same point, on one pool of workers and under one cap.
SHARED = ["games", "games_dir", "api", "seed", "seeds", "level", "run", "game", "step", "home"]
SHARED += ["journal", "max_cost", "max_tokens", "max_time", "workers", "model_slots", "ray"]
SHARED += ["cache_tokens"]
# What may be otherwise when a sweep goes on. A server of one's own may have moved.
MAY_CHANGE = {*differences.INCIDENTAL, *BUDGETS, *ENDINGS, "max_time", "code_version"}
MAY_CHANGE |= {"openai_base_url"}


def sweep(
    arms: Mapping[str, Options],
    *,
    name: str | None = None,
    callbacks: Callbacks = (),
    **options: Any,
) -> Comparison:
    """`options` are those of `swarm`, or with `run` those of `fork`, and each arm overrides some.

    Under a name that exists it plays only what is missing: new arms, new seeds, unfinished games.
    """
    prepared = prepare_sweep(arms, name or default_name("sweep"), options)
    drive_for_a_program(prepared, Observers(callbacks))
    return concluded(prepared)


def prepare_sweep(arms: Mapping[str, Options], name: str, options: Options) -> list[Prepared]:
    """Nothing is made or changed until every arm has passed its checks."""
    with ExitStack() as stack:
        drafts = {}
        for arm, asked in _merged(arms, options).items():
            with _naming(arm):
                drafts[arm] = _draft(asked, stack)
        home = next(iter(drafts.values())).settings.home
        played = {run.record.arm: run for run in sweeps_in(home, name).get(name, ())}
        # An arm that comes later reads the journal as the first did.
        records = [one.record for one in (played or drafts).values()]
        found = max(filter(None, (one.journal for one in records)), key=lambda mark: mark.time)
        for arm, draft in drafts.items():
            draft.record.sweep, draft.record.arm = name, arm
            draft.record.journal = found.model_copy(update={"sealed": True})
            with _naming(arm):
                if arm in played:
                    stack.enter_context(played[arm].driving())
                    _check_same(played[arm], draft)
                else:
                    check_new_name(home, f"{name}-{arm}")
        return [
            _grown(played[arm], draft) if arm in played else Prepared.of(draft, f"{name}-{arm}")
            for arm, draft in drafts.items()
        ]


def concluded(prepared: list[Prepared]) -> Comparison:
    found = compare_runs([ready.run for ready in prepared])
    found.draw(picture_of(prepared[0].run))
    return found


def picture_of(arm: Run) -> Path:
    return arm.folder.parents[1] / "sweeps" / f"{arm.record.sweep}.png"


def _merged(arms: Mapping[str, Options], options: Options) -> dict[str, dict[str, Any]]:
    if not (
        isinstance(arms, Mapping) and arms and all(isinstance(a, Mapping) for a in arms.values())
    ):
        raise UserError("A sweep needs arms, each with a name and a table of what it sets.")
    merged = {}
    for arm, own in arms.items():
        # A graph and a player exclude each other, so an arm's replaces either.
        replaced = {"graph", "player"} if own.keys() & {"graph", "player"} else set()
        merged[arm] = {key: value for key, value in options.items() if key not in replaced}
        for key, value in own.items():
            are_tables = isinstance(value, Mapping) and isinstance(options.get(key), Mapping)
            merged[arm][key] = {**options[key], **value} if are_tables else value
    first, *others = merged.values()
    for key in SHARED:
        if any(other.get(key) != first.get(key) for other in others):
            raise UserError(f"All the arms of a sweep share {key}, so set it once, above them.")
    return merged


@contextmanager
def _naming(arm: str) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        raise UserError(f"In the arm {arm}: {error}") from error


def _draft(asked: dict[str, Any], stack: ExitStack) -> Draft:
    if "run" in asked:
        return stack.enter_context(drafted_fork(asked.pop("run"), **asked))
    if "step" in asked:
        raise UserError('A step needs the run that it is of, as in run = "before".')
    games = asked.pop("games", None) or asked.pop("game", ())
    draft = drafted([games] if isinstance(games, str) else list(games), **asked)
    if draft.record.api and draft.settings.competition:
        raise UserError("A competition allows one start of each game, so it can't be swept.")
    return draft


def _check_same(run: Run, draft: Draft) -> None:
    """Old plays must not pass for those of what is asked now. A failure may be mended."""
    records = [one.record.model_dump(mode="json") for one in (run, draft)]
    # The script that calls `sweep` changes with each arm that is added.
    script = Path(getattr(sys.modules["__main__"], "__file__", "")).resolve()
    changed = [
        name
        for name, (old, _) in differences.of_records(records).items()
        if name not in (*MAY_CHANGE, f"file.{script}") and (old or not name.startswith("file."))
    ]
    if changed and result_of(run).failed:
        changed = [name for name in changed if not name.startswith(("file.", "graph."))]
    remedy = f"Give the arm or the sweep a new name, or: arcloom runs rm {run.name}"
    if changed:
        what = shown(changed[0].removeprefix("file."))
        raise UserError(f"{what} has changed since it was played. {remedy}")
    asked = set(map(_key, draft.record.plays))
    for play in run.record.plays:
        if _key(play) not in asked:
            raise UserError(f"It has the play {play.name}, which is no longer asked for. {remedy}")


def _key(play: Play) -> tuple[str, int]:
    return play.game.game_id, play.seed


def _grown(run: Run, draft: Draft) -> Prepared:
    had = {_key(play): play for play in run.record.plays}
    run.record.plays = [had.get(_key(play), play) for play in draft.record.plays]
    run.record.game_folders = draft.record.game_folders
    run.record.api = draft.record.api
    run.save_with_logs([play for play in run.record.plays if _key(play) not in had], draft.fill)
    return Prepared(run, draft.settings, draft.providers, draft.priced)
