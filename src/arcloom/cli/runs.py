"""`arcloom runs`."""

import shutil
import textwrap
from collections import Counter
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Context, Option, Typer

from arcloom.arena.errors import UserError
from arcloom.cli.options import GameChoice, JsonFlag, MaxLength, RunOrLatest
from arcloom.cli.output import note, say, say_json, say_table
from arcloom.cli.report import report
from arcloom.records import wording
from arcloom.records.summary import summarise
from arcloom.records.timing import project
from arcloom.results import RunResult, result_of, score_text
from arcloom.run.runs import Play, Run, find_run, remove_runs, run_folders
from arcloom.settings import Settings

app = Typer()

LIST_HEADER = ("run", "created", "graph", "model", "status", "levels", "actions", "score", "cost")
LABEL_WIDTH = 10
# Kaggle's hidden games, and its limit for a notebook.
KAGGLE_GAMES = 110
KAGGLE_SECONDS = 9 * 3_600


@app.callback(invoke_without_command=True)
def runs(command: Context, json: JsonFlag = False) -> None:
    if not command.invoked_subcommand:
        list_runs(json)


@app.command("list")
def list_runs(json: JsonFlag = False) -> None:
    """List runs, the latest last."""
    home = Settings.load().home
    listed = [_listing(folder) for folder in run_folders(home)]
    if json:
        say_json(listed)
    elif listed:
        say_table(LIST_HEADER, map(_list_row, listed))
    else:
        note(f"There are no runs in {home.resolve()}. Start one with `arcloom play`.")


@app.command()
def show(
    run: RunOrLatest = None,
    games: Annotated[
        int | None,
        Option(metavar="N", min=1, max=10**6, help="Project to N games; 110 by default."),
    ] = None,
    deadline: Annotated[
        int | None, Option(metavar="SECONDS", min=1, max=10**9, help="For those; 9 h by default.")
    ] = None,
    json: JsonFlag = False,
) -> None:
    """Show a run's results, costs and speed, and how it was set up."""
    summary, projection = summarise(find_run(Settings.load().home, run)), None
    plays = sum(play.seconds > 0 for play in summary.plays)
    calls = sum(usage.model_calls for usage in summary.roles.values())
    if plays and (calls or games or deadline):
        limits = (games or KAGGLE_GAMES, deadline or KAGGLE_SECONDS)
        projection = project(summary.timing, plays, calls, *limits)
    if json:
        _name_damage(summary)
        say_json(summary.model_dump() | {"projection": projection and projection.model_dump()})
        return
    report(summary)
    say("")
    say_table(wording.PLAY_HEADER, map(wording.play_row, summary.games, summary.plays))
    if summary.roles:
        say("")
        say_table(wording.ROLE_HEADER, map(wording.role_row, summary.roles, summary.roles.values()))
    say("")
    lines = textwrap.TextWrapper(
        shutil.get_terminal_size().columns,
        subsequent_indent=" " * LABEL_WIDTH,
        break_long_words=False,
        break_on_hyphens=False,
    )
    for label, text in (*wording.speeds(summary, projection), *wording.facts(summary)):
        say(lines.fill(label.ljust(LABEL_WIDTH) + text))


@app.command()
def explain(run: RunOrLatest = None, game: GameChoice = None, json: JsonFlag = False) -> None:
    """Say where each level's actions and tokens went, and which levels lost most score."""
    from arcloom.records.accounts import explain

    found = explain(run, game=game)
    for problem in found.unreadable:
        note(problem)
    if json:
        say_json(found.model_dump())
        return
    say(f"{found}\n\nTo see a step: arcloom ui {found.run}")
    say(f"To try again from one: arcloom fork {found.run} --game PLAY --step N")


@app.command()
def compare(
    runs: Annotated[list[str], Argument(help="Two or more runs, or a sweep.")],
    by_level: Annotated[bool, Option("--by-level", help="Add a line for each level.")] = False,
    picture: Annotated[Path | None, Option(metavar="FILE.png", help="Draw the curves.")] = None,
    json: JsonFlag = False,
) -> None:
    """Pair runs by game and seed, with 95% intervals and all that differs between them."""
    from arcloom.lab import comparison
    from arcloom.lab.wording import details

    found = comparison.compare(*runs)
    if picture:
        found.draw(picture)
    if json:
        for caveat in found.caveats:
            note(caveat)
        say_json(found.model_dump())
    else:
        say("\n\n".join([str(found), *details(found, by_level=by_level)]))


