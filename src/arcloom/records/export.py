"""Writes a run out as files that other tools read."""

import json
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path
from typing import Literal
from uuid import NAMESPACE_URL, uuid5

from pydantic import BaseModel

from arcloom.arena.errors import UserError
from arcloom.arena.recordings import Trace, Warn, write_recording, write_trace
from arcloom.files import drafting, write
from arcloom.log.database import DamagedLog
from arcloom.log.events import Said
from arcloom.log.facts import TICKET
from arcloom.log.game_log import GameLog
from arcloom.records.summary import Summary, summarise
from arcloom.run.runs import Play, Run
from arcloom.vision.perceiver import Perceiver
from arcloom.vision.pictures.boards import write_gif

# The official agents' runner offers to play back any file that ends as a recording does here.
SUFFIXES = {
    "recording": "recording.jsonl",
    "trace": "trace.json",
    "transcript": "transcript.jsonl",
    "gif": "gif",
}
# How a file of each format begins. An export replaces no other.
KINDS = {
    "recording": rb'\{"timestamp":',
    "trace": rb'\{"version": \d+, "game_id":',
    "transcript": rb'\{"version": \d+, "step":',
    "gif": rb"GIF8",
    "index": rb'\{"version": \d+, "run":',
}
FORMATS = (*SUFFIXES, "index")
# It is of many runs and has filters, so `all` leaves it out.
SFT = "sft"


class IndexRow(BaseModel):
    """One play. Every row has every column, and none is nested, so any table loader takes it."""

    version: Literal[1] = 1
    run: str
    created: str
    code_version: str
    graph: str
    model: str | None
    effort: str | None
    game_id: str
    seed: int
    status: str
    levels_completed: int
    win_levels: int
    actions: int
    level_actions: list[int]
    baselines: list[int] | None
    score: float | None
    model_calls: int
    input_tokens: int
    cached_tokens: int
    output_tokens: int
    cost: float | None
    hints: bool
    earlier_entries: int
    unknown_steps: int
    verified: bool | None
    recording: str | None
    trace: str | None
    transcript: str | None
    gif: str | None
    forked_at: int | None = None
    first_level: int = 1
    marks: list[str] = []
    caveats: list[str] = []


def formats_in(given: Sequence[str]) -> list[str]:
    """Each of `given` may be several names, joined by commas."""
    names = {name.strip().lower() for part in given for name in part.split(",")} - {""}
    if unknown := names - {*FORMATS, SFT, "all"}:
        known = ", ".join((*FORMATS, SFT))
        raise UserError(f"There is no format {min(unknown)!r}. Use {known} or all.")
    wanted = names | set(FORMATS) if "all" in names else names
    return [name for name in (*FORMATS, SFT) if name in wanted] or ["recording"]


def export(
    run: Run, plays: Sequence[Play], formats: Collection[str], folder: Path, warn: Warn
) -> Iterator[Path]:
    """Yields each file once it is whole. A damaged log is an error only if all are."""
    sound, damage = [], []
    for play in plays:
        try:
            yield from _export_play(run, play, formats, folder, warn)
            sound.append(play)
        except DamagedLog as damaged:
            damage.append(damaged)
    if damage and not sound:
        raise damage[0]
    for problem in damage:
        warn(str(problem))
    if "index" in formats:
        summary = summarise(run)
        rows = [_row(run, play, summary, folder).model_dump() for play in sound]
        path = folder / f"{run.name}.index.jsonl"
        write(path, "".join(json.dumps(row) + "\n" for row in rows), KINDS["index"])
        yield path


def _export_play(
    run: Run, play: Play, formats: Collection[str], folder: Path, warn: Warn
) -> Iterator[Path]:
    with run.reading(play) as log:
        for name in filter(formats.__contains__, SUFFIXES):
            if reason := _nothing_for(name, log):
                warn(f"{play.name} has no {name}: {reason}.")
                continue
            with drafting(path := folder / _file_name(run, play, name), KINDS[name]) as draft:
                WRITERS[name](draft, run, play, log)
            yield path
        if "trace" in formats and not all(record.known for record in log.records()):
            warn(f"The trace of {play.name} holds actions that may never have been applied.")


def _nothing_for(name: str, log: GameLog) -> str:
    if log.last() < 0:
        return "it never opened"
    if name == "transcript" and not log.latest(Said):
        return "no model played"
    return ""


def _file_name(run: Run, play: Play, name: str) -> str:
    game_id = re.sub(r"[^\w-]", "_", play.game.game_id)
    return f"{game_id}.{run.name}.{play.seed}.{SUFFIXES[name]}"


def _recording(path: Path, run: Run, play: Play, log: GameLog) -> None:
    made_up = uuid5(NAMESPACE_URL, f"{run.name}/{run.record.created}/{play.name}")
    guid = (log.fact(TICKET) or {}).get("guid", str(made_up))
    notes = {record.index: (record.time, record.why) for record in log.records()}
    steps = play.undisguised(log.steps(0, len(notes)))
    write_recording(path, play.game.game_id, steps, guid, play.engine_seed, notes)


def _trace(path: Path, run: Run, play: Play, log: GameLog) -> None:
    records = log.records()
    actions = tuple(record.action for record in records[1:])
    if play.disguise:
        actions = tuple(map(play.disguise.inverse.action, actions))
    levels = records[-1].levels_completed
    write_trace(path, Trace(play.game.game_id, actions, levels, play.engine_seed, play.level))


def _transcript(path: Path, run: Run, play: Play, log: GameLog) -> None:
    from arcloom.records.transcript import exchanges  # LangChain takes seconds to import.

    with path.open("w", encoding="utf-8") as file:
        for exchange in exchanges(log, run.record.settings):
            # Not pydantic's JSON, which refuses the half surrogate pairs that models do write.
            file.write(json.dumps(exchange.model_dump()) + "\n")


def _gif(path: Path, run: Run, play: Play, log: GameLog) -> None:
    with path.open("wb") as file:
        write_gif(file, map(Perceiver().see, log.steps()))


WRITERS: dict[str, Callable[[Path, Run, Play, GameLog], None]] = {
    "recording": _recording,
    "trace": _trace,
    "transcript": _transcript,
    "gif": _gif,
}


def _row(run: Run, play: Play, summary: Summary, folder: Path) -> IndexRow:
    """It names the play's files that are in `folder`, from this export or an earlier one."""
    place = run.record.plays.index(play)
    game, conditions, record = summary.games[place], summary.plays[place], summary.record
    files = {name: _file_name(run, play, name) for name in SUFFIXES}
    verdict = conditions.verified
    current = verdict and (verdict.differs_at is not None or verdict.steps == game.actions)
    return IndexRow(
        run=run.name,
        created=record["created"],
        code_version=record["code_version"],
        graph=record["graph"].get("name", ""),
        model=record["graph"].get("models", {}).get("planner"),
        effort=record["settings"].get("effort"),
        **game.model_dump(include=set(IndexRow.model_fields)),
        hints=bool(record["settings"].get("hints") or conditions.live_hints),
        earlier_entries=conditions.earlier_entries,
        unknown_steps=conditions.unknown_steps,
        verified=verdict.differs_at is None if verdict and current else None,
        forked_at=play.origin.step if play.origin else None,
        **{name: file if (folder / file).is_file() else None for name, file in files.items()},
    )
