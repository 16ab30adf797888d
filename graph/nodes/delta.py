"""delta: what each action since the player last looked did, and what a new view holds."""

from langgraph.runtime import Runtime

from agents.narrator import narrate
from arcloom import Context, Does, State
from arcloom.kit import scene, scrolled_scene, step_lines

RECAP_STEPS = 10


def recap(state: State, context: Context) -> dict[str, object]:
    """What this turn's briefing takes for granted, for a planner that has just been compacted."""
    history, seen = context.history, state["seen"]
    return {
        "steps": step_lines(context, seen + 1 - RECAP_STEPS, seen + 1),
        "scene": "" if history.level_start > seen else scene(history.latest, context.names),
    }


@Does(recap=recap)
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


@Does(asks="narrator", recap=recap)
def narrated_delta(state: State, runtime: Runtime[Context]) -> State:
    """As `delta`, and a model tells the story from the pictures before and after."""
    lines = delta(state, runtime)["briefing"]
    if runtime.context.history.level_start <= state["seen"] < state["step"]:
        lines.append(f"Narrator: {narrate(runtime.context, state['seen'], lines)}")
    return {"briefing": lines}
