"""One rate limit for all the threads and processes that name the same file."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from arcloom.arena.errors import ArenaError

# The hosted API answers 429 beyond this many requests a minute.
HOSTED_LIMIT = 600
# Longer than the client allows for connecting and sending, so a request has arrived by then.
LONGEST_FLIGHT = 45.0
SCHEMA = """
PRAGMA journal_mode = MEMORY;
PRAGMA synchronous = OFF;
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS turns_v1 (starts REAL PRIMARY KEY, ends REAL);
"""


@dataclass(frozen=True, slots=True)
class RateLimiter:
    """Lets at most `limit` requests reach a server in any `window` seconds, evenly spaced.

    The server counts a request at some moment between its sending and its reply. So a turn is
    held against the limit until a whole window after the reply, however long it took to arrive.
    """

    path: Path
    limit: int = HOSTED_LIMIT
    window: float = 60.0

    def __post_init__(self) -> None:
        if self.limit < 1 or self.window <= 0:
            raise ValueError("a rate limit needs at least one request in a window of some length")

    def wait(self) -> AbstractContextManager[None]:
        """Sleep until it is this request's turn. Send it inside `with limiter.wait():`."""
        try:
            while (starts := self._reserve()) is None:
                time.sleep(self.window / self.limit)
        except (OSError, sqlite3.Error) as error:
            raise ArenaError(f"Can't keep the rate limit in {self.path}: {error}.") from error
        time.sleep(max(0, starts - time.time()))
        return self._turn(starts)

    def _reserve(self) -> float | None:
        """The time of the next turn, which is now ours; None while the window is full."""
        with self._turns() as turns:
            now = time.time()
            # No queue is two windows long: such turns date from before the clock was set back.
            turns.execute(
                "DELETE FROM turns_v1 WHERE ends < ? OR starts > ?",
                (now - self.window, now + 2 * self.window),
            )
            [latest] = turns.execute("SELECT coalesce(max(starts), 0) FROM turns_v1").fetchone()
            starts: float = max(now, latest + self.window / self.limit)
            [held] = turns.execute(
                "SELECT count(*) FROM turns_v1 WHERE ends >= ?", (starts - self.window,)
            ).fetchone()
            if held >= self.limit:
                return None
            turns.execute("INSERT INTO turns_v1 VALUES (?, ?)", (starts, starts + LONGEST_FLIGHT))
            return starts

    @contextmanager
    def _turn(self, starts: float) -> Iterator[None]:
        try:
            yield
        finally:
            # Failing here would lose a reply, and the turn runs out by itself.
            with suppress(OSError, sqlite3.Error), self._turns() as turns:
                turns.execute(
                    "UPDATE turns_v1 SET ends = ? WHERE starts = ?", (time.time(), starts)
                )

    @contextmanager
    def _turns(self) -> Iterator[sqlite3.Connection]:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(self.path, timeout=60)) as turns, turns:
            turns.executescript(SCHEMA)
            yield turns
