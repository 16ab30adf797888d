"""The command line. Commands import their work lazily, so that `--help` answers at once."""

import sys

import typer

from arcloom.cli import games, journal, play
from arcloom.cli.output import note
from arena.errors import ArenaError, UserError

app = typer.Typer(
    help="A LangGraph agent that learns to play ARC-AGI-3 games from their frames.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
app.command()(play.play)
app.command()(play.swarm)
app.add_typer(games.app, name="games")
app.add_typer(journal.app, name="journal")


def main() -> None:
    try:
        app()
    except (UserError, ArenaError) as error:
        note(f"arcloom: {error}")
        sys.exit(2 if isinstance(error, UserError) else 1)
