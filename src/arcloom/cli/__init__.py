"""The command line. Commands import their work lazily, so that `--help` answers at once."""

import io
import logging
import sqlite3
import sys
from typing import Annotated

import typer

from arcloom.arena.errors import ArenaError, UserError
from arcloom.cli import (
    answer,
    bundle,
    doctor,
    fork,
    games,
    graph,
    hint,
    inspect,
    journal,
    new,
    play,
    resume,
    runs,
    seat,
    serve,
    sweep,
    ui,
    verify,
)
from arcloom.cli.output import note, say
from arcloom.run.garbage import collect_seldom
from arcloom.runtime.faults import LOGGER

app = typer.Typer(
    help="A LangGraph agent that learns to play ARC-AGI-3 games from their frames.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(new.new)
app.command()(play.play)
app.command()(play.swarm)
app.command()(sweep.sweep)
app.command()(resume.resume)
app.command()(fork.fork)
app.command()(doctor.doctor)
app.command()(inspect.inspect)
app.command()(hint.hint)
app.command()(hint.pause)
app.command()(answer.answer)
app.add_typer(graph.app, name="graph")
app.add_typer(games.app, name="games")
app.add_typer(journal.app, name="journal")
app.add_typer(seat.app, name="seat")
app.command()(seat.mcp)
app.command()(serve.serve)
app.command()(ui.ui)
app.add_typer(runs.app, name="runs")
app.command()(verify.verify)
app.command()(bundle.bundle)


def _say_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        say(f"arcloom {version('arcloom')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_say_version, help="Print the version.")
    ] = False,
) -> None:
    """Declares the flags that come before a command."""


def main() -> None:
    collect_seldom()
    LOGGER.addHandler(logging.NullHandler())
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # For terminals that have no arrows or accents.
    try:
        app()
    except (UserError, ArenaError, OSError, sqlite3.Error) as error:
        note(f"arcloom: {error}")
        sys.exit(2 if isinstance(error, UserError) else 1)
