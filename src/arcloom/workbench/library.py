"""What the workbench can show, and where each thing's log lies."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from fastapi import Depends, Request

from arcloom.arena.errors import UserError
from arcloom.log.game_log import GameLog
from arcloom.run.runs import RECORD_FILE, Play, Run, run_folders
from arcloom.settings import Settings
from arcloom.workbench.recordings import Recordings

RECORDINGS = "~"
"""In an address, it stands for the run of a recording. No run can have this name."""


class Library:
    """Names from the page are looked up among what is here, and never joined to a path."""

    def __init__(self, settings: Settings, scratch: Path) -> None:
        self.settings = settings
        self.recordings = Recordings(settings.recordings_dir, scratch)
        self.elsewhere: list[Path] = []
        """Runs that may lie outside the home."""

    def folders(self) -> dict[str, Path]:
        """By name, oldest first."""
        added = [folder for folder in self.elsewhere if (folder / RECORD_FILE).is_file()]
        return {folder.name: folder for folder in (*run_folders(self.settings.home), *added)}

    def run(self, name: str) -> Run:
        folder = self.folders().get(name)
        if folder is None:
            raise UserError(f"There is no run {name!r} in {self.settings.home}.")
        return Run.open(folder)


@dataclass(frozen=True, slots=True)
class Opened:
    """One game's log, open for one request. A recording has no `run` and no `play`."""

    log: GameLog
    run: Run | None = None
    play: Play | None = None

    @property
    def key(self) -> tuple[Path, str]:
        """For caches. It tells a run from a deleted one of the same name."""
        return self.log.path, self.run.id if self.run else ""

    def played(self) -> tuple[Run, Play]:
        if not (self.run and self.play):
            raise UserError("A recording has no graph, and no run behind it.")
        return self.run, self.play


async def _library(request: Request) -> Library:
    library: Library = request.app.state.library
    return library


TheLibrary = Annotated[Library, Depends(_library)]


def _open(library: TheLibrary, run: str, play: str) -> Iterator[Opened]:
    if run == RECORDINGS:
        with GameLog(library.recordings.log_path(play)) as log:
            yield Opened(log)
    else:
        found = library.run(run)
        chosen = found.one_play(play)
        with found.reading(chosen) as log:
            yield Opened(log, found, chosen)


TheGame = Annotated[Opened, Depends(_open)]
