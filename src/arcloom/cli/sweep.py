"""`arcloom sweep`."""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from arcloom.cli.options import JsonFlag
from arcloom.cli.output import note, say, say_json


def sweep(
    file: Annotated[
        Path, Argument(help="TOML: the settings of a swarm, then [arms.NAME] for each arm's own.")
    ],
    name: Annotated[
        str | None, Option(metavar="SWEEP", help="The sweep's name; the file's by default.")
    ] = None,
    json: JsonFlag = False,
) -> None:
    """Run it again to go on."""
    from arcloom.api import cap_notice
    from arcloom.cli.progress import following
    from arcloom.lab.sweep_file import read_sweep
    from arcloom.lab.sweeps import concluded, picture_of, prepare_sweep
    from arcloom.run.driver import drive
    from arcloom.run.inputs import shown
    from arcloom.run.scorecard import open_card_notice
    from arcloom.training.credit import counted

    arms, own_name, options = read_sweep(file.expanduser())
    prepared = prepare_sweep(arms, (name or own_name).strip(), options)
    runs = [ready.run for ready in prepared]
    plays = f"{counted(len(runs), 'arm')} of {counted(len(runs[0].record.plays), 'play')}"
    note(f"Sweep {runs[0].record.sweep}: {plays}. {cap_notice(prepared, 'max_cost')}".strip())
    with following(runs, json=json):
        drive(prepared)
    found = concluded(prepared)
    if json:
        say_json(found.model_dump())
    (note if json else say)(str(found))
    note(f"The curves are in {shown(str(picture_of(runs[0])))}, and under `arcloom ui`.")
    if any(arm.unfinished for arm in found.arms):
        again = ["arcloom", "sweep", str(file), *(("--name", name) if name else ())]
        note(f"To go on, with a higher cap if that was reached: {shlex.join(again)}")
    for notice in filter(None, map(open_card_notice, runs)):
        note(notice)
    raise Exit(1 if any(arm.failed for arm in found.arms) else 0)
