"""Runs async nodes and tools in a game, which is itself played by one plain thread."""

import asyncio
from collections.abc import Coroutine
from threading import Thread
from typing import Any

from langchain_core.tools import BaseTool


class EventLoop:
    """`context.part(EventLoop)`. It lasts as long as the game, since async clients bind to one."""

    def __init__(self, _: object) -> None:
        self._loop = asyncio.new_event_loop()
        self._thread = Thread(target=self._run, daemon=True)
        self._thread.start()

    def wait_for[T](self, work: Coroutine[Any, Any, T]) -> T:
        async def outcome() -> tuple[T] | SystemExit:
            try:
                return (await work,)
            except SystemExit as error:  # It would stop the loop, and leave the game waiting.
                return error

        found = asyncio.run_coroutine_threadsafe(outcome(), self._loop).result()
        if isinstance(found, SystemExit):
            raise found
        return found[0]

    def close(self) -> None:
        self._loop.call_soon_threadsafe(self._loop.stop)

    def _run(self) -> None:
        self._loop.run_forever()
        self._loop.close()


def is_async(runnable: object) -> bool:
    """Whether it, or any part of it, can only be awaited."""
    if hasattr(runnable, "tools_by_name"):
        return any(map(is_async, runnable.tools_by_name.values()))
    if getattr(runnable, "afunc", None) or getattr(runnable, "coroutine", None):
        return getattr(runnable, "func", None) is None
    if isinstance(runnable, BaseTool):
        return False
    parts = [
        *getattr(runnable, "nodes", {}).values(),
        *getattr(runnable, "steps", ()),
        *getattr(runnable, "steps__", {}).values(),
        getattr(runnable, "bound", None),
    ]
    return any(is_async(part) for part in parts if part is not None)
