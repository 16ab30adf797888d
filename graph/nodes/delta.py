"""delta: what each action since the planner last looked did, and what a new view holds."""

from langgraph.runtime import Runtime

from agents.narrator import narrate
from arcloom.runtime.context import Context
from arcloom.runtime.state import State
from arcloom.runtime.step_lines import step_lines
from arcloom.vision.words.describe import scene, scrolled_scene


def delta(state: State, runtime: Runtime[Context]) -> State:
    context = runtime.context
    lines = step_lines(context, state["seen"] + 1, state["step"] + 1)
    latest = context.history.latest
    if context.history.level_start > state["seen"]:
        things = scene(latest, context.names)
        solved = latest.solved is not None and context.options.max_pictures > 1
        lines.append(context.prompts.render("new_level", scene=things, solved=solved))
    elif (origin := context.history.percept(state["seen"]).origin) != latest.origin:
        lines.append(scrolled_scene(latest, origin, context.names))
    return {"briefing": lines}


def narrated_delta(state: State, runtime: Runtime[Context]) -> State:
    """As `delta`, and a model tells the story from the pictures before and after."""
    lines = delta(state, runtime)["briefing"]
    if runtime.context.history.level_start <= state["seen"] < state["step"]:
        lines.append(f"Narrator: {narrate(runtime.context, state['seen'], lines)}")
    return {"briefing": lines}
