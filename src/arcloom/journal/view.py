"""What one play sees of the journal: the entries as its run found them, beneath later notes.

A note is an entry as this play or another of its seed left it, or as a person did. So no seed
hears of another's lessons or evidence. The play's log holds enough to see the same after a resume.
"""

import math
import time
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from arcloom.journal.entries import GATE, Entry, Evidence, entry_from, holds_words
from arcloom.journal.events import JOURNAL_READ, JournalFound, JournalFrozen, Mark, Noted
from arcloom.journal.journal import Journal
from arcloom.journal.lessons import Sight
from arcloom.journal.tables import Query, Tables, best_match
from arcloom.log.game_log import GameLog, Logged


class View:
    """It reads and writes as `Tables` does, so the rules of `lessons` hold here too."""

    def __init__(
        self,
        journal: Journal,
        scope: Query,
        own: Sight,
        found: Mark | None,
        log: GameLog,
        *,
        fresh: bool,
        publishes: bool,
    ) -> None:
        self._journal, self._own, self._log = journal, own, log
        self._fresh, self._publishes = fresh, publishes
        self._notes: dict[str, tuple[int, Entry]] = {}
        self._evidence: dict[str, dict[tuple[str, ...], Evidence]] = {}
        self.clock = 0
        """When the newest note came, in microseconds. It never goes back."""
        self.written: dict[str, Entry] = {}
        """What this play last wrote in each entry."""

        spans = self._spans(found)
        self.is_fork = len(spans) > 1
        self.scope = replace(scope, as_of=0 if fresh else spans[0][0].time)
        self.sight = Sight(own.run, own.seed, own.play if fresh else None, self.scope.as_of)
        self._heard_until = math.inf if spans[-1][0].sealed else spans[-1][0].time
        past: list[tuple[float, Entry | Noted]] = [
            heard for begun, end in spans[:-1] if not begun.sealed
            for heard in self._heard(begun.run, begun.seed, begun.time, end)[1]
        ]  # fmt: skip
        past += [(logged.time, logged.event) for logged in log.events(Noted)]
        for moment, note in sorted([*past, *self._newly_heard()], key=lambda pair: pair[0]):
            if isinstance(note, Entry):
                self._hear(moment, note)
            else:
                self._keep(moment, note)

    def _spans(self, found: Mark | None) -> list[tuple[JournalFound, float]]:
        """When the play listened, and as which run. A fork's earlier spans are its source's."""
        log, own = self._log, self._own
        marks: list[Logged[Any]] = [*log.events(JournalFound), *log.events(JournalFrozen)]
        spans: list[tuple[JournalFound, float]] = []
        for mark in (logged.event for logged in sorted(marks, key=lambda one: one.number)):
            if isinstance(mark, JournalFound):
                spans.append((mark, math.inf))
                continue
            start = min(mark.time, found.time if found else math.inf)
            begun, end = spans.pop() if spans else (JournalFound(time=start), math.inf)
            spans.append((begun, min(end, mark.time)))
        if not spans or spans[-1][1] < math.inf:
            start = found.time if found and not spans else self._journal.read(Tables.newest)
            sealed = bool(found and found.sealed)
            begun = JournalFound(time=start, run=own.run, seed=own.seed, sealed=sealed)
            spans.append((begun, math.inf))
            log.add(begun)
        return spans

    # Reading

    def listen(self) -> None:
        for moment, entry in self._newly_heard():
            self._hear(moment, entry)

    def since(self, clock: int) -> list[Entry]:
        return [entry for came, entry in self._notes.values() if came > clock]

    def select(self, *queries: Query) -> list[Entry]:
        """At least each query's `limit` best, in no order."""
        self.listen()
        gone = sum(entry.removed for _, entry in self._notes.values())
        wider = [replace(query, limit=query.limit and query.limit + gone) for query in queries]
        found = self._beneath_notes(self._journal.read(_select, wider))
        return [entry for entry in found if any(fits(entry, query) for query in queries)]

    def get(self, ids: Iterable[str]) -> dict[str, Entry]:
        ids = set(ids)
        found = self._journal.read(Tables.get, ids, self.scope.as_of).values()
        return {entry.id: entry for entry in self._beneath_notes(found) if entry.id in ids}

    def find(self, keys: Sequence[str]) -> Entry | None:
        old = self._journal.read(Tables.find, keys, self.scope.as_of)
        return best_match(self._beneath_notes([old] if old else []), keys)

    def evidence(self, entries: Sequence[Entry]) -> list[list[Evidence]]:
        found = self._journal.read(Tables.evidence, entries)
        for entry, given in zip(entries, found, strict=True):
            own = (one for key in entry.lessons for one in self._evidence.get(key, {}).values())
            given[:] = {*filter(self.sight.sees, given), *(o for o in own if o.is_about(entry))}
        return found

    def handed(self, entries: list[Entry]) -> list[Entry]:
        """Records whether a player was ever given what earlier runs or people wrote."""
        if any(entry.run != self._own.run for entry in entries):
            self._log.set_fact(JOURNAL_READ, True)
        return entries

    # Writing

    def add_evidence(self, by_key: Sequence[tuple[str, Evidence]]) -> None:
        for key, one in by_key:
            given, who = self._evidence.setdefault(key, {}), (one.play, one.author, one.claim)
            if not (one.claim and who in given and given[who].status == "refuted"):
                given[who] = one

    def save(self, verb: str, entries: Sequence[Entry], by: Evidence) -> None:
        for entry in entries:
            if self._publishes:
                self._journal.change(Tables.add_note, entry, by)
            fields, counted = entry.model_dump(mode="json"), None if entry.removed else by
            noted = Noted(entry=fields, author=by.author, published=self._publishes, by=counted)
            self._log.add(noted)
            self._keep(time.time(), noted)

    # Notes

    def _heard(
        self, run: str, seed: int, after: float, until: float
    ) -> tuple[float, list[tuple[float, Entry]]]:
        return self._journal.read(Tables.heard, run, seed, self.scope.games, after, until)

    def _newly_heard(self) -> list[tuple[float, Entry]]:
        if self._heard_until == math.inf:
            return []
        until, heard = self._heard(self._own.run, self._own.seed, self._heard_until, math.inf)
        self._heard_until = max(self._heard_until, until)
        return heard

    def _hear(self, moment: float, entry: Entry) -> None:
        """A fresh play hears only a person, and only on what it wrote."""
        if not self._fresh or (entry.decided and entry.id in self._notes):
            self._note(moment, entry)

    def _keep(self, moment: float, noted: Noted) -> None:
        entry = entry_from(noted.entry)
        if noted.author != GATE:
            self.written[entry.id] = entry
        if noted.by and entry.lessons:
            self.add_evidence([(entry.lessons[0], noted.by)])
        if not noted.published or moment > self.scope.as_of:
            self._note(moment, entry)

    def _note(self, moment: float, entry: Entry) -> None:
        came, old = self._notes.get(entry.id, (0, None))
        if old is None or old.content != entry.content:
            came = self.clock = max(self.clock + 1, int(moment * 1e6))
        self._notes[entry.id] = came, entry

    def _beneath_notes(self, found: Iterable[Entry]) -> list[Entry]:
        unnoted = {entry.id: entry for entry in found if entry.id not in self._notes}
        return [*unnoted.values(), *self.since(0)]


def fits(entry: Entry, query: Query) -> bool:
    return (
        not entry.removed
        and (entry.game or "") in query.games
        and entry.disguise == query.disguise
        and query.kind in (None, entry.kind)
        and bool(entry.claim or not query.claimed)
        and holds_words(entry, query.search)
    )


def _select(tables: Tables, queries: Iterable[Query]) -> list[Entry]:
    return [entry for query in queries for entry in tables.select(query)]
