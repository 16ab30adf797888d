"""Makes the journal's tables, and moves version 1's entries into them from LangGraph's store."""

import json
from contextlib import suppress

from arcloom.arena.errors import UserError
from arcloom.journal.curation import Exported, take_in
from arcloom.journal.entries import Entry, entry_from
from arcloom.journal.journal import Journal
from arcloom.journal.tables import FORMAT_VERSION, SCHEMA, Tables


def bring_up_to_date(journal: Journal) -> None:
    """At every opening, as a version 1 program may share it. It writes only if it must."""
    with suppress(UserError):  # There are no tables yet.
        if journal.read(_is_up_to_date):
            return
    journal.change(_migrate)


def _is_up_to_date(tables: Tables) -> bool:
    versions = tables.run("SELECT version FROM journal_format")
    return versions == [(FORMAT_VERSION,)] and not _version_1_entries(tables)


def _migrate(tables: Tables) -> None:
    tables.run("CREATE TABLE IF NOT EXISTS journal_format (version INTEGER NOT NULL)")
    versions = tables.run("SELECT version FROM journal_format")
    if not versions:
        for statement in SCHEMA:
            tables.run(statement)
        tables.run("INSERT INTO journal_format VALUES (?)", FORMAT_VERSION)
    elif versions[0][0] > FORMAT_VERSION:
        raise UserError("The journal was written by a newer arcloom. Upgrade to open it.")
    moved = _version_1_entries(tables)
    oldest_first = sorted(moved.values(), key=lambda entry: entry.created)
    take_in(tables, [Exported(entry) for entry in oldest_first], "migrated")
    tables.run_each("DELETE FROM store WHERE prefix = ? AND key = ?", list(moved))


def _version_1_entries(tables: Tables) -> dict[tuple[str, str], Entry]:
    """By their namespace and key in the store."""
    rows = tables.run(
        "SELECT prefix, key, value FROM store WHERE prefix = ? OR prefix LIKE ?",
        "journal.shared",
        "journal.games.%.entries",
    )
    entries = {}
    for prefix, key, value in rows:
        try:
            entry = entry_from(value if isinstance(value, dict) else json.loads(value))
        except UserError:
            continue  # A node's own value.
        if entry.id == key:
            entries[prefix, key] = entry
    return entries
