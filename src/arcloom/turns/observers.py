"""Who watches a game's turns from Python: LangChain's callbacks and tracers, and a stream."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.runnables import RunnableConfig
from langchain_core.tracers.context import run_collector_var, tracing_v2_callback_var

from arcloom.runtime.context import Context

type Listener = Callable[[Any, Callable[[], None]], None]
"""Takes a chunk, and something to call often while it makes the game wait."""


@dataclass(frozen=True)
class Observers:
    """`listener` is given what LangGraph's `stream(**stream_options)` yields in each turn."""

    callbacks: Sequence[BaseCallbackHandler] = ()
    listener: Listener | None = None
    stream_options: dict[str, Any] = field(default_factory=dict)

    def config(self, context: Context, turn: int) -> RunnableConfig:
        about = {"run": context.run, "game": context.game, "seed": context.seed, "turn": turn}
        play = f"{context.run}/{context.game}-{context.seed}"
        return {
            "run_name": "turn",
            "callbacks": list(self.callbacks),
            "tags": [f"game:{context.game}", f"seed:{context.seed}"],
            # Each game has a checkpointer of its own, but a tracer groups the turns by thread.
            "metadata": about | {"thread_id": play},
            "configurable": about | {"thread_id": "game"},
        }


_OBSERVERS: ContextVar[Observers | None] = ContextVar("observers", default=None)


@contextmanager
def observed_by(observers: Observers) -> Iterator[None]:
    """As with LangChain's `collect_runs()`, games that are started inside this are observed."""
    entered = _OBSERVERS.set(observers)
    try:
        yield
    finally:
        _OBSERVERS.reset(entered)


def current_observers() -> Observers:
    return _OBSERVERS.get() or Observers()


def is_observed() -> bool:
    """Whether an object of this process watches, so that no game can be played in another."""
    ours = current_observers()
    theirs = run_collector_var.get() or tracing_v2_callback_var.get()
    return bool(ours.callbacks or ours.listener or theirs)
