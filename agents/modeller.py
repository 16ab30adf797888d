"""The modeller: a tool that writes and mends the world model. The checker has the last word."""

from agents.consultant import consult
from arcloom import Context, Refusal
from arcloom.kit import model_passes, model_source, use_model

TOOLS = ["look", "search", "python", "world_model"]
# Room to study the history, write a model, and mend it half a dozen times.
MAX_REPLIES = 14
# A modeller that reports on a failing model is sent back once, if it can still mend it and report.
REPLIES_TO_MEND = 2


def modeller(context: Context, request: str) -> str:
    render = context.prompts.render
    agent = consult(context, "modeller", request, TOOLS, MAX_REPLIES)
    with agent.working():
        language, source = model_source(context)
        if source:
            prompt = "rules/recap" if language == "rules" else "helpers/recap"
            agent.tell(render(prompt, source=source, verdict=use_model(context).text))
        report, verdict = agent.report(), _verdict(context)
        if not model_passes(context) and agent.replies_left >= REPLIES_TO_MEND:
            agent.tell(render("helpers/still_fails", verdict=verdict))
            report, verdict = agent.report(), _verdict(context)
    return f"{report}\n\nThe checker: {verdict}"


def _verdict(context: Context) -> str:
    try:
        return use_model(context, find="win").text
    except Refusal as refusal:
        return str(refusal)
