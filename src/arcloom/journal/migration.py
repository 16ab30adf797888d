"""Makes the journal's tables, and brings those of earlier versions up to date."""

import hashlib
import json
from contextlib import suppress

from arcloom.arena.errors import UserError
from arcloom.journal.curation import Exported, take_in
from arcloom.journal.entries import Entry, entry_from
from arcloom.journal.events import JournalFound, Noted
from arcloom.journal.journal import Journal
from arcloom.journal.tables import FORMAT_VERSION, SCHEMA, Tables
from arcloom.log.game_log import GameLog


def bring_up_to_date(journal: Journal) -> None:
    """It writes only if it must."""
    with suppress(UserError):  # There are no tables yet.
        if journal.read(_version) == FORMAT_VERSION:
            return
    journal.change(_migrate)


def version_1_keys(draft: Entry, name: str) -> list[str]:
    """Version 1 kept only this hash of a lesson's name, so it can't be turned into today's key."""
    hashed = hashlib.sha256(f"{draft.game}/{draft.kind}/{name}".encode()).hexdigest()[:8]
    return [] if draft.disguise else [hashed]


def bring_in_version_1_notes(journal: Journal, log: GameLog, run: str, play: str) -> None:
    """A fresh play reads its own entries from its log, where version 1 didn't put them."""
    if log.last() <= 0 or log.latest(JournalFound) is not None or log.latest(Noted) is not None:
        return
    where = "verb = 'migrated' AND run = ? AND play = ?"
    for one in journal.read(Tables.revisions, where, run, play):
        log.add(Noted(entry=one.entry.model_dump(mode="json"), author=one.actor, published=True))


def _version(tables: Tables) -> int:
    """Version 1 had no tables of its own."""
    return int(tables.run("SELECT max(version) FROM journal_format")[0][0] or 1)


def _migrate(tables: Tables) -> None:
    tables.run("CREATE TABLE IF NOT EXISTS journal_format (version INTEGER NOT NULL)")
    version = _version(tables)
    if version > FORMAT_VERSION:
        raise UserError("The journal was written by a newer arcloom. Upgrade to open it.")
    for newer in range(version + 1, FORMAT_VERSION + 1):
        for statement in SCHEMA[newer]:
            tables.run(statement)
    tables.run("DELETE FROM journal_format")
    tables.run("INSERT INTO journal_format VALUES (?)", FORMAT_VERSION)
    tables.run("UPDATE journal_revisions SET game = '' WHERE game = '*'")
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
