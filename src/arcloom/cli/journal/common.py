"""The flags and wording that the journal's commands share."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Annotated

from typer import Option

from arcloom.cli.options import flag
from arcloom.cli.output import note, say
from arcloom.journal.curation import Changed
from arcloom.journal.entries import Entry
from arcloom.journal.journal import Journal
from arcloom.journal.stores import open_journal
from arcloom.settings import Settings

# Of the entries that a change touched. `list` shows any number.
MAX_SHOWN = 20
STATUSES = "assumed|verified|refuted"

Game = Annotated[
    str | None, Option("--game", metavar="GAME", help="This game's, and the shared entries.")
]
Status = Annotated[str | None, Option(metavar=STATUSES)]
BY_SOURCE = {
    "run": flag(str, "Entries that this run wrote or gave evidence on.", "--run", metavar="RUN"),
    "author": flag(str, "Such as user, planner or explorer.", metavar="NAME"),
    "search": flag(str, "Entries with all these words.", metavar="WORDS"),
}
FILTERS = BY_SOURCE | {
    "status": Status,
    "disputed": flag(bool, "Entries whose evidence disagrees.", "--disputed"),
}


def opened_journal() -> AbstractContextManager[Journal]:
    return open_journal(Settings.load().journal_location)


def counted(entries: Sequence[object]) -> str:
    return "1 entry" if len(entries) == 1 else f"{len(entries):,} entries"


def described(entry: Entry) -> str:
    state = [entry.status, "" if entry.kind == "observation" else entry.kind]
    state += ["removed" if entry.removed else ""]
    source = [entry.author, f"run {entry.run}, step {entry.step}" if entry.run else ""]
    source += [entry.disguise and f"disguised as {entry.disguise}", entry.tally]
    heading = f"{entry.id}  {entry.game or 'shared'}  {' '.join(filter(None, state))}"
    lines = [f"{heading}  ({', '.join(filter(None, source))})", *entry.text.splitlines()]
    return "\n    ".join([*lines, f"Claim: {entry.claim}"] if entry.claim else lines)


def say_changed(changed: Changed, prefix: str = "") -> None:
    for entry in changed.entries[:MAX_SHOWN]:
        say(prefix + described(entry))
    if len(changed.entries) > MAX_SHOWN:
        say(f"And more: {counted(changed.entries)} in all.")
    offer_undo(changed)


def offer_undo(changed: Changed) -> None:
    number = changed.number
    note(f"To take it back: arcloom journal undo {number}" if number else "Nothing changed.")
