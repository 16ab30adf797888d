"""Keeps each value that the facts, the graph's state, the notes and the player's files have had.

Play itself needs only the newest of each. A fork needs them as they were.
"""

import os
import sqlite3
import stat
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Literal

from zstandard import DICT_TYPE_RAWCONTENT, ZstdCompressionDict, ZstdCompressor, ZstdDecompressor

from arcloom.log.game_log import GameLog

NOTES = "notes.md"
FILES = "files"
# The model's code decides what is written, so these bound what it can add to the log.
LARGEST_FILE = 8 * 2**20
FILES_ROOM = 64 * 2**20
# Bytes. Below this, compressing a value against the one before takes time and saves nothing.
SMALL = 64
# A row of the checkpointer's, without its parent's id.
CHECKPOINT = ("thread_id", "checkpoint_ns", "checkpoint_id", "type", "checkpoint", "metadata")

TABLE = """
CREATE TABLE IF NOT EXISTS snapshots (
    number INTEGER PRIMARY KEY, version INTEGER NOT NULL DEFAULT 1,
    step INTEGER NOT NULL, event INTEGER NOT NULL,
    kind TEXT NOT NULL, name BLOB NOT NULL, form TEXT NOT NULL, data BLOB
)"""

type Kind = Literal["fact", "state", "file"]
type Key = tuple[Kind, bytes]
type Form = Literal["whole", "change", "deleted", "too large"]
"""A `change` is compressed against the value before, so state that grows costs only its growth."""
type Row = tuple[Kind, bytes, Form, bytes | None]


@dataclass(frozen=True, slots=True)
class Snapshot:
    """By name. A file that was too large to keep is None."""

    facts: dict[str, str]
    checkpoint: dict[str, bytes]
    """By `SUBGRAPH/COLUMN`."""
    files: dict[str, bytes | None]


class Snapshots:
    def __init__(self, log: GameLog) -> None:
        self._log = log
        self._pack = ZstdCompressor().compress
        self._values: dict[Key, bytes] = {}
        log.connection.execute(TABLE)
        newest = log.connection.execute(
            "SELECT name, form, max(number) FROM snapshots WHERE kind = 'file' GROUP BY name"
        )
        self._stamps: dict[bytes, object] = {n: None for n, form, _ in newest if form != "deleted"}
        (self._room,) = log.connection.execute(
            "SELECT ? - total(length(data)) FROM snapshots WHERE kind = 'file'", (FILES_ROOM,)
        ).fetchone()

    def take(self) -> None:
        """Log what has changed. Call it before a batch is played, and before a Turn is logged."""
        rows: list[Row] = []
        for key, value in _stored_values(self._log.connection):
            if value != (before := self._values.get(key)):
                if before and len(before) > SMALL:
                    packed = ZstdCompressor(dict_data=_dictionary(before)).compress(value)
                    rows.append((*key, "change", packed))
                else:
                    rows.append((*key, "whole", self._pack(value)))
                self._values[key] = value
        if rows:
            self._add(*rows)
        self._take_files()

    def _take_files(self) -> None:
        before, self._stamps = self._stamps, {}
        for name, path, folder in _files(self._log.path.parent):
            with suppress(OSError):  # The model's code may be running, and remove it.
                found = os.lstat(path, dir_fd=folder)
                if stat.S_ISREG(found.st_mode):
                    stamp = (found.st_mtime_ns, found.st_size, found.st_ino)
                    if stamp != before.get(name):
                        self._take_file(name, path, folder, found.st_size)
                    self._stamps[name] = stamp
        for name in before.keys() - self._stamps.keys():
            self._add(("file", name, "deleted", None))

    def _take_file(self, name: bytes, path: str, folder: int | None, size: int) -> None:
        if folder is not None and size > min(LARGEST_FILE, self._room):
            self._add(("file", name, "too large", None))
            return
        with open(path, "rb", opener=partial(_open_no_link, folder)) as file:
            packed = self._pack(file.read(size) or b"")
        self._room -= len(packed)
        self._add(("file", name, "whole", packed))

    def _add(self, *rows: Row) -> None:
        self._log.connection.execute(
            "INSERT INTO snapshots (step, event, kind, name, form, data)"
            " SELECT ?, (SELECT ifnull(max(number), 0) FROM events), *"
            f" FROM (VALUES {', '.join(['(?, ?, ?, ?)'] * len(rows))})",
            (self._log.last(), *chain.from_iterable(rows)),
        )


def newest_snapshot(db: sqlite3.Connection) -> Snapshot:
    values: dict[Key, bytes | None] = {}
    rows = db.execute(
        "SELECT kind, name, form, data FROM snapshots JOIN ("
        " SELECT kind, name, max(number) AS start FROM snapshots WHERE form != 'change'"
        " GROUP BY kind, name) USING (kind, name) WHERE number >= start ORDER BY number"
    )
    for kind, name, form, data in rows:
        if form != "deleted":
            unpack = ZstdDecompressor(_dictionary(values.get((kind, name)))).decompress
            values[kind, name] = None if data is None else unpack(data)
    named = [(kind, os.fsdecode(name), value) for (kind, name), value in values.items()]
    return Snapshot(
        facts={name: value.decode() for kind, name, value in named if kind == "fact" and value},
        checkpoint={name: value or b"" for kind, name, value in named if kind == "state"},
        files={name: value for kind, name, value in named if kind == "file"},
    )


def has_table(db: sqlite3.Connection, name: str) -> bool:
    return bool(db.execute("SELECT 1 FROM sqlite_schema WHERE name = ?", (name,)).fetchone())


def _stored_values(db: sqlite3.Connection) -> Iterator[tuple[Key, bytes]]:
    # A ticket changes at every step, and is of no use to a fork, which plays on disk.
    query = "SELECT CAST(name AS BLOB), CAST(value AS BLOB) FROM facts WHERE name != 'ticket'"
    for name, value in db.execute(query).fetchall():
        yield ("fact", name), value
    if has_table(db, "checkpoints"):
        columns = ", ".join(f"CAST({column} AS BLOB)" for column in CHECKPOINT)
        # The newest of the graph and of each subgraph that lasts. The others' names hold a task.
        query = f"SELECT checkpoint_ns, max(checkpoint_id), {columns} FROM checkpoints"
        newest = db.execute(f"{query} WHERE checkpoint_ns NOT LIKE '%:%' GROUP BY checkpoint_ns")
        for graph, _, *row in newest.fetchall():
            for column, value in zip(CHECKPOINT, row, strict=True):
                yield ("state", f"{graph}/{column}".encode()), value or b""


def _files(folder: Path) -> Iterator[tuple[bytes, str, int | None]]:
    """Names, with paths from an open folder, which the model's code can't swap for a link."""
    yield NOTES.encode(), str(folder / NOTES), None
    if (folder / FILES).is_dir():
        for parent, _, names, opened in os.fwalk(folder / FILES):
            for name in names:
                yield os.fsencode(Path(parent, name).relative_to(folder).as_posix()), name, opened


def _open_no_link(folder: int | None, path: str, flags: int) -> int:
    wary = 0 if folder is None else os.O_NOFOLLOW | os.O_NONBLOCK
    return os.open(path, flags | wary, dir_fd=folder)


def _dictionary(before: bytes | None) -> ZstdCompressionDict | None:
    return ZstdCompressionDict(before, DICT_TYPE_RAWCONTENT) if before else None
