"""Closes what confining its files leaves open, above all to root, as which containers run."""

import ctypes
import errno
import os
import struct
from collections.abc import Mapping

# Each call's number on x86-64 and on ARM64, which lacks some of the old ones.
REFUSED = {
    # New processes and threads: root ignores RLIMIT_NPROC.
    "clone": (56, 220),
    "fork": (57, None),
    "vfork": (58, None),
    "execve": (59, 221),
    "execveat": (322, 281),
    # Sockets: the network rules let local ones through.
    "socket": (41, 198),
    "socketpair": (53, 199),
    # Other processes of the same user.
    "kill": (62, 129),
    "tkill": (200, 130),
    "tgkill": (234, 131),
    "rt_sigqueueinfo": (129, 138),
    "rt_tgsigqueueinfo": (297, 240),
    "prlimit64": (302, 261),
    "setpriority": (141, 140),
    "sched_setaffinity": (203, 122),
    "sched_setscheduler": (144, 119),
    # Changes to a file that don't open it.
    "truncate": (76, 45),
    "chmod": (90, None),
    "fchmod": (91, 52),
    "fchmodat": (268, 53),
    "chown": (92, None),
    "fchown": (93, 55),
    "lchown": (94, None),
    "fchownat": (260, 54),
    "utime": (132, None),
    "utimes": (235, None),
    "futimesat": (261, None),
    "utimensat": (280, 88),
    "setxattr": (188, 5),
    "lsetxattr": (189, 6),
    "fsetxattr": (190, 7),
    "removexattr": (197, 14),
    "lremovexattr": (198, 15),
    "fremovexattr": (199, 16),
    # Links and pipes in its folder, which would mislead or hold up whatever copies a run.
    "symlink": (88, None),
    "symlinkat": (266, 36),
    "mknod": (133, None),
    "mknodat": (259, 33),
    # Memory that is shared, or that RLIMIT_AS doesn't count.
    "memfd_create": (319, 279),
    "shmget": (29, 194),
    "shmat": (30, 196),
    "msgget": (68, 186),
    "semget": (64, 190),
    # The user's keyring, and new namespaces, which bring new capabilities.
    "add_key": (248, 217),
    "request_key": (249, 218),
    "keyctl": (250, 219),
    "unshare": (272, 97),
}
# Calls from here on date from 2019 or later. Told that they don't exist, libc uses older ones.
FIRST_RECENT = 424
# For each machine, its column above and the tag that seccomp gives its calls.
MACHINES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}

# From linux/filter.h, seccomp.h, prctl.h and capability.h, and Landlock's.
_LOAD, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x15, 0x35, 0x06
_NUMBER_AT, _MACHINE_AT = 0, 4
_ALLOW, _FAIL = 0x7FFF0000, 0x00050000
_SET_SECCOMP, _FILTER_MODE, _SET_NO_NEW_PRIVILEGES = 22, 2, 38
_CAPABILITIES_V3 = 0x20080522
_LANDLOCK_CREATE_RULESET, _ASK_VERSION = 444, 1


def has_landlock() -> bool:
    version: int = ctypes.CDLL(None).syscall(_LANDLOCK_CREATE_RULESET, None, None, _ASK_VERSION)
    return version > 0


def drop_capabilities() -> None:
    """Or root could raise its own limits again."""
    _call("capset", struct.pack("Ii", _CAPABILITIES_V3, 0), bytes(24))


def refuse_syscalls(refused: Mapping[str, tuple[int, int | None]] = REFUSED) -> None:
    """For good, to this thread and whatever it starts."""
    column, tag = MACHINES[os.uname().machine]
    program = [
        (_LOAD, 0, 0, _MACHINE_AT),
        (_IF_EQUAL, 1, 0, tag),
        (_RETURN, 0, 0, _FAIL | errno.ENOSYS),
        (_LOAD, 0, 0, _NUMBER_AT),
        (_IF_AT_LEAST, 0, 1, FIRST_RECENT),
        (_RETURN, 0, 0, _FAIL | errno.ENOSYS),
    ]
    for numbers in refused.values():
        if (number := numbers[column]) is not None:
            program += [(_IF_EQUAL, 0, 1, number), (_RETURN, 0, 0, _FAIL | errno.EPERM)]
    program.append((_RETURN, 0, 0, _ALLOW))
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *line) for line in program))
    header = struct.pack("HP", len(program), ctypes.addressof(code))
    try:
        _call("prctl", _SET_NO_NEW_PRIVILEGES, *map(ctypes.c_ulong, (1, 0, 0, 0)))
        _call("prctl", _SET_SECCOMP, ctypes.c_ulong(_FILTER_MODE), header)
    except OSError:
        raise SystemExit("system calls can't be filtered here (seccomp)") from None


def _call(function: str, *arguments: object) -> None:
    if getattr(ctypes.CDLL(None, use_errno=True), function)(*arguments):
        raise OSError(ctypes.get_errno(), f"{function} failed")
