"""One sandboxed process, and the pipes to it. No call here waits on it without a limit."""

import json
import os
import selectors
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

from pydantic import ValidationError

from arcloom.runtime.options import Options
from arcloom.worlds.sandbox import memory, view
from arcloom.worlds.sandbox.folder import MAX_BYTES, Quota, lend, take_back
from arcloom.worlds.sandbox.inside.syscalls import has_landlock
from arcloom.worlds.sandbox.messages import Message, read_message
from arcloom.worlds.sandbox.output import Output

BOOT = Path(__file__).parent / "inside" / "boot.py"
# Some interpreters can't start without these. They are gone before any model's code runs.
LOADER_VARIABLES = ("LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH")
POLL_SECONDS = 0.1
# Four pictures of the largest size fit.
MAX_MESSAGE_BYTES = 4 * 2**20
# As much as a pipe can be made to hold, so that one read empties it.
READ_BYTES = 2**20


class Lost(Exception):
    """The process has ended, or was ended. The message completes "Python ..."."""


@dataclass
class Allowance:
    """The time that is left for one request. Only waiting on the process uses it up."""

    seconds: float


class Process:
    def __init__(self, entry: str, folder: Path, options: Options) -> None:
        """Run `main` of the module `entry` of `inside/`, with `folder` as its own."""
        self.output = Output()
        self._folder, self._quota, self._weighed = folder, Quota(folder), time.monotonic()
        self._name, self._total = memory.kernels_name(folder), options.python_total_memory
        take_back(folder)  # A harness that was killed hasn't done so.
        user = lend(folder) if _needs_own_root(options.sandbox) else None
        self._unsent = bytearray()
        self._received = bytearray()
        self._lost = ""
        with ExitStack() as theirs, ExitStack() as ours:
            incoming, self._requests = _pipe(theirs, ours)
            self._replies, outgoing = _pipe(ours, theirs)
            self._printed, printing = _pipe(ours, theirs)
            lifeline, _ = _pipe(theirs, ours)
            terms = {
                "entry": f"arcloom.worlds.sandbox.inside.{entry}",
                "modules": view.modules(),
                "readable": view.readable(),
                "level": options.sandbox,
                "user": user,
                "shelf": user and view.shelf(),
                "name": self._name,
                "memory": options.python_memory,
                "pipes": (incoming, outgoing),
                "lifeline": lifeline,
            }
            self._child = subprocess.Popen(
                [sys.executable, "-ISBu", "-Xutf8", BOOT, json.dumps(terms, default=str)],
                stdin=subprocess.DEVNULL,
                stdout=printing,
                stderr=printing,
                pass_fds=(incoming, outgoing, lifeline),
                cwd=folder,
                env={name: os.environ[name] for name in LOADER_VARIABLES if name in os.environ},
                start_new_session=True,
            )
            self._pipes = ours.pop_all()
        for pipe in (self._requests, self._replies, self._printed):
            os.set_blocking(pipe, False)

    def send(self, kind: str, **fields: Any) -> None:
        """It leaves during the next `receive`."""
        self._unsent += json.dumps({"kind": kind, **fields}).encode() + b"\n"

    def receive(self, allowance: Allowance, meanwhile: Callable[[], None]) -> Message:
        """The next message. Raises Lost."""
        if self._lost:
            raise Lost(self._lost)
        while b"\n" not in self._received:
            if allowance.seconds <= 0:
                self.abandon("ran out of time and would not stop")
            if len(self._received) > MAX_MESSAGE_BYTES:
                self.abandon("sent a message that was too long")
            began = time.monotonic()
            self._exchange()
            if time.monotonic() - self._weighed >= POLL_SECONDS:
                self.mind_limits()
            allowance.seconds -= time.monotonic() - began
            meanwhile()
        self._read_output()
        line, _, self._received = self._received.partition(b"\n")
        try:
            return read_message(line)
        except ValidationError:
            self.abandon("sent a message that made no sense")

    def mind_limits(self) -> None:
        if self._quota.is_exceeded():
            self.abandon(f"filled its folder ({MAX_BYTES >> 20} MB fit; the newest were deleted)")
        if sys.platform == "linux" and memory.must_go(self._child.pid, self._name, self._total):
            self.abandon("held too much of the memory that all games share")
        self._weighed = time.monotonic()

    def abandon(self, reason: str) -> NoReturn:
        self._lost = self._lost or reason
        self.close()
        raise Lost(self._lost)

    def close(self) -> None:
        if self._child.returncode is None:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._child.pid, signal.SIGKILL)
            self._child.wait()
            self._read_output()
            self._pipes.close()
            self._quota.enforce()
            take_back(self._folder)

    def _exchange(self) -> None:
        """Wait a moment for any pipe to be ready, and serve those that are."""
        with selectors.DefaultSelector() as selector:
            selector.register(self._replies, selectors.EVENT_READ, self._read_reply)
            selector.register(self._printed, selectors.EVENT_READ, self._read_output)
            if self._unsent:
                selector.register(self._requests, selectors.EVENT_WRITE, self._write)
            ready = selector.select(POLL_SECONDS)
        for key, _ in ready:
            key.data()

    def _write(self) -> None:
        try:
            del self._unsent[: os.write(self._requests, self._unsent)]
        except BrokenPipeError:
            self._ended()

    def _read_reply(self) -> None:
        self._received += os.read(self._replies, READ_BYTES) or self._ended()

    def _read_output(self) -> None:
        with suppress(BlockingIOError):
            self.output.add(os.read(self._printed, READ_BYTES))

    def _ended(self) -> NoReturn:
        self.close()
        code = self._child.returncode
        self.abandon(f"died ({signal.strsignal(-code)})" if code < 0 else f"exited ({code})")


def _needs_own_root(level: str) -> bool:
    """Where no filter holds root back, it must become another user even if there is Landlock."""
    is_root = sys.platform == "linux" and os.geteuid() == 0
    return is_root and (level == "files" or (level == "on" and not has_landlock()))


def _pipe(reader: ExitStack, writer: ExitStack) -> tuple[int, int]:
    """A pipe, each end of which closes with its stack."""
    read, write = os.pipe()
    reader.callback(os.close, read)
    writer.callback(os.close, write)
    return read, write
