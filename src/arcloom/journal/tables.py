"""The journal's tables, in SQL that both SQLite and PostgreSQL take.

Nothing is overwritten: each change to an entry adds a revision, which is current until the next.
The tables lie beside those of LangGraph's store, which is left to nodes.
"""

import json
import re
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import astuple, dataclass
from itertools import batched
from typing import Any

from arcloom.journal.entries import OBSERVATION, PERSON, Entry, Evidence

FORMAT_VERSION = 3
# Well under either database's limit on a statement's parameters.
AT_ONCE = 500
# The least time between two changes, in seconds: a few of a float's steps.
TICK = 1e-5
_LIVE = "until IS NULL AND removed = 0"
_RANKED = "weight DESC, number DESC"
_SCOPE = "journal_revisions (game, disguise, kind"

_VERSION_2 = (
    """CREATE TABLE journal_revisions (
        number BIGINT PRIMARY KEY, change BIGINT NOT NULL, undoes BIGINT, verb TEXT NOT NULL,
        time DOUBLE PRECISION NOT NULL, until DOUBLE PRECISION,
        actor TEXT NOT NULL, run TEXT, play TEXT, step BIGINT,
        quiet INTEGER NOT NULL, -- 1 if it only added evidence
        entry TEXT NOT NULL, -- JSON, of which the columns from here on are copies for searches
        id TEXT NOT NULL, game TEXT NOT NULL, disguise TEXT NOT NULL, kind TEXT NOT NULL,
        removed INTEGER NOT NULL, claimed INTEGER NOT NULL, weight DOUBLE PRECISION NOT NULL,
        actions TEXT, grid BIGINT, words TEXT NOT NULL
    )""",
    "CREATE UNIQUE INDEX journal_current ON journal_revisions (id) WHERE until IS NULL",
    "CREATE INDEX journal_history ON journal_revisions (id, number)",
    "CREATE INDEX journal_changes ON journal_revisions (change)",
    f"CREATE INDEX journal_best ON {_SCOPE}, {_RANKED}) WHERE {_LIVE}",
    f"CREATE INDEX journal_claims ON {_SCOPE}, claimed, {_RANKED}) WHERE {_LIVE}",
    f"CREATE INDEX journal_by_actions ON {_SCOPE}, actions, {_RANKED}) WHERE {_LIVE}",
    f"CREATE INDEX journal_by_grid ON {_SCOPE}, grid, {_RANKED}) WHERE {_LIVE}",
    "CREATE TABLE journal_keys (key TEXT NOT NULL, id TEXT NOT NULL, PRIMARY KEY (key, id))",
    """CREATE TABLE journal_evidence (
        key TEXT NOT NULL, run TEXT NOT NULL, play TEXT NOT NULL, seed BIGINT, step BIGINT,
        author TEXT NOT NULL, status TEXT NOT NULL, time DOUBLE PRECISION NOT NULL,
        note TEXT NOT NULL, claim TEXT NOT NULL, PRIMARY KEY (key, run, play, author, claim)
    )""",
    "CREATE INDEX journal_evidence_by_run ON journal_evidence (run, play)",
)
_VERSION_3 = (
    """CREATE TABLE journal_notes ( -- Each entry as the seed that touched it then saw it
        time DOUBLE PRECISION PRIMARY KEY, run TEXT NOT NULL, seed BIGINT NOT NULL,
        game TEXT NOT NULL, entry TEXT NOT NULL
    )""",
    "CREATE INDEX journal_times ON journal_revisions (time)",
    "CREATE INDEX journal_replaced ON journal_revisions (until) WHERE until IS NOT NULL",
)
# What each version adds.
SCHEMA = {2: _VERSION_2, 3: _VERSION_3}
# Models write both, and a database's text holds neither.
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


@dataclass(frozen=True, slots=True)
class Query:
    """The entries that a play may read, best first. The game "" stands for the shared ones."""

    games: tuple[str, ...]
    disguise: str
    as_of: float = 0
    kind: str | None = OBSERVATION
    search: str = ""
    claimed: bool = False
    actions: tuple[int, ...] | None = None
    grid: int | None = None
    limit: int | None = None


@dataclass(frozen=True, slots=True)
class Revision:
    """An entry as one change left it. A person's change has no `run`, `play` or `step`."""

    entry: Entry
    number: int
    change: int
    undoes: int | None
    verb: str
    time: float
    actor: str
    run: str | None
    play: str | None
    step: int | None


