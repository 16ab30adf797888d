"""The plays that share a beginning with one: its source, its siblings and its own branches."""

from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from arcloom.arena.errors import UserError
from arcloom.results import GameResult, play_result
from arcloom.run.runs import Play, Run, run_folders

type Relation = Literal["source", "sibling", "branch"]


class Branch(BaseModel):
    """`parts_at` is the last step that it shares, under the same numbers."""

    run: str
    play: str
    parts_at: int
    relation: Relation
    result: GameResult


def branches_of(home: Path, run: Run, play: Play) -> list[Branch]:
    found = []
    for folder in run_folders(home):
        with suppress(UserError):
            other = Run.open(folder)
            for relative in other.record.plays:
                if kinship := _kinship(run, play, other, relative):
                    branch = Branch(
                        run=other.name,
                        play=relative.name,
                        relation=kinship[0],
                        parts_at=kinship[1],
                        result=play_result(other, relative, live=other.is_live()),
                    )
                    found.append(branch)
    return found


def is_source(run: Run, play: Play, fork: Run, branch: Play) -> bool:
    """A run that has since taken the source's name is younger than the fork."""
    origin = branch.origin
    is_named = origin is not None and (origin.run, origin.play) == (run.name, play.name)
    return is_named and run.record.created <= fork.record.created


def _kinship(run: Run, play: Play, other: Run, relative: Play) -> tuple[Relation, int] | None:
    ours, theirs = play.origin, relative.origin
    if ours and is_source(other, relative, run, play):
        return "source", ours.step
    if theirs and is_source(run, play, other, relative):
        return "branch", theirs.step
    is_itself = (other.name, relative.name) == (run.name, play.name)
    if ours and theirs and (ours.run, ours.play) == (theirs.run, theirs.play) and not is_itself:
        return "sibling", min(ours.step, theirs.step)
    return None
