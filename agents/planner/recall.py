"""Which journal entries the planner is told of, and when."""

from collections.abc import Callable, Iterable, Sequence

from arcloom.journal.entries import OBSERVATION, Entry, Traits, plain_words
from arcloom.journal.events import Recalled
from arcloom.runtime.context import Context
from tools.recall import entry_line, statement

__all__ = ["Recall", "entry_line"]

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


class Recall:
    """Tells the planner of the best entries once, and then of each change that others make."""

    def __init__(self, context: Context, window: Callable[[], int] | None = None) -> None:
        """`window` gives the model's true window in tokens, which may be below the setting."""
        self._context = context
        self._window = window or (lambda: context.options.context_window)
        self._told: dict[str, str] = {}
        self._revision: int | None = None
        for logged in context.log.events(Recalled):
            self._remember(logged.event)

    def read(self, *, afresh: bool = False) -> list[str]:
        """Lines on what is new. With `afresh`, on everything, for a conversation that restarts."""
        context, journal = self._context, self._context.journal
        afresh = afresh or self._revision is None
        journal.percept = context.history.latest
        self._revision, changed = journal.news(None if afresh else self._revision)
        if afresh:
            entries = journal.shortlist(GAME_ROOM // SHORT_LINE, SHARED_ROOM // SHORT_LINE)
        else:
            entries = [entry for entry in changed if self._is_news(entry)]
        removed = [entry.id for entry in changed if not afresh and self._has_gone(entry)]
        if not (afresh or entries or removed):
            return []
        own, shared = self._chosen(entries)
        lines = {entry.id: statement(entry) for entry in (*own, *shared)}
        told = Recalled(entries=lines, removed=removed, afresh=afresh, revision=self._revision)
        context.log.add(told)
        self._remember(told)
        text = context.prompts.render(
            "journal",
            own=list(map(entry_line, own)),
            shared=list(map(entry_line, shared)),
            removed=removed,
            more=len(lines) < len(entries) and "recall" in context.tools,
        )
        return [text] if text else []

    def _remember(self, told: Recalled) -> None:
        known = {} if told.afresh else self._told
        self._told = known | told.entries | dict.fromkeys(told.removed, "")
        if told.revision is not None:
            self._revision = told.revision

    def _is_news(self, entry: Entry) -> bool:
        """Not what this play wrote itself, nor each lesson of every other game in a swarm."""
        journal = self._context.journal
        if entry.kind != OBSERVATION or not journal.reaches(entry) or journal.is_own(entry):
            return False
        told = self._told.get(entry.id)
        return told != statement(entry) and bool(told or entry.game or entry.decided)

    def _has_gone(self, entry: Entry) -> bool:
        journal = self._context.journal
        known = self._told.get(entry.id, journal.has_written(entry.id))
        return bool(known) and not journal.reaches(entry) and not journal.is_own(entry)

    def _chosen(self, entries: Sequence[Entry]) -> tuple[list[Entry], list[Entry]]:
        """This game's by evidence, and shared ones by that and their games' likeness to it."""
        share = min(1.0, self._window() / ROOMY_WINDOW)
        own = [entry for entry in entries if entry.game]
        shared = [entry for entry in entries if not entry.game]
        traits = self._traits(own) if shared else Traits()
        own.sort(key=lambda entry: (entry.weight, entry.created), reverse=True)
        shared.sort(
            key=lambda e: (e.weight + LIKENESS_WEIGHT * traits.likeness(e.traits), e.created),
            reverse=True,
        )
        return _within(own, share * GAME_ROOM), _within(shared, share * SHARED_ROOM)

    def _traits(self, own: Iterable[Entry]) -> Traits:
        """Until this play has seen whether there are bars, earlier plays tell."""
        traits = self._context.journal.traits or Traits()
        seen = (other.bars for other in (traits, *(entry.traits for entry in own)) if other)
        return traits.model_copy(update={"bars": next((b for b in seen if b is not None), None)})


def _within(ranked: Iterable[Entry], room: float) -> list[Entry]:
    """Oldest first. Of copies, as an import may bring, only the first counts."""
    chosen: dict[str, Entry] = {}
    for entry in ranked:
        words, size = plain_words(entry.text), len(entry_line(entry)) + 1
        if size <= room and words not in chosen:
            room -= size
            chosen[words] = entry
    return sorted(chosen.values(), key=lambda entry: entry.created)
