"""search: finds lines among the steps and all that was said, from before a compaction too."""

from arcloom import Context
from arcloom.kit import line_of, said_in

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
    for step, role, message in said_in(context.log, steps):
        texts = [message.reasoning, message.text]
        for call in message.calls:
            if call.tool in ("search", "act"):
                skipped.add(call.id)
            else:
                texts += map(str, call.arguments.values())
        if message.speaker in ("ai", "tool") and message.answers not in skipped:
            who = role if message.speaker == "ai" else "a tool"
            said = "\n".join(texts).splitlines()
            lines += [(step, f"At {step}, {who}: {line}") for line in said if line]
    return lines
