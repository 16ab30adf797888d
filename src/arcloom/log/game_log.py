"""One game's log: the truth that reports, recordings, resume and the workbench derive from."""

import hashlib
import json
import threading
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from arcloom.arena.types import SIZE, Action, GameState, Observation, Step
from arcloom.log.database import naming_damage, open_log
from arcloom.log.events import Ended, Event, Queued, Started
from arcloom.log.facts import Fact
from arcloom.log.inbox import Inbox

# Steps are read a page at a time, so that no read stays open while the game writes.
PAGE = 64
END = 2**62


@dataclass(frozen=True, slots=True)
class Record:
    """A step without its frames: who chose it and why, and how it turned out.

    `level` is the number of levels completed before it. `miss` is empty if `expect` held.
    """

    index: int
    action: Action
    level: int
    time: float
    by: str
    why: str
    expect: str
    known: bool
    state: GameState
    levels_completed: int
    win_levels: int
    miss: str
    remark: str


@dataclass(frozen=True, slots=True)
class Logged[E: Event]:
    """An event and its place: `step` is the newest step when it happened."""

    number: int
    step: int
    time: float
    event: E


class GameLog:
    """Each thread or process opens its own. One of them plays; any may read or use the inbox."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.connection = open_log(path)
        self.inbox = Inbox(self.connection)
        self._writing = threading.RLock()  # The parallel branches of a graph share one log.

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.connection.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Everything written inside is logged, or none of it."""
        with self._writing, self.connection:
            self.connection.execute("BEGIN IMMEDIATE")
            yield

    # Steps

    def intend(
        self, index: int, level: int, action: Action, by: str, why: str, expect: str
    ) -> None:
        """Log an action before it is sent."""
        self.connection.execute(
            "INSERT INTO steps (step, level, time, action, x, y, actor, why, expect)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (index, level, time.time(), action.id, action.x, action.y, by, why, expect),
        )

    def conclude(self, step: Step) -> None:
        """Log what followed an intent."""
        seen = step.observation
        self.connection.execute(
            "UPDATE steps SET known = ?, state = ?, levels_completed = ?, win_levels = ?,"
            " available = ?, frames = ? WHERE step = ?",
            (
                step.known,
                seen.state.value,
                seen.levels_completed,
                seen.win_levels,
                ",".join(map(str, seen.available)),
                zlib.compress(seen.frames.tobytes(), 1),
                step.index,
            ),
        )

    def annotate(self, index: int, miss: str, remark: str) -> None:
        self.connection.execute(
            "UPDATE steps SET miss = ?, remark = ? WHERE step = ?", (miss, remark, index)
        )

    def pending(self) -> Action | None:
        """The action that a crash left with an intent and no outcome."""
        row = self.connection.execute(
            "SELECT action, x, y, known FROM steps ORDER BY step DESC LIMIT 1"
        ).fetchone()
        return Action(*row[:3]) if row and row[3] is None else None

    def withdraw(self, index: int) -> None:
        """Take back an intent that provably wasn't applied."""
        self.connection.execute("DELETE FROM steps WHERE step = ? AND known IS NULL", (index,))

    def last(self) -> int:
        """The index of the newest step with an outcome, and so the actions spent; -1 if none."""
        row = self.connection.execute(
            "SELECT step FROM steps WHERE known IS NOT NULL ORDER BY step DESC LIMIT 1"
        ).fetchone()
        return int(row[0]) if row else -1

    def steps(self, start: int = 0, stop: int = END) -> Iterator[Step]:
        while rows := self.connection.execute(
            "SELECT step, action, x, y, known, state, levels_completed, win_levels, available,"
            " frames FROM steps WHERE step >= ? AND step < ? AND known IS NOT NULL"
            " ORDER BY step LIMIT ?",
            (start, stop, PAGE),
        ).fetchall():
            for index, action, x, y, known, state, levels, win_levels, available, blob in rows:
                with naming_damage(self.path):
                    frames = np.frombuffer(zlib.decompress(blob), np.uint8).reshape(-1, SIZE, SIZE)
                    offered = tuple(int(id_) for id_ in available.split(",") if id_)
                    seen = Observation(frames, GameState(state), levels, win_levels, offered)
                yield Step(index, Action(action, x, y), seen, bool(known))
            start = rows[-1][0] + 1

    def records(self, start: int = 0, stop: int = END) -> list[Record]:
        rows = self.connection.execute(
            "SELECT step, action, x, y, level, time, actor, why, expect, known, state,"
            " levels_completed, win_levels, ifnull(miss, ''), ifnull(remark, '') FROM steps"
            " WHERE step >= ? AND step < ? AND known IS NOT NULL ORDER BY step",
            (start, stop),
        )
        return [
            Record(i, Action(id_, x, y), level, at, by, why, expect, bool(ok), GameState(s), *rest)
            for i, id_, x, y, level, at, by, why, expect, ok, s, *rest in rows
        ]

    def level_actions(self) -> list[int]:
        """The actions spent on each level, up to the last on which any was."""
        counts = dict(
            self.connection.execute(
                "SELECT level, count(*) FROM steps INDEXED BY steps_by_level"
                " WHERE step BETWEEN 1 AND ? GROUP BY level",
                (self.last(),),
            )
        )
        return [counts.get(level, 0) for level in range(max(counts, default=-1) + 1)]

    # Events

    def add(self, event: Event) -> int:
        """Log `event`, and return its number."""
        # JSON's escapes carry half a surrogate pair, which models do write and UTF-8 can't hold.
        data = json.dumps(event.model_dump(), separators=(",", ":"))
        cursor = self.connection.execute(
            "INSERT INTO events (step, time, kind, data) VALUES (?, ?, ?, ?)",
            (max(self.last(), 0), time.time(), type(event).__name__, data),
        )
        return cursor.lastrowid or 0

    def events[E: Event](
        self, kind: type[E], after: int = 0, steps: range = range(END)
    ) -> list[Logged[E]]:
        """The events of one kind with a number above `after`, oldest first."""
        rows = self.connection.execute(
            "SELECT number, step, time, data FROM events"
            " WHERE kind = ? AND number > ? AND step >= ? AND step < ? ORDER BY number",
            (kind.__name__, after, steps.start, steps.stop),
        )
        with naming_damage(self.path):
            return [Logged(n, step, at, kind(**json.loads(data))) for n, step, at, data in rows]

    def newest(self, kind: type[Event]) -> int:
        """The number of the last event of this kind, or 0."""
        query = "SELECT ifnull(max(number), 0) FROM events WHERE kind = ?"
        return int(self.connection.execute(query, (kind.__name__,)).fetchone()[0])

    def latest[E: Event](self, kind: type[E]) -> Logged[E] | None:
        number = self.newest(kind)
        return self.events(kind, after=number - 1)[0] if number else None

    def ending(self) -> Ended | None:
        """How the game ended, unless it has been taken up again since."""
        started, ended = self.latest(Started), self.latest(Ended)
        return ended.event if ended and (not started or ended.number > started.number) else None

    def is_due(self) -> bool:
        """Whether a live run has yet to end this game, which may be waiting for a worker."""
        return max(self.newest(Queued), self.newest(Started)) >= self.newest(Ended)

    # Pictures and facts

    def keep_picture(self, png: bytes) -> str:
        """Store a picture once, and return its name."""
        name = hashlib.sha256(png).hexdigest()[:20]
        self.connection.execute("INSERT OR IGNORE INTO pictures VALUES (?, ?)", (name, png))
        return name

    def picture(self, name: str) -> bytes:
        """KeyError if there is none."""
        row = self.connection.execute("SELECT png FROM pictures WHERE name = ?", (name,)).fetchone()
        if row is None:
            raise KeyError(name)
        return bytes(row[0])

    def set_fact[T](self, fact: Fact[T], value: T) -> None:
        self.connection.execute("REPLACE INTO facts VALUES (?, ?)", (fact.name, json.dumps(value)))

    def fact[T](self, fact: Fact[T]) -> T:
        query = "SELECT value FROM facts WHERE name = ?"
        row = self.connection.execute(query, (fact.name,)).fetchone()
        value: T = json.loads(row[0]) if row else fact.default
        return value
