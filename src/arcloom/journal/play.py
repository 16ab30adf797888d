"""The journal as one play reads and writes it.

Most plays share the journal as it stands. One that is fresh, forked or kept from writing sees a
part of it or none, beneath its own notes, which its log keeps.
"""

import hashlib
import time
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from arcloom.journal import lessons
from arcloom.journal.entries import (
    GATE,
    OBSERVATION,
    Belief,
    Entry,
    Evidence,
    Traits,
    entry_from,
    holds_words,
)
from arcloom.journal.events import JournalFrozen, Noted
from arcloom.journal.journal import Journal
from arcloom.journal.stores import Mode
from arcloom.journal.tables import Query, Tables
from arcloom.log.game_log import GameLog
from arcloom.vision.percept import Percept

# A status bar shows itself by ticking, so until this step a game may have one unseen.
BARS_KNOWN_AT = 10


class GameJournal:
    """`context.journal`. `game` is the game's id. Entries pass only between equal disguises."""

    def __init__(
        self,
        journal: Journal,
        game: str,
        run: str,
        play: str,
        seed: int,
        *,
        fresh: bool,
        log: GameLog | None = None,
        mode: Mode = "write",
        disguise: str = "",
    ) -> None:
        self.whole = journal
        self.play = f"{run}/{play}"
        self.percept: Percept | None = None
        """The newest, which tells what this game is like."""
        self.edition = 0
        """It grows whenever this play writes an entry that has a claim."""
        parts = game.lower().split("-")
        # A person may call the game `my-game-v1` either `my`, as arcloom does, or `my-game`.
        self._games = tuple("-".join(parts[: n + 1]) for n in range(len(parts)))
        self._source: dict[str, Any] = {"run": run, "play": play, "seed": seed}
        self._log = log
        self._publishes = mode == "write"
        self._fresh = fresh or mode == "off"
        frozen = [logged.event.time for logged in log.events(JournalFrozen)] if log else []
        as_of = min(frozen, default=None)
        own = (run, play) if self._fresh else None
        self._query = Query((*self._games, ""), disguise, as_of, own)
        self._apart = self._fresh or as_of is not None or not self._publishes
        self._written: dict[str, Entry] = {}
        self._notes: dict[str, tuple[float, Entry]] = {}
        self._judged: list[Entry] = []
        for logged in log.events(Noted) if log else ():
            self._keep(logged.event, logged.time)

    # Reading

    @property
    def readable(self) -> bool:
        """Whether it can hold anything that this play didn't write."""
        return not self._fresh

    def entries(self, kind: str = OBSERVATION) -> list[Entry]:
        """All of this game's and the shared ones, oldest first. `best` costs less."""
        found = self._select(replace(self._query, kind=kind))
        return sorted(found, key=lambda entry: (entry.created, entry.id))

    def best(self, count: int, search: str = "", *, claimed: bool = False) -> list[Entry]:
        """The observations with the most weight: this game's, and then the shared ones."""
        query = replace(self._query, search=search, claimed=claimed, limit=count)
        found = self._select(*(replace(query, games=(game,)) for game in query.games))
        return sorted(found, key=lambda e: (bool(e.game), e.weight, e.created), reverse=True)[
            :count
        ]

    def shortlist(self, own: int, shared: int) -> list[Entry]:
        """This game's best, and the best shared ones: of all, and of games like it in each way."""
        query, traits = replace(self._query, games=("",), limit=shared), self.traits
        queries = [query, *(replace(query, games=(game,), limit=own) for game in self._games)]
        if traits:
            queries += [replace(query, actions=traits.actions), replace(query, grid=traits.grid)]
        return self._select(*queries)

    def get(self, ids: Iterable[str]) -> dict[str, Entry]:
        """Those of them that this play can read."""
        ids = set(ids)
        if self._fresh:
            found = self._select(replace(self._query, kind=None))
        else:
            found = self._beneath_notes(
                self.whole.read(Tables.get, ids, self._query.as_of).values()
            )
        return {entry.id: entry for entry in found if entry.id in ids and self.reaches(entry)}

    def news(self, after: int | None) -> tuple[int, list[Entry]]:
        """The newest revision, and what changed since `after`, even if it has gone out of reach."""
        head, changed = self.whole.read(_news, after, self._query)
        if self._fresh:
            changed = [entry for entry in changed if entry.id in self._notes]
        judged, self._judged = self._judged, []
        return head, [*(entry for entry in changed if not self._is_noted_over(entry)), *judged]

    def reaches(self, entry: Entry) -> bool:
        return _fits(entry, replace(self._query, kind=None))

    def is_own(self, entry: Entry) -> bool:
        """Whether it says just what this play last wrote in it."""
        own = self._written.get(entry.id)
        return own is not None and own.content == entry.content

    def has_written(self, id_: str) -> bool:
        return id_ in self._written

    def count_earlier(self) -> int:
        """How many entries from elsewhere this play can read."""
        if self._fresh:
            return 0
        query = replace(self._query, kind=None)
        own = replace(query, written_in=(self._source["run"], self._source["play"]))
        return self.whole.read(Tables.count, query) - self.whole.read(Tables.count, own)

    @property
    def traits(self) -> Traits | None:
        if (seen := self.percept) is None:
            return None
        bars = bool(seen.bar_cells) if seen.bar_cells or seen.step.index >= BARS_KNOWN_AT else None
        actions = tuple(sorted(seen.step.observation.available))
        return Traits(actions=actions, bars=bars, grid=seen.grid.pitch if seen.grid else 0)

    # Writing

    def write(
        self,
        text: str,
        *,
        author: str,
        step: int,
        status: Belief = "assumed",
        shared: bool = False,
        key: str | None = None,
        kind: str = OBSERVATION,
        data: dict[str, Any] | None = None,
        claim: str = "",
    ) -> Entry:
        """Add an entry, or evidence to the one with this text, or else with this `key`.

        Returns the entry as it then stands, which is as a person left it, if one has touched it.
        """
        game = None if shared else self._games[0]
        fields = {"game": game, "kind": kind, "data": data or {}, "claim": claim}
        draft, evidence = self._draft(text, author, step, status, fields)
        if key is not None:
            named = [draft.key(key)]
            if not draft.disguise:  # As version 1 named it.
                named.append(hashlib.sha256(f"{game}/{kind}/{key}".encode()).hexdigest()[:8])
            draft = draft.changed(lessons=named)
        entry = draft
        if self._publishes:
            entry = self.whole.change(lessons.write, draft, evidence, self._apart)
        if self._apart:
            old = self._find(draft.lessons)
            if old is None:
                entry = draft.changed(id=entry.id)
            elif not (entry := old).decided:
                entry = lessons.reworded(old, draft).changed(status=draft.status)
        return self._note(entry, evidence)

    def revise(
        self, old: Entry, text: str, *, author: str, step: int, status: Belief, claim: str = ""
    ) -> Entry:
        """If a person has decided on the entry meanwhile, the new words become another."""
        fields = {"game": old.game, "kind": old.kind, "claim": claim}
        draft, evidence = self._draft(text, author, step, status, fields)
        entry = draft.changed(id=old.id)
        if self._publishes:
            entry = self.whole.change(lessons.rewrite, old.id, draft, evidence, self._apart)
        if entry.id != old.id:
            self._note(old.changed(removed=True), evidence)
        return self._note(draft.changed(id=entry.id) if self._apart else entry, evidence)

    def remove(self, old: Entry, *, author: str, step: int) -> None:
        evidence = self._evidence(author, step, "refuted")
        if self._publishes:
            self.whole.change(lessons.remove, old.id, evidence, self._apart)
        self._note(old.changed(removed=True), evidence)

    def testify(self, entry: Entry, *, holds: bool, author: str, step: int, note: str = "") -> None:
        """Support or contradict an entry, whoever wrote it."""
        status: Belief = "verified" if holds else "refuted"
        claim = entry.claim if author == GATE else ""
        evidence = replace(self._evidence(author, step, status), note=note, claim=claim)
        if self._publishes:
            self.whole.change(lessons.testify, entry, evidence)
        if self._apart and not entry.decided and entry.status not in (status, "refuted"):
            self._judged.append(self._note(entry.changed(status=status), evidence))

    def _draft(
        self, text: str, author: str, step: int, status: Belief, fields: dict[str, Any]
    ) -> tuple[Entry, Evidence]:
        fields |= {"text": text, "author": author, "step": step, "status": status, **self._source}
        draft = entry_from(fields | {"disguise": self._query.disguise, "traits": self.traits})
        # Nothing has been played at step 0, so nothing has been shown.
        status = "assumed" if draft.status == "verified" and not step else draft.status
        draft = draft.model_copy(update={"lessons": (draft.key(),), "status": status})
        return draft, self._evidence(author, step, status)

    def _evidence(self, author: str, step: int, status: Belief) -> Evidence:
        return Evidence(**self._source, step=step, author=author, status=status, time=time.time())

    # The play's own notes

    def _note(self, entry: Entry, by: Evidence) -> Entry:
        fields = entry.model_dump(mode="json")
        noted = Noted(entry=fields, author=by.author, published=self._publishes)
        if self._log:
            self._log.add(noted)
        self._keep(noted, time.time())
        self.edition += bool(entry.claim)
        return entry

    def _keep(self, noted: Noted, moment: float) -> None:
        entry, as_of = entry_from(noted.entry), self._query.as_of
        if noted.author != GATE:
            self._written[entry.id] = entry
        if self._fresh or not noted.published or (as_of is not None and moment > as_of):
            self._notes[entry.id] = moment, entry

    def _is_noted_over(self, entry: Entry) -> bool:
        """A note hides the journal's entry, unless a person has decided on that since."""
        if entry.id not in self._notes:
            return False
        return not entry.decided or entry.decided.timestamp() <= self._notes[entry.id][0]

    def _beneath_notes(self, found: Iterable[Entry]) -> list[Entry]:
        entries = {entry.id: entry for entry in found}
        if self._notes:
            entries |= {id_: entry for id_, (_, entry) in self._notes.items()}
            shared = self.whole.read(Tables.get, list(self._notes), self._query.as_of)
            entries |= {id_: e for id_, e in shared.items() if not self._is_noted_over(e)}
        return list(entries.values())

    def _select(self, *queries: Query) -> list[Entry]:
        found = self.whole.read(_select, queries)
        if own := self._query.written_in:  # A play that version 1 began has no notes of these.
            found = [entry for entry in found if (entry.run, entry.play) == own]
        found = self._beneath_notes(found)
        return [entry for entry in found if any(_fits(entry, query) for query in queries)]

    def _find(self, keys: tuple[str, ...]) -> Entry | None:
        old = None if self._fresh else self.whole.read(Tables.find, keys, self._query.as_of)
        entries = self._beneath_notes([old] if old else [])
        found = [entry for entry in entries if set(keys) & set(entry.lessons)]
        return min(found, key=lambda entry: entry.removed, default=None)


def _fits(entry: Entry, query: Query) -> bool:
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


def _news(tables: Tables, after: int | None, query: Query) -> tuple[int, list[Entry]]:
    head = tables.head()
    if after is None or after == head:
        return head, []
    return head, tables.changed(after, query.games, query.as_of)
