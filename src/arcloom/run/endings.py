"""How a game ends, whatever went wrong."""

import errno
import sqlite3
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from arcloom.arena.errors import ArenaError, CardExpired, UserError
from arcloom.log.events import Status
from arcloom.run.runs import Run
from arcloom.runtime.faults import in_brief, keep_traceback
from arcloom.runtime.signals import Fault, Halt
from arcloom.settings import Settings

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
# SQLite calls a quota, a file size limit or no room for a WAL's index an I/O error.
SQLITE_NO_ROOM = ("SQLITE_FULL", "SQLITE_IOERR")


@dataclass(frozen=True, slots=True)
class Ending:
    status: Status
    reason: str = ""
    resumable: bool = False
    """The game was cut off, by a stop or an outage, and can go on as it is."""
    disk_full: bool = False


def ending_for(error: BaseException, settings: Settings, folder: Path) -> Ending:
    """An error that nobody foresaw leaves its traceback in the play's `folder`."""
    if isinstance(error, Halt):
        return ending_of(error.status, error.reason)
    said = settings.redact(str(error))
    if _is_disk_full(error):
        return Ending("failed", f"Can't write to the disk: {said}", resumable=True, disk_full=True)
    if isinstance(error, CardExpired):
        advice = "" if settings.competition else " Replay onto a new card with --new-card."
        return Ending("failed", said + advice)
    if isinstance(error, ArenaError | UserError | OSError | sqlite3.Error):
        return ending_of("failed", said)
    if isinstance(error, Fault):
        error = error.__cause__ or error
    else:
        said = settings.redact(f"{in_brief(error)}.")
    where = keep_traceback(settings.redact("".join(traceback.format_exception(error))), folder)
    return Ending("failed", f"{said} {where}")


def ending_of(status: Status, reason: str = "") -> Ending:
    return Ending(status, reason, resumable=status in ("stopped", "failed"))


@contextmanager
def explaining_full_disk(run: Run) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if not _is_disk_full(error):
            raise
        raise UserError(
            f"The disk that holds {run.folder} is full, or can't be written to. "
            f"Free some space, then: arcloom resume {run.name}"
        ) from None


def _is_disk_full(error: BaseException | None) -> bool:
    if error is None:
        return False
    if isinstance(error, OSError) and error.errno in NO_ROOM:
        return True
    name: str = getattr(error, "sqlite_errorname", "")
    return name.startswith(SQLITE_NO_ROOM) or _is_disk_full(error.__cause__)
