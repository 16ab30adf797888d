"""Opens the LangGraph store that holds the journal."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from filelock import FileLock
from langgraph.store.sqlite import SqliteStore

from arena.errors import UserError
from memory.database import connect
from memory.journal import Journal


@contextmanager
def open_journal(location: str) -> Iterator[Journal]:
    """The journal in a SQLite file. The threads of a process may share it."""
    path = Path(location)
    with ExitStack() as stack:
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            # Turning on WAL and the store's migrations both race between processes.
            with FileLock(f"{path}.lock"):
                store = SqliteStore(stack.enter_context(closing(connect(path))))
                store.setup()
        except (OSError, sqlite3.DatabaseError) as error:
            raise UserError(f"Can't open the journal {path}: {error}.") from error
        yield Journal(store)
