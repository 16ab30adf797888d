"""How a person changes the journal. Each function is one transaction, and one change to undo."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from arcloom.arena.errors import UserError
from arcloom.journal.entries import PERSON, Entry, Evidence, Filter, digest, now
from arcloom.journal.lessons import weighed
from arcloom.journal.tables import Revision, Tables

# What an earlier revision brings back: its words, and whose they are.
_WORDS = ("text", "status", "game", "disguise", "kind", "data", "claim", "removed")
_SIGNATURE = ("author", "decided", "lessons", "run", "play", "seed", "step")
_BY_A_PERSON = "play IS NULL AND verb <> 'migrated'"


@dataclass(frozen=True, slots=True)
class Changed:
    """`number` is what `undo` takes, or None if all was so already."""

    number: int | None
    entries: Sequence[Entry]


@dataclass(frozen=True, slots=True)
class Exported:
    entry: Entry
    evidence: Sequence[Evidence] = ()


@dataclass(frozen=True, slots=True)
class Summary:
    """A change, by its first revision."""

    first: Revision
    size: int
    undone: bool


def matching(tables: Tables, wanted: Filter) -> list[Entry]:
    """Oldest first."""
    found = [entry for entry in tables.everything() if wanted.admits(entry)]
    if wanted.run:
        by_key = tables.runs_by_key()
        found = [entry for entry in found if wanted.run in runs_behind(entry, by_key)]
    return sorted(found, key=lambda entry: (entry.created, entry.id))


def runs_behind(entry: Entry, runs_by_key: Mapping[str, set[str]]) -> set[str]:
    cited = {entry.run} if entry.run else set()
    return cited.union(*(runs_by_key.get(key, ()) for key in entry.lessons))


def named(tables: Tables, ids: Sequence[str], removed_too: bool = False) -> list[Entry]:
    """Each of `ids` may be an entry's `as_read`."""
    given = {one.partition("@")[0]: one for one in (id_.strip(" []").lower() for id_ in ids)}
    found = tables.get(given)
    for id_, read in given.items():
        if id_ not in found:
            raise UserError(f"The journal has no entry {id_!r}. See `arcloom journal list`.")
        if found[id_].removed and not removed_too:
            raise UserError(f"{id_} was removed. `arcloom journal restore {id_}` brings it back.")
        if read not in (id_, found[id_].as_read):
            raise _stale(found[id_], "you read it")
    return [found[id_] for id_ in given]


def take_in(tables: Tables, given: Sequence[Exported], verb: str) -> Changed:
    """Add entries, each in place of the one with its id. Those that are there already stay."""
    entries: dict[str, Entry] = {}
    evidence: list[tuple[str, Evidence]] = []
    there = tables.get(one.entry.id for one in given)
    for one in given:
        entry = _keyed(one.entry)
        taken = entries.get(entry.id) or (there.get(entry.id) if verb == "migrated" else None)
        if taken and taken != entry:  # Version 1 could give one id to two entries.
            entry = entry.changed(id=digest(entry.id, entry.game, entry.text)[:8])
        evidence += [(entry.lessons[0], found) for found in one.evidence or _cited(entry)]
        entries[entry.id] = entry
    tables.add_evidence(evidence)
    there = tables.get(entries)
    kept = [_in_place_of(entry, there.get(entry.id)) for entry in entries.values()]
    return _save(tables, verb, kept)


def edit(tables: Tables, ids: Sequence[str], changes: dict[str, Any]) -> Changed:
    """The entry keeps its keys, so that an agent who learns the old lesson again finds it."""
    edited = [
        entry.changed(**changes, author=PERSON, decided=now()) for entry in named(tables, ids)
    ]
    return _save(tables, "edited", [_with_keys(entry, entry.key()) for entry in edited])


def remove(tables: Tables, ids: Sequence[str]) -> Changed:
    gone = [entry.changed(removed=True, decided=now()) for entry in named(tables, ids)]
    return _save(tables, "removed", gone)


def restore(tables: Tables, id_: str, change: int | None) -> Changed:
    """As that change left it, or else as it was before it was removed."""
    (entry,) = named(tables, [id_], removed_too=True)
    if change is None and not entry.removed:
        return Changed(None, [entry])
    earlier = [
        revision.entry
        for revision in tables.revisions("id = ?", entry.id)
        if revision.change == change or (change is None and not revision.entry.removed)
    ]
    if not earlier and change is not None:
        raise UserError(f"Change {change} didn't touch {entry.id}. See `arcloom journal show`.")
    old = earlier[-1] if earlier else entry
    back = entry.changed(**_fields(old, _WORDS + _SIGNATURE)).changed(removed=False, decided=now())
    return _save(tables, "restored", [_with_keys(back, *entry.lessons)])


def last_change(tables: Tables) -> int:
    """A person's newest that still stands, so that one undo after another walks back."""
    undone = _undone(tables)
    sql = f"SELECT change FROM journal_revisions WHERE number = change AND {_BY_A_PERSON}"
    changes = {change for (change,) in tables.run(f"{sql} AND undoes IS NULL")} - undone
    if not changes:
        raise UserError("You have no change to undo. `arcloom journal log` lists the agents'.")
    return int(max(changes))


