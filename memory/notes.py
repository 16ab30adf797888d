"""The planner's page of notes on this game, which it gets back after each compaction."""

from arcloom import Context
from arcloom.kit import write_whole

# It lies beside the log, out of the sandbox's reach, and forks take it along.
NOTES_FILE = "notes.md"
# About one page.
MAX_NOTES = 4_000


def read_notes(context: Context) -> str:
    path = context.log.path.with_name(NOTES_FILE)
    return path.read_text(encoding="utf-8", errors="replace") if path.exists() else ""


def write_notes(context: Context, text: str) -> None:
    write_whole(context.log.path.with_name(NOTES_FILE), text)
