"""Runs on disk: `HOME/runs/NAME/run.json`, and beside it a folder with a log for each play."""

import os
import re
import secrets
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Literal

from filelock import FileLock, Timeout
from pydantic import BaseModel, Field, ValidationError

from arcloom import files
from arcloom.arena.disguise import Disguise, disguised
from arcloom.arena.errors import UserError
from arcloom.arena.interface import Session
from arcloom.arena.local import LocalArena
from arcloom.arena.types import GameInfo, Step
from arcloom.journal.events import Mark
from arcloom.log.branching.origin import Origin
from arcloom.log.database import DamagedLog, naming_damage
from arcloom.log.game_log import GameLog

RECORD_FILE = "run.json"
LOG_FILE = "log.db"
RUN_NAME = re.compile(r"\w[\w.-]{0,79}")
# A reader that asks whether a run is live holds its lock for an instant.
LOCK_SECONDS = 1.0
# SQLite's smallest page, in bytes.
SMALLEST_LOG = 512
# The API takes no seed, and the toolkit's server starts every game with this one.
SERVER_SEED = 0


class Play(BaseModel, frozen=True):
    """One game with one seed."""

    game: GameInfo
    seed: int
    remote: bool = False
    level: int = 1
    """Where it starts. The game counts the levels before it as completed, and the score doesn't."""
    disguise: Disguise | None = None
    """Its log holds the actions and frames as the player saw them."""
    origin: Origin | None = None
    """Where it was forked from."""
    by_id: bool = False
    """Another game of its run has the same short name."""

    @property
    def name(self) -> str:
        """Also its folder's name, so a server's odd id can't lead anywhere else."""
        game = self.game.game_id if self.by_id else self.game.name
        return f"{re.sub(r'\W', '_', game.lower())}-{self.seed}"

    @property
    def engine_seed(self) -> int:
        """What a game on disk is started with, to show what this play saw."""
        if self.origin:
            return self.origin.engine_seed
        return SERVER_SEED if self.remote else self.seed

    def local_session(self, arena: LocalArena, game: GameInfo | None = None) -> Session:
        """A new start of it on disk, in its disguise. `game` may be another version."""
        session = arena.session(game or self.game, self.engine_seed, self.level)
        return disguised(session, self.disguise)

    def undisguised(self, steps: Iterable[Step]) -> Iterator[Step]:
        """Steps of its log, as the game itself took and showed them."""
        return map(self.disguise.inverse.step, steps) if self.disguise else iter(steps)


type Fill = Callable[[Play, GameLog], None]
"""Writes what a play's new log starts with."""


class RunRecord(BaseModel):
    """All that is needed to compare a run with another, or to resume it. Never a key."""

    version: Literal[1] = 1
    id: str = ""
    created: datetime = Field(default_factory=lambda: datetime.now(UTC))
    code_version: str
    settings: dict[str, Any]
    graph: dict[str, Any]
    prompt_hashes: dict[str, str]
    files: dict[str, str] | None = None
    """The hash of each file of the user's, as it last played. Earlier releases kept none."""
    journal: Mark | None = None
    sweep: str = ""
    arm: str = ""
    plays: list[Play]
    game_folders: list[Path] = []
    api: str | None = None
    card: dict[str, Any] | None = None
    """The open scorecard's ticket."""
    scorecard: dict[str, Any] | None = None
    """What the server said when the card was closed."""


