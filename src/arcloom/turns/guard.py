"""What stands round every node and router: it is timed, checked, and named when it fails."""

import inspect
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from langchain_core.runnables import Runnable, RunnableConfig, RunnableLambda
from langchain_core.tools import BaseTool
from langgraph.errors import GraphBubbleUp
from langgraph.graph import StateGraph
from langgraph.pregel import Pregel
from langgraph.runtime import Runtime, get_runtime
from langgraph.types import Command, RetryPolicy, Send

from arcloom.arena.errors import ArenaError, UserError
from arcloom.log.events import Notice
from arcloom.runtime.abilities import Does, does
from arcloom.runtime.awaiting import EventLoop, is_async
from arcloom.runtime.context import Context
from arcloom.runtime.faults import in_brief, is_the_machines
from arcloom.runtime.prompts import PromptFault
from arcloom.runtime.signals import Fault, Halt, Refusal, TurnOver
from arcloom.runtime.state import State
from arcloom.turns.updates import Channels, as_schema, changes, has_reducer, usable

# What LangGraph gives a node beside the state, by the parameter's name.
INJECTED = ("config", "runtime", "store", "writer")
# Few enough that a planner and its judges stay under the limit on model calls with no action.
MAX_SENT_BACK = 20
_PASSING = (Refusal, Halt, TurnOver, Fault, PromptFault, ArenaError, GraphBubbleUp)

type Target = str | Send


class NodeFault(Fault):
    """`what` follows the node's name."""

    def __init__(self, node: str, what: str) -> None:
        super().__init__(f"The node {node} {what}.")
        self.node = node
        self.acted = False


class Code:
    """A node's or a router's own code, plain or async. `wanted` is the type of its state."""

    def __init__(self, found: Any, subject: str, wanted: type | None = None) -> None:
        self.runnable = _runnable_of(found, subject)
        self.does = does(function_of(self.runnable) or self.runnable)
        self._wanted, self._is_async = wanted, is_async(self.runnable)

    def run(self, state: Any, config: RunnableConfig | None, node: str, verb: str) -> Any:
        try:
            given = as_schema(self._wanted, state)
            if not self._is_async:
                return self.runnable.invoke(given, config)
            loop = get_runtime(Context).context.part(EventLoop)
            return loop.wait_for(self.runnable.ainvoke(given, config))
        except (Exception, SystemExit) as error:
            if isinstance(error, _PASSING) or is_the_machines(error):
                raise
            raise NodeFault(node, f"{verb} {in_brief(error)}") from error


class Untraced(Runnable[Any, Any]):
    """LangGraph would parse a plain function's source as it compiles, and trace each call of it."""

    def __init__(self, run: Callable[[Any, RunnableConfig | None], Any], name: str) -> None:
        self._run, self.name = run, name

    def invoke(self, input: Any, config: RunnableConfig | None = None, **_: Any) -> Any:
        return self._run(input, config)


@dataclass
class Guard:
    """`steer` leads the targets of the node's Commands to where they are in the graph in force."""

    name: str
    code: Code
    channels: Channels
    steer: Callable[[str, list[Target]], list[Target]]
    has_been_refused: bool = False

    def __call__(self, state: Any, config: RunnableConfig | None) -> Any:
        context, name = get_runtime(Context).context, self.name
        context.budget.check()
        context.node, started, steps = name, context.gate.controls.clock(), len(context.history)
        context.running[name] = threading.get_ident()
        try:
            context.part(_Objections).note(name, self.code.does, state)
            return self._checked(self._run(state, config, context), state, context)
        except NodeFault as fault:
            fault.acted = len(context.history) > steps
            raise
        finally:
            context.running.pop(name, None)
            spent = context.gate.controls.clock() - started
            context.seconds[name] = context.seconds.get(name, 0) + spent

    def _run(self, state: Any, config: RunnableConfig | None, context: Context) -> Any:
        """A Refusal is no fault: it sends the proposal back, and the player hears the reason."""
        try:
            output = self.code.run(state, config, self.name, "raised")
        except Refusal as refusal:
            if not self.has_been_refused and not state.get("proposal"):
                context.log.add(Notice(text=context.redact(f"{self.name} was refused: {refusal}")))
            self.has_been_refused = True
            if state.get("proposal") or context.turn.briefed:
                return {"briefing": [str(refusal)], "proposal": []}
            context.turn.heard = len(state.get("briefing", ()))
            return {"briefing": [str(refusal)]}
        is_whole = isinstance(self.code.runnable, Pregel) and isinstance(output, dict)
        return changes(state, output, self.channels) if is_whole else output

    def _checked(self, output: Any, state: Any, context: Context) -> Any:
        many = isinstance(output, list) and any(isinstance(part, Command) for part in output)
        updates: list[dict[str, Any]] = []
        goto: list[Target] = []
        for part in output if many else [output]:
            if isinstance(part, Command):
                goto, part = goto + listed(part.goto), part.update
            try:
                update = usable(part, state, self.channels, context)
            except (TypeError, ValueError, RecursionError) as error:
                raise NodeFault(self.name, f"returned something unusable: {error}") from None
            for earlier in updates:  # LangGraph refuses two values for a key with no reducer.
                for key in earlier.keys() & update.keys():
                    if not has_reducer(key, self.channels):
                        del earlier[key]
            updates.append(update)
            if update.get("proposal"):
                context.turn.proposer = self.name
        goto = self.steer(self.name, goto)
        return (
            [Command(goto=goto), *(Command(update=u) for u in updates)] if goto or many else update
        )


