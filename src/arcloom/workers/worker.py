"""Plays the games that a driver sends, each in a thread. Also a worker process's program."""

import os
import pickle
import sys
import tempfile
import threading
import traceback
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from queue import SimpleQueue
from typing import Any, cast

from langchain_core.tracers.langchain import wait_for_all_tracers

from arcloom.journal.journal import Journal
from arcloom.journal.stores import StoreProxy
from arcloom.models.providers import Providers
from arcloom.run.garbage import collect_seldom
from arcloom.run.launch import providers_for
from arcloom.run.runner import play_game
from arcloom.runtime.faults import LOGGER
from arcloom.workers.host import (
    FINISH,
    Answer,
    Assignment,
    BudgetProxy,
    Host,
    HostCall,
    HostProxy,
    Message,
    SessionProxy,
)
from arcloom.workers.mirror import Replica

TRACE_SECONDS = 10.0


class Worker:
    def __init__(self, post: Callable[[str, HostCall], None]) -> None:
        """`post` takes a game's call to the driver, whose answer comes back through `tell`."""
        self._post = post
        self._answers: dict[str, SimpleQueue[Answer]] = {}
        self._providers: dict[str, Providers] = {}

    def tell(self, name: str, message: Message) -> None:
        if isinstance(message, Answer):
            self._answers[name].put(message)
            return
        self._answers[name] = SimpleQueue()
        self._providers.setdefault(message.job.run, providers_for(message.job.settings))
        threading.Thread(target=self._play_or_die, args=(name, message), daemon=True).start()

    def _play_or_die(self, name: str, assignment: Assignment) -> None:
        """The driver knows what to do about a dead worker, and would wait on a silent one."""
        try:
            self._play(name, assignment)
        except BaseException:
            print(
                assignment.job.settings.redact(traceback.format_exc()), file=sys.stderr, flush=True
            )
            os._exit(1)

    def _play(self, name: str, assignment: Assignment) -> None:
        job, copy = assignment.job, None
        with ExitStack() as stack:
            if assignment.snapshot:
                scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="arcloom")))
                folder, source = scratch / job.play.name, scratch / "game"
                assignment.snapshot.unpack(folder, source)
                job = replace(job, folder=folder, source=source)
                copy = stack.enter_context(closing(Replica(folder)))
            host = cast(Host, HostProxy(partial(self._call, name, copy, threading.Lock())))
            ending = play_game(
                job,
                BudgetProxy(host, job),
                Journal(StoreProxy(host.batch)),
                self._providers[job.run],
                SessionProxy(host) if job.play.remote else None,
            )
            changes = copy.changes(last=True) if copy else None
        _send_traces()
        self._post(name, HostCall(FINISH, (ending,), changes))

    def _call(
        self, name: str, copy: Replica | None, turn: "threading.Lock", method: str, *arguments: Any
    ) -> Any:
        with turn:  # A game's nodes may start threads of their own.
            self._post(name, HostCall(method, arguments, copy.changes() if copy else None))
            answer = self._answers[name].get()
            if copy:
                copy.deliver(answer.inbox)
        if answer.error:
            raise answer.error
        return answer.value


def _send_traces() -> None:
    """A worker is ended with no exit handlers, and a tracer's server may be down."""
    sending = threading.Thread(target=wait_for_all_tracers, daemon=True)
    sending.start()
    sending.join(TRACE_SECONDS)


def main() -> None:
    """Talks over standard input and output, which games and nodes then no longer have."""
    collect_seldom()
    LOGGER.disabled = True
    # Every thread that waits for the interpreter wakes this often, and a worker may have hundreds.
    sys.setswitchinterval(0.05)
    messages, calls = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    writing = threading.Lock()

    def post(name: str, call: HostCall) -> None:
        with writing, suppress(BrokenPipeError):
            calls.write(pickle.dumps((name, call)))
            calls.flush()

    worker = Worker(post)
    # The input ends when the driver does, even by `kill -9`.
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            worker.tell(*pickle.load(messages))
    os._exit(0)


if __name__ == "__main__":
    main()
