"""Other tools' recordings. Each is copied into a log, so that every view reads it as a run."""

import filecmp
import hashlib
import itertools
import threading
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import mkdtemp

from arcloom.arena.errors import UserError
from arcloom.arena.recordings import read_with_reasons, recording_game_id
from arcloom.arena.types import Action, Step
from arcloom.log.events import Notice
from arcloom.log.facts import RECORDED_GAME, Fact
from arcloom.log.game_log import GameLog

UNKNOWN = Action(-1)
"""Stands in a log for an action that the recording lost."""
PATTERNS = ("**/*.jsonl", "**/*.jsonl.gz")
CONTENT = Fact("content", "")
"""What a recording is known by: a hash of its actions and frames, whatever its name or packing."""


class Recordings:
    """Those under `folder`, and those that the user opens. Their logs go in `scratch`."""

    def __init__(self, folder: Path, scratch: Path) -> None:
        self._folder = folder
        self._scratch = scratch
        self._named: dict[str, Path] = {}
        self._logs: dict[tuple[Path, int], Path] = {}
        self._lock, self._naming = threading.Lock(), threading.Lock()

    def files(self) -> dict[str, Path]:
        """By name. A file keeps its name for as long as the workbench runs."""
        found = [path.resolve() for pattern in PATTERNS for path in self._folder.glob(pattern)]
        with self._naming:
            for path in sorted(set(found) - set(self._named.values())):
                self._named[self._free_name(path.name, path.parent.name)] = path
            return {name: path for name, path in self._named.items() if path.is_file()}

    def add(self, path: Path, name: str) -> str:
        """The name that it gets. A UserError if it is no recording."""
        self._log_of(path)
        for known, other in self.files().items():
            if other == path or (known == name and filecmp.cmp(other, path, shallow=False)):
                return known
        with self._naming:
            self._named[name := self._free_name(name)] = path
        return name

    def _free_name(self, name: str, folder: str = "") -> str:
        marks = itertools.chain([folder] if folder else [], itertools.count(2))
        names = itertools.chain([name], (f"{name} ({mark})" for mark in marks))
        return next(n for n in names if n not in self._named or not self._named[n].is_file())

    def new_file(self) -> Path:
        return Path(mkdtemp(dir=self._scratch)) / "file"

    def log_path(self, name: str) -> Path:
        path = self._named.get(name) or self.files().get(name)
        if path is None or not path.is_file():
            raise UserError(
                f"No recording called {name!r} is open. To go on with its masks and rules,"
                " drop it on this page again."
            )
        return self._log_of(path)

    def _log_of(self, path: Path) -> Path:
        """Made again when the file changes."""
        with self._lock:
            key = path, path.stat().st_mtime_ns
            if key not in self._logs:
                target = self.new_file()
                _copy(path, target)
                self._logs[key] = target
            return self._logs[key]


def steps_in(log: GameLog, start: int, stop: int) -> Iterator[Step]:
    """As they were recorded: with None for a lost action."""
    for step in log.steps(start, stop):
        yield replace(step, action=None) if step.action == UNKNOWN else step


def _copy(recording: Path, target: Path) -> None:
    warnings: list[str] = []
    with GameLog(target) as log, log.transaction():
        level, content = 0, hashlib.sha256()
        for step, why in read_with_reasons(recording, warnings.append):
            log.intend(step.index, level, step.action or UNKNOWN, "recording", why, "")
            log.conclude(step)
            content.update(str(step.action).encode() + step.observation.frames.tobytes())
            level = step.observation.levels_completed
            _note(log, warnings, recording)
        _note(log, warnings, recording)
        log.set_fact(CONTENT, content.hexdigest()[:16])
        log.set_fact(RECORDED_GAME, recording_game_id(recording))


def _note(log: GameLog, warnings: list[str], recording: Path) -> None:
    while warnings:
        log.add(Notice(text=warnings.pop(0).replace(str(recording), "The file")))
