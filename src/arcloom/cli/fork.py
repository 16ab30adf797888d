"""`arcloom fork`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from arcloom.arena.errors import UserError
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
    prompt: Annotated[
        list[str] | None, Option(metavar="NAME=FILE", help="A template in place of a shipped one.")
    ] = None,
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
    settings |= {"pace": pace, "prompts": dict(map(_prompt, prompt or ()))}
    prepared = prepare_fork(run, game=game, step=step, level=level, **settings)
    drive_and_report(prepared, introduce(prepared.run), json=json)


def _prompt(given: str) -> tuple[str, str]:
    from arcloom.rewiring.spec.references import read_text

    name, _, path = (part.strip() for part in given.partition("="))
    if not (name and path):
        raise UserError(f"--prompt takes NAME=FILE, such as planner=mine.md, unlike {given!r}.")
    return name.lower(), read_text(str(Path(path).expanduser()))
