"""`planner`, and a second model that may send a batch back before it costs actions."""

from typing import Literal

from langgraph.graph import END, START, StateGraph
from langgraph.runtime import Runtime
from langgraph.types import Command

from agents.critic import objection
from arcloom import Context, Does, State, nodes


class Criticised(State, total=False):
    sent_back_in: int
    """The turn of the last objection. The planner's second try is played, so play never stalls."""


@Does(asks="critic")
def critic(state: Criticised, runtime: Runtime[Context]) -> Command[Literal["plan", "tools"]]:
    if state.get("sent_back_in") != state["turn"] and (why := objection(state, runtime.context)):
        update = {"briefing": [f"Critic: {why}"], "sent_back_in": state["turn"]}
        return Command(update=update, goto="plan")
    return Command(goto="tools")


graph = StateGraph(Criticised, context_schema=Context)
graph.add_sequence([nodes.vision, nodes.delta, nodes.compare])
graph.add_sequence([nodes.reflect, nodes.plan, critic])
graph.add_node(nodes.tools)

graph.add_edge(START, "vision")
graph.add_conditional_edges("compare", nodes.level_won, {True: "reflect", False: "plan"})
graph.add_conditional_edges("tools", nodes.acted, {True: END, False: "plan"})
