"""The planner's `search` tool, over the steps and everything that was said."""

from arcloom.log.events import Said
from arcloom.log.transcript import read_message
from arcloom.runtime.context import Context
from arcloom.runtime.step_lines import line_of

MAX_RESULTS = 40
MAX_LINE = 300


def search(context: Context, words: str = "", start: int = 0, stop: int | None = None) -> str:
    steps = range(max(start, 0), len(context.history) if stop is None else stop)
    found: list[tuple[int, str]] = []
    for record in context.log.records(steps.start, steps.stop):
        reason = f" (because: {record.why})" if words and record.why else ""
        miss = f" (missed: {record.miss})" if record.miss else ""
        found.append((record.index, line_of(context, record) + miss + reason))
    if wanted := words.casefold().split():
        found += _lines_said(context, steps)
        found = [hit for hit in found if all(word in hit[1].casefold() for word in wanted)]
    lines = list(dict.fromkeys(line[:MAX_LINE] for _, line in sorted(found, key=lambda h: h[0])))
    if len(lines) > MAX_RESULTS:
        lines = [f"The last {MAX_RESULTS} of {len(lines)}:", *lines[-MAX_RESULTS:]]
    return "\n".join(lines) or "Nothing matches."


def _lines_said(context: Context, steps: range) -> list[tuple[int, str]]:
    """What models wrote and tools answered, but not searches, nor reasons that steps carry."""
    lines, skipped = [], set()
    for logged in context.log.events(Said, steps=steps):
        message = read_message(logged.event.message)
        texts = [message.reasoning, message.text]
        for call in message.calls:
            if call.tool in ("search", "act"):
                skipped.add(call.id)
            else:
                texts += map(str, call.arguments.values())
        answers = logged.event.message.get("tool_call_id")
        if message.speaker in ("ai", "tool") and answers not in skipped:
            who = logged.event.role if message.speaker == "ai" else "a tool"
            said = "\n".join(texts).splitlines()
            lines += [(logged.step, f"At {logged.step}, {who}: {line}") for line in said if line]
    return lines
