"""What the modeller and the reviewer are told: the log and the journal, not the planner's talk."""

from arcloom import Context
from arcloom.kit import (
    Consultation,
    board_picture,
    entry_line,
    relations,
    scene,
    status_line,
    step_lines,
)

# Of the level's steps, it is told so many; `search` and `history` have the rest.
STEPS_TOLD = 80
MAX_ENTRIES = 30


def consult(
    context: Context, role: str, request: str, tools: list[str], replies: int
) -> Consultation:
    """A fresh agent that has had the case put to it. It can read and compute, but not act."""
    history, render = context.history, context.prompts.render
    latest, stop = history.latest, len(history)
    system = f"{render('helpers/game')}\n\n{render(f'helpers/{role}', replies=replies)}"
    case = render(
        "helpers/case",
        request=request,
        journal=[entry_line(entry) for entry in context.journal.best(MAX_ENTRIES)],
        steps=step_lines(context, max(history.level_start, stop - STEPS_TOLD), stop),
        scene="\n".join([scene(latest, context.names), *relations(latest, context.names)]),
        status=status_line(context),
    )
    consultation = Consultation(context, role, system, tools, replies)
    consultation.tell(case, [board_picture(context)])
    return consultation