@dataclass
class Run:
    folder: Path
    record: RunRecord

    @classmethod
    def create(cls, home: Path, name: str, record: RunRecord, fill: Fill | None = None) -> "Run":
        """Whole or not at all."""
        check_new_name(home, name)
        record.id, folder = secrets.token_hex(8), home.resolve() / "runs" / name
        with files.drafting(folder) as draft:
            draft.mkdir()
            cls(draft, record).save_with_logs(record.plays, fill)
        return cls(folder, record)

    @classmethod
    def open(cls, folder: Path) -> "Run":
        path = folder.resolve() / RECORD_FILE
        try:
            return cls(path.parent, RunRecord.model_validate_json(path.read_bytes()))
        except (OSError, ValidationError) as error:
            raise UserError(f"{path} is damaged, or was written by a newer arcloom.") from error

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def id(self) -> str:
        """No other run has it, even one that takes this name. Earlier releases stored none."""
        return self.record.id or f"{self.record.created:%Y%m%d%H%M%S%f}"

    def arms(self) -> list["Run"]:
        """The runs of its sweep, itself among them; none if it isn't of one."""
        sweep = self.record.sweep
        return sweeps_in(self.folder.parents[1], sweep).get(sweep, []) if sweep else []

    def refuse_if_served(self) -> None:
        if not self.record.graph.get("nodes"):
            raise UserError(f"{self.name} is played by an outside agent, through `arcloom serve`.")

    def save(self) -> None:
        files.write(self.folder / RECORD_FILE, self.record.model_dump_json(indent=1))

    def save_with_logs(self, new: Iterable[Play], fill: Fill | None = None) -> None:
        """The logs of its `new` plays are made now, so that each can be sent edits early."""
        for play in new:
            shutil.rmtree(self.play_folder(play), ignore_errors=True)  # A kill may have left it.
            self.play_folder(play).mkdir()
            with GameLog(self.play_folder(play) / LOG_FILE) as log:
                if fill:
                    fill(play, log)
        self.save()

    def play_folder(self, play: Play) -> Path:
        return self.folder / play.name

    def log(self, play: Play) -> GameLog:
        """The caller closes it. DamagedLog if it won't open."""
        path = self.play_folder(play) / LOG_FILE
        # SQLite would make a new one, and the game would seem unplayed.
        if not (path.is_file() and path.stat().st_size >= SMALLEST_LOG):
            raise DamagedLog(path, "missing or empty")
        return GameLog(path)

    @contextmanager
    def reading(self, play: Play) -> Iterator[GameLog]:
        """The log, where damage that shows only as it is read is a DamagedLog too."""
        with self.log(play) as log, naming_damage(log.path):
            yield log

    def plays(self, game: str | None = None) -> list[Play]:
        """All of them, or those of one game. `NAME-SEED` picks out one."""
        wanted = (game or "").strip().lower()
        found = [
            play
            for play in self.record.plays
            if wanted in ("", play.name, play.game.name.lower(), play.game.game_id.lower())
        ]
        if not found:
            names = ", ".join(play.name for play in self.record.plays)
            raise UserError(f"The run {self.name} has no game {game!r}. It has {names}.")
        return found

    def one_play(self, game: str | None = None) -> Play:
        first, *others = self.plays(game)
        if others:
            names = ", ".join(play.name for play in (first, *others))
            raise UserError(f"Choose one of {self.name}'s games with --game: {names}.")
        return first

    def driving(self) -> AbstractContextManager[None]:
        """Be the one process that plays this run. The lock goes with the process, killed or not."""
        return _locked(self.folder)

    def is_live(self) -> bool:
        try:
            with FileLock(self.folder / "lock", timeout=0.03, poll_interval=0.01):
                return False
        except Timeout:
            return True
        except OSError:  # The folder is read-only.
            return False

    def is_playing(self, log: GameLog) -> bool:
        """Whether a process plays the game of this log now, or is about to."""
        return log.is_due() and self.is_live()


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    lock = FileLock(folder / "lock", thread_local=False)
    try:
        lock.acquire(timeout=LOCK_SECONDS)
    except Timeout:
        raise UserError(f"Another process is playing the run {folder.name}.") from None
    except OSError as error:
        raise UserError(f"Can't write to {folder}: {error.strerror}.") from error
    try:
        yield
    finally:
        lock.release()


def remove_runs(home: Path, names: Iterable[str]) -> list[str]:
    """Damaged ones too. If any is unknown or live, none is removed."""
    folders = list(dict.fromkeys(_folder_of(home, name).resolve() for name in names))
    with ExitStack() as locks:
        for folder in folders:
            locks.enter_context(_locked(folder))
        # Hidden first, so that a kill leaves no half of a run.
        hidden = [one.rename(one.with_name(f".{secrets.token_hex(6)}.part")) for one in folders]
    for folder in hidden:
        shutil.rmtree(folder)
    return [folder.name for folder in folders]


def check_new_name(home: Path, name: str) -> None:
    if not RUN_NAME.fullmatch(name):
        raise UserError(f"A run's name is up to 80 letters, digits and ._-, unlike {name!r}.")
    if os.access(home / "runs" / name / RECORD_FILE, os.F_OK):
        raise UserError(f"The run {name} exists. Resume it, or choose another --name.")
    if any((home / "runs" / name).glob("*")):
        raise UserError(f"{home / 'runs' / name} is in the way. Delete it, or give another --name.")


def run_folders(home: Path) -> list[Path]:
    """The most recently started or resumed comes last."""
    records = (home / "runs").glob(f"[!.]*/{RECORD_FILE}")
    return [path.parent for path in sorted(records, key=lambda path: path.stat().st_mtime_ns)]


def sweeps_in(home: Path, beginning: str = "") -> dict[str, list[Run]]:
    """The runs of each sweep whose name begins so, oldest first. A sweep is nothing but these."""
    runs = []
    for folder in run_folders(home):
        with suppress(UserError):
            runs += [Run.open(folder)] if folder.name.startswith(beginning) else []
    sweeps: dict[str, list[Run]] = {}
    for run in sorted(runs, key=lambda run: run.record.created):
        if run.record.sweep:
            sweeps.setdefault(run.record.sweep, []).append(run)
    return sweeps


def find_run(home: Path, name: str | None = None) -> Run:
    """By its name or its folder; the latest if neither is given."""
    if name is not None:
        is_folder = (Path(name) / RECORD_FILE).is_file()
        is_name = any(folder.name == name.strip() for folder in run_folders(home))
        return Run.open(Path(name) if is_folder and not is_name else _folder_of(home, name))
    if folders := run_folders(home):
        return Run.open(folders[-1])
    raise UserError(f"There are no runs in {home.resolve()}. Start one with `arcloom play`.")


def _folder_of(home: Path, name: str) -> Path:
    folders = run_folders(home)
    for folder in folders:
        if folder.name == name.strip() or folder.resolve() == Path(name).resolve():
            return folder
    near = get_close_matches(name.strip().lower(), [folder.name for folder in folders], 1)
    advice = f"Did you mean {near[0]}?" if near else "See `arcloom runs`."
    raise UserError(f"There is no run {name!r} in {home.resolve()}. {advice}")
