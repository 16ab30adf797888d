"""Proves that the sandbox holds on this machine, before any model's code is let in."""

import socket
import sys
from contextlib import closing
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock
from typing import Literal

from arcloom.log.events import Notice, Sandboxed
from arcloom.runtime.context import Context
from arcloom.runtime.options import Options
from arcloom.worlds.sandbox.messages import Done
from arcloom.worlds.sandbox.process import Allowance, Lost, Process

# The probe needs a tenth of a second. This is for a machine that a whole swarm starts on at once.
PROBE_SECONDS = 60
PROBE_MEGABYTES = 512
ADVICE = (
    "`--sandbox files` needs no seccomp, and leaves the network open. "
    "`--sandbox unsafe` runs the model's code as you."
)

_LOCK = Lock()


def python_is_on(context: Context) -> bool:
    return context.part(_log_sandbox).state != "off"


def find_leak(level: Literal["on", "files", "unsafe"] = "on") -> str:
    """Why the sandbox can't be relied on for what `level` promises; empty if it holds."""
    if sys.platform not in ("linux", "darwin"):
        return "there is none for this system"
    try:
        with TemporaryDirectory() as place, socket.create_server(("127.0.0.1", 0)) as listener:
            folder, file = Path(place, "inside"), Path(place, "outside.txt")
            folder.mkdir()
            file.touch()
            options = Options(sandbox=level, python_memory=PROBE_MEGABYTES)
            with closing(Process("probe", folder, options)) as probe:
                port = None if level == "files" else listener.getsockname()[1]
                probe.send("bait", file=str(file), port=port)
                return _verdict(probe)
    except OSError as error:
        return f"its self-check could not run: {error}"


def _verdict(probe: Process) -> str:
    try:
        reply = probe.receive(Allowance(PROBE_SECONDS), meanwhile=lambda: None)
    except Lost as lost:
        last_line = probe.output.take().rpartition("\n")[2]
        return f"it would not start: {last_line or lost}"
    assert isinstance(reply, Done)
    return reply.text and f"code inside it could {reply.text}"


_known_leak = cache(find_leak)


def _log_sandbox(context: Context) -> Sandboxed:
    found = Sandboxed(state=context.options.sandbox)
    if found.state == "on" or found.state == "files":
        with _LOCK:
            leak = _known_leak(found.state)
        if leak:
            found = Sandboxed(state="off", detail=leak)
            context.log.add(Notice(text=f"Python is off, for want of a sandbox: {leak}. {ADVICE}"))
    context.log.add(found)
    return found
