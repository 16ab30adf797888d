"""Which journal entries the planner is told of: the best at first, and then what others change."""

from collections.abc import Iterable

from arcloom import Context
from arcloom.kit import Entry, JournalNews, entry_line, plain_words

# The journal's share of a message, in characters, for this game's entries and for shared ones.
GAME_ROOM = 12_000
SHARED_ROOM = 3_000
# In a window of fewer tokens than this, both shrink in proportion.
ROOMY_WINDOW = 32_000
# Few lines are shorter, so this tells how many entries could fit.
SHORT_LINE = 60
# A lesson from a game just like this one counts as one from a very different game with 15 times
# the plays behind it.
LIKENESS_WEIGHT = 4


def recalled(context: Context, *, afresh: bool = False) -> list[str]:
    """Lines on what is new. With `afresh`, on everything, for a conversation that restarts."""
    news = context.part(JournalNews)
    entries, removed = news.read(GAME_ROOM // SHORT_LINE, SHARED_ROOM // SHORT_LINE, afresh=afresh)
    own, shared = _chosen(context, entries) if entries else ([], [])
    news.told([*own, *shared])
    if not (entries or removed):
        return []
    text = context.prompts.render(
        "journal",
        own=list(map(entry_line, own)),
        shared=list(map(entry_line, shared)),
        removed=removed,
        more=len(own) + len(shared) < len(entries) and "recall" in context.tools,
    )
    return [text] if text else []


def _chosen(context: Context, entries: list[Entry]) -> tuple[list[Entry], list[Entry]]:
    """This game's by their evidence, and shared ones by that and their games' likeness to it."""
    own = [entry for entry in entries if entry.game]
    shared = [entry for entry in entries if not entry.game]
    likeness = context.part(JournalNews).traits(own).likeness
    own.sort(key=lambda e: (e.weight, e.created), reverse=True)
    shared.sort(
        key=lambda e: (e.weight + LIKENESS_WEIGHT * likeness(e.traits), e.created), reverse=True
    )
    share = min(1.0, context.conversation().window / ROOMY_WINDOW)
    return _within(own, share * GAME_ROOM), _within(shared, share * SHARED_ROOM)


def _within(ranked: Iterable[Entry], room: float) -> list[Entry]:
    """Oldest first. Of copies, as an import may bring, only the first counts."""
    chosen: dict[str, Entry] = {}
    for entry in ranked:
        words, size = plain_words(entry.text), len(entry_line(entry)) + 1
        if size <= room and words not in chosen:
            room -= size
            chosen[words] = entry
    return sorted(chosen.values(), key=lambda entry: entry.created)
