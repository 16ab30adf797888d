"""The critic: a second model that may object to a batch before it costs actions."""

from arcloom import Context, Seen, State

ACTING = ("act", "python", "route", "explore", "world_model")
MAX_ENTRIES = 20


def objection(state: State, context: Context) -> str:
    """Empty if the proposal may be played."""
    proposal = state["proposal"]
    if not any(call["name"] in ACTING for call in proposal):
        return ""
    journal = context.journal.best(MAX_ENTRIES)
    question = context.prompts.render("critic", proposal=proposal, journal=journal)
    verdict = context.model("critic").invoke([Seen(state, context).message(question)]).text
    return verdict.strip() if verdict.lstrip("*#\"' \n").upper().startswith("REJECT") else ""
