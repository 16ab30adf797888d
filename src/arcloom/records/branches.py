"""The plays that share a beginning with one: its source, its siblings and its own branches."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from arcloom.arena.errors import UserError
from arcloom.run.runs import Play, Run, run_folders


@dataclass(frozen=True, slots=True)
class Branch:
    """`parts_at` is the last step that it shares, under the same numbers."""

    run: str
    play: str
    relation: Literal["source", "sibling", "branch"]
    parts_at: int


def branches_of(home: Path, run: Run, play: Play) -> list[Branch]:
    """The source comes first, and then the newest."""
    runs = []
    for folder in run_folders(home):
        with suppress(UserError):
            runs.append(Run.open(folder))
    runs.sort(key=lambda other: other.record.created, reverse=True)
    itself, source = (run.id, play.name), _source(run, play, runs)
    found: list[Branch] = []
    for other in runs:
        for relative in other.record.plays:
            place, names = (other.id, relative.name), (other.name, relative.name)
            ours, theirs = play.origin, relative.origin
            if ours and place == source:
                found.insert(0, Branch(*names, "source", ours.step))
            elif theirs and is_source(run, play, other, relative):
                found.append(Branch(*names, "branch", theirs.step))
            elif ours and theirs and place != itself and _source(other, relative, runs) == source:
                found.append(Branch(*names, "sibling", min(ours.step, theirs.step)))
    return found


def is_source(run: Run, play: Play, fork: Run, branch: Play) -> bool:
    return _source(fork, branch, [run]) == (run.id, play.name)


def _source(fork: Run, branch: Play, runs: list[Run]) -> tuple[str, str] | None:
    """The id of its run, and its play.

    Version 0.2 stored only the name. A run that has taken that since is younger than the fork.
    """
    if (origin := branch.origin) is None:
        return None
    older = (r.id for r in runs if r.name == origin.run and r.record.created <= fork.record.created)
    return origin.run_id or next(older, f"the lost run {origin.run}"), origin.play
