"""`arcloom bundle`."""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Option

from arcloom.cli.output import note, say


def bundle(
    model: Annotated[
        str | None, Option(metavar="PROVIDER:NAME", help="With none, the explorer plays.")
    ] = None,
    graph: Annotated[str | None, Option(metavar="PRESET_OR_FILE")] = None,
    hints: Annotated[Path | None, Option(metavar="FILE", help="Advice for the planner.")] = None,
    max_actions: Annotated[int | None, Option(metavar="N", help="For each game.")] = None,
    out: Annotated[Path, Option(metavar="DIR", help="Where to write it.")] = Path("dist/kaggle"),
    user: Annotated[
        str | None, Option(metavar="NAME", envvar="KAGGLE_USERNAME", help="Your Kaggle account.")
    ] = None,
    gateway: Annotated[
        str | None, Option(metavar="URL", help="The competition's server: http://gateway:8001.")
    ] = None,
    max_time: Annotated[
        float | None, Option(metavar="SECONDS", help="From the notebook's start: 31500.")
    ] = None,
    serve: Annotated[
        str | None, Option(metavar="COMMAND", help="Runs the model server at OPENAI_BASE_URL.")
    ] = None,
    kaggle_model: Annotated[
        list[str] | None,
        Option(
            metavar="OWNER/SLUG/FRAMEWORK/VARIATION/VERSION",
            help="Weights to attach. --serve finds them at $MODEL, $MODEL2 and so on.",
        ),
    ] = None,
    dataset: Annotated[
        list[str] | None,
        Option(metavar="OWNER/SLUG", help="One to attach, at $DATASET, $DATASET2 and so on."),
    ] = None,
    image: Annotated[
        str | None, Option(metavar="NAME", help="Pins Kaggle's Docker image, which changes.")
    ] = None,
    accelerator: Annotated[str | None, Option(metavar="cpu|t4|rtx6000")] = None,
    python: Annotated[
        str | None, Option(metavar="3.N,3.M", help="The notebook's Python may be 3.12,3.13.")
    ] = None,
    include: Annotated[
        list[Path] | None, Option(metavar="PATH", help="A file or folder that your code reads.")
    ] = None,
    journal: Annotated[bool, Option("--journal", help="Pack your journal's entries.")] = False,
    extra: Annotated[
        list[str] | None, Option(metavar="NAME", help="An extra of pyproject.toml to pack.")
    ] = None,
) -> None:
    """Pack your agent and its wheels for an offline Kaggle notebook.

    The flags from --user to --python may stand in pyproject.toml, under [tool.arcloom.bundle]. Your
    other settings come along from the environment and .env, but never a key.
    """
    from arcloom.bundle.build import build
    from arcloom.bundle.contents import Contents
    from arcloom.bundle.target import NO_USER, Project, Target
    from arcloom.redaction import public_part
    from arcloom.settings import Settings

    settings = Settings.load(model=model, graph=graph, hints_file=hints, max_actions=max_actions)
    target = Target.load(
        project := Project.find(),
        user=user,
        gateway=gateway,
        max_time=max_time,
        serve=serve,
        kaggle_model=kaggle_model or None,
        dataset=dataset or None,
        image=image,
        accelerator=accelerator,
        python=python,
    )
    contents = Contents(settings, include or (), journal=journal)
    if public_part(settings.model_arguments) != settings.model_arguments:
        note("The secrets in ARCLOOM_MODEL_ARGUMENTS are left out of the notebook.")
    for module, importer in contents.missing.items():
        note(f"{importer} imports {module}, which isn't installed here, so it isn't packed.")
    note("Fetching the wheels...")
    build(out := out.expanduser(), project, target, contents, extra or ())
    megabytes = sum(path.stat().st_size for path in (out / "dataset").iterdir()) / 1e6
    pythons = " and ".join(target.python)
    say(f"Wrote {out}: {megabytes:.0f} MB, for Python {pythons} on x86-64 Linux.")
    say("Push it:")
    say(f"  kaggle datasets create -p {shlex.quote(str(out / 'dataset'))}")
    say(f"  kaggle kernels push -p {shlex.quote(str(out / 'notebook'))}")
    if target.user == NO_USER:
        note("It names no Kaggle account, so first make it again with --user NAME.")
