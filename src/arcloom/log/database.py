"""Opens a game's SQLite file, and holds its schema."""

import os
import sqlite3
import threading
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from arcloom.arena.errors import UserError

FORMAT_VERSION = 1
# Writers hold the file for microseconds; this covers a machine that is badly overloaded.
BUSY_SECONDS = 60
# Errors that are about the disk or its other users, and not about what the file holds.
NOT_DAMAGE = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_BUSY", "SQLITE_READONLY", "SQLITE_CANTOPEN")
# Even a reader must make WAL mode's index.
NO_ROOM = ("SQLITE_FULL", "SQLITE_IOERR_SHMOPEN", "SQLITE_IOERR_SHMSIZE")

SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS steps (
    step INTEGER PRIMARY KEY, level INTEGER NOT NULL, time REAL NOT NULL,
    action INTEGER NOT NULL, x INTEGER, y INTEGER,
    actor TEXT NOT NULL, why TEXT NOT NULL, expect TEXT NOT NULL,
    -- NULL from here on until the outcome is logged
    known INTEGER, state TEXT, levels_completed INTEGER, win_levels INTEGER, available TEXT,
    miss TEXT, remark TEXT, frames BLOB
);
CREATE INDEX IF NOT EXISTS steps_by_level ON steps (level);
CREATE TABLE IF NOT EXISTS events (
    number INTEGER PRIMARY KEY, step INTEGER NOT NULL, time REAL NOT NULL,
    kind TEXT NOT NULL, data TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS events_by_kind ON events (kind);
CREATE TABLE IF NOT EXISTS pictures (name TEXT PRIMARY KEY, png BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS inbox (
    number INTEGER PRIMARY KEY, topic TEXT NOT NULL, body TEXT NOT NULL, reply TEXT
);
CREATE INDEX IF NOT EXISTS inbox_unanswered ON inbox (topic) WHERE reply IS NULL;
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""


class DamagedLog(UserError):
    """One log is missing or can't be read. The run's other games are none the worse."""

    def __init__(self, path: Path, what: str) -> None:
        super().__init__(f"Can't open the log {path}: it is {what}. Restore it from a copy.")


def connect(path: Path) -> sqlite3.Connection:
    """An autocommitting connection in WAL mode, so readers never hold up the game."""
    if path.exists() and not (os.access(path, os.W_OK) and os.access(path.parent, os.W_OK)):
        return _connect_read_only(path)
    connection = _connect(path.resolve().as_uri())
    connection.execute("PRAGMA journal_mode = WAL")
    # A commit survives the death of the process at once, and a power cut from the next checkpoint.
    connection.execute("PRAGMA synchronous = NORMAL")
    return connection


def _connect_read_only(path: Path) -> sqlite3.Connection:
    """Even a reader makes WAL mode's two files, unless it is told that nothing will change."""
    mode = "mode=ro" if Path(f"{path}-wal").exists() else "immutable=1"
    return _connect(f"{path.resolve().as_uri()}?{mode}")


class _Shared(sqlite3.Connection):
    """Parallel nodes share a connection, and Python's cache would hand one statement to two."""

    def execute(self, sql: str, parameters: Any = (), /) -> sqlite3.Cursor:
        return super().execute(f"{sql} --{threading.get_ident()}", parameters)


def _connect(uri: str) -> sqlite3.Connection:
    return sqlite3.connect(
        uri, BUSY_SECONDS, isolation_level=None, check_same_thread=False, factory=_Shared, uri=True
    )


@contextmanager
def naming_damage(path: Path) -> Iterator[None]:
    """For reading the log at `path`: bytes that make no sense become a DamagedLog."""
    try:
        yield
    except (sqlite3.DatabaseError, zlib.error, ValueError) as error:
        name: str = getattr(error, "sqlite_errorname", "")
        if name.startswith(NOT_DAMAGE):
            raise
        cause = str(error).partition("\n")[0]
        raise DamagedLog(path, f"damaged ({cause})") from error


def open_log(path: Path) -> sqlite3.Connection:
    try:
        with naming_damage(path):
            connection = connect(path)
            (version,) = connection.execute("PRAGMA user_version").fetchone()
            if version == 0:
                connection.executescript(SCHEMA)
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorname in NO_ROOM:  # No UserError, which would be taken for damage.
            raise OSError(f"Can't open the log {path}: its disk is full. Make room.") from error
        raise UserError(f"Can't open the log {path}: {error}.") from error
    if version > FORMAT_VERSION:
        connection.close()
        raise UserError(f"{path} was written by a newer arcloom. Upgrade to open it.")
    # A swarm keeps one log open for each game, so each stays small in memory and on disk.
    connection.execute("PRAGMA cache_size = -256")
    connection.execute("PRAGMA wal_autocheckpoint = 256")
    return connection
