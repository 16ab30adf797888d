"""The reviewer: a tool that reads the log afresh, and proposes experiments."""

from agents.consultant import consult
from arcloom import Context

TOOLS = ["look", "search", "python"]
# Enough to check a few doubts. A review that takes longer costs more than the probes it saves.
MAX_REPLIES = 6


def reviewer(context: Context, request: str) -> str:
    return consult(context, "reviewer", request, TOOLS, MAX_REPLIES).report()
