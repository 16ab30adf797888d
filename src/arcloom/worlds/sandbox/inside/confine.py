"""What the process gives up, for good, before it runs a model's code."""

import fcntl
import os
import resource
import signal
import sys
from pathlib import Path
from types import ModuleType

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


def lock_in(readable: list[str]) -> None:
    """Leave only `readable` to read, the working folder to write, no network and no children."""
    # Its audit log isn't used, and would bring all of pydantic into every kernel.
    sys.modules["nono_py.audit"] = ModuleType("nono_py.audit")
    import nono_py

    allowed = nono_py.CapabilitySet()
    for path in readable:
        allow = allowed.allow_path if Path(path).is_dir() else allowed.allow_file
        allow(path, nono_py.AccessMode.READ)
    allowed.allow_path(str(Path.cwd()), nono_py.AccessMode.READ_WRITE)
    allowed.block_network()
    resource.setrlimit(resource.RLIMIT_NPROC, (0, 0))
    if sys.platform == "linux":
        nono_py.apply_seccomp(allowed)
        drop_capabilities()
        refuse_syscalls()
    else:
        nono_py.apply(allowed)
