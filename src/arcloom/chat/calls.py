"""Runs tool calls through LangGraph's ToolNode, one after another."""

import json
import sqlite3
import traceback
from base64 import b64decode
from collections.abc import Generator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import Any

from langchain_core.messages import AIMessage, ToolCall, ToolMessage, convert_to_messages
from langchain_core.tools import BaseTool
from langgraph.errors import GraphBubbleUp
from langgraph.types import Command

from arcloom.arena.errors import ArenaError
from arcloom.log.events import Notice
from arcloom.models.wire.arguments import UNREADABLE
from arcloom.runtime.context import Context
from arcloom.runtime.faults import LOGGER, in_brief, keep_traceback
from arcloom.runtime.prompts import PromptFault
from arcloom.runtime.signals import Fault, Halt, Refusal, TurnOver
from arcloom.runtime.step_lines import step_lines
from arcloom.runtime.tools import CALL


@dataclass(frozen=True, slots=True)
class Answer:
    """What came of a call. `pictures` are names in the log."""

    call: ToolCall
    text: str
    pictures: tuple[str, ...] = ()
    refused: bool = False
    acted: bool = False
    commands: tuple[Command[Any], ...] = ()
    """What the tool returned for the graph, without its message."""


def run_calls(
    context: Context, calls: Sequence[ToolCall], state: Mapping[str, Any]
) -> Generator[Answer, None, None]:
    """Each answer comes before the next call is run. Once one has acted, no other may."""
    history = context.history
    with ExitStack() as stack:
        for call in calls:
            steps = len(history)
            try:
                answer = _run(context, call, state)
            except Refusal as refusal:
                answer = Answer(call, str(refusal), refused=True)
            if len(history) > steps:
                stack.enter_context(context.gate.closed(context.prompts.render("slips/second_act")))
                # No briefing follows the batch that ends the game.
                last = step_lines(context, steps, len(history)) if context.gate.is_over else []
                answer = replace(answer, acted=True, text="\n".join([answer.text, *last]))
            yield answer


def call_in_words(call: ToolCall) -> str:
    return f"{call['name']} {json.dumps(call['args'], ensure_ascii=False, default=str)}"


def _run(context: Context, call: ToolCall, state: Mapping[str, Any]) -> Answer:
    name, render = call["name"], context.prompts.render
    if name not in context.tools:
        raise Refusal(render("slips/unknown_tool", name=name, tools=context.tools))
    if UNREADABLE in call["args"]:
        raise Refusal(render("slips/bad_json"))
    try:
        return _through_tool_node(context, context.tools[name], call, state)
    except (Refusal, Halt, TurnOver, Fault, PromptFault, ArenaError, sqlite3.Error):
        raise
    except GraphBubbleUp as error:
        # LangGraph would go on by running the whole node again, and so repeat its actions.
        raise Fault(f"The tool {name} called interrupt(), which only a node may.") from error
    except (Exception, SystemExit) as error:
        problem = context.redact(f"The tool {name} failed: {in_brief(error)}.")
        if context.options.strict:
            raise Fault(problem) from error
        # A bug in one tool, most often a user's own, needn't end a game that can go on without it.
        where = keep_traceback(context.redact(traceback.format_exc()), context.log.path.parent)
        context.log.add(Notice(text=f"{problem} {where}"))
        LOGGER.warning("%s: %s %s", context.game, problem, where)
        raise Refusal(problem) from error


def _through_tool_node(
    context: Context, tool: BaseTool, call: ToolCall, state: Mapping[str, Any]
) -> Answer:
    # A run with no tools needn't wait for this import.
    from langgraph.prebuilt import ToolNode

    nodes, id_ = context.part(_tool_nodes), call["id"] or "call"
    if tool.name not in nodes or nodes[tool.name].tools_by_name[tool.name] is not tool:
        nodes[tool.name] = ToolNode([tool])
    takes_context = "context" in getattr(tool.args_schema, "model_fields", ())
    arguments = call["args"] | ({"context": context} if takes_context else {})
    asking = AIMessage("", tool_calls=[ToolCall(name=tool.name, args=arguments, id=id_)])
    running = CALL.set(id_)
    try:
        output = nodes[tool.name].invoke(
            {**state, "messages": [*state.get("messages", ()), asking]}
        )
    finally:
        CALL.reset(running)
    messages, commands = [], []
    for part in output if isinstance(output, list) else [output]:
        update = dict(part.update or {} if isinstance(part, Command) else part)
        messages += convert_to_messages(update.pop("messages", ()))
        if isinstance(part, Command):
            commands.append(replace(part, update=update))
    message = next(one for one in messages if isinstance(one, ToolMessage))
    images = [block for block in message.content_blocks if block["type"] == "image"]
    pngs = [b64decode(image["base64"]) for image in images if "base64" in image]
    pictures = tuple(map(context.log.keep_picture, pngs))
    return Answer(call, message.text, pictures, message.status == "error", commands=tuple(commands))


def _tool_nodes(_: Context) -> dict[str, Any]:
    return {}
