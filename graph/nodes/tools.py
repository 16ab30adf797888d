"""tools: runs the proposal's calls in order, each through LangGraph's ToolNode."""

from typing import Any

from langgraph.runtime import Runtime
from langgraph.types import Command

from arcloom import Context, Does, State
from arcloom.kit import run_calls


@Does(runs_proposal=True)
def tools(state: State, runtime: Runtime[Context]) -> Any:
    context = runtime.context
    update: State = {"proposal": []}
    if context.turn.briefed:
        answers = context.conversation("planner").run(state["proposal"], state)
    else:
        # A node that has no conversation proposed these, and reads the answers in the briefing.
        with context.gate.credited_to(context.turn.proposer):
            answers = list(run_calls(context, state["proposal"], state))
        context.turn.heard = len(state["briefing"])
        update["briefing"] = [answer.text for answer in answers]
        update["pictures"] = [p for answer in answers for p in answer.pictures] or state["pictures"]
    commands = [command for answer in answers for command in answer.commands]
    return [Command(update=update), *commands] if commands else update
