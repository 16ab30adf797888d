"""Keeps a game's folder at home in step with the copy that another machine plays on."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from arcloom.files import fill
from arcloom.log.database import connect
from arcloom.log.events import GraphVersion
from arcloom.log.game_log import GameLog
from arcloom.log.inbox import Inbox
from arcloom.rewiring.spec.versions import Version
from arcloom.run.runner import LOCK_FILE, Job
from arcloom.run.runs import LOG_FILE

# Listing the player's files costs more than reading the log's changes, so it is done less often.
FILES_SECONDS = 2.0

type InboxRows = tuple[tuple[int, str, str], ...]
"""Rows of the inbox: number, topic and body."""
type Row = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Snapshot:
    """What another machine needs to take a game up."""

    log: bytes
    files: dict[str, bytes]
    game: dict[str, bytes]

    @classmethod
    def of(cls, job: Job, log: GameLog) -> Self:
        if log.latest(GraphVersion) is None:  # A version carries the text of the user's files.
            log.add(Version.first(job.spec).event(1))
        game = _contents(job.source) if job.source else {}
        return cls(log.connection.serialize(), _contents(job.folder), game)

    def unpack(self, folder: Path, source: Path) -> None:
        fill(folder, {LOG_FILE: self.log, **self.files})
        fill(source, self.game)


@dataclass(frozen=True, slots=True)
class Changes:
    """A row or a file that is None was deleted."""

    tables: list[str] = field(default_factory=list)
    rows: list[tuple[str, int, Row | None]] = field(default_factory=list)
    replies: dict[int, str] = field(default_factory=dict)
    files: dict[str, bytes | None] = field(default_factory=dict)

    def apply(self, log: GameLog) -> None:
        fill(log.path.parent, self.files)
        execute = log.connection.execute
        with log.transaction():
            for statement in self.tables:
                execute(statement)
            for table, rowid, row in self.rows:
                execute(f'DELETE FROM "{table}" WHERE rowid = ?', (rowid,))
                if row is not None:
                    columns, marks = '", "'.join(row), ", ".join("?" * len(row))
                    statement = f'REPLACE INTO "{table}" (rowid, "{columns}") VALUES (?, {marks})'
                    execute(statement, (rowid, *row.values()))
            for number, reply in self.replies.items():
                execute("UPDATE inbox SET reply = ? WHERE number = ?", (reply, number))


def unread_rows(log: GameLog) -> InboxRows:
    query = "SELECT number, topic, body FROM inbox WHERE reply IS NULL ORDER BY number"
    return tuple(log.connection.execute(query))


class Replica:
    """The worker's side. Triggers note each row that changes, in whatever table.

    The inbox alone is written at both ends, so its rows go by their numbers at home.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._db = connect(folder / LOG_FILE)
        self._db.row_factory = sqlite3.Row
        self._db.execute("CREATE TABLE changed (name TEXT, id INTEGER)")
        self._tables = {"changed", "inbox"}
        self._watch_new_tables()
        self._db.execute("DELETE FROM changed")
        unread = self._db.execute("SELECT number FROM inbox WHERE reply IS NULL")
        self._numbers = {number: number for (number,) in unread}
        self._stamps = self._stamp_files()
        self._files_read = time.monotonic()

    def close(self) -> None:
        self._db.close()

    def changes(self, *, last: bool = False) -> Changes:
        """What has been committed since the previous call."""
        files = self._changed_files() if last or self._files_are_due() else {}
        with self._db:
            self._db.execute("BEGIN IMMEDIATE")
            tables = self._watch_new_tables()
            changed = self._db.execute("SELECT DISTINCT name, id FROM changed").fetchall()
            self._db.execute("DELETE FROM changed")
            rows = [(table, rowid, self._row(table, rowid)) for table, rowid in changed]
            return Changes(tables, rows, dict(self._replies()), files)

    def deliver(self, inbox: InboxRows) -> None:
        for number, topic, body in inbox:
            if number not in self._numbers:
                insert = "INSERT INTO inbox (topic, body) VALUES (?, ?)"
                self._numbers[number] = self._db.execute(insert, (topic, body)).lastrowid
        for withdrawn in self._numbers.keys() - {number for number, _, _ in inbox}:
            Inbox(self._db).cancel(self._numbers[withdrawn])

    def _replies(self) -> Iterator[tuple[int, str]]:
        for at_home, here in tuple(self._numbers.items()):
            if (row := self._row("inbox", here)) and row["reply"] is not None:
                del self._numbers[at_home]
                yield at_home, row["reply"]

    def _row(self, table: str, rowid: int) -> Row | None:
        row = self._db.execute(f'SELECT * FROM "{table}" WHERE rowid = ?', (rowid,)).fetchone()
        return dict(row) if row else None

    def _watch_new_tables(self) -> list[str]:
        """The statements that made them. The checkpointer makes its tables at first use."""
        found = self._db.execute("SELECT name, sql FROM sqlite_schema WHERE type = 'table'")
        new = {name: statement for name, statement in found if name not in self._tables}
        for name in new:
            for change, row in (("INSERT", "NEW"), ("UPDATE", "NEW"), ("DELETE", "OLD")):
                self._db.execute(
                    f'CREATE TRIGGER "{name} {change}" AFTER {change} ON "{name}"'
                    f" BEGIN INSERT INTO changed VALUES ('{name}', {row}.rowid); END"
                )
            self._db.execute(f'INSERT INTO changed SELECT ?, rowid FROM "{name}"', (name,))
        self._tables.update(new)
        return list(new.values())

    def _files_are_due(self) -> bool:
        return time.monotonic() - self._files_read >= FILES_SECONDS

    def _changed_files(self) -> dict[str, bytes | None]:
        before, self._stamps = self._stamps, self._stamp_files()
        self._files_read = time.monotonic()
        files: dict[str, bytes | None] = dict.fromkeys(before.keys() - self._stamps.keys())
        for name, stamp in self._stamps.items():
            if before.get(name) != stamp:
                with suppress(OSError):  # The model's code runs meanwhile, and may remove it.
                    files[name] = (self._folder / name).read_bytes()
        return files

    def _stamp_files(self) -> dict[str, tuple[int, int]]:
        stamps = {}
        for name, path in _files(self._folder):
            with suppress(OSError):
                stat = path.stat()
                stamps[name] = (stat.st_mtime_ns, stat.st_size)
        return stamps


def _files(folder: Path) -> Iterator[tuple[str, Path]]:
    """Links are left out, since the model's code could point one at any file of the machine."""
    for path in folder.rglob("*"):
        name = path.relative_to(folder).as_posix()
        is_ours = name == LOCK_FILE or name.startswith(LOG_FILE)
        if path.is_file() and not path.is_symlink() and not is_ours:
            yield name, path


def _contents(folder: Path) -> dict[str, bytes]:
    return {name: path.read_bytes() for name, path in _files(folder)}