def undo(tables: Tables, change: int) -> Changed:
    """Put back the fields that the change altered, unless one has been changed again."""
    revisions = tables.revisions("change = ?", change) if 0 < change <= tables.head() else []
    if not revisions:
        raise UserError(f"There is no change {change}. See `arcloom journal log`.")
    if change in _undone(tables):
        return Changed(None, [])
    earlier = tables.earlier(change)
    current = tables.get(revision.entry.id for revision in revisions)
    back = [_reverted(one, earlier.get(one.entry.id), current[one.entry.id]) for one in revisions]
    back = weighed(tables, back)
    return Changed(tables.save("undone", back, undoes=change), back)


def history(tables: Tables, id_: str) -> list[Revision]:
    """Oldest first, without the revisions that only counted evidence."""
    (entry,) = named(tables, [id_], removed_too=True)
    return tables.revisions("id = ? AND quiet = 0", entry.id)


def recent_changes(tables: Tables, count: int) -> list[Summary]:
    """Newest first."""
    sizes = dict(
        tables.run(
            "SELECT change, count(*) FROM journal_revisions WHERE quiet = 0"
            " GROUP BY change ORDER BY change DESC LIMIT ?",
            count,
        )
    )
    undone = _undone(tables)
    return [
        Summary(tables.revisions("number = ?", change)[0], size, change in undone)
        for change, size in sizes.items()
    ]


def _undone(tables: Tables) -> set[int]:
    """An undo that was itself undone doesn't count."""
    undone: set[int] = set()
    sql = "SELECT DISTINCT change, undoes FROM journal_revisions WHERE undoes IS NOT NULL"
    for change, undoes in sorted(tables.run(sql), reverse=True):
        if change not in undone:
            undone.add(undoes)
    return undone


def _reverted(revision: Revision, before: Entry | None, current: Entry) -> Entry:
    """To undo an agent is to have one's say. To undo oneself is to take it back."""
    after, own = revision.entry, revision.play is None and revision.verb != "migrated"
    if _is_overtaken(before, after, current):
        raise _stale(current, f"change {revision.change}", " Undo the later change first.")
    if before is None:
        return current.changed(removed=True, decided=now(), lessons=() if own else current.lessons)
    names = _WORDS + (_SIGNATURE if current.decided == after.decided else ())
    altered = [name for name in names if getattr(before, name) != getattr(after, name)]
    back = current.changed(**_fields(before, altered))
    if own and current.decided == after.decided:
        return back
    return _with_keys(back.changed(decided=now()), *current.lessons, *before.lessons)


def _is_overtaken(before: Entry | None, after: Entry, current: Entry) -> bool:
    """A status that only evidence has moved is nobody's work."""
    later = {name for name in _WORDS if getattr(current, name) != getattr(after, name)}
    if before is None:
        return bool(later) and not current.removed and current.decided != after.decided
    return any(
        getattr(before, name) not in (getattr(after, name), getattr(current, name))
        for name in (later if current.decided else later - {"status"})
    )


def _stale(entry: Entry, since: str, advice: str = "") -> UserError:
    state = f"{entry.game or 'shared'}, {'removed' if entry.removed else entry.status}"
    claim = f" Its claim is {entry.claim}." if entry.claim else ""
    return UserError(
        f"{entry.id} has changed since {since}, so nothing was done. "
        f'It is now ({state}): "{" ".join(entry.text.split())}"{claim}{advice}'
    )


def _save(tables: Tables, verb: str, entries: Sequence[Entry]) -> Changed:
    entries = weighed(tables, entries)
    return Changed(tables.save(verb, entries), entries)


def _fields(entry: Entry, names: Sequence[str]) -> dict[str, Any]:
    return {name: getattr(entry, name) for name in names}


def _with_keys(entry: Entry, *more: str) -> Entry:
    return entry.model_copy(update={"lessons": tuple(dict.fromkeys((*entry.lessons, *more)))})


def _keyed(entry: Entry) -> Entry:
    """In version 1, the id of a named lesson was its key."""
    decided = entry.decided or (entry.created if entry.author == PERSON else None)
    keys = entry.lessons or (entry.key(), entry.id)
    return entry.model_copy(update={"decided": decided, "lessons": keys})


def _cited(entry: Entry) -> list[Evidence]:
    """Once a person has edited an entry, its status is no longer what the play found."""
    if not entry.run or not entry.play:
        return []
    status = "assumed" if entry.author == PERSON else entry.status
    source = (entry.run, entry.play, entry.seed, entry.step)
    return [Evidence(*source, entry.author, status, entry.created.timestamp())]


def _in_place_of(entry: Entry, old: Entry | None) -> Entry:
    """Other words on the very same evidence were edited in the file, and so are a person's."""
    if old is None:
        return entry
    if _fields(old, _WORDS) == _fields(entry, _WORDS):
        return old
    basis = ("run", "play", "step", "supports", "contradictions")
    by_hand = not old.removed and _fields(old, basis) == _fields(entry, basis)
    return entry.changed(decided=now()) if by_hand else entry
