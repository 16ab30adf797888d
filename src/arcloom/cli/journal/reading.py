"""The commands that show entries and their history."""

import time
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

from typer import Option

from arcloom.cli.journal.common import (
    Author,
    Disputed,
    FromRun,
    Game,
    Search,
    Status,
    described,
    opened_journal,
)
from arcloom.cli.options import JsonFlag
from arcloom.cli.output import note, say, say_json, say_table

if TYPE_CHECKING:
    from arcloom.journal.tables import Revision

TEXT_IN_LOG = 60


def list_entries(
    game: Game = None,
    search: Search = "",
    status: Status = None,
    author: Author = "",
    run: FromRun = "",
    disputed: Disputed = False,
    removed: Annotated[bool, Option("--removed", help="Those that were removed.")] = False,
    json: JsonFlag = False,
) -> None:
    """List entries, oldest first, with the run and step that support them."""
    from arcloom.journal.entries import filter_from

    source = {"author": author, "run": run, "disputed": disputed, "removed": removed}
    wanted = filter_from(game=game, shared=bool(game), search=search, status=status, **source)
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
    list_entries(game, " ".join(words), json=json)


def show(id: str, json: JsonFlag = False) -> None:
    """Show an entry with its evidence, its history and the plays that read it."""
    from arcloom.records.readers import readers_of
    from arcloom.run.runs import run_folders
    from arcloom.settings import Settings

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
    from arcloom.journal.curation import recent_changes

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


def _when(revision: "Revision") -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(revision.time))


def _who(revision: "Revision") -> str:
    return revision.actor + (f" in {revision.run}" if revision.run else "")