class _Objections:
    """Names a node that lets none of the planner's proposals through."""

    def __init__(self, context: Context) -> None:
        self._chat, self._judge, self._count = context.conversation(), "", 0

    def note(self, node: str, does: Does, state: Any) -> None:
        if does.proposes:
            is_sent_back = self._judge and self._chat.outcome == "sent_back"
            judge, self._judge = self._judge, ""
            self._count = self._count + 1 if is_sent_back else 0
            if self._count and self._count % MAX_SENT_BACK == 0:
                raise NodeFault(judge, f"sent back {MAX_SENT_BACK} proposals in a row")
        elif not does.briefs and isinstance(state, dict) and state.get("proposal"):
            self._judge = node


def listed(answer: object) -> list[Any]:
    return list(answer) if isinstance(answer, list | tuple) else [answer]


def function_of(runnable: object) -> Any:
    """The function that LangGraph made a Runnable of, if it did."""
    return getattr(runnable, "func", None) or getattr(runnable, "afunc", None)


def accepts(function: Callable[..., Any], arguments: int) -> bool:
    try:
        inspect.signature(function).bind(*range(arguments))
    except (TypeError, ValueError):
        return False
    return True


def until_it_acts(policy: RetryPolicy) -> RetryPolicy:
    """A node runs again from its start, so one that has played an action is never retried."""
    wanted: Any = policy.retry_on

    def retry_on(fault: Exception) -> bool:
        error = fault.__cause__
        if not isinstance(fault, NodeFault) or fault.acted or not isinstance(error, Exception):
            return False
        if callable(wanted) and not isinstance(wanted, type):
            return bool(wanted(error))
        return isinstance(error, tuple(listed(wanted)))

    return policy._replace(retry_on=retry_on)


def _runnable_of(found: Any, subject: str) -> Runnable[Any, Any]:
    """As `add_node` makes it. A function may also take the runtime under any name, second."""
    if isinstance(found, StateGraph):
        return found.compile()
    function = function_of(found) if isinstance(found, Runnable) else found
    if inspect.isfunction(function) and not isinstance(found, RunnableLambda | BaseTool):
        parameters = list(inspect.signature(function).parameters.values())
        unknown = [p for p in parameters[1:] if p.name not in INJECTED]
        if unknown[:1] == parameters[1:2] != [] and accepts(function, 2):
            if not isinstance(found, Runnable) or not accepts(function, 1):
                found = does(function)(_with_runtime(function))
        elif not parameters or any(
            p.default is p.empty and p.kind < p.VAR_KEYWORD for p in unknown
        ):
            raise UserError(f"{subject} must take the state, then any of {', '.join(INJECTED)}.")
    if not isinstance(found, Runnable):
        found = StateGraph(State).add_node("node", found).nodes["node"].runnable
    return found  # type: ignore[no-any-return]


def _with_runtime(function: Callable[..., Any]) -> Callable[..., Any]:
    def node(state: Any, runtime: Runtime[Context]) -> Any:
        result = function(state, runtime)
        is_awaited = inspect.iscoroutine(result)
        return runtime.context.part(EventLoop).wait_for(result) if is_awaited else result

    return node
