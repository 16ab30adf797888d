"""Keeps track of what the planner has been told of the journal, and words its entries."""

from collections.abc import Iterable

from arcloom.journal.entries import OBSERVATION, Entry, Traits
from arcloom.journal.events import Noted, Recalled
from arcloom.runtime.context import PLANNER, Context


class JournalNews:
    """`context.part(JournalNews)`. Call `read`, and then `told` with the entries that you chose."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._told: dict[str, str] = {}
        self._revision: int | None = None
        self._reading = Recalled(entries={})
        for logged in context.log.events(Recalled):
            self._remember(logged.event)

    def read(self, own: int, shared: int, *, afresh: bool = False) -> tuple[list[Entry], list[str]]:
        """The entries that others have changed since the last reading, and the ids of those gone.

        At first, or `afresh`, it gives so many of this game's best entries and of the shared ones.
        """
        journal = self._context.journal
        afresh = afresh or self._revision is None
        journal.percept = self._context.history.latest
        self._revision, changed = journal.news(None if afresh else self._revision)
        removed = [entry.id for entry in changed if not afresh and self._has_gone(entry)]
        self._reading = Recalled(
            entries={}, removed=removed, afresh=afresh, revision=self._revision
        )
        found = journal.shortlist(own, shared) if afresh else filter(self._is_news, changed)
        return list(found), removed

    def told(self, entries: Iterable[Entry]) -> None:
        """Log that the planner gets these."""
        lines = {entry.id: statement(entry) for entry in entries}
        told, self._reading = (
            self._reading.model_copy(update={"entries": lines}),
            Recalled(entries={}),
        )
        if told.entries or told.removed or told.afresh:
            self._context.log.add(told)
            self._remember(told)

    def traits(self, own: Iterable[Entry]) -> Traits:
        """What this game is like. Until this play has seen if it has bars, earlier ones tell."""
        traits = self._context.journal.traits or Traits()
        seen = (other.bars for other in (traits, *(entry.traits for entry in own)) if other)
        return traits.model_copy(update={"bars": next((b for b in seen if b is not None), None)})

    def has_observed(self, since: int) -> bool:
        """Whether the planner has written an observation at that step or after it."""
        notes = self._context.log.events(Noted, steps=range(since, len(self._context.history)))
        return any((n.event.author, n.event.entry["kind"]) == (PLANNER, OBSERVATION) for n in notes)

    def _remember(self, told: Recalled) -> None:
        known = {} if told.afresh else self._told
        self._told = known | told.entries | dict.fromkeys(told.removed, "")
        if told.revision is not None:
            self._revision = told.revision

    def _is_news(self, entry: Entry) -> bool:
        """Not what this play wrote itself, nor each lesson of every other game in a swarm."""
        journal = self._context.journal
        if entry.kind != OBSERVATION or not journal.reaches(entry) or journal.is_own(entry):
            return False
        told = self._told.get(entry.id)
        return told != statement(entry) and bool(told or entry.game or entry.decided)

    def _has_gone(self, entry: Entry) -> bool:
        journal = self._context.journal
        known = self._told.get(entry.id, journal.has_written(entry.id))
        return bool(known) and not journal.reaches(entry) and not journal.is_own(entry)


def statement(entry: Entry) -> str:
    """What an entry says. More evidence for it leaves this as it is."""
    whose = ", from a person" if entry.decided else ""
    claim = f" Claim: `{entry.claim}`." if entry.claim else ""
    return f"[{entry.id}] ({entry.status}{whose}) {' '.join(entry.text.split())}{claim}"


def entry_line(entry: Entry) -> str:
    """A person's entry gets no count, since its evidence may be for words that they replaced."""
    evidence = ("disputed" if entry.disputed else "") if entry.decided else entry.tally
    return statement(entry) + (f" ({evidence})" if evidence else "")
