"""`arcloom fork`."""

from typing import Annotated, Any

from typer import Argument, Option

from arcloom.cli.options import GameChoice, JsonFlag, ModelSlots, Ray, Workers, with_run_flags
from arcloom.cli.play import drive_and_report


@with_run_flags
def fork(
    run: Annotated[
        str | None, Argument(help="A run's name or folder; the latest by default.")
    ] = None,
    game: GameChoice = None,
    step: Annotated[int | None, Option(metavar="N", help="Go on after this action.")] = None,
    level: Annotated[int | None, Option(metavar="L", help="Or from this level's start.")] = None,
    seeds: Annotated[int | None, Option(metavar="N", help="Play N branches.")] = None,
    pace: Annotated[
        float | None, Option(metavar="SECONDS", help="Wait before each action.")
    ] = None,
    workers: Workers = None,
    model_slots: ModelSlots = None,
    ray: Ray = None,
    json: JsonFlag = False,
    **settings: Any,
) -> None:
    """Start a new run from a step of an old one. What no flag changes stays as it was there."""
    from arcloom.cli.report import introduce
    from arcloom.forking import prepare_fork

    settings |= {"seeds": seeds, "workers": workers, "model_slots": model_slots, "ray": ray}
    prepared = prepare_fork(run, game=game, step=step, level=level, pace=pace, **settings)
    drive_and_report(prepared, introduce(prepared.run), json=json)
