"""Letters to a live game from other processes: the CLI, the workbench and MCP all write here."""

import json
import sqlite3
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

POLL_SECONDS = 0.02

# The topics. Edits and hints are read between turns, and the controls before each action.
GRAPH = "graph"
ANSWER = "answer"
HINT = "hint"
PAUSE = "pause"
SEAT_CALL = "seat"

STALE = "Nothing was played, as the board has changed since that press."


@dataclass(frozen=True, slots=True)
class Letter:
    number: int
    body: dict[str, Any]


class Inbox:
    """A letter stays unread until it is answered, so a crash loses none."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection

    def post(self, topic: str, body: dict[str, Any]) -> int:
        cursor = self._db.execute(
            "INSERT INTO inbox (topic, body) VALUES (?, ?)", (topic, json.dumps(body))
        )
        return cursor.lastrowid or 0

    def unread(self, topic: str) -> list[Letter]:
        rows = self._db.execute(
            "SELECT number, body FROM inbox WHERE topic = ? AND reply IS NULL ORDER BY number",
            (topic,),
        )
        return [Letter(number, json.loads(body)) for number, body in rows]

    def refused(self, topic: str) -> list[tuple[Letter, str]]:
        """Each with the reason, oldest first."""
        rows = self._db.execute(
            "SELECT number, body, json_extract(reply, '$.refused') AS reason FROM inbox"
            " WHERE topic = ? AND reason IS NOT NULL ORDER BY number",
            (topic,),
        )
        return [(Letter(number, json.loads(body)), reason) for number, body, reason in rows]

    def wants_new_turn(self) -> bool:
        return bool(self.unread(GRAPH) or self.unread(HINT))

    def answer(self, number: int, **reply: Any) -> None:
        """The first answer stands."""
        self._db.execute(
            "UPDATE inbox SET reply = ? WHERE number = ? AND reply IS NULL",
            (json.dumps(reply), number),
        )

    def reply(self, number: int) -> dict[str, Any] | None:
        (reply,) = self._db.execute(
            "SELECT reply FROM inbox WHERE number = ?", (number,)
        ).fetchone()
        return None if reply is None else dict(json.loads(reply))

    def await_reply(self, number: int, keep_waiting: Callable[[], bool]) -> dict[str, Any] | None:
        while self.reply(number) is None and keep_waiting():
            time.sleep(POLL_SECONDS)
        return self.reply(number)
