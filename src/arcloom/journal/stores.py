"""Opens the database that holds the journal and the nodes' LangGraph store."""

import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from pathlib import Path
from typing import Literal

from filelock import FileLock
from langgraph.store.base import BaseStore, Op, PutOp, Result
from langgraph.store.memory import InMemoryStore
from langgraph.store.sqlite import SqliteStore

from arcloom.arena.errors import UserError
from arcloom.journal.events import Stored
from arcloom.journal.journal import Journal, Transaction
from arcloom.journal.migration import bring_up_to_date
from arcloom.journal.tables import Tables
from arcloom.log.database import connect
from arcloom.log.game_log import GameLog

type Mode = Literal["write", "read", "off"]


class FileStore(SqliteStore):
    def batch(self, ops: Iterable[Op | Transaction]) -> list[Result]:
        match list(ops):
            case [Transaction(function, arguments, writes)]:
                try:
                    with self.lock, self.conn, closing(self.conn.cursor()) as cursor:
                        cursor.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
                        return [function(Tables(cursor), *arguments)]
                except sqlite3.DatabaseError as error:
                    raise UserError(f"Can't use the journal: {error}.") from error
            case others:
                return super().batch(op for op in others if not isinstance(op, Transaction))


class StoreProxy(BaseStore):
    """Of a store in another process, or of one that refuses the calls of an async node."""

    def __init__(self, batch: Callable[[list[Op]], list[Result]]) -> None:
        self._batch = batch

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        return self._batch(list(ops))

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return self.batch(ops)


class PrivateStore(InMemoryStore):
    """A copy of the nodes' store, whose changes go to one play's log and nowhere else."""

    def __init__(self, shared: BaseStore, log: GameLog) -> None:
        super().__init__()
        self._log = log
        found = shared.search((), limit=2**31 - 1)
        super().batch([PutOp(item.namespace, item.key, item.value) for item in found])
        super().batch([PutOp(**dict(logged.event)) for logged in log.events(Stored)])

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        ops = list(ops)
        for op in ops:
            if isinstance(op, PutOp):
                self._log.add(Stored(namespace=op.namespace, key=op.key, value=op.value))
        return super().batch(ops)

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return self.batch(ops)


@contextmanager
def open_journal(location: str, mode: Mode = "write") -> Iterator[Journal]:
    """The journal in a SQLite file, or at a PostgreSQL URL. A process's threads may share it.

    When it is `off`, an empty one in memory stands in.
    """
    is_remote = "://" in location and mode != "off"
    path = None if mode == "off" else Path(location)
    with _in_postgres(location) if is_remote else _in_sqlite(path) as store:
        journal = Journal(store)
        bring_up_to_date(journal)
        yield journal


def _in_postgres(url: str) -> AbstractContextManager[BaseStore]:
    if not url.lower().startswith(("postgresql://", "postgres://")):
        raise UserError("ARCLOOM_JOURNAL should be a file's path, or begin with postgresql://.")
    try:
        from arcloom.journal.postgres import SharedStore
    except ImportError:
        raise UserError("A PostgreSQL journal needs `uv sync --extra postgres`.") from None
    return closing(SharedStore(url))


@contextmanager
def _in_sqlite(path: Path | None) -> Iterator[BaseStore]:
    with ExitStack() as stack:
        try:
            if path and all(os.access(at, os.W_OK) for at in (path, path.parent) if at.exists()):
                path.parent.mkdir(parents=True, exist_ok=True)
                # Turning on WAL and the store's migrations both race between processes.
                with FileLock(f"{path}.lock"):
                    store = FileStore(stack.enter_context(closing(connect(path))))
                    store.setup()
            else:
                store = _in_memory(path, stack)
        except (OSError, sqlite3.DatabaseError) as error:
            raise UserError(f"Can't open the journal {path}: {error}.") from error
        yield store


def _in_memory(original: Path | None, stack: ExitStack) -> FileStore:
    """Empty, or a copy of a file that can't be written: migrated, and then as closed to writes."""
    memory = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
    store = FileStore(stack.enter_context(closing(memory)))
    if original and original.exists():
        with closing(connect(original)) as file:
            file.backup(memory)
    store.setup()
    if original:
        bring_up_to_date(Journal(store))
        memory.execute("PRAGMA query_only = ON")
    return store
