"""The commands that show or export entries and their history."""

import sys
import time
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from arcloom import files
from arcloom.cli.journal.common import FILTERS, Game, counted, described, opened_journal
from arcloom.cli.options import JsonFlag, with_flags
from arcloom.cli.output import note, say, say_json, say_table
from arcloom.journal.curation import recent_changes
from arcloom.journal.entries import filter_from
from arcloom.journal.exchange import EXPORT, as_lines, as_markdown, exported
from arcloom.journal.tables import Revision
from arcloom.records.readers import readers_of
from arcloom.run.runs import run_folders
from arcloom.settings import Settings

TEXT_IN_LOG = 60


@with_flags(FILTERS)
def list_entries(
    game: Game = None,
    removed: Annotated[bool, Option("--removed", help="Those that were removed.")] = False,
    json: JsonFlag = False,
    **filters: Any,
) -> None:
    """List entries, oldest first, with the run and step that support them."""
    wanted = filter_from(game=game, shared=bool(game), removed=removed, **filters)
    with opened_journal() as journal:
        entries = journal.matching(wanted)
    if json:
        say_json([entry.model_dump(mode="json") for entry in entries])
    elif entries:
        say("\n".join(map(described, entries)))
    else:
        note("No entries.")


def search(words: list[str], game: Game = None, json: JsonFlag = False) -> None:
    """List the entries that hold all these words."""
    list_entries(game=game, search=" ".join(words), json=json)


def show(id: str, json: JsonFlag = False) -> None:
    """Show an entry with its evidence, its history and the plays that read it."""
    with opened_journal() as journal:
        entry = journal.get(id, removed_too=True)
        history, evidence = journal.history(id), journal.evidence(entry)
    readers = readers_of(entry.id, run_folders(Settings.load().home))
    if json:
        changes = [asdict(one) | {"entry": one.entry.model_dump(mode="json")} for one in history]
        more = {"evidence": list(map(asdict, evidence)), "readers": list(map(asdict, readers))}
        say_json(entry.model_dump(mode="json") | more | {"history": changes})
        return
    say(described(entry))
    say("\nEvidence" if evidence else "\nNo play has given evidence.")
    for one in evidence:
        sign, why = "against" if one.status == "refuted" else "for", one.note and f": {one.note}"
        say(f"    {sign:7}  {one.author} in {one.run} {one.play} step {one.step}{why}")
    say("\nHistory")
    for revision in history:
        then = revision.entry
        say(f"    {revision.change}  {_when(revision)}  {revision.verb} by {_who(revision)}")
        if not then.removed:
            say(f"        {then.game or 'shared'}, {then.status}: {' '.join(then.text.split())}")
    say("\nRead by" if readers else "\nNo play here has read it.")
    for reader in readers:
        say(f"    {reader.run} {reader.play} from step {reader.step}")


def log(count: Annotated[int, Option(min=1, max=10_000, help="How many.")] = 20) -> None:
    """List the newest changes by anyone, with the numbers that `undo` takes."""
    with opened_journal() as journal:
        changes = journal.read(recent_changes, count)
    rows = []
    for change in reversed(changes):
        first, entry = change.first, change.first.entry
        did = f"undid {first.undoes}" if first.undoes else first.verb
        which = entry.id + (f" and {change.size - 1:,} more" if change.size > 1 else "")
        did += " (undone)" if change.undone else ""
        rows.append((first.change, _when(first), _who(first), did, which, entry.text[:TEXT_IN_LOG]))
    if rows:
        say_table(("change", "when", "who", "what", "entry", "text"), rows)
    else:
        note("No changes.")


@with_flags(FILTERS)
def export(
    file: Annotated[Path | None, Argument(help="Standard output if not given.")] = None,
    game: Game = None,
    markdown: Annotated[
        bool, Option("--markdown", help="For reading. A file named *.md gets it anyway.")
    ] = False,
    **filters: Any,
) -> None:
    """Write entries with their evidence, as JSON Lines or Markdown."""
    wanted = filter_from(game=game, shared=bool(game), **filters)
    with opened_journal() as journal:
        entries = journal.read(exported, wanted)
    for_reading = markdown or (file and file.suffix.lower() == ".md")
    text = as_markdown(entries) if for_reading else as_lines(entries)
    if file is None:
        sys.stdout.write(text)
    else:
        files.write(file, text, EXPORT)
        say(f"Wrote {counted(entries)} to {file}.")


def _when(revision: Revision) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(revision.time))


def _who(revision: Revision) -> str:
    return revision.actor + (f" in {revision.run}" if revision.run else "")
