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
LAPSED = "The game ended before it read this."


@dataclass(frozen=True, slots=True)
class Letter:
    """A `reply` with `refused` says why nothing was done. It may also say `cancelled`."""

    number: int
    topic: str
    body: dict[str, Any]
    reply: dict[str, Any] | None

    @property
    def call_id(self) -> str:
        """Of a call from the seat, in the planner's conversation."""
        return f"seat{self.number:05}"

    @property
    def lapses(self) -> bool:
        """Whether it is void once its game stops. Edits, hints and what `lasts` await a resume."""
        return self.topic not in (GRAPH, HINT) and not self.body.get("lasts")


class Inbox:
    """A letter stays unread until it is answered, so a crash loses none."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection

    def post(self, topic: str, body: dict[str, Any]) -> int:
        cursor = self._db.execute(
            "INSERT INTO inbox (topic, body) VALUES (?, ?)", (topic, json.dumps(body))
        )
        return cursor.lastrowid or 0

    def letter(self, number: int) -> Letter:
        (found,) = self._where("number = ?", number)
        return found

    def unread(self, topic: str) -> list[Letter]:
        return self._where("topic = ? AND reply IS NULL", topic)

    def answers_to(self, question: int) -> list[Letter]:
        return [letter for letter in self.unread(ANSWER) if letter.body.get("question") == question]

    def recent(self, count: int) -> list[Letter]:
        """The newest so many, and all that are unread."""
        return self._where("reply IS NULL OR number > (SELECT max(number) FROM inbox) - ?", count)

    def refused(self, topic: str) -> list[tuple[Letter, str]]:
        """Each with the reason, oldest first."""
        return [
            (letter, letter.reply["refused"])
            for letter in self._where("topic = ?", topic)
            if letter.reply and letter.reply.keys() == {"refused"}
        ]

    def wants_new_turn(self) -> bool:
        return bool(self.unread(GRAPH) or self.unread(HINT))

    def answer(self, number: int, **reply: Any) -> None:
        """The first answer stands, unless it is a cancellation that came too late."""
        self._db.execute(
            "UPDATE inbox SET reply = ? WHERE number = ?"
            " AND (reply IS NULL OR json_extract(reply, '$.cancelled'))",
            (json.dumps(reply), number),
        )

    def cancel(self, number: int, reason: str = "It was cancelled.") -> None:
        """Withdraw a letter, if it is still unread."""
        self._db.execute(
            "UPDATE inbox SET reply = ? WHERE number = ? AND reply IS NULL",
            (json.dumps({"refused": reason, "cancelled": True}), number),
        )

    def reply(self, number: int) -> dict[str, Any] | None:
        return self.letter(number).reply

    def await_reply(self, number: int, keep_waiting: Callable[[], bool]) -> dict[str, Any] | None:
        while self.reply(number) is None and keep_waiting():
            time.sleep(POLL_SECONDS)
        return self.reply(number)

    def _where(self, condition: str, value: object) -> list[Letter]:
        query = f"SELECT number, topic, body, reply FROM inbox WHERE {condition} ORDER BY number"
        return [
            Letter(number, topic, json.loads(body), reply and json.loads(reply))
            for number, topic, body, reply in self._db.execute(query, (value,))
        ]
