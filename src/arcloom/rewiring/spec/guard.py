"""Stands between the graph and a user's node, so that nothing it does can end the game."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import replace
from typing import Any, cast

from langchain_core.runnables import Runnable, RunnableConfig, RunnableLambda
from langchain_core.tools import BaseTool
from langgraph.errors import GraphBubbleUp
from langgraph.graph import StateGraph
from langgraph.pregel import Pregel
from langgraph.runtime import Runtime
from langgraph.types import Command, RetryPolicy

from arcloom.arena.errors import ArenaError, UserError
from arcloom.log.events import Notice
from arcloom.rewiring.spec.loading import Loader, accepts, function_of
from arcloom.rewiring.spec.schema import NodeSpec
from arcloom.rewiring.spec.updates import as_schema, changes, usable
from arcloom.rewiring.spec.versions import Version
from arcloom.runtime.awaiting import EventLoop, is_async
from arcloom.runtime.context import Context
from arcloom.runtime.faults import in_brief
from arcloom.runtime.prompts import PromptFault
from arcloom.runtime.signals import Fault, Halt, Refusal, TurnOver
from arcloom.runtime.state import State
from arcloom.turns.player import player

# What LangGraph gives a node beside the state, by the parameter's name.
INJECTED = ("config", "runtime", "store", "writer")
# The keys of a node's metadata that speak to arcloom, and are left out of traces.
SETTINGS = ("tools", "vetoes", "prompt_set")

type Node = Callable[[Any, Runtime[Context], RunnableConfig], Any]


class NodeFault(Fault):
    """A node that was added to the graph has failed. `what` follows the node's name."""

    def __init__(self, node: str, what: str) -> None:
        super().__init__(f"The node {node} {what}.")
        self.node = node
        self.acted = False


def own_node(
    name: str, node: NodeSpec, version: Version, loader: Loader
) -> tuple[Node, dict[str, Any]]:
    """What runs, and the arguments for `add_node` that its StateGraph gave it."""
    found: Any
    wanted, options = None, {}
    if node.part:
        part = loader.graph(node.use, version.sources).nodes.get(node.part)
        if part is None:
            raise UserError(f"{node.use} has no node {node.part!r}.")
        found, wanted = part.runnable, part.input_schema
        policies = (
            [part.retry_policy] if isinstance(part.retry_policy, RetryPolicy) else part.retry_policy
        )
        options = {
            "defer": part.defer,
            "metadata": {k: v for k, v in (part.metadata or {}).items() if k not in SETTINGS},
            "retry_policy": [_until_it_acts(policy) for policy in policies or ()] or None,
        }
    else:
        found = loader.find(node.use, version.sources)
    if node.player:
        if not accepts(found, 1):
            raise UserError(f"The player {node.use} must take one argument: what is seen.")
        found = player(found)
    runnable = runnable_of(found, f"The node {name}")

    def run(state: Any, runtime: Runtime[Context], config: RunnableConfig) -> Any:
        given = as_schema(wanted, _copied(state))
        update = invoked(runnable, given, runtime, config)
        return changes(state, update) if isinstance(runnable, Pregel) else update

    return run, options


def runnable_of(found: Any, subject: str) -> Runnable[Any, Any]:
    """As `add_node` makes it. A function may also take the runtime under any name, second."""
    if isinstance(found, StateGraph):
        return found.compile()
    function = function_of(found) if isinstance(found, Runnable) else found
    if inspect.isfunction(function) and not isinstance(found, RunnableLambda | BaseTool):
        parameters = list(inspect.signature(function).parameters.values())
        unknown = [p for p in parameters[1:] if p.name not in INJECTED]
        if unknown[:1] == parameters[1:2] != [] and accepts(function, 2):
            if not isinstance(found, Runnable) or not accepts(function, 1):
                found = _with_runtime(function)
        elif not parameters or any(
            p.default is p.empty and p.kind < p.VAR_KEYWORD for p in unknown
        ):
            raise UserError(f"{subject} must take the state, then any of {', '.join(INJECTED)}.")
    made: Any = StateGraph(State).add_node("node", found).nodes["node"].runnable
    return cast(Runnable[Any, Any], made)


def invoked(
    runnable: Runnable[Any, Any], state: Any, runtime: Runtime[Context], config: RunnableConfig
) -> Any:
    if is_async(runnable):
        return runtime.context.part(EventLoop).wait_for(runnable.ainvoke(state, config))
    return runnable.invoke(state, config)


def guarded(name: str, run: Node, schema: type) -> Node:
    """A Refusal is no fault: it sends the proposal back, and the player hears the reason."""
    has_been_refused = False

    def node(state: Any, runtime: Runtime[Context], config: RunnableConfig) -> Any:
        nonlocal has_been_refused
        context = runtime.context
        steps = len(context.history)
        try:
            with blaming(name, "raised", Refusal):
                update = run(state, runtime, config)
        except NodeFault as fault:
            fault.acted = len(context.history) > steps
            raise
        except Refusal as refusal:
            if not has_been_refused and not state.get("proposal"):
                context.log.add(Notice(text=context.redact(f"{name} was refused: {refusal}")))
            has_been_refused = True
            return _refused(state, context, str(refusal))
        try:
            is_command = isinstance(update, Command)
            values = usable(update.update if is_command else update, state, schema, context)
        except (TypeError, ValueError, RecursionError) as error:
            raise NodeFault(name, f"returned something unusable: {error}") from None
        if values.get("proposal"):
            context.turn.proposer = name
        return replace(update, update=values) if is_command else values

    return node


@contextmanager
def blaming(name: str, verb: str, *passing: type[Exception]) -> Iterator[None]:
    try:
        yield
    except (Halt, TurnOver, Fault, PromptFault, ArenaError, GraphBubbleUp):
        raise
    except (Exception, SystemExit) as error:
        if isinstance(error, passing):
            raise
        raise NodeFault(name, f"{verb} {in_brief(error)}") from error


def _refused(state: State, context: Context, reason: str) -> State:
    if state.get("proposal") or context.turn.briefed:
        return {"briefing": [reason], "proposal": []}
    context.turn.heard = len(state.get("briefing", ()))
    return {"briefing": [reason]}


def _copied(state: Any) -> Any:
    """What a node changes in place would reach the checkpoint unchecked."""
    if not isinstance(state, dict):
        return state
    return state | deepcopy({key: state[key] for key in State.__annotations__ if key in state})


def _with_runtime(function: Callable[..., Any]) -> Callable[..., Any]:
    def node(state: Any, runtime: Runtime[Context]) -> Any:
        result = function(state, runtime)
        is_awaited = inspect.iscoroutine(result)
        return runtime.context.part(EventLoop).wait_for(result) if is_awaited else result

    return node


def _until_it_acts(policy: RetryPolicy) -> RetryPolicy:
    """A node runs again from its start, so one that has played an action is never retried."""

    def retry_on(error: Exception) -> bool:
        if (
            not isinstance(error, NodeFault)
            or error.acted
            or not isinstance(error.__cause__, Exception)
        ):
            return False
        wanted: Any = policy.retry_on
        if isinstance(wanted, type) or not callable(wanted):
            return isinstance(
                error.__cause__, wanted if isinstance(wanted, type) else tuple(wanted)
            )
        return bool(wanted(error.__cause__))

    return policy._replace(retry_on=retry_on)
