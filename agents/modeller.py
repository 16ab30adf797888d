"""The modeller: writes and repairs the world model. The checker has the last word on it.

read ─► recap ─► ask ⇄ tools
                  ⇅
                check
"""

from functools import cache

from langgraph.graph import END, START, StateGraph
from langgraph.runtime import Runtime

from agents.subagent import Consultation, Helper, Subgraph
from arcloom.runtime.context import Context
from arcloom.runtime.signals import Refusal
from arcloom.worlds.rule_model.events import latest_rules
from arcloom.worlds.sandbox.kernel import Kernel
from arcloom.worlds.sandbox.selfcheck import python_is_on
from tools.look import look
from tools.python import python
from tools.search import search
from tools.world_model import model_passes, world_model

# Room to study the history, write a model, and mend it half a dozen times.
MAX_REPLIES = 14
# A modeller that reports on a failing model is sent back once, if it can still mend it and report.
REPLIES_TO_MEND = 2

# The harness opens nothing in the sandbox's folder.
_PRINT_MODEL = "import os\nif os.path.exists('world.py'): print(open('world.py').read())"
_MODELLER = Helper("modeller", [look, search, python, world_model], MAX_REPLIES)


def modeller(context: Context, request: str) -> str:
    return _MODELLER.consult(context, modeller_graph(), request)


def recap(state: Consultation, runtime: Runtime[Context]) -> dict[str, object]:
    """Show the model that there is already, and where it fails."""
    context = runtime.context
    if rules := latest_rules(context.log):
        prompt, source = "rules/recap", rules.source
    else:
        prompt = "helpers/recap"
        source = context.part(Kernel).run(_PRINT_MODEL).text if python_is_on(context) else ""
    if source:
        told = context.prompts.render(prompt, source=source, verdict=world_model(context).text)
        _MODELLER.conversation(context).tell(told)
    return {}


def check(state: Consultation, runtime: Runtime[Context]) -> dict[str, object]:
    context = runtime.context
    try:
        verdict = world_model(context, find="win").text
    except Refusal as refusal:
        verdict = str(refusal)
    if model_passes(context) or state["sent_back"] or state["replies_left"] < REPLIES_TO_MEND:
        return {"report": f"{state['report']}\n\nThe checker: {verdict}"}
    told = context.prompts.render("helpers/still_fails", verdict=verdict)
    _MODELLER.conversation(context).tell(told)
    return {"report": "", "sent_back": True}


@cache
def modeller_graph() -> Subgraph:
    graph = StateGraph(Consultation, context_schema=Context)
    graph.add_node("read", _MODELLER.read)
    graph.add_node("recap", recap)
    graph.add_node("ask", _MODELLER.ask)
    graph.add_node("tools", _MODELLER.use_tools)
    graph.add_node("check", check)
    graph.add_edge(START, "read")
    graph.add_edge("read", "recap")
    graph.add_edge("recap", "ask")
    graph.add_conditional_edges("ask", lambda s: s["calling"], {True: "tools", False: "check"})
    graph.add_edge("tools", "ask")
    graph.add_conditional_edges("check", lambda s: bool(s["report"]), {True: END, False: "ask"})
    return graph.compile(checkpointer=False, name="modeller")
