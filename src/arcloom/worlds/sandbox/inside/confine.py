"""What the process gives up, for good, before it runs a model's code."""

import fcntl
import os
import resource
import signal
import sys
from contextlib import suppress
from pathlib import Path
from types import ModuleType

from arcloom.worlds.sandbox.inside.shelf import Shelf
from arcloom.worlds.sandbox.inside.syscalls import drop_capabilities, refuse_syscalls

MEGABYTE = 2**20
MAX_FILE_BYTES = 64 * MEGABYTE
MAX_OPEN_FILES = 64


def die_with_harness(lifeline: int) -> None:
    """Have the system kill this process when the harness's end of an unused pipe closes.

    That works even in the middle of a computation. Elsewhere, the next read ends the process.
    """
    if sys.platform == "linux":
        fcntl.fcntl(lifeline, fcntl.F_SETOWN, os.getpid())
        fcntl.fcntl(lifeline, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)


def go_first_when_memory_runs_out(name: str) -> None:
    """A run's kernels are weighed together by `name`. Should that be late, the system ends one."""
    for file, value in (("comm", name), ("oom_score_adj", "1000")):
        with suppress(OSError):
            Path("/proc/self", file).write_text(value)


def limit_resources(megabytes: int) -> None:
    limits = {
        resource.RLIMIT_FSIZE: MAX_FILE_BYTES,
        resource.RLIMIT_NOFILE: MAX_OPEN_FILES,
        resource.RLIMIT_CORE: 0,
    }
    if sys.platform == "linux":
        limits[resource.RLIMIT_AS] = megabytes * MEGABYTE
    for kind, limit in limits.items():
        _, ceiling = resource.getrlimit(kind)
        limit = limit if ceiling == resource.RLIM_INFINITY else min(limit, ceiling)
        resource.setrlimit(kind, (limit, limit))


def lock_in(readable: list[str], *, filtered: bool) -> None:
    """Leave only `readable` to read, and the working folder to write, by the system's rules."""
    # Its audit log isn't used, and would bring all of pydantic into every kernel.
    sys.modules["nono_py.audit"] = ModuleType("nono_py.audit")
    import nono_py

    if not nono_py.is_supported():
        raise SystemExit("it needs Landlock, or else to be started by root")
    allowed = nono_py.CapabilitySet()
    for path in readable:
        allow = allowed.allow_path if Path(path).is_dir() else allowed.allow_file
        allow(path, nono_py.AccessMode.READ)
    allowed.allow_path(str(Path.cwd()), nono_py.AccessMode.READ_WRITE)
    if filtered:
        allowed.block_network()
    resource.setrlimit(resource.RLIMIT_NPROC, (0, 0))
    if sys.platform != "linux":
        nono_py.apply(allowed)
    elif filtered:
        nono_py.apply_seccomp(allowed)
        drop_capabilities()
        refuse_syscalls()
    else:
        nono_py.apply_landlock(allowed)


def become(user: int, shelf: str, *, filtered: bool) -> None:
    """As root: make the working folder the root folder, and give up being root."""
    sys.meta_path.insert(0, Shelf(shelf))
    os.chroot(".")
    os.chdir("/")
    os.setgroups([])
    os.setgid(user)
    os.setuid(user)
    resource.setrlimit(resource.RLIMIT_NPROC, (0, 0))
    if filtered:
        refuse_syscalls()
