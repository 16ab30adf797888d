"""Ends a game whose graph keeps calling models and never acts."""

from collections import Counter
from threading import Lock

from arcloom.log.events import GraphVersion
from arcloom.runtime.context import Context
from arcloom.runtime.signals import Halt

MOST_IDLE_CALLS = 100


class IdleCalls:
    """`context.part(IdleCalls)`. An action, a change of graph and a resume each reset it."""

    def __init__(self, context: Context) -> None:
        self._context, self._lock = context, Lock()
        self._since = (0, 0)
        self._callers: Counter[str] = Counter()

    def count(self, role: str) -> None:
        context = self._context
        # A thread that a node has started doesn't know the node's name.
        node = context.node or " or ".join(list(context.running))
        with self._lock:
            if self._since != (now := (len(context.history), context.log.newest(GraphVersion))):
                self._since, self._callers = now, Counter()
            if self._callers.total() >= MOST_IDLE_CALLS:
                made = " and ".join(f"{n} by {who}" for who, n in self._callers.most_common())
                cause = f"{MOST_IDLE_CALLS} model calls were made without an action: {made}."
                if proposer := context.turn.proposer:
                    cause += f" The node {proposer} last changed the proposal."
                raise Halt("failed", cause)
            self._callers[f"the node {node}" if node else f"the {role}"] += 1
