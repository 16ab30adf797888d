"""recall: searches the journal for entries that the planner wasn't shown."""

from arcloom import Context, Refusal
from arcloom.kit import Entry, JournalNews, entry_line

MAX_FOUND = 15
MAX_WORDS = 20
# Characters in an answer: one entry of the greatest length always fits.
ROOM = 5_000


def recall(context: Context, words: str) -> str:
    if not 1 <= len(words.split()) <= MAX_WORDS:
        raise Refusal(f"Give 1 to {MAX_WORDS} words to search for.")
    found = context.journal.best(MAX_FOUND + 1, words)
    if not found:
        return "No entry holds all those words. Try fewer."
    shown: list[Entry] = []
    room = ROOM
    for entry in found[:MAX_FOUND]:
        room -= len(entry_line(entry))
        if room >= 0 or not shown:
            shown.append(entry)
    context.part(JournalNews).told(shown)
    more = ["There are more: add a word."] if len(shown) < len(found) else []
    return "\n".join([*map(entry_line, shown), *more])