class Tables:
    """For the length of one transaction. `mark` is the driver's sign for a parameter."""

    def __init__(self, cursor: Any, mark: str = "?") -> None:
        self._cursor = cursor
        self._mark = mark

    def run(self, sql: str, *values: object) -> list[tuple[Any, ...]]:
        self._cursor.execute(sql.replace("?", self._mark), _storable(values))
        return self._cursor.fetchall() if self._cursor.description else []

    def run_each(self, sql: str, rows: Sequence[Sequence[object]]) -> None:
        if rows:
            self._cursor.executemany(sql.replace("?", self._mark), map(_storable, rows))

    def _among(self, sql: str, wanted: Iterable[object], *more: object) -> Iterator[Any]:
        """`sql` has `{}` in place of the list."""
        for some in batched(set(wanted), AT_ONCE):
            yield from self.run(sql.format(_marks(some)), *some, *more)

    # Reading

    def head(self) -> int:
        """The number of the newest revision."""
        return self.run("SELECT max(number) FROM journal_revisions")[0][0] or 0

    def newest(self) -> float:
        """The time of the newest change. Every later one has a later time, whatever clocks say."""
        tables = ("journal_revisions", "journal_notes")
        return float(max(self.run(f"SELECT max(time) FROM {one}")[0][0] or 0 for one in tables))

    def everything(self) -> list[Entry]:
        return _entries(self.run("SELECT entry FROM journal_revisions WHERE until IS NULL"))

    def get(self, ids: Iterable[str], as_of: float | None = None) -> dict[str, Entry]:
        """Removed entries too."""
        when, times = "until IS NULL", []
        if as_of is not None:
            when, times = "time <= ? AND (until IS NULL OR until > ?)", [as_of, as_of]
        sql = f"SELECT entry FROM journal_revisions WHERE id IN ({{}}) AND {when}"
        return {entry.id: entry for entry in _entries(self._among(sql, ids, *times))}

    def find(self, keys: Sequence[str], as_of: float | None = None) -> Entry | None:
        ids = [id_ for (id_,) in self._among("SELECT id FROM journal_keys WHERE key IN ({})", keys)]
        return best_match(self.get(ids, as_of).values(), keys)

    def select(self, query: Query) -> list[Entry]:
        """Up to twice the limit: those that still stand and those replaced since have an index."""
        limit = "" if query.limit is None else f" LIMIT {query.limit:d}"
        sql = "SELECT entry FROM journal_revisions WHERE {} ORDER BY " + _RANKED + limit
        return _entries(
            row for where, values in _wheres(query) for row in self.run(sql.format(where), *values)
        )

    def count(self, query: Query) -> int:
        sql = "SELECT count(*) FROM journal_revisions WHERE "
        return sum(self.run(sql + where, *values)[0][0] for where, values in _wheres(query))

    def heard(
        self, run: str, seed: int, games: Sequence[str], after: float, until: float
    ) -> tuple[float, list[tuple[float, Entry]]]:
        """How far it read, and what people changed and this seed noted by then, oldest first."""
        until = min(until, self.newest())
        rows = until > after and self.run(
            "SELECT time, entry FROM journal_revisions WHERE time > ? AND time <= ?"
            " AND play IS NULL UNION ALL SELECT time, entry FROM journal_notes"
            " WHERE time > ? AND time <= ? AND run = ? AND seed = ?"
            f" AND game IN ({_marks(games)}) ORDER BY time",
            *(after, until, after, until, run, seed, *games),
        )
        return until, [(at, Entry.model_validate_json(entry)) for at, entry in rows or ()]

    def revisions(self, where: str, *values: object) -> list[Revision]:
        rows = self.run(
            "SELECT entry, number, change, undoes, verb, time, actor, run, play, step"
            f" FROM journal_revisions WHERE {where} ORDER BY number",
            *values,
        )
        return [Revision(Entry.model_validate_json(entry), *rest) for entry, *rest in rows]

    def evidence(self, entries: Sequence[Entry]) -> list[list[Evidence]]:
        """For each entry, oldest first."""
        by_key = defaultdict(list)
        keys = (key for entry in entries for key in entry.lessons)
        for key, *row in self._among("SELECT * FROM journal_evidence WHERE key IN ({})", keys):
            by_key[key].append(Evidence(*row))
        return [
            sorted(
                {one for key in entry.lessons for one in by_key[key] if one.is_about(entry)},
                key=lambda one: (one.time, one.run, one.play, one.author),
            )
            for entry in entries
        ]

    def runs_by_key(self) -> dict[str, set[str]]:
        """The runs that gave evidence on each lesson."""
        runs = defaultdict(set)
        for key, run in self.run("SELECT DISTINCT key, run FROM journal_evidence"):
            runs[key].add(run)
        return dict(runs)

    # Writing

    def add_evidence(self, by_key: Sequence[tuple[str, Evidence]]) -> None:
        """An author's newer word in a play takes the place of their older. A missed claim stays."""
        self.run_each(
            f"INSERT INTO journal_evidence VALUES ({_marks(range(10))})"
            " ON CONFLICT (key, run, play, author, claim) DO UPDATE SET step = excluded.step,"
            " status = excluded.status, time = excluded.time, note = excluded.note"
            " WHERE excluded.time >= journal_evidence.time"
            " AND (excluded.claim = '' OR journal_evidence.status <> 'refuted')",
            [(key, *astuple(evidence)) for key, evidence in by_key],
        )

    def add_note(self, entry: Entry, by: Evidence) -> None:
        row = (self._now(), by.run, by.seed, entry.game or "", _columns(entry)[0])
        self.run(f"INSERT INTO journal_notes VALUES ({_marks(row)})", *row)

    def _now(self) -> float:
        return max(time.time(), self.newest() + TICK)

    def save(
        self,
        verb: str,
        entries: Sequence[Entry],
        by: Evidence | None = None,
        undoes: int | None = None,
    ) -> int | None:
        """One change, by a play or else a person. Returns its number; None if nothing changed.

        A migrated entry is a change of its own, dated and signed as the entry is.
        """
        before = self.get(entry.id for entry in entries)
        # An undo is recorded even if later changes have left it nothing to do.
        entries = [entry for entry in entries if undoes or entry != before.get(entry.id)]
        if not entries:
            return None
        first, moment = self.head() + 1, self._now()
        source: tuple[object, ...]
        source = (by.author, by.run, by.play, by.step) if by else (PERSON, None, None, None)
        rows = []
        for number, entry in enumerate(entries, first):
            change = (first, undoes, verb, moment, None, *source)
            if verb == "migrated":
                source = (entry.author, entry.run, entry.play, entry.step)
                change = (number, None, verb, entry.created.timestamp(), None, *source)
            quiet = entry.id in before and entry.content == before[entry.id].content
            rows.append((number, *change, int(quiet and by is not None), *_columns(entry)))
        self.run_each(
            "UPDATE journal_revisions SET until = ? WHERE id = ? AND until IS NULL",
            [(moment, entry.id) for entry in entries if entry.id in before],
        )
        self.run_each(f"INSERT INTO journal_revisions VALUES ({_marks(rows[0])})", rows)
        # A key stays when its entry gives it up, so that an earlier revision can be found by it.
        self.run_each(
            "INSERT INTO journal_keys VALUES (?, ?) ON CONFLICT DO NOTHING",
            [(key, entry.id) for entry in entries for key in entry.lessons],
        )
        return first

    def earlier(self, change: int) -> Mapping[str, Entry]:
        """The entries of a change as they were just before it. New ones are missing."""
        rows = self.run(
            "SELECT entry FROM journal_revisions WHERE number IN (SELECT (SELECT max(number)"
            " FROM journal_revisions WHERE id = later.id AND number < later.number)"
            " FROM journal_revisions AS later WHERE change = ?)",
            change,
        )
        return {entry.id: entry for entry in _entries(rows)}


