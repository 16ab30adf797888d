"""`arcloom play` and `arcloom swarm`."""

import sys
from contextlib import nullcontext, redirect_stdout
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from arcloom.arena.errors import UserError
from arcloom.cli.options import JsonFlag, ModelSlots, Ray, Workers, with_run_flags
from arcloom.cli.output import note, say_json

if TYPE_CHECKING:
    from arcloom.api import Prepared

# Seconds an action, so that the eye can follow the explorer on a live board.
WATCHING_PACE = 0.02

CacheTokens = Annotated[
    int | None,
    Option(
        metavar="N", help="The size of your model server's prefix cache. It limits games at once."
    ),
]


@with_run_flags
def play(
    game: Annotated[str | None, Argument(help="A bundled game if none is named.")] = None,
    as_in_swarm: Annotated[str | None, Option("--game", hidden=True)] = None,
    json: JsonFlag = False,
    pace: Annotated[
        float | None, Option(metavar="SECONDS", help="Wait before each action; 0.02 on a terminal.")
    ] = None,
    **settings: Any,
) -> None:
    """Play one game, with a live board."""
    from arcloom.api import prepare
    from arcloom.cli.report import introduce
    from arcloom.settings import Settings

    if game and as_in_swarm:
        raise UserError("`play` takes one game. For more, use `arcloom swarm`.")
    if pace is None and sys.stdout.isatty() and not json:
        pace = None if "pace" in Settings.load().model_fields_set else WATCHING_PACE
    prepared = prepare(game or as_in_swarm, pace=pace, **settings)
    drive_and_report(prepared, introduce(prepared.run), json=json)


@with_run_flags
def swarm(
    games: Annotated[list[str] | None, Argument(help="The same as --game.")] = None,
    game: Annotated[
        list[str] | None, Option(metavar="A,B", help="Prefixes of game ids; all games by default.")
    ] = None,
    seeds: Annotated[int | None, Option(metavar="N", help="Play each game N times.")] = None,
    workers: Workers = None,
    model_slots: ModelSlots = None,
    cache_tokens: CacheTokens = None,
    ray: Ray = None,
    json: JsonFlag = False,
    **settings: Any,
) -> None:
    """Play many games under one scorecard, with a live table."""
    from arcloom.api import prepare
    from arcloom.cli.report import introduce

    many: dict[str, Any] = {"seeds": seeds, "workers": workers, "model_slots": model_slots}
    prepared = prepare(
        [*(games or ()), *(game or ())], ray=ray, cache_tokens=cache_tokens, **many, **settings
    )
    drive_and_report(prepared, introduce(prepared.run), json=json)


def drive_and_report(prepared: "Prepared", opening: str, *, json: bool) -> None:
    from arcloom.api import cap_notice
    from arcloom.cli.progress import following
    from arcloom.cli.report import misspelt_settings, next_step, report
    from arcloom.run.scorecard import open_card_notice

    note("\n".join(filter(None, [*misspelt_settings(), opening, cap_notice([prepared])])))
    # Ray prints there, and so may a node of the user's.
    aside = redirect_stdout(sys.stderr) if json else nullcontext()
    with aside, following([prepared.run], json=json):
        result = prepared.drive()
    if json:
        say_json(result.model_dump())
    report(result, table=not json)
    if step := next_step(prepared.run, result):
        note(step)
    if notice := open_card_notice(prepared.run):
        note(notice)
    raise Exit(1 if result.failed else 0)
