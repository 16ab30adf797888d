"""Keeps the sandbox's folder from filling the disk. The system limits only each file's size."""

import os
import time
from contextlib import suppress
from pathlib import Path

MAX_BYTES = 256 * 2**20
# Each file or folder counts as at least this much, which allows 2,048 of them.
ENTRY_BYTES = 128 * 2**10
CHECK_SECONDS = 0.25


class Quota:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._checked = time.monotonic()
        # A folder that is too full already may stay so, or no code could run to empty it.
        self._allowed = max(MAX_BYTES, _weigh(folder))

    def is_exceeded(self, *, at_once: bool = False) -> bool:
        if not at_once and time.monotonic() - self._checked < CHECK_SECONDS:
            return False
        exceeded = _weigh(self._folder) > self._allowed
        self._checked = time.monotonic()
        return exceeded


def _weigh(folder: Path) -> int:
    """No link is followed and no file is opened. What can't be looked into counts as full."""
    total, unseen = 0, [str(folder)]
    while unseen:
        try:
            with suppress(FileNotFoundError), os.scandir(unseen.pop()) as entries:
                for entry in entries:
                    total += max(ENTRY_BYTES, entry.stat(follow_symlinks=False).st_size)
                    if entry.is_dir(follow_symlinks=False):
                        unseen.append(entry.path)
        except OSError:
            total += MAX_BYTES
    return total
