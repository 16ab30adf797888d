"""`arcloom play`, `swarm`, `resume` and `fork`."""

import sys
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from arcloom.arena.errors import UserError
from arcloom.cli.options import (
    POOL_FLAGS,
    RUN_FLAGS,
    SWARM_FLAGS,
    GameChoice,
    GamePrefixes,
    JsonFlag,
    RunOrLatest,
    run_flags,
    with_flags,
)
from arcloom.cli.output import say, say_json

if TYPE_CHECKING:
    from arcloom.api import Prepared

# Seconds an action, so that the eye can follow the explorer on a live board.
WATCHING_PACE = 0.02

Pace = Annotated[
    float | None,
    Option(metavar="SECONDS", help="Wait before each action; 0.02 for `play` on a terminal."),
]
RESUME_FLAGS = POOL_FLAGS | run_flags(
    *(name for name in RUN_FLAGS if name.startswith("max_") or name.endswith("_timeout")),
    "context_window",
    "temperature",
    "fallback",
    "games_dir",
)


@with_flags(RUN_FLAGS)
def play(
    game: Annotated[str | None, Argument(help="A bundled game if none is named.")] = None,
    as_in_swarm: Annotated[str | None, Option("--game", hidden=True)] = None,
    json: JsonFlag = False,
    pace: Pace = None,
    **settings: Any,
) -> None:
    from arcloom.api import prepare
    from arcloom.settings import Settings

    if game and as_in_swarm:
        raise UserError("`play` takes one game. For more, use `arcloom swarm`.")
    if pace is None and sys.stdout.isatty() and not json:
        pace = None if "pace" in Settings.load().model_fields_set else WATCHING_PACE
    _drive(prepare(game or as_in_swarm, pace=pace, **settings), json=json)


@with_flags(SWARM_FLAGS)
def swarm(
    games: Annotated[list[str] | None, Argument(help="The same as --game.")] = None,
    game: GamePrefixes = None,
    json: JsonFlag = False,
    **settings: Any,
) -> None:
    from arcloom.api import prepare

    _drive(prepare([*(games or ()), *(game or ())], **settings), json=json)


@with_flags(RESUME_FLAGS)
def resume(
    run: RunOrLatest = None,
    strict: Annotated[
        bool | None,
        Option("--strict/--no-strict", help="Whether a failed tool or edit ends a game."),
    ] = None,
    new_card: Annotated[
        bool, Option("--new-card", help="Replay remote games onto a new scorecard first.")
    ] = False,
    close_card: Annotated[
        bool, Option("--close-card", help="Close the run's scorecard, and play nothing.")
    ] = False,
    json: JsonFlag = False,
    **changes: Any,
) -> None:
    """A limit is a new total, of which what was spent counts. What no flag changes stays."""
    from arcloom.api import prepare_resume

    if close_card:
        _close_card(run, json=json)
        return
    prepared = prepare_resume(run, new_card=new_card, strict=strict, **changes)
    opening = f"Resuming the run {prepared.run.name}."
    if prepared.run.record.sweep:
        opening += " It is one arm of a sweep: to go on with all, run `arcloom sweep` again."
    _drive(prepared, opening, json=json)


@with_flags(SWARM_FLAGS)
def fork(
    run: RunOrLatest = None,
    game: GameChoice = None,
    step: Annotated[int | None, Option(metavar="N", help="Go on after this action.")] = None,
    level: Annotated[int | None, Option(metavar="L", help="Or from this level's start.")] = None,
    pace: Pace = None,
    json: JsonFlag = False,
    **settings: Any,
) -> None:
    """What no flag changes stays as it was there."""
    from arcloom.forking import prepare_fork

    _drive(prepare_fork(run, game=game, step=step, level=level, pace=pace, **settings), json=json)


def _drive(prepared: "Prepared", opening: str = "", *, json: bool) -> None:
    from arcloom.cli.driving import drive_and_report

    result = drive_and_report(prepared, opening, json=json)
    if json:
        say_json(result.model_dump())
    raise Exit(1 if result.failed else 0)


def _close_card(name: str | None, *, json: bool) -> None:
    from arcloom.results import result_of
    from arcloom.run.resuming import close_card

    run = close_card(name)
    if json:
        say_json(result_of(run).model_dump())
    elif run.record.scorecard is None:
        say(f"The scorecard of {run.name} had expired already.")
    else:
        say(f"The scorecard of {run.name} is closed.")
