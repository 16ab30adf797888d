"""The command line. Only the module of the command that is called is imported.

Within a module, what needs LangGraph or SciPy is imported by the commands that use it.
"""

import io
import logging
import sqlite3
import sys
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from arcloom.arena.errors import ArenaError, UserError
from arcloom.cli.output import note, say
from arcloom.run.garbage import collect_seldom
from arcloom.runtime.faults import LOGGER

# Each command's module, which has a function of its name or else an `app`, and what it does.
COMMANDS = {
    "new": ("project", "Start a project of your own, with the agent's five folders to edit."),
    "play": ("play", "Play one game, with a live board."),
    "swarm": ("play", "Play many games under one scorecard, with a live table."),
    "sweep": ("sweep", "Play several arms over the same games, and compare them."),
    "resume": ("play", "Continue an interrupted run, or one whose budget you raise."),
    "fork": ("play", "Start a new run from a step of an old one."),
    "doctor": ("project", "Try the model, the games and the sandbox, and say what to mend."),
    "inspect": ("inspect", "Tell what perception makes of each step, or score it on the truth."),
    "hint": ("steering", "Advise the planner of a live run, or bar an action to its explorer."),
    "pause": ("steering", "Hold a live run before its next action, or step it one turn at a time."),
    "answer": ("steering", "Answer a node that holds its game with a question."),
    "mcp": ("servers", "Offer the seat over MCP, on standard input and output or HTTP."),
    "serve": ("servers", "Speak the ARC REST API on 127.0.0.1, for any agent."),
    "ui": ("servers", "Open the workbench in your browser: runs, replays, journal and graph."),
    "verify": ("verify", "Replay actions on a fresh game, and name the first step that differs."),
    "bundle": ("project", "Pack your agent and its wheels for an offline Kaggle notebook."),
    "graph": ("graph", "See or rewire a graph: a live one with --run, a preset or a spec file."),
    "games": ("games", "List the games on offer, download the official ones, or make new ones."),
    "journal": ("journal", "Read and edit long-term memory."),
    "seat": ("seat", "Be the planner of a live run, from a shell."),
    "runs": ("runs", "List, show, explain, compare, export and delete runs."),
}


class _Commands(TyperGroup):
    """Each is only a line of help until it is called. Its docstring then follows that line."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        for name, (_, summary) in COMMANDS.items():
            self.add_command(TyperCommand(name, help=summary))

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        if (name := args[0]) in COMMANDS:
            home, summary = COMMANDS[name]
            module = import_module(f"arcloom.cli.{home}")
            own = typer.Typer(rich_markup_mode=None)
            if hasattr(module, "app"):
                own.add_typer(module.app, name=name)
            else:
                own.command()(getattr(module, name))
            command = self.commands[name] = typer.main.get_group(own).commands[name]
            command.help = f"{summary}\n\n{command.help or ''}"
        return super().resolve_command(ctx, args)


app = typer.Typer(
    cls=_Commands,
    help="A LangGraph agent that learns to play ARC-AGI-3 games from their frames.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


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
