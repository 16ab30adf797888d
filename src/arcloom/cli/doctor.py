"""`arcloom doctor`."""

from dataclasses import asdict
from typing import Annotated, Any

from typer import Argument, Exit

from arcloom.cli.options import JsonFlag, with_run_flags
from arcloom.cli.output import note, say, say_json


@with_run_flags
def doctor(
    game: Annotated[str | None, Argument(help="The game to try; any by default.")] = None,
    json: JsonFlag = False,
    **settings: Any,
) -> None:
    """Try the model, the games and the sandbox, and say what to mend."""
    from arcloom.cli.report import misspelt_settings
    from arcloom.configuring import configured
    from arcloom.doctor.checks import findings

    for slip in misspelt_settings():
        note(slip)
    settings.pop("name")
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
