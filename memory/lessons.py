"""When the planner is asked to keep what it has learnt, for later runs."""

from contextlib import suppress

from arcloom import Context
from arcloom.kit import Halt, JournalNews, Overflow, step_lines

# Past this share of the window, the last word might not fit.
FULL = 0.75


def after_level(context: Context, seen: int) -> list[str]:
    """The request rides on the next briefing, so it costs no model call of its own."""
    if context.part(JournalNews).has_observed(since=seen + 1):
        return []  # It wrote in the very call that won.
    level = context.history.latest.step.observation.levels_completed
    return [context.prompts.render("reflect", level=level, finished=False)]


def last_word(context: Context) -> None:
    """One closing call after the game is won. Nothing that goes wrong here matters."""
    chat = context.conversation()
    if not chat.messages or chat.is_seated or chat.share_used > FULL:
        return
    unheard = [] if chat.is_briefed else step_lines(context, chat.seen + 1, len(context.history))
    chat.tell("\n".join([*unheard, context.prompts.render("reflect", level=0, finished=True)]))
    with suppress(Halt, Overflow):
        chat.run(chat.propose(patient=False), {})
