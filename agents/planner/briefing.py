"""The planner's instructions, and the line that says where the game stands."""

from arcloom.arena.types import ACTION_NAMES
from arcloom.runtime.context import Context


def system_prompt(context: Context) -> str:
    options = context.options
    return context.prompts.render(
        "planner",
        tools=list(context.tools),
        hints=options.hints,
        require_predictions=options.require_predictions,
    )


def status_line(context: Context) -> str:
    history = context.history
    step = history.latest.step
    seen = step.observation
    return context.prompts.render(
        "status",
        step=step.index,
        level=seen.levels_completed + 1,
        levels=seen.win_levels,
        on_level=step.index - history.level_start,
        left=context.options.max_actions - step.index,
        available=[ACTION_NAMES[id_] for id_ in seen.available if id_],
        dead=history.latest.died,
    )
