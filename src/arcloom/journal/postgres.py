"""LangGraph's PostgreSQL store, made to outlast a lost connection and to keep its password."""

import threading
import time
from collections.abc import Iterable
from typing import Any

import psycopg
from langgraph.store.base import Op, PutOp, Result
from langgraph.store.postgres import PostgresStore
from psycopg.conninfo import conninfo_to_dict
from psycopg.rows import DictRow, dict_row, tuple_row

from arcloom.arena.errors import UserError
from arcloom.journal.journal import Transaction
from arcloom.journal.tables import Tables

CONNECT_SECONDS = 10
# The pause before each try. They add up to a server's restart.
PAUSES = (0, 0, 1, 2, 4, 8)
# Any number will do that no other program takes an advisory lock on.
SETUP_LOCK = 0xA2C100
WRITE_LOCK = SETUP_LOCK + 1
SETUP_POLL_SECONDS = 0.1


class SharedStore(PostgresStore):
    def __init__(self, url: str) -> None:
        self._parameters: dict[str, Any] = {"connect_timeout": CONNECT_SECONDS} | _parsed(url)
        self._in_use = threading.Lock()
        try:
            self._connection = self._connect()
            super().__init__(self._connection)
            self._set_up_alone()
        except psycopg.Error as error:
            raise self._failure("open", error) from None

    def close(self) -> None:
        self._connection.close()

    def batch(self, ops: Iterable[Op | Transaction]) -> list[Result]:
        """Each operation does no harm twice, so one whose reply was lost is tried again."""
        given = [
            op._replace(value=_storable(op.value)) if isinstance(op, PutOp) else op for op in ops
        ]
        for pause in PAUSES:
            time.sleep(pause)
            try:
                with self._in_use:
                    if self._connection.closed:
                        self.conn = self._connection = self._connect()
                    return self._perform(given)
            except psycopg.Error as error:
                failure = self._failure("use", error)
                if not isinstance(error, psycopg.OperationalError):
                    break
        raise failure

    def _perform(self, ops: list[Op | Transaction]) -> list[Result]:
        match ops:
            case [Transaction(function, arguments, writes)]:
                connection = self._connection
                with connection.transaction(), connection.cursor(row_factory=tuple_row) as cursor:
                    if writes:  # One at a time, so that revisions commit in their numbers' order.
                        cursor.execute("SELECT pg_advisory_xact_lock(%s)", (WRITE_LOCK,))
                    return [function(Tables(cursor, "%s"), *arguments)]
        return super().batch(op for op in ops if not isinstance(op, Transaction))

    def _connect(self) -> psycopg.Connection[DictRow]:
        return psycopg.connect(autocommit=True, row_factory=dict_row, **self._parameters)

    def _set_up_alone(self) -> None:
        """The migrations race. A blocking lock would deadlock with CREATE INDEX CONCURRENTLY."""
        take = "SELECT 1 WHERE pg_try_advisory_lock(%s)"
        while not self._connection.execute(take, (SETUP_LOCK,)).fetchone():
            time.sleep(SETUP_POLL_SECONDS)
        try:
            self.setup()
        finally:
            self._connection.execute("SELECT pg_advisory_unlock(%s)", (SETUP_LOCK,))

    def _failure(self, verb: str, error: psycopg.Error) -> UserError:
        said = str(error).strip().partition("\n")[0].rstrip(".")
        if password := self._parameters.get("password"):
            said = said.replace(password, "[key]")
        return UserError(f"Can't {verb} the PostgreSQL journal: {said}. Check ARCLOOM_JOURNAL.")


def _parsed(url: str) -> dict[str, Any]:
    """The parser's errors quote the URL, and a misread one would show a password as a host."""
    unreadable = UserError(
        "ARCLOOM_JOURNAL should read postgresql://USER:PASSWORD@HOST:PORT/DATABASE, "
        "with any @, / or % in the password written as %40, %2F or %25."
    )
    rest = url.partition("://")[2]
    if any(mark in rest.rpartition("@")[0] for mark in "@/"):
        raise unreadable
    try:
        return conninfo_to_dict(f"postgresql://{rest}")
    except (psycopg.Error, UnicodeError):
        raise unreadable from None


def _storable(value: Any) -> Any:
    """PostgreSQL's JSON can't hold the character NUL, which a model may write."""
    match value:
        case str():
            return value.replace("\0", "\ufffd")
        case dict():
            return {_storable(key): _storable(item) for key, item in value.items()}
        case list():
            return [_storable(item) for item in value]
    return value
