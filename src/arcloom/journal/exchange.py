"""Journal entries as files: our JSON Lines, Markdown, and the official starter's `memory.db`."""

import hashlib
import json
import re
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import asdict
from itertools import groupby
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from arcloom.arena.errors import UserError
from arcloom.journal.curation import Exported, matching
from arcloom.journal.entries import (
    MAX_TEXT,
    OBSERVATION,
    Entry,
    Evidence,
    Filter,
    checked,
    entry_from,
    filter_from,
)
from arcloom.journal.tables import Tables

SQLITE_MAGIC = b"SQLite format 3\x00"
# How an export begins, in either form and any version.
EXPORT = rb'\{"version": \d+, "id": |# Journal\r?\n(\r?\n## [^\n]+\n\r?\n- \*\*|$)'
MAX_BYTES = 100_000_000
# Steps that an entry cites in Markdown, of each sign.
MAX_CITED = 3


class _Attached(BaseModel):
    evidence: tuple[Evidence, ...] = ()


def exported(tables: Tables, wanted: Filter) -> list[Exported]:
    entries = matching(tables, wanted)
    return list(map(Exported, entries, tables.evidence(entries)))


def as_json(one: Exported) -> dict[str, Any]:
    return one.entry.model_dump(mode="json") | {"evidence": list(map(asdict, one.evidence))}


def as_lines(entries: Iterable[Exported]) -> str:
    return "".join(json.dumps(as_json(one)) + "\n" for one in entries)


def as_markdown(entries: Iterable[Exported]) -> str:
    """For reading: a section for each game, with the weightiest entries first."""
    ranked = sorted(entries, key=lambda one: (one.entry.game or "", -one.entry.weight))
    lines = ["# Journal"]
    for game, group in groupby(ranked, key=lambda one: one.entry.game):
        lines += ["", f"## {_escaped(game or 'All games')}", ""]
        lines += [line for one in group for line in _item(one.entry, one.evidence)]
    return "\n".join(lines) + "\n"


def read_entries(path: Path, game: str | None = None) -> list[Exported]:
    """All of them, or a UserError. With `game`, they become that game's."""
    game = filter_from(game=game).game
    try:
        if path.stat().st_size > MAX_BYTES:
            raise UserError(f"{path} is larger than the {MAX_BYTES // 10**6} MB that can be read.")
        content = path.read_bytes()
        is_database = content.startswith(SQLITE_MAGIC)
        items = _stored(path) if is_database else _written(content.decode("utf-8-sig"))
    except OSError as error:
        raise UserError(f"Can't read {path}: {error.strerror}.") from error
    except UnicodeError as error:
        raise UserError(f"{path} is neither UTF-8 text nor a SQLite file.") from error
    except (ValueError, RecursionError) as error:
        raise UserError(f"Nothing was imported. {path}: {error}") from error
    entries = []
    for place, item in items:
        try:
            entries.append(_entry(json.loads(item) if isinstance(item, str) else item, game))
        except (ValueError, RecursionError, UserError) as error:
            raise UserError(f"Nothing was imported. {path}, {place}: {error}") from error
    return entries


def _written(text: str) -> list[tuple[str, Any]]:
    """JSON Lines, or the list that `--json` prints."""
    if text.lstrip().startswith("["):
        return [(f"entry {number}", item) for number, item in enumerate(json.loads(text), 1)]
    if text.startswith("# Journal"):
        raise ValueError("Markdown is for reading. Import an export in JSON Lines.")
    lines = enumerate(re.split(r"\r\n?|\n", text), 1)
    return [(f"line {number}", line) for number, line in lines if line.strip()]


def _entry(fields: object, game: str | None) -> Exported:
    if not isinstance(fields, dict):
        raise UserError("Not a JSON object.")
    evidence = checked(_Attached, {"evidence": fields.pop("evidence", ())}, "evidence").evidence
    entry = entry_from({"id": _id_for(fields.get("game"), fields.get("text"))} | fields)
    if game and entry.game != game:  # A copy, so that an original in this journal stays.
        entry = entry.changed(game=game, id=_id_for(game, entry.text), lessons=())
    return Exported(entry, evidence)


def _stored(path: Path) -> list[tuple[str, Any]]:
    """Read with SQL: the starter stores bare strings, which LangGraph's store won't return."""
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as database:
            tables = Tables(database.cursor())
            if tables.run("SELECT 1 FROM sqlite_master WHERE name = 'journal_format'"):
                return [(one.entry.id, as_json(one)) for one in exported(tables, Filter())]
            rows = tables.run("SELECT key, value FROM store ORDER BY created_at")
        return [(key, fields) for key, value in rows for fields in _as_entries(json.loads(value))]
    except (sqlite3.Error, ValueError) as error:
        raise UserError(f"{path} is not the official starter's memory.db: {error}.") from error


def _as_entries(value: object) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict) and {"version", "text"} <= value.keys():
        yield value  # A journal of version 1.
        return
    text = " ".join(map(str, value.values() if isinstance(value, dict) else [value])).strip()
    for start in range(0, len(text), MAX_TEXT):
        yield {"text": text[start : start + MAX_TEXT], "author": "starter"}


def _id_for(game: object, text: object) -> str:
    """From the content, so that importing a file twice adds nothing."""
    return hashlib.sha256(json.dumps([game, text]).encode()).hexdigest()[:8]


def _item(entry: Entry, evidence: Sequence[Evidence]) -> Iterator[str]:
    yield f"- **{entry.status.capitalize()}.** {_escaped(entry.text)}"
    kind = "" if entry.kind == OBSERVATION else entry.kind
    about = (entry.id, kind, f"by {entry.author}", entry.disguise, entry.tally)
    yield f"  - {_escaped(', '.join(filter(None, about)))}"
    if entry.claim:
        yield f"  - Claim: {_escaped(entry.claim)}"
    for word, against in (("For", False), ("Against", True)):
        cited = [one for one in evidence if (one.status == "refuted") == against]
        for one in cited[-MAX_CITED:]:
            said = f"{one.run}, {one.play}, step {one.step}{f': {one.note}' if one.note else ''}"
            yield f"  - {word}: {_escaped(said)}"


def _escaped(text: str) -> str:
    """On one line, and with no markup or control character of its own."""
    printable = "".join(filter(str.isprintable, " ".join(text.split())))
    return re.sub(r"[\\`*_\[\]<>&~|#]", r"\\\g<0>", printable)
