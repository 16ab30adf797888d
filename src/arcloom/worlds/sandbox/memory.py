"""Weighs a run's kernels together, whichever processes started them. Linux only.

A kernel grows only while its harness waits on it, so each harness minds and ends only its own.
"""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

MEGABYTE = 2**20
# Of the machine's memory: what kernels may hold by default, and what they must leave free. Entrants
# keep 12 of Kaggle's 175 GB free for the model's server.
KERNELS_SHARE = 0.5
RESERVE_SHARE = 0.07
# A kernel that holds a long game's history and little else. To end one would free next to nothing.
SMALL_KERNEL = 128 * MEGABYTE
# By the controller in /proc/self/cgroup: where it is mounted, its limit, and its usage.
CGROUPS = {
    "": ("/sys/fs/cgroup", "memory.max", "memory.current"),
    "memory": ("/sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes"),
}


class Memory(NamedTuple):
    """In bytes. The page cache counts as free."""

    total: int
    free: int

    @property
    def spare(self) -> int:
        return self.free - int(RESERVE_SHARE * self.total)


def machine_memory() -> Memory:
    """The least of the machine's and its container's."""
    info = _numbers(Path("/proc/meminfo"))
    total, free = info["MemTotal"] * 1024, info["MemAvailable"] * 1024
    for controller, group in re.findall(r":(memory|):/(.*)", Path("/proc/self/cgroup").read_text()):
        mount, limit_file, usage_file = CGROUPS[controller]
        for folder in (Path(mount, part) for part in (Path(group), *Path(group).parents)):
            with suppress(OSError, ValueError):  # It isn't mounted, or its limit is "max".
                if (limit := int((folder / limit_file).read_text())) < info["MemTotal"] * 1024:
                    uses = _numbers(folder / "memory.stat")
                    kinds = ("active_file", "inactive_file")
                    cache = sum(uses.get(f"total_{kind}", uses.get(kind, 0)) for kind in kinds)
                    used = int((folder / usage_file).read_text()) - cache
                    total, free = min(total, limit), min(free, limit - used)
    return Memory(total, free)


def kernels_name(folder: Path) -> str:
    """For the kernel of `RUN/PLAY/files`. A process's name holds 15 characters."""
    return f"kernel-{crc32(os.fsencode(folder.resolve().parent.parent)):08x}"


def must_go(pid: int, name: str, megabytes: int | None) -> bool:
    """Whether this kernel is large, while its run's pass `megabytes` or eat into the reserve."""
    if _resident(pid) <= SMALL_KERNEL:
        return False
    machine = machine_memory()
    allowed = megabytes * MEGABYTE if megabytes else KERNELS_SHARE * machine.total
    pids = (int(path.name) for path in Path("/proc").glob("[0-9]*"))
    return machine.spare < 0 or sum(_resident(other, name) for other in pids) > allowed


def _resident(pid: int, name: str = "") -> int:
    """In bytes. 0 if the process is gone, or has another name than the one given."""
    with suppress(OSError):
        called, _, fields = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")
        if called.endswith(name.encode()):
            return int(fields.split()[21]) * os.sysconf("SC_PAGESIZE")
    return 0


def _numbers(path: Path) -> dict[str, int]:
    return {name: int(n) for name, n in re.findall(r"^(\w+):? +(\d+)", path.read_text(), re.M)}
