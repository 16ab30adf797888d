"""Tells of an exception: one line for the person, and its traceback in a file."""

import errno
import logging
import sqlite3
import sysconfig
import traceback
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from arcloom import starter

TRACEBACK_FILE = "traceback.txt"
# A tool may fail at every call of a long game.
MAX_FILE_BYTES = 1_000_000
MAX_MESSAGE = 300

# For a program that calls arcloom. The command line shows a game's notices, and mutes this.
LOGGER = logging.getLogger("arcloom.faults")

PACKAGES = ("arcloom", *starter.FOLDERS)
NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_OURS = f"{Path(__file__).parents[1]}/"
_AGENTS = tuple(f"{starter.ROOT / name}/" for name in starter.FOLDERS)
_LIBRARIES = (*(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")), "<")


def in_brief(error: BaseException) -> str:
    """The error, and the last line that it passed of the user's own code, or else of ours."""
    frames = traceback.extract_tb(error.__traceback__)
    ours = [frame for frame in frames[1:] if frame.filename.startswith(_OURS)]
    theirs = [frame for frame in frames if is_users(frame.filename)]
    where = ""
    if passed := theirs or ours:
        where = f" at line {passed[-1].lineno} of {Path(passed[-1].filename).name}"
    said = str(error)
    if isinstance(error, SyntaxError) and error.filename and is_users(error.filename):
        where, said = f" at line {error.lineno} of {Path(error.filename).name}", error.msg
    message = " ".join(said.split())[:MAX_MESSAGE].rstrip(".")
    return f"{type(error).__name__}{where}{': ' if message else ''}{message}"


def is_users(path: str) -> bool:
    """The five folders are theirs too."""
    return path.startswith(_AGENTS) or not path.startswith((_OURS, *_LIBRARIES))


def is_the_machines(error: BaseException) -> bool:
    """A full disk, or a failure of a database of ours. No node is to blame, and no edit."""
    if isinstance(error, sqlite3.Error):
        return not is_users(traceback.extract_tb(error.__traceback__)[-1].filename)
    return getattr(error, "errno", 0) in NO_ROOM


def keep_traceback(trace: str, folder: Path) -> str:
    """Add `trace`, which is free of keys, to a play's file. Returns a sentence on where it is."""
    path = folder / TRACEBACK_FILE
    with suppress(OSError):
        is_full = path.exists() and path.stat().st_size > MAX_FILE_BYTES
        with path.open("w" if is_full else "a", encoding="utf-8", errors="replace") as file:
            file.write(f"---- {datetime.now(UTC):%Y-%m-%d %H:%M:%S} UTC\n{trace}\n")
    return f"The traceback is in {folder.name}/{TRACEBACK_FILE}, in the run's folder."