@app.command()
def export(
    runs: Annotated[
        list[str] | None, Argument(help="Names or folders; the latest run by default.")
    ] = None,
    formats: Annotated[
        list[str] | None,
        Option(
            "--format",
            metavar="A,B",
            help="recording (the default), trace, transcript, gif, index, all of these, or sft.",
        ),
    ] = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="RECORDINGS_DIR by default.")] = None,
    game: GameChoice = None,
    min_levels: Annotated[
        int, Option(metavar="N", min=0, help="For sft: plays in which the model won N levels.")
    ] = 0,
    min_efficiency: Annotated[
        float, Option(metavar="X", min=0, help="For sft: baseline actions over its own, on those.")
    ] = 0.0,
    role: Annotated[str, Option(metavar="NAME", help="For sft: whose conversations.")] = "planner",
    max_length: MaxLength = None,
) -> None:
    """Write recordings, traces, transcripts, GIFs, an index or training data, and print paths."""
    from arcloom.records import export
    from arcloom.training.dataset import Selection, export_dataset

    settings, wanted = Settings.load(), export.formats_in(formats or ())
    selection = Selection(role.strip().lower(), min_levels, min_efficiency, max_length)
    if selection != Selection() and export.SFT not in wanted:
        raise UserError(
            "--min-levels, --min-efficiency, --max-length and --role are for --format sft."
        )
    chosen = _chosen(settings.home, runs, game)
    folder = (out or settings.recordings_dir).expanduser()
    for run, plays in chosen if wanted != [export.SFT] else ():
        for path in export.export(run, plays, wanted, folder, note):
            say(str(path))
    if export.SFT in wanted:
        every = [(run, play) for run, plays in chosen for play in plays]
        for path in export_dataset(every, selection, folder, note):
            say(str(path))


@app.command("rm")
def remove(runs: Annotated[list[str], Argument(help="Their names.")]) -> None:
    """Delete runs that aren't live. Their forks, and what they wrote in the journal, stay."""
    say(f"Deleted {', '.join(remove_runs(Settings.load().home, runs))}.")


def _chosen(home: Path, names: list[str] | None, game: str | None) -> list[tuple[Run, list[Play]]]:
    """Each run once, with its plays of `game`. Some may have none, but not all."""
    found = [find_run(home, name) for name in names] if names else [find_run(home)]
    chosen, misses = [], []
    for run in {run.folder: run for run in found}.values():
        try:
            chosen.append((run, run.plays(game)))
        except UserError as miss:
            misses.append(miss)
    if not chosen:
        raise misses[0]
    return chosen


def _name_damage(result: RunResult) -> None:
    for game in (game for game in result.games if game.damaged):
        note(game.reason)


def _listing(folder: Path) -> dict[str, Any]:
    try:
        run = Run.open(folder)
        result = result_of(run)
        if result.games and all(game.damaged for game in result.games):
            raise UserError(result.games[0].reason)
    except UserError as error:
        note(str(error))
        return {"run": folder.name, "error": str(error)}
    _name_damage(result)
    return result.model_dump() | {
        "created": run.record.created.astimezone().isoformat(timespec="seconds"),
        "graph": run.record.graph.get("name"),
        "model": run.record.graph.get("models", {}).get("planner"),
    }


def _list_row(run: dict[str, Any]) -> tuple[str, ...]:
    if "error" in run:
        return (run["run"], "-", "-", "-", "damaged", "-", "-", "-", "-")
    games, results = run["games"], RunResult(**run).games
    statuses = Counter("damaged" if game["damaged"] else game["status"] for game in games)
    costs = [game["cost"] for game in games if game["cost"] is not None]
    return (
        run["run"],
        run["created"][:16].replace("T", " "),
        run["graph"] or "-",
        run["model"] or "-",
        ", ".join(f"{n} {status}" if len(games) > 1 else status for status, n in statuses.items()),
        f"{sum(g.levels_won for g in results)}/{sum(g.levels_to_win for g in results)}",
        f"{sum(game['actions'] for game in games):,}",
        score_text(run["score"], run["marks"]),
        f"${sum(costs):.2f}" if costs else "-",
    )
