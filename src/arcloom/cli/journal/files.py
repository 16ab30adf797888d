"""The commands that write and read files of entries."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from arcloom import files
from arcloom.cli.journal.common import (
    Author,
    FromRun,
    Game,
    Search,
    Status,
    counted,
    offer_undo,
    opened_journal,
)
from arcloom.cli.output import note, say


def export(
    file: Annotated[Path | None, Argument(help="Standard output if not given.")] = None,
    game: Game = None,
    search: Search = "",
    status: Status = None,
    author: Author = "",
    run: FromRun = "",
    markdown: Annotated[
        bool, Option("--markdown", help="For reading. A file named *.md gets it anyway.")
    ] = False,
) -> None:
    """Write entries with their evidence, as JSON Lines or Markdown."""
    from arcloom.journal.entries import filter_from
    from arcloom.journal.exchange import EXPORT, as_lines, as_markdown, exported

    source = {"author": author, "run": run}
    wanted = filter_from(game=game, shared=bool(game), search=search, status=status, **source)
    with opened_journal() as journal:
        entries = journal.read(exported, wanted)
    for_reading = markdown or (file and file.suffix.lower() == ".md")
    text = as_markdown(entries) if for_reading else as_lines(entries)
    if file is None:
        sys.stdout.write(text)
    else:
        files.write(file, text, EXPORT)
        say(f"Wrote {counted(entries)} to {file}.")


def import_entries(
    file: Path,
    game: Annotated[
        str | None, Option("--game", metavar="GAME", help="Take them all as this game's.")
    ] = None,
) -> None:
    """Read an export, `list --json` or the official starter's memory.db: all of it, or nothing."""
    from arcloom.journal.curation import take_in
    from arcloom.journal.exchange import read_entries

    try:
        entries = read_entries(file, game)
        with opened_journal() as journal:
            changed = journal.change(take_in, entries, "imported")
    except KeyboardInterrupt:
        note("Interrupted. Nothing was imported, unless `arcloom journal log` lists all of it.")
        raise
    say(f"Imported {counted(entries)}.")
    offer_undo(changed)
