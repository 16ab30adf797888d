"""`arcloom new`."""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument

from arcloom.cli.output import say


def new(folder: Annotated[Path, Argument(metavar="DIR", help="A new or empty folder.")]) -> None:
    """Start a project of your own, with the agent's five folders to edit."""
    from arcloom.project.new import write_project

    write_project(folder := folder.expanduser())
    say(f"Wrote {folder}. Next:\n  cd {shlex.quote(str(folder))}\n  uv run arcloom play")
