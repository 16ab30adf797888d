"""The checkpointer that a game's graph is compiled with."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import Checkpoint, CheckpointTuple
from langgraph.checkpoint.sqlite import SqliteSaver

from arcloom.turns.stored import SERIALIZER


class Checkpoints(SqliteSaver):
    """In the game's log. It serves async subgraphs too, and keeps only what the next turn needs."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        super().__init__(connection, serde=SERIALIZER)
        self.keys: set[str] = set()
        """The state's, in the graph in force. An earlier graph's are kept for its return."""
        self.values: dict[str, Any] = {}
        """The state where the graph last stopped."""
        self.has_writes = False
        """Whether a node has been cut short in this turn, as `interrupt()` does."""
        self._unused: dict[str, Any] = {}
        with self.cursor() as cursor:
            query = "SELECT checkpoint_ns, max(checkpoint_id) FROM checkpoints GROUP BY 1"
            self._newest: dict[str, str] = dict(cursor.execute(query))

    def get_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        found = super().get_tuple(config)
        if found and not config["configurable"].get("checkpoint_ns"):
            values = found.checkpoint["channel_values"]
            # LangGraph's own channels have a colon or underscores in their names.
            unused = [k for k in values.keys() - self.keys if ":" not in k and k[:2] != "__"]
            self._unused = {key: values[key] for key in unused}
        return found

    def put(
        self, config: RunnableConfig, checkpoint: Checkpoint, metadata: Any, new_versions: Any
    ) -> RunnableConfig:
        graph = config["configurable"]["checkpoint_ns"]
        self._newest[graph] = checkpoint["id"]
        if not graph:
            self.values = checkpoint["channel_values"]
            checkpoint = {**checkpoint, "channel_values": self._unused | self.values}
        return super().put(config, checkpoint, metadata, new_versions)

    def put_writes(
        self, config: RunnableConfig, writes: Any, task_id: str, task_path: str = ""
    ) -> None:
        self.has_writes = True
        super().put_writes(config, writes, task_id, task_path)

    def get_next_version(self, current: str | None, channel: None) -> str:
        """Without LangGraph's random ending, which no snapshot could compress."""
        return f"{int(str(current or 0).partition('.')[0]) + 1:032}"

    @contextmanager
    def one_turn(self, has_had_effect: Callable[[], bool]) -> Iterator[None]:
        """A turn that is cut short with no effect is played again, so what it wrote is dropped."""
        before, had_writes, self.has_writes = dict(self._newest), self.has_writes, False
        try:
            yield
        except BaseException:
            self._newest = self._newest if has_had_effect() else before
            raise
        finally:
            # A subgraph that doesn't last has a task in its name.
            self._newest = {graph: id_ for graph, id_ in self._newest.items() if ":" not in graph}
            ids = list(self._newest.values())
            others = f"checkpoint_id NOT IN ({', '.join('?' * len(ids))})"
            with self.cursor() as cursor:
                cursor.execute(f"DELETE FROM checkpoints WHERE {others}", ids)
                if had_writes or self.has_writes:
                    cursor.execute(f"DELETE FROM writes WHERE {others}", ids)

    async def aget_tuple(self, *arguments: Any, **more: Any) -> CheckpointTuple | None:
        return self.get_tuple(*arguments, **more)

    async def aput(self, *arguments: Any, **more: Any) -> Any:
        return self.put(*arguments, **more)

    async def aput_writes(self, *arguments: Any, **more: Any) -> None:
        self.put_writes(*arguments, **more)
