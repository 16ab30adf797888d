"""Routes for the journal."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query
from pydantic import BaseModel

from arcloom.arena.errors import UserError
from arcloom.journal.curation import Changed, recent_changes, runs_behind
from arcloom.journal.entries import SHARED, Entry, Filter, entry_from, filter_from
from arcloom.journal.journal import Journal
from arcloom.journal.stores import open_journal
from arcloom.journal.tables import Revision, Tables
from arcloom.records.readers import readers_of
from arcloom.runtime.evidence import read_rule
from arcloom.workbench.library import TheLibrary
from arcloom.workbench.replies import Json

# Enough of a payload to see what it is. `arcloom journal export` has all of it.
MAX_DATA_SHOWN = 4_000
CHANGES_SHOWN = 50

type Everything = tuple[list[Entry], dict[str, set[str]]]

router = APIRouter(prefix="/journal")
_kept: tuple[list[Revision], Everything] | None = None


class Draft(BaseModel, extra="forbid"):
    """What a person may set. An empty `game`, or `*`, shares the entry with all games."""

    text: str
    game: str = ""
    status: str = "assumed"
    claim: str = ""

    def fields(self) -> dict[str, str]:
        """A draft that names no claim leaves the entry's as it is."""
        claim = {"claim": self.claim.strip() and read_rule(self.claim).text}
        return self.model_dump(exclude={"claim"}) | (
            claim if "claim" in self.model_fields_set else {}
        )


class Listing(BaseModel):
    """The page's filters. `only` is `disputed` or `removed`."""

    q: str = ""
    game: str = ""
    status: str = ""
    author: str = ""
    run: str = ""
    only: str = ""
    limit: int | None = None
    known: int | None = None
    """The `revision` of the last answer. While it stands, nothing else is sent."""

    def filter(self, **lifted: str) -> Filter:
        chosen = self.model_copy(update=lifted)
        return filter_from(
            **chosen.model_dump(include={"game", "status", "author", "run"}),
            search=chosen.q,
            disputed=chosen.only == "disputed",
            removed=chosen.only == "removed",
        )


class Bulk(BaseModel, extra="forbid"):
    """`ids` are removed, unless it gives something to set."""

    ids: list[str]
    status: str | None = None
    game: str | None = None


def _open(library: TheLibrary) -> Iterator[Journal]:
    with open_journal(library.settings.journal_location) as journal:
        yield journal


TheJournal = Annotated[Journal, Depends(_open)]


@router.get("")
def list_entries(
    journal: TheJournal, library: TheLibrary, asked: Annotated[Listing, Query()]
) -> Json:
    """Newest first. `runs` are those that an entry can be followed to."""
    revision = journal.read(Tables.head)
    if revision == asked.known:
        return Json({"revision": revision})
    everything, runs = _everything(journal, revision)

    def matching(**lifted: str) -> list[Entry]:
        wanted = asked.filter(**lifted)
        return [e for e in everything if wanted.admits(e) and wanted.run in ("", *runs[e.id])]

    found = matching()
    # For each filter, its values and how many entries each would leave.
    facets = {
        "only": {only: len(matching(only=only)) for only in ("disputed", "removed")},
        "game": Counter(entry.game or SHARED for entry in matching(game="")),
        "status": Counter(entry.status for entry in matching(status="")),
        "author": Counter(entry.author for entry in matching(author="")),
        "run": Counter(run for entry in matching(run="") for run in runs[entry.id]),
    }
    return Json(
        {
            "revision": revision,
            "entries": list(map(_shown, found[: asked.limit])),
            "ids": [entry.as_read for entry in found],
            "total": sum(not entry.removed for entry in everything),
            "facets": facets,
            "runs": list(library.folders()),
        }
    )


@router.get("/changes")
def changes(journal: TheJournal) -> Json:
    recent = journal.read(recent_changes, CHANGES_SHOWN)
    return Json([_revision(one.first) | {"size": one.size, "undone": one.undone} for one in recent])


@router.get("/{id}")
def details(journal: TheJournal, library: TheLibrary, id: str) -> Json:
    entry = journal.get(id, removed_too=True)
    return Json(
        {
            "entry": _shown(entry),
            "evidence": list(map(asdict, journal.evidence(entry))),
            "history": list(map(_revision, journal.history(id))),
            "readers": list(map(asdict, readers_of(entry.id, library.folders().values()))),
        }
    )


@router.post("")
def add(journal: TheJournal, draft: Draft) -> Json:
    return Json(_shown(journal.put(entry_from(draft.fields()))))


@router.put("/{id}")
def edit(journal: TheJournal, id: str, draft: Draft) -> Json:
    return _one(journal.edit([id], **draft.fields()))


@router.delete("/{id}")
def remove(journal: TheJournal, id: str) -> Json:
    return _one(journal.remove([id]))


class Restoring(BaseModel):
    """What `remove` answered will do."""

    id: str
    to: int | None = None


@router.post("/restore")
def restore(journal: TheJournal, asked: Restoring) -> Json:
    return _one(journal.restore(asked.id, asked.to))


@router.post("/bulk")
def change_many(journal: TheJournal, bulk: Bulk) -> Json:
    changes = bulk.model_dump(exclude={"ids"}, exclude_none=True)
    changed = journal.edit(bulk.ids, **changes) if changes else journal.remove(bulk.ids)
    return Json({"change": changed.number})


@router.post("/undo/{change}")
def undo(journal: TheJournal, change: int) -> Json:
    number = journal.undo(change).number
    if number is None:
        raise UserError(f"Change {change} is undone already.")
    return Json({"change": number})


def _everything(journal: Journal, revision: int) -> Everything:
    """Newest first, with the runs behind each. Kept, since each letter of a search asks again."""
    global _kept
    newest, kept = journal.read(Tables.revisions, "number = ?", revision), _kept
    if kept is None or kept[0] != newest:
        entries = sorted(journal.read(Tables.everything), key=lambda e: (e.created, e.id))[::-1]
        by_key = journal.read(Tables.runs_by_key)
        _kept = kept = newest, (entries, {e.id: runs_behind(e, by_key) for e in entries})
    return kept[1]


def _one(changed: Changed) -> Json:
    return Json(_shown(changed.entries[0]) | {"change": changed.number})


def _revision(revision: Revision) -> dict[str, Any]:
    return asdict(revision) | {"entry": _shown(revision.entry)}


def _shown(entry: Entry) -> dict[str, Any]:
    data = json.dumps(entry.data, ensure_ascii=False)[:MAX_DATA_SHOWN] if entry.data else ""
    shown = {"created": entry.created.timestamp(), "data": data, "as_read": entry.as_read}
    return entry.model_dump(exclude={"lessons", "decided"}) | shown
