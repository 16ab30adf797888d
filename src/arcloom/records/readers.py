"""Which plays read a journal entry. Their logs say, so runs that never write the journal count."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from arcloom.arena.errors import UserError
from arcloom.journal.events import Recalled
from arcloom.run.runs import Run


@dataclass(frozen=True, slots=True)
class Reader:
    """`step` is where the play first read it."""

    run: str
    play: str
    step: int


def readers_of(id_: str, folders: Iterable[Path]) -> list[Reader]:
    """Among the runs in these folders. A damaged run or log hides none of the others."""
    found = []
    for folder in folders:
        with suppress(UserError):
            run = Run.open(folder)
            for play in run.record.plays:
                with suppress(UserError), run.reading(play) as log:
                    steps = [one.step for one in log.events(Recalled) if id_ in one.event.entries]
                    found += [Reader(run.name, play.name, step) for step in steps[:1]]
    return found
