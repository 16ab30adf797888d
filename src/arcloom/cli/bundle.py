"""`arcloom bundle`."""

import shlex
from math import isfinite
from pathlib import Path
from typing import Annotated

from typer import Option

from arcloom.arena.errors import UserError
from arcloom.cli.output import note, say

GATEWAY = "http://gateway:8001"
# Competitors plan on a limit of nine hours. This leaves one for starting up and for closing.
MAX_TIME = 8 * 3600
NO_USER = "YOUR_KAGGLE_NAME"


def bundle(
    model: Annotated[
        str | None, Option(metavar="PROVIDER:NAME", help="With none, the explorer plays.")
    ] = None,
    graph: Annotated[str | None, Option(metavar="PRESET_OR_FILE")] = None,
    hints: Annotated[Path | None, Option(metavar="FILE", help="Advice for the planner.")] = None,
    max_actions: Annotated[int | None, Option(metavar="N", help="For each game.")] = None,
    out: Annotated[Path, Option(metavar="DIR", help="Where to write it.")] = Path("dist/kaggle"),
    user: Annotated[
        str, Option(metavar="NAME", envvar="KAGGLE_USERNAME", help="Your Kaggle account.")
    ] = NO_USER,
    gateway: Annotated[str, Option(metavar="URL", help="The competition's server.")] = GATEWAY,
    max_time: Annotated[
        float, Option(metavar="SECONDS", help="The deadline, from the notebook's start.")
    ] = MAX_TIME,
    serve: Annotated[
        str, Option(metavar="COMMAND", help="Starts the model server at OPENAI_BASE_URL.")
    ] = "",
    accelerator: Annotated[str, Option(metavar="cpu|t4|p100|rtx6000")] = "cpu",
    python: Annotated[
        str, Option(metavar="3.N,3.M", help="The Pythons that the notebook may have.")
    ] = "3.12,3.13",
    include: Annotated[
        list[Path] | None, Option(metavar="PATH", help="A file or folder that your code reads.")
    ] = None,
    journal: Annotated[bool, Option("--journal", help="Pack your journal's entries.")] = False,
    extra: Annotated[
        list[str] | None, Option(metavar="NAME", help="An extra of pyproject.toml to pack.")
    ] = None,
) -> None:
    """Pack this checkout and its wheels for an offline Kaggle notebook.

    Your other settings come along from the environment and .env, but never a key.
    """
    from pydantic import TypeAdapter, ValidationError

    from arcloom.bundle.build import build
    from arcloom.bundle.contents import Contents
    from arcloom.bundle.notebook import Target
    from arcloom.redaction import public_part
    from arcloom.settings import Settings, Url

    settings = Settings.load(
        model=model, graph=graph, hints_file=hints, max_actions=max_actions, max_time=max_time
    )
    try:
        gateway = TypeAdapter(Url).validate_python(gateway.strip())
    except ValidationError:
        raise UserError(f"--gateway should be a URL such as {GATEWAY}.") from None
    if not isfinite(max_time):
        raise UserError("--max-time should be a number of seconds.")
    pythons = tuple(dict.fromkeys(part.strip() for part in python.split(",")))
    target = Target(gateway, max_time, serve, pythons, accelerator.strip().lower(), user)
    contents = Contents(settings, include or (), journal=journal)
    if public_part(settings.model_arguments) != settings.model_arguments:
        note("The secrets in ARCLOOM_MODEL_ARGUMENTS are left out of the notebook.")
    for module, importer in contents.missing.items():
        note(f"{importer} imports {module}, which isn't installed here, so it isn't packed.")
    note("Building the checkout and fetching its wheels...")
    build(out := out.expanduser(), target, contents, extra or ())
    megabytes = sum(path.stat().st_size for path in (out / "dataset").iterdir()) / 1e6
    say(f"Wrote {out}: {megabytes:.0f} MB, for Python {' and '.join(pythons)} on x86-64 Linux.")
    say("Push it:")
    say(f"  kaggle datasets create -p {shlex.quote(str(out / 'dataset'))}")
    say(f"  kaggle kernels push -p {shlex.quote(str(out / 'notebook'))}")
    if user == NO_USER:
        note(f"First put your account in place of {NO_USER} in both metadata files, or use --user.")