def best_match(entries: Iterable[Entry], keys: Sequence[str]) -> Entry | None:
    """The entry for a lesson. Of several, one that is there, and then a person's."""
    found = (entry for entry in entries if not set(keys).isdisjoint(entry.lessons))
    return min(found, key=lambda e: (e.removed, not e.decided, e.created, e.id), default=None)


def _columns(entry: Entry) -> tuple[object, ...]:
    traits = (str(entry.traits.actions), entry.traits.grid) if entry.traits else (None, None)
    return (
        json.dumps(entry.model_dump(mode="json"), ensure_ascii=False),
        *(entry.id, entry.game or "", entry.disguise, entry.kind),
        *(int(entry.removed), int(bool(entry.claim)), entry.weight, *traits, entry.text.casefold()),
    )


def _wheres(query: Query) -> list[tuple[str, list[object]]]:
    terms = ["time <= ?", "removed = 0", f"game IN ({_marks(query.games)})"]
    values: list[object] = [query.as_of, *query.games]
    equal = {
        "disguise": query.disguise,
        "kind": query.kind,
        "claimed": int(query.claimed) or None,
        "actions": None if query.actions is None else str(query.actions),
        "grid": query.grid,
    }
    for column, value in equal.items():
        if value is not None:
            terms.append(f"{column} = ?")
            values.append(value)
    for word in query.search.casefold().split():
        terms.append("(replace(words, ?, '') <> words OR id = ?)")
        values += [word, word.strip("[]")]
    where = " AND ".join(terms)
    return [
        (f"{where} AND until IS NULL", values),
        (f"{where} AND until > ?", [*values, query.as_of]),
    ]


def _entries(rows: Iterable[Sequence[str]]) -> list[Entry]:
    return [Entry.model_validate_json(row[0]) for row in rows]


def _marks(values: Sequence[object]) -> str:
    return ", ".join("?" * len(values))


def _storable(values: Sequence[object]) -> list[object]:
    return [_UNSTORABLE.sub("\ufffd", one) if isinstance(one, str) else one for one in values]
