"""recall: the planner's search of the journal, and the lines in which models read entries."""

from arcloom.journal.entries import Entry
from arcloom.journal.events import Recalled
from arcloom.runtime.context import Context
from arcloom.runtime.signals import Refusal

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
    context.log.add(Recalled(entries={entry.id: statement(entry) for entry in shown}))
    more = ["There are more: add a word."] if len(shown) < len(found) else []
    return "\n".join([*map(entry_line, shown), *more])


def statement(entry: Entry) -> str:
    """What an entry says. More evidence for it leaves this as it is."""
    whose = ", from a person" if entry.decided else ""
    claim = f" Claim: `{entry.claim}`." if entry.claim else ""
    return f"[{entry.id}] ({entry.status}{whose}) {' '.join(entry.text.split())}{claim}"


def entry_line(entry: Entry) -> str:
    """A person's entry gets no count, since its evidence may be for words that they replaced."""
    evidence = ("disputed" if entry.disputed else "") if entry.decided else entry.tally
    return statement(entry) + (f" ({evidence})" if evidence else "")
