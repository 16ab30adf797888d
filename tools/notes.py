"""notes: one page that outlasts compaction."""

from arcloom.runtime.context import Context
from arcloom.runtime.signals import Refusal

NOTES_FILE = "notes.md"
# About one page.
MAX_NOTES = 4_000


def notes(context: Context, text: str) -> str:
    if len(text) > MAX_NOTES:
        raise Refusal(f"The notes hold at most {MAX_NOTES:,} characters, not {len(text):,}.")
    write_notes(context, text)
    return "Saved."


def read_notes(context: Context) -> str:
    """The notes lie beside the log: the player's folder is the sandbox's to write, links too."""
    path = context.log.path.with_name(NOTES_FILE)
    return path.read_text(encoding="utf-8", errors="replace") if path.exists() else ""


def write_notes(context: Context, text: str) -> None:
    draft = context.log.path.with_name(f"{NOTES_FILE}.new")
    draft.write_text(text, encoding="utf-8", errors="replace")
    draft.replace(draft.with_name(NOTES_FILE))
