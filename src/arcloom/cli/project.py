"""`arcloom new`, `doctor` and `bundle`: from a new project to its submission."""

import shlex
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

from arcloom.bundle.target import NO_USER, Project, Target
from arcloom.cli.options import RUN_FLAGS, JsonFlag, flag, run_flags, with_flags
from arcloom.cli.output import note, say, say_json
from arcloom.project.new import write_project
from arcloom.redaction import public_part
from arcloom.settings import Settings

TARGET_FLAGS = {
    "user": flag(str, "Your Kaggle account.", metavar="NAME", envvar="KAGGLE_USERNAME"),
    "gateway": flag(str, "The competition's server: http://gateway:8001.", metavar="URL"),
    "max_time": flag(float, "From the notebook's start: 31500.", metavar="SECONDS"),
    "serve": flag(str, "Runs the model server at OPENAI_BASE_URL.", metavar="COMMAND"),
    "kaggle_model": flag(
        list[str],
        "Weights to attach. --serve finds them at $MODEL, $MODEL2 and so on.",
        metavar="OWNER/SLUG/FRAMEWORK/VARIATION/VERSION",
    ),
    "dataset": flag(
        list[str], "One to attach, at $DATASET, $DATASET2 and so on.", metavar="OWNER/SLUG"
    ),
    "image": flag(str, "Pins Kaggle's Docker image, which changes.", metavar="NAME"),
    "accelerator": flag(str, "", metavar="cpu|t4|rtx6000"),
    "python": flag(str, "The notebook's Python may be 3.12,3.13.", metavar="3.N,3.M"),
}


def new(folder: Annotated[Path, Argument(metavar="DIR", help="A new or empty folder.")]) -> None:
    write_project(folder := folder.expanduser())
    say(f"Wrote {folder}. Next:\n  cd {shlex.quote(str(folder))}\n  uv run arcloom play")


@with_flags(RUN_FLAGS)
def doctor(
    game: Annotated[str | None, Argument(help="The game to try; any by default.")] = None,
    json: JsonFlag = False,
    **settings: Any,
) -> None:
    from arcloom.cli.driving import misspelt_settings
    from arcloom.configuring import configured
    from arcloom.doctor.checks import findings

    for slip in misspelt_settings():
        note(slip)
    settings.pop("name", None)
    given = configured(**settings)
    if given.spec.models:
        note("Each model gets about six calls. On a slow server they take some minutes.")
    found = []
    for finding in findings(given, game):
        found.append(finding)
        if not json:
            say(f"{finding.verdict:8} {finding.subject:9} {finding.text}")
    if json:
        say_json({"findings": list(map(asdict, found))})
    raise Exit(1 if any(finding.verdict == "failed" for finding in found) else 0)


@with_flags(run_flags("model", "graph", "hints_file", "max_actions") | TARGET_FLAGS)
def bundle(
    out: Annotated[Path, Option(metavar="DIR", help="Where to write it.")] = Path("dist/kaggle"),
    include: Annotated[
        list[Path] | None, Option(metavar="PATH", help="A file or folder that your code reads.")
    ] = None,
    journal: Annotated[bool, Option("--journal", help="Pack your journal's entries.")] = False,
    extra: Annotated[
        list[str] | None, Option(metavar="NAME", help="An extra of pyproject.toml to pack.")
    ] = None,
    **given: Any,
) -> None:
    """The flags from --user to --python may stand in pyproject.toml, under [tool.arcloom.bundle].

    Your other settings come along from the environment and .env, but never a key.
    """
    from arcloom.bundle.build import build
    from arcloom.bundle.contents import Contents

    for_target = {name: given.pop(name, None) for name in TARGET_FLAGS}
    settings, project = Settings.load(**given), Project.find()
    target = Target.load(project, **for_target)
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
