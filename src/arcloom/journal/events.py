"""What a run's record and a play's own log hold of the journal."""

from typing import Any

from pydantic import BaseModel

from arcloom.journal.entries import Evidence
from arcloom.log.events import Event
from arcloom.log.facts import Fact

JOURNAL_READ = Fact("journal read", False)
"""A player was handed an entry that its own run didn't write."""


class Mark(BaseModel, frozen=True):
    """The journal as a run found it."""

    time: float
    fingerprint: str
    """Of the entries that the run's games can read. Empty if there are none."""
    sealed: bool = False
    """Its plays hear of no later change, and write to their own logs alone."""


class Noted(Event):
    """The play wrote or removed an entry. `entry` is as this play alone would have it."""

    entry: dict[str, Any]
    author: str
    published: bool
    """Whether it went to the journal too."""
    by: Evidence | None = None


class Recalled(Event):
    """What the planner was told of the journal, or found there by a search."""

    entries: dict[str, str]
    """The line that it read, by id, without the count of its evidence."""
    removed: tuple[str, ...] = ()
    afresh: bool = False
    """Whether the conversation began here, so that nothing told earlier is in it."""
    revision: int | None = None
    """What `news` gave at the time; None for a search."""


class JournalFound(Event):
    """From `time` on, the play hears of people's edits and of its seed's notes, unless `sealed`."""

    time: float
    run: str = ""
    seed: int = 0
    sealed: bool = False


class JournalFrozen(Event):
    """The play was forked, and knows nothing that its source heard after `time`."""

    time: float


class Stored(Event):
    """A node of a sealed play put this in LangGraph's store. None deletes."""

    namespace: tuple[str, ...]
    key: str
    value: dict[str, Any] | None
