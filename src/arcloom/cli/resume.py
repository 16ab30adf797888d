"""`arcloom resume`."""

from typing import Annotated

from typer import Argument, Context, Option

from arcloom.cli.options import GamesDir, JsonFlag, ModelSlots, Ray, Workers
from arcloom.cli.output import say, say_json
from arcloom.cli.play import CacheTokens, drive_and_report

TOTAL = "A new total, of which what was spent counts."


def resume(
    command: Context,
    run: Annotated[str | None, Argument(help="The latest run if none is named.")] = None,
    max_actions: Annotated[int | None, Option(metavar="N", help="For each game.")] = None,
    max_tokens: Annotated[int | None, Option(metavar="N", help=TOTAL)] = None,
    max_cost: Annotated[str | None, Option(metavar="DOLLARS|none", help=TOTAL)] = None,
    max_time: Annotated[float | None, Option(metavar="SECONDS", help=TOTAL)] = None,
    max_level_actions: Annotated[int | None, Option(metavar="N", help="For one level.")] = None,
    max_game_tokens: Annotated[int | None, Option(metavar="N", help="For each game.")] = None,
    max_game_output_tokens: Annotated[int | None, Option(metavar="N", help="Likewise.")] = None,
    max_game_cost: Annotated[float | None, Option(metavar="DOLLARS", help="Likewise.")] = None,
    max_game_time: Annotated[float | None, Option(metavar="SECONDS", help="For each game.")] = None,
    game_timeout: Annotated[float | None, Option(metavar="SECONDS", help="For one action.")] = None,
    node_timeout: Annotated[float | None, Option(metavar="SECONDS", help="For one node.")] = None,
    context_window: Annotated[int | None, Option(metavar="TOKENS")] = None,
    model_timeout: Annotated[float | None, Option(metavar="SECONDS")] = None,
    max_reply_tokens: Annotated[int | None, Option(metavar="N")] = None,
    temperature: Annotated[float | None, Option(metavar="T")] = None,
    strict: Annotated[
        bool | None,
        Option("--strict/--no-strict", help="Whether a failed tool or edit ends a game."),
    ] = None,
    fallback: Annotated[
        str | None, Option(metavar="explorer|none", help="Who plays on if the model can't.")
    ] = None,
    workers: Workers = None,
    model_slots: ModelSlots = None,
    cache_tokens: CacheTokens = None,
    ray: Ray = None,
    games_dir: GamesDir = None,
    new_card: Annotated[
        bool, Option("--new-card", help="Replay remote games onto a new scorecard first.")
    ] = False,
    close_card: Annotated[
        bool, Option("--close-card", help="Close the run's scorecard, and play nothing.")
    ] = False,
    json: JsonFlag = False,
) -> None:
    """Continue an interrupted run, or one whose budget you raise."""
    from arcloom.api import prepare_resume

    if close_card:
        _close_card(run, json=json)
        return
    changes = {
        name: it for name, it in command.params.items() if name not in ("close_card", "json")
    }
    prepared = prepare_resume(**changes)
    opening = f"Resuming the run {prepared.run.name}."
    if prepared.run.record.sweep:
        opening += " It is one arm of a sweep: to go on with all, run `arcloom sweep` again."
    drive_and_report(prepared, opening, json=json)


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
