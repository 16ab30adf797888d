"""notes: one page that outlasts compaction."""

from arcloom import Context, Refusal
from memory.notes import MAX_NOTES, write_notes


def notes(context: Context, text: str) -> str:
    if len(text) > MAX_NOTES:
        raise Refusal(f"The notes hold at most {MAX_NOTES:,} characters, not {len(text):,}.")
    write_notes(context, text)
    return "Saved."
