"""The checkpointer and the store that a game's graph is compiled with."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import Checkpoint, CheckpointTuple
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.store.base import BaseStore, Op, Result

from arcloom.turns.stored import SERIALIZER


class Checkpoints(SqliteSaver):
    """In the game's log. It serves async subgraphs too, and keeps only what the next turn needs."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        super().__init__(connection, serde=SERIALIZER)
        self.keys: set[str] = set()
        """The state's, in the graph in force. An earlier graph's are kept for its return."""
        self._unused: dict[str, Any] = {}

    def get_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        found = super().get_tuple(config)
        if found and not config["configurable"].get("checkpoint_ns"):
            values = found.checkpoint["channel_values"]
            # LangGraph's own channels have a colon or underscores in their names.
            unused = [k for k in values.keys() - self.keys if ":" not in k and k[:2] != "__"]
            self._unused = {key: values[key] for key in unused}
        return found

    def put(self, config: RunnableConfig, checkpoint: Checkpoint, *more: Any) -> RunnableConfig:  # type: ignore[override]
        if self._unused and not config["configurable"].get("checkpoint_ns"):
            checkpoint = {
                **checkpoint,
                "channel_values": self._unused | checkpoint["channel_values"],
            }
        return super().put(config, checkpoint, *more)

    @contextmanager
    def one_turn(self, has_had_effect: Callable[[], bool]) -> Iterator[None]:
        """A turn that is cut short with no effect is played again, so what it wrote is dropped."""
        before = self._newest()
        try:
            yield
        except BaseException:
            self._keep_only(self._newest() if has_had_effect() else before)
            raise
        self._keep_only(self._newest())

    def _newest(self) -> list[str]:
        """Of the graph, and of each subgraph that lasts. The others have a task in their names."""
        with self.cursor() as cursor:
            cursor.execute(
                "SELECT max(checkpoint_id) FROM checkpoints"
                " WHERE checkpoint_ns NOT LIKE '%:%' GROUP BY checkpoint_ns"
            )
            return [id_ for (id_,) in cursor]

    def _keep_only(self, ids: list[str]) -> None:
        marks = ", ".join("?" * len(ids))
        with self.cursor() as cursor:
            for table in ("writes", "checkpoints"):
                cursor.execute(f"DELETE FROM {table} WHERE checkpoint_id NOT IN ({marks})", ids)

    async def aget_tuple(self, *arguments: Any, **more: Any) -> CheckpointTuple | None:
        return self.get_tuple(*arguments, **more)

    async def aput(self, *arguments: Any, **more: Any) -> Any:
        return self.put(*arguments, **more)

    async def aput_writes(self, *arguments: Any, **more: Any) -> None:
        self.put_writes(*arguments, **more)


class AwaitableStore(BaseStore):
    """The SQLite store refuses async calls, which an async node would make."""

    def __init__(self, store: BaseStore) -> None:
        self._store = store

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        return self._store.batch(ops)

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return self._store.batch(ops)
