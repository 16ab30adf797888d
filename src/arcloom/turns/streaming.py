"""Turns a game that calls a listener into a generator."""

import contextvars
import threading
from collections.abc import Callable, Generator
from concurrent.futures import Future
from queue import SimpleQueue
from typing import Any

from arcloom.runtime.signals import Halt
from arcloom.turns.observers import Listener

WAKE_SECONDS = 0.2
_END = object()


def streamed[T](play: Callable[[Listener], T]) -> Generator[Any, None, T]:
    """The game waits while its reader has a chunk, so leaving the loop stops it just there."""
    chunks: SimpleQueue[Any] = SimpleQueue()
    taken, closed = threading.Semaphore(0), threading.Event()
    result: Future[T] = Future()

    def listener(chunk: Any, meanwhile: Callable[[], None]) -> None:
        if not closed.is_set():
            chunks.put(chunk)
            while not taken.acquire(timeout=WAKE_SECONDS):
                meanwhile()
        if closed.is_set():
            raise Halt("stopped")

    def run() -> None:
        try:
            result.set_result(play(listener))
        except BaseException as error:
            result.set_exception(error)
        chunks.put(_END)

    player = threading.Thread(target=contextvars.copy_context().run, args=(run,), daemon=True)
    player.start()
    try:
        while (chunk := chunks.get()) is not _END:
            yield chunk
            taken.release()
    finally:
        closed.set()
        taken.release()
        player.join()
    return result.result()
