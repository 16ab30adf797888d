"""What the graph puts between a batch and the gate: the user's vetoes, and one of its own."""

from collections.abc import Callable, Sequence
from typing import Any

from langchain_core.runnables.config import var_child_runnable_config

from arcloom.runtime.context import Context
from arcloom.runtime.faults import in_brief
from arcloom.runtime.gate import Move
from arcloom.runtime.signals import Fault, Halt, Refusal, TurnOver
from arcloom.turns.guard import NodeFault

type Veto = Callable[[Sequence[Move]], None]


def own_veto(function: Callable[..., Any], context: Context) -> Veto:
    """One that fails ends the game, since playing on would do what it was there to prevent."""
    name = getattr(function, "__name__", "of yours")

    def veto(moves: Sequence[Move]) -> None:
        try:
            with context.gate.closed("A veto can't play."):
                function(list(moves), context)
        except (Refusal, Halt, TurnOver):
            raise
        except (Exception, SystemExit) as error:
            raise Fault(f"The veto {name} raised {in_brief(error)}.") from error

    return veto


class Turnstile:
    """Lets one of a step's parallel branches play, and none while the seat is being briefed."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._holder: tuple[object, str] = (None, "")
        self.is_shut = False
        self.players: set[str] = set()
        """The nodes that have played, or whose proposal has."""

    def __call__(self, _: Sequence[Move]) -> None:
        context = self._context
        if context.gate.controls.sitter:
            return
        if self.is_shut:
            raise TurnOver
        self.players |= {context.node, context.turn.proposer}
        about = (var_child_runnable_config.get() or {}).get("metadata", {})
        task: str = about.get("langgraph_checkpoint_ns", "")
        step = (about.get("turn"), task.rpartition("|")[0], about.get("langgraph_step"))
        # Only at the graph's top level: a subgraph's ToolNode runs each call as a task.
        if "|" not in task and self._holder[0] == step and self._holder[1] != task:
            raise NodeFault(context.node, "played in parallel with another. Only one branch may")
        self._holder = (step, task)
