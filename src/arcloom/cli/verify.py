"""`arcloom verify`."""

from collections.abc import Iterator
from pathlib import Path
from textwrap import shorten
from typing import Annotated

from typer import Argument, Exit, Option

from arcloom.arena.errors import UserError
from arcloom.cli.options import GameChoice, JsonFlag
from arcloom.cli.output import note, say, say_json
from arcloom.log.events import Verified
from arcloom.records.audit import Audit, audit
from arcloom.records.verify import games_for, verify_file, verify_play
from arcloom.records.wording import verdict_text
from arcloom.run.runs import find_run, run_folders
from arcloom.settings import Settings

# `--json` has the whole text.
LONGEST_INPUT = 300


def verify(
    run_or_file: Annotated[
        str | None, Argument(help="A run, a recording or a trace; the latest run by default.")
    ] = None,
    games_dir: Annotated[Path | None, Option(metavar="DIR", help="Where the games are.")] = None,
    game: GameChoice = None,
    seed: Annotated[
        int | None, Option(metavar="N", help="For a file; the one it names, or 0, by default.")
    ] = None,
    audit: Annotated[
        bool, Option("--audit", help="Don't replay: check the rules, and list the player's inputs.")
    ] = False,
    json: JsonFlag = False,
) -> None:
    settings = Settings.load(games_dir=games_dir)
    is_file = bool(run_or_file and Path(run_or_file).is_file())
    if audit and (is_file or seed is not None):
        raise UserError("--audit is for a run. A file doesn't say who chose its actions.")
    if audit:
        raise Exit(_audit_run(settings, run_or_file, game, json=json))
    if run_or_file and is_file:
        found = iter([verify_file(Path(run_or_file), games_for(settings), game, seed, note)])
    elif seed is None:
        found = _verify_run(settings, run_or_file, game)
    else:
        raise UserError(f"--seed is for a file, and there is no file {run_or_file or 'named'}.")
    verdicts = []
    for name, verdict in found:
        verdicts.append({"game": name} | verdict.model_dump())
        if not json:
            say(f"{name}: {verdict_text(verdict)}")
    verified = all(verdict["differs_at"] is None for verdict in verdicts)
    if json:
        say_json({"verified": verified, "games": verdicts})
    raise Exit(0 if verified else 1)


def _audit_run(settings: Settings, name: str | None, game: str | None, *, json: bool) -> int:
    """The exit code. A log that can't be read holds up no other."""
    run, audits, code = find_run(settings.home, name), [], 0
    for play in run.plays(game):
        try:
            audits.append(found := audit(run, play))
        except UserError as error:
            note(str(error))
            code = 2
            continue
        code = max(code, int(not found.passed))
        if not json:
            _say_audit(found)
    if json:
        say_json({"verified": not code, "games": [found.model_dump() for found in audits]})
    return code


def _say_audit(found: Audit) -> None:
    say(f"{found.game}: {'kept the rules' if found.passed else 'FAILED the audit'}.")
    for check in found.checks:
        say(f"  {'ok  ' if check.passed else 'FAIL'} {check.name}: {check.detail}")
    say(f"  From outside the frames, beside the prompts:{'' if found.inputs else ' nothing.'}")
    for given in found.inputs:
        when = "" if given.step is None else f" at step {given.step:,}"
        say(f"    {given.kind}{when}: {shorten(given.text, LONGEST_INPUT)}")


def _verify_run(
    settings: Settings, name: str | None, game: str | None
) -> Iterator[tuple[str, Verified]]:
    """A play that can't be replayed holds up no other, and is an error at the end."""
    runs = [folder.name for folder in run_folders(settings.home)]
    if name and name.strip() not in runs and not Path(name).exists():
        raise UserError(f"{name!r} is neither a file nor a run. See `arcloom runs`.")
    run = find_run(settings.home, name)
    arena, problems, replayed = games_for(settings, run), [], 0
    for play in run.plays(game):
        try:
            verdict = verify_play(run, play, arena)
        except UserError as error:
            problems.append(str(error))
            continue
        if verdict:
            replayed += 1
            yield play.name, verdict
        else:
            note(f"{play.name} never opened.")
    if problems:
        more = f" {len(problems)} plays were not replayed." if len(problems) > 1 else ""
        raise UserError(problems[0] + more)
    if not replayed:
        raise UserError(f"The run {run.name} has nothing to replay yet.")
