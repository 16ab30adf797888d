"""The journal as one play reads and writes it.

Each write is made twice: in the play's own view, and in the journal for later runs.
"""

import time
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any

from langgraph.store.base import BaseStore

from arcloom.journal import lessons
from arcloom.journal.entries import GATE, OBSERVATION, Belief, Entry, Evidence, Traits, entry_from
from arcloom.journal.events import Mark
from arcloom.journal.journal import Journal, names_of
from arcloom.journal.lessons import Sight
from arcloom.journal.migration import bring_in_version_1_notes, version_1_keys
from arcloom.journal.stores import Mode, PrivateStore
from arcloom.journal.tables import Query, Tables
from arcloom.journal.view import View, fits
from arcloom.log.game_log import GameLog
from arcloom.vision.percept import Percept

# A status bar shows itself by ticking, so until this step a game may have one unseen.
BARS_KNOWN_AT = 10


class GameJournal:
    """`context.journal`. `game` is the game's id. Entries pass only between equal disguises.

    `found` is the journal as the run found it, or else as this play first does.
    """

    def __init__(
        self,
        journal: Journal,
        game: str,
        run: str,
        play: str,
        seed: int,
        *,
        fresh: bool,
        log: GameLog,
        mode: Mode = "write",
        disguise: str = "",
        found: Mark | None = None,
    ) -> None:
        self.whole = journal
        self.play = f"{run}/{play}"
        self.percept: Percept | None = None
        """The newest, which tells what this game is like."""
        self.edition = 0
        """It grows whenever this play writes an entry that has a claim."""
        self._games = names_of(game)
        self._source: dict[str, Any] = {"run": run, "play": play, "seed": seed}
        self._log, self._sealed = log, bool(found and found.sealed)
        self._publishes = mode == "write" and not self._sealed
        self._fresh = fresh or mode == "off"
        if fresh:
            bring_in_version_1_notes(journal, log, run, play)
        own, scope = Sight(run, seed, play), Query((*self._games, ""), disguise)
        self._view = View(
            journal, scope, own, found, log, fresh=self._fresh, publishes=self._publishes
        )
        self._query = self._view.scope
        # A fork is a what-if, so it doesn't undo what any other play stands behind.
        self._sight = own if self._view.is_fork else self._view.sight

    @cached_property
    def store(self) -> BaseStore:
        """LangGraph's store, for nodes."""
        shared = self.whole.store
        return PrivateStore(shared, self._log) if self._sealed else shared

    # Reading

    @property
    def readable(self) -> bool:
        """Whether it can hold anything that this play didn't write."""
        return not self._fresh

    def entries(self, kind: str = OBSERVATION) -> list[Entry]:
        """All of this game's and the shared ones, oldest first. `best` costs less."""
        found = self._view.handed(self._view.select(replace(self._query, kind=kind)))
        return sorted(found, key=lambda entry: (entry.created, entry.id))

    def best(self, count: int, search: str = "", *, claimed: bool = False) -> list[Entry]:
        """The observations with the most weight: this game's, and then the shared ones."""
        query = replace(self._query, search=search, claimed=claimed, limit=count)
        found = self._view.select(*(replace(query, games=(game,)) for game in query.games))
        found.sort(key=lambda entry: (bool(entry.game), entry.weight, entry.created), reverse=True)
        return found[:count] if claimed else self._view.handed(found[:count])

    def shortlist(self, own: int, shared: int) -> list[Entry]:
        """This game's best, and the best shared ones: of all, and of games like it in each way."""
        query, traits = replace(self._query, games=("",), limit=shared), self.traits
        queries = [query, *(replace(query, games=(game,), limit=own) for game in self._games)]
        if traits:
            queries += [replace(query, actions=traits.actions), replace(query, grid=traits.grid)]
        return self._view.handed(self._view.select(*queries))

    def get(self, ids: Iterable[str]) -> dict[str, Entry]:
        """Those of them that this play can read."""
        self._view.listen()
        found = filter(self.reaches, self._view.get(ids).values())
        return {entry.id: entry for entry in self._view.handed(list(found))}

    def news(self, after: int | None) -> tuple[int, list[Entry]]:
        """What to give as `after` next time, and what changed since, even if out of reach now."""
        self._view.listen()
        return self._view.clock, [] if after is None else self._view.since(after)

    def reaches(self, entry: Entry) -> bool:
        return fits(entry, replace(self._query, kind=None))

    def is_own(self, entry: Entry) -> bool:
        """Whether it says just what this play last wrote in it."""
        own = self._view.written.get(entry.id)
        return own is not None and own.content == entry.content

    def has_written(self, id_: str) -> bool:
        return id_ in self._view.written

    def count_earlier(self) -> int:
        """How many entries from before its run this play can read."""
        return self.whole.read(Tables.count, replace(self._query, kind=None))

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
            draft = draft.changed(lessons=[draft.key(key), *version_1_keys(draft, key)])
        if self._publishes:
            # A named lesson takes the newest words of any seed, or its first would stay for ever.
            sight = self._sight if self._fresh or self._view.is_fork else None
            kept = self.whole.change(lessons.write, draft, evidence, sight)
            draft = draft.changed(id=kept.id)
        return lessons.write(self._view, draft, evidence, None)

    def revise(
        self, old: Entry, text: str, *, author: str, step: int, status: Belief, claim: str = ""
    ) -> Entry:
        """If a person has decided on the entry meanwhile, the new words become another."""
        fields = {"game": old.game, "kind": old.kind, "claim": claim}
        self.edition += bool(old.claim)
        draft, evidence = self._draft(text, author, step, status, fields)
        if self._publishes:
            kept = self.whole.change(lessons.rewrite, old.id, draft, evidence, self._sight)
            if kept.id != old.id:
                lessons.remove(self._view, old.id, evidence, None)
                return lessons.write(self._view, draft.changed(id=kept.id), evidence, None)
        return lessons.rewrite(self._view, old.id, draft, evidence, None)

    def remove(self, old: Entry, *, author: str, step: int) -> None:
        evidence = self._evidence(author, step, "refuted")
        if self._publishes:
            self.whole.change(lessons.remove, old.id, evidence, self._sight)
        lessons.remove(self._view, old.id, evidence, None)
        self.edition += bool(old.claim)

    def testify(self, entry: Entry, *, holds: bool, author: str, step: int, note: str = "") -> None:
        """Support or contradict an entry, whoever wrote it."""
        status: Belief = "verified" if holds else "refuted"
        claim = entry.claim if author == GATE else ""
        evidence = replace(self._evidence(author, step, status), note=note, claim=claim)
        if self._publishes:
            self.whole.change(lessons.testify, entry, evidence)
        lessons.testify(self._view, entry, evidence)

    def _draft(
        self, text: str, author: str, step: int, status: Belief, fields: dict[str, Any]
    ) -> tuple[Entry, Evidence]:
        fields |= {"text": text, "author": author, "step": step, "status": status, **self._source}
        draft = entry_from(fields | {"disguise": self._query.disguise, "traits": self.traits})
        # Nothing has been played at step 0, so nothing has been shown.
        status = "assumed" if draft.status == "verified" and not step else draft.status
        draft = draft.model_copy(update={"lessons": (draft.key(),), "status": status})
        self.edition += bool(draft.claim)
        return draft, self._evidence(author, step, status)

    def _evidence(self, author: str, step: int, status: Belief) -> Evidence:
        """Each write begins here, so that it meets what a person has just decided."""
        self._view.listen()
        return Evidence(**self._source, step=step, author=author, status=status, time=time.time())
