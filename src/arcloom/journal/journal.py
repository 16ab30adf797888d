"""The whole journal: what players learnt, and what people have made of it."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Concatenate, cast

from langgraph.store.base import BaseStore, Op

from arcloom.journal import curation
from arcloom.journal.curation import Changed, Exported
from arcloom.journal.entries import Entry, Evidence, Filter, filter_from
from arcloom.journal.events import Mark
from arcloom.journal.tables import Revision, Tables


@dataclass(frozen=True, slots=True)
class Transaction:
    """An operation for a store's `batch`, by which a worker's calls reach the driver."""

    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    writes: bool


class Journal:
    """The methods are a person's. A play goes through `GameJournal`.

    Where one takes an id, an entry's `as_read` makes it refuse if that has changed since.
    """

    def __init__(self, store: BaseStore) -> None:
        self.store = store
        """Nodes get this as LangGraph's store. The journal uses none of its namespaces."""

    def read[**P, T](
        self, function: Callable[Concatenate[Tables, P], T], *arguments: P.args, **_: P.kwargs
    ) -> T:
        return cast(T, self.store.batch([cast(Op, Transaction(function, arguments, False))])[0])

    def change[**P, T](
        self, function: Callable[Concatenate[Tables, P], T], *arguments: P.args, **_: P.kwargs
    ) -> T:
        """All of it happens or none, and no other process writes meanwhile."""
        return cast(T, self.store.batch([cast(Op, Transaction(function, arguments, True))])[0])

    def mark(self, games: Iterable[str], *, sealed: bool = False) -> Mark:
        names = {name for game in games for name in names_of(game)}
        moment, fingerprint = self.read(_marked, {*names, ""})
        return Mark(time=moment, fingerprint=fingerprint, sealed=sealed)

    def entries(self, game: str | None = None, search: str = "") -> list[Entry]:
        """Oldest first: all, or one game's and the shared ones; those with every word searched."""
        return self.matching(filter_from(game=game, shared=bool(game), search=search))

    def matching(self, wanted: Filter) -> list[Entry]:
        return self.read(curation.matching, wanted)

    def get(self, id_: str, *, removed_too: bool = False) -> Entry:
        return self.read(curation.named, [id_], removed_too)[0]

    def history(self, id_: str) -> list[Revision]:
        return self.read(curation.history, id_)

    def evidence(self, entry: Entry) -> list[Evidence]:
        return self.read(Tables.evidence, [entry])[0]

    def put(self, entry: Entry) -> Entry:
        return self.change(curation.take_in, [Exported(entry)], "added").entries[0]

    def edit(self, ids: Sequence[str], **changes: Any) -> Changed:
        return self.change(curation.edit, ids, changes)

    def remove(self, ids: Sequence[str]) -> Changed:
        return self.change(curation.remove, ids)

    def restore(self, id_: str, change: int | None = None) -> Changed:
        return self.change(curation.restore, id_, change)

    def undo(self, change: int) -> Changed:
        return self.change(curation.undo, change)


def names_of(game_id: str) -> tuple[str, ...]:
    """A person may call the game `my-game-v1` either `my`, as arcloom does, or `my-game`."""
    parts = game_id.lower().split("-")
    return tuple("-".join(parts[: n + 1]) for n in range(len(parts)))


def _marked(tables: Tables, games: set[str]) -> tuple[float, str]:
    moment = tables.newest()
    rows = tables.run(
        "SELECT game, entry FROM journal_revisions"
        " WHERE time <= ? AND (until IS NULL OR until > ?) AND removed = 0",
        *(moment, moment),
    )
    entries = "".join(sorted(entry for game, entry in rows if game in games))
    return moment, entries and hashlib.sha256(entries.encode()).hexdigest()[:8]
