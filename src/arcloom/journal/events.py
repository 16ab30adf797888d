"""What a play's own log records of the journal."""

from typing import Any

from arcloom.log.events import Event


class Noted(Event):
    """The play wrote or removed an entry. `entry` is as this play alone would have it."""

    entry: dict[str, Any]
    author: str
    published: bool
    """Whether it went to the journal too."""


class Recalled(Event):
    """What the planner was told of the journal, or found there by a search."""

    entries: dict[str, str]
    """The line that it read, by id, without the count of its evidence."""
    removed: tuple[str, ...] = ()
    afresh: bool = False
    """Whether the conversation began here, so that nothing told earlier is in it."""
    revision: int | None = None
    """The journal's newest revision at the time; None for a search."""


class JournalFrozen(Event):
    """From here on the play reads the journal as it was at `time`, and what it writes itself.

    A fork of a fork has several, and the earliest holds.
    """

    time: float
