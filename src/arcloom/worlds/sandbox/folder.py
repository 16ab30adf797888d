"""The kernel's folder: how much it may hold, and whose it is."""

import os
import stat
from contextlib import suppress
from pathlib import Path
from secrets import randbelow
from typing import NamedTuple

MAX_BYTES = 256 * 2**20
# Each file or folder counts as at least this much, which allows 2,048 of them.
ENTRY_BYTES = 128 * 2**10


class _Entry(NamedTuple):
    changed: int
    path: str
    weight: int
    is_folder: bool


class Quota:
    """The system limits only each file's size."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._found = set(_entries(folder))
        # What the user put there is never deleted, even if it is too much.
        self._allowed = max(MAX_BYTES, sum(entry.weight for entry in self._found))

    def is_exceeded(self) -> bool:
        return sum(entry.weight for entry in _entries(self._folder)) > self._allowed

    def enforce(self) -> None:
        """Delete the newest of what the kernel wrote, until the rest fits. It must have ended."""
        entries = _entries(self._folder)
        excess = sum(entry.weight for entry in entries) - self._allowed
        for entry in sorted(set(entries) - self._found, reverse=True):
            if excess <= 0:
                return
            with suppress(OSError):  # A folder that holds older files stays.
                (os.rmdir if entry.is_folder else os.unlink)(entry.path)
                excess -= entry.weight


def lend(folder: Path) -> int:
    """As root: give the folder to a user whom nobody else is, and return that user's id."""
    try:
        return _hand_over(folder, 2**30 + randbelow(2**29))
    except OSError:  # A container with users of its own has 65,536 of them.
        return _hand_over(folder, 2**15 + randbelow(2**14))


def take_back(folder: Path) -> None:
    with suppress(OSError):
        if folder.stat().st_uid != (owner := folder.parent.stat().st_uid):
            _hand_over(folder, owner)


def _hand_over(folder: Path, user: int) -> int:
    for path in (str(folder), *(entry.path for entry in _entries(folder))):
        os.chown(path, user, -1, follow_symlinks=False)
    return user


def _entries(folder: Path) -> list[_Entry]:
    """No link is followed and no file is opened. What can't be looked into counts as full."""
    found, unseen = [], [str(folder)]
    while unseen:
        parent = unseen.pop()
        try:
            for name in os.listdir(parent):  # noqa: PTH208 (twice as fast)
                with suppress(FileNotFoundError):
                    about = os.lstat(path := f"{parent}/{name}")
                    weight, is_folder = max(ENTRY_BYTES, about.st_size), stat.S_ISDIR(about.st_mode)
                    # Undated, a folder is deleted after what it holds.
                    changed = 0 if is_folder else about.st_mtime_ns
                    found.append(_Entry(changed, path, weight, is_folder))
                    unseen += [path] * is_folder
        except FileNotFoundError:
            continue
        except OSError:
            found.append(_Entry(0, parent, MAX_BYTES, True))
    return found
