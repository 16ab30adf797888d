"""Copies a log as it stood at one step, with the notes and files of that moment."""

import json
import os
import re
from dataclasses import dataclass
from pathlib import Path

from arcloom.files import fill
from arcloom.log import facts
from arcloom.log.branching.snapshots import (
    CHECKPOINT,
    FILES,
    NOTES,
    TABLE,
    Snapshot,
    has_table,
    newest_snapshot,
)
from arcloom.log.events import GraphVersion, Said, Turn
from arcloom.log.game_log import GameLog
from arcloom.log.transcript import PICTURE, read_message

# What the source spent, and how it ended, are not the branch's.
EVENTS_LEFT = ("ModelCall", "Queued", "Ended", "Verified")
# These describe the process that was playing.
FACTS_LEFT = (
    facts.PAUSED,
    facts.STEPPING,
    facts.SEATED,
    facts.SEAT_WAITING,
    facts.IN_A_TURN,
    facts.WORKING,
    facts.QUESTION,
)


@dataclass(frozen=True, slots=True)
class Cut:
    """The last step and the last event that a branch shares, and when the source stood there."""

    step: int
    event: int
    time: float
    ends_turn: bool


def cut_at(log: GameLog, step: int) -> Cut:
    """After the turn that played `step`, or inside it if it played on: before the next choice."""
    for turn in log.events(Turn, steps=range(step, step + 1)) if step else ():
        return Cut(step, turn.number, turn.time, ends_turn=True)
    query = "SELECT ifnull(max(number), 0) FROM events WHERE step < ?"
    (event,) = log.connection.execute(query, (step,)).fetchone()
    first_graph = [version.number for version in log.events(GraphVersion, steps=range(1))[:1]]
    time = log.records(step, step + 1)[0].time
    return Cut(step, max([event, *first_graph]), time, ends_turn=False)


def copy_until(source: GameLog, branch: GameLog, cut: Cut) -> list[str]:
    """`branch` is new. Returns what it lacks, in words."""
    with branch.transaction():
        _copy_rows(source, branch, "steps", "step <= ?", cut.step)
        others = f"number <= ? AND kind NOT IN {EVENTS_LEFT}"
        _copy_rows(source, branch, "events", others, cut.event)
        # A seat's call is known by its letter's number, so new letters must not reuse one.
        newest = "number = (SELECT max(number) FROM inbox WHERE number > ?)"
        _copy_rows(source, branch, "inbox", newest, 0)
        branch.connection.execute("UPDATE inbox SET topic = '', body = '{}', reply = '{}'")
        kept, lacks = _snapshot(source, branch, cut)
        _restore_facts(branch, kept)
        _restore_checkpoint(source, branch, kept)
        _copy_pictures(source, branch, kept)
    fill(branch.path.parent, kept.files)
    return lacks + [f"the large file {name}" for name, held in kept.files.items() if held is None]


def _copy_rows(source: GameLog, branch: GameLog, table: str, where: str, value: object) -> None:
    rows = source.connection.execute(f"SELECT * FROM {table} WHERE {where}", (value,))
    marks = ", ".join("?" * len(rows.description))
    branch.connection.executemany(f"INSERT INTO {table} VALUES ({marks})", rows)


def _snapshot(source: GameLog, branch: GameLog, cut: Cut) -> tuple[Snapshot, list[str]]:
    branch.connection.execute(TABLE)
    if has_table(source.connection, "snapshots"):
        before = ("event < ?", cut.event) if cut.ends_turn else ("step < ?", cut.step)
        _copy_rows(source, branch, "snapshots", *before)
    kept = newest_snapshot(branch.connection)
    if kept.facts or (branch.latest(Turn) is None and branch.latest(Said) is None):
        return kept, []
    return _deduced(source.path.parent, branch, cut)


def _deduced(folder: Path, branch: GameLog, cut: Cut) -> tuple[Snapshot, list[str]]:
    """For a log from before snapshots: what its conversation tells, and the files left alone."""
    known: dict[str, object] = {}
    files: dict[str, bytes | None] = {}
    for said in branch.events(Said):
        message = read_message(said.event.message)
        if said.event.role == "planner" and message.speaker == "system":
            known[facts.SYSTEM_PROMPT.name] = message.text
        elif said.event.role == "planner" and message.speaker == "ai":
            for call in message.calls:
                if call.tool == "notes" and isinstance(text := call.arguments.get("text"), str):
                    files[NOTES] = text.encode(errors="replace")
    lacks = ["the graph's state"]
    found = [folder / NOTES, *(Path(at, n) for at, _, ns in os.walk(folder / FILES) for n in ns)]
    for path in found:
        if path.is_file() and not path.is_symlink():
            if path.stat().st_mtime <= cut.time:
                files[path.relative_to(folder).as_posix()] = path.read_bytes()
            elif path.parent != folder and len(lacks) == 1:
                lacks.append("the files that were written again later")
    return Snapshot({name: json.dumps(value) for name, value in known.items()}, {}, files), lacks


def _restore_facts(branch: GameLog, kept: Snapshot) -> None:
    left = {fact.name for fact in FACTS_LEFT}
    rows = [(name, value) for name, value in kept.facts.items() if name not in left]
    branch.connection.executemany("REPLACE INTO facts VALUES (?, ?)", rows)


def _restore_checkpoint(source: GameLog, branch: GameLog, kept: Snapshot) -> None:
    if not kept.checkpoint:
        return
    query = "SELECT sql FROM sqlite_schema WHERE name = 'checkpoints'"
    branch.connection.execute(*source.connection.execute(query).fetchone())
    insert = f"INSERT INTO checkpoints ({', '.join(CHECKPOINT)}) VALUES (?, ?, ?, ?, ?, ?)"
    for graph in {name.rpartition("/")[0] for name in kept.checkpoint}:
        *texts, state, metadata = (kept.checkpoint[f"{graph}/{column}"] for column in CHECKPOINT)
        branch.connection.execute(insert, (*map(bytes.decode, texts), state, metadata))


def _copy_pictures(source: GameLog, branch: GameLog, kept: Snapshot) -> None:
    said = branch.connection.execute("SELECT data FROM events WHERE kind = 'Said'")
    shown = {name for (data,) in said for name in re.findall(rf'"{PICTURE}(\w+)"', data)}
    state = b"".join(kept.checkpoint.values())
    for (name,) in source.connection.execute("SELECT name FROM pictures").fetchall():
        if name in shown or name.encode() in state:
            _copy_rows(source, branch, "pictures", "name = ?", name)
