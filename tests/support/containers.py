"""Machines that lack Landlock, or seccomp too, as a plain container does.

A filter of system calls binds the thread that installs it, and every process that it starts.
"""

import os
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from arcloom.worlds.sandbox import selfcheck
from arcloom.worlds.sandbox.inside.syscalls import refuse_syscalls

# Our filter always hides the calls since 2019, and Landlock's are among them.
MACHINES = {"no Landlock": {}, "no seccomp": {"seccomp": (317, 277), "prctl": (157, 167)}}

needs_root = pytest.mark.skipif(
    sys.platform != "linux" or os.geteuid() != 0, reason="only root has a sandbox without Landlock"
)


def on_machine(machine, work):
    """What `work()` returns there. None is this machine, as it is."""

    def there():
        if machine:
            refuse_syscalls(MACHINES[machine])
        return work()

    selfcheck._known_leak.cache_clear()
    try:
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(there).result()
    finally:
        selfcheck._known_leak.cache_clear()
