"""How a play changes the journal. Each function is one transaction.

An agent's entry follows its evidence. One on which a person has decided only gathers evidence.
A play leaves alone what rests on evidence out of its `sight`, so a later run remembers all.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol

from arcloom.journal.entries import GATE, Belief, Entry, Evidence, new_id

_CITATION = ("run", "play", "seed", "step")


class Book(Protocol):
    """The journal's tables, or one play's view of them."""

    def get(self, ids: Iterable[str]) -> dict[str, Entry]: ...
    def find(self, keys: Sequence[str]) -> Entry | None: ...
    def evidence(self, entries: Sequence[Entry]) -> list[list[Evidence]]: ...
    def add_evidence(self, by_key: Sequence[tuple[str, Evidence]]) -> None: ...
    def save(self, verb: str, entries: Sequence[Entry], by: Evidence) -> object: ...


@dataclass(frozen=True, slots=True)
class Sight:
    """Other runs' evidence up to `time`, and in this run one seed's, or one play's alone."""

    run: str
    seed: int
    play: str | None = None
    time: float = 0

    def sees(self, one: Evidence) -> bool:
        own = (one.run, one.seed) == (self.run, self.seed) and self.play in (None, one.play)
        return own or one.time <= self.time


def write(book: Book, draft: Entry, evidence: Evidence, sight: Sight | None) -> Entry:
    """Add the lesson, or else add evidence to the entry that has it."""
    old = book.find(draft.lessons)
    if old is None:
        while book.get([draft.id]):
            draft = draft.changed(id=new_id())
        return _save(book, "added", draft.changed(lessons=draft.lessons[:1]), evidence)
    if old.decided or (not old.removed and _others_vouch(book, old, sight)):
        return _save(book, "weighed", old, evidence)
    new = reworded(old, draft)
    verb = "added" if old.removed else "weighed" if new.content == old.content else "rewritten"
    return _save(book, verb, new, evidence)


def rewrite(book: Book, id_: str, draft: Entry, evidence: Evidence, sight: Sight | None) -> Entry:
    """Put other words in an entry's place. The evidence for the old ones doesn't pass to them."""
    old = book.get([id_]).get(id_)
    if old is None or old.decided or _others_vouch(book, old, sight):
        return write(book, draft, evidence, sight)
    if old.key() == draft.key():
        return _save(book, "rewritten", reworded(old, draft), evidence)
    twin = book.find(draft.lessons)
    if twin and (twin.decided or not twin.removed):
        remove(book, id_, evidence, sight)
        return write(book, draft, evidence, sight)
    return _save(book, "rewritten", draft.changed(id=id_, created=old.created), evidence)


def remove(book: Book, id_: str, by: Evidence, sight: Sight | None) -> None:
    old = book.get([id_]).get(id_)
    if old and not old.decided and not _others_vouch(book, old, sight):
        book.save("removed", [old.changed(removed=True)], by)


def testify(book: Book, read: Entry, evidence: Evidence) -> None:
    """Add evidence on an entry as the play read it, which may have been rewritten since."""
    book.add_evidence([(read.lessons[0], evidence)])
    if entry := book.find(read.lessons[:1]):
        book.save("weighed", weighed(book, [entry], judge=True), evidence)


def reworded(old: Entry, draft: Entry) -> Entry:
    """The same lesson again. Only a named one takes new words; any cites a step that shows it."""
    is_named = draft.lessons[0] != draft.key()
    names: tuple[str, ...] = ()
    if old.removed or (is_named and old.key() != draft.key()):
        names = ("text", "data", "author", *_CITATION)
    elif draft.status == "verified" != old.status:
        names = _CITATION
    wording = {name: getattr(draft, name) for name in names}
    return old.changed(**wording, claim=draft.claim or old.claim, removed=False)


def weighed(book: Book, entries: Sequence[Entry], *, judge: bool = False) -> list[Entry]:
    """With their evidence counted. With `judge`, it also sets the status that no person has."""
    found = []
    for entry, evidence in zip(entries, book.evidence(entries), strict=True):
        against = {(one.run, one.play) for one in evidence if one.status == "refuted"}
        for_it = {(one.run, one.play) for one in evidence} - against
        counts = {"supports": len(for_it), "contradictions": len(against)}
        update: dict[str, object] = {**counts, "disputed": bool(for_it and against)}
        if entry.decided:
            since, refuted = entry.decided.timestamp(), entry.status == "refuted"
            news = (one for one in evidence if one.time > since)
            update["disputed"] = any((one.status == "refuted") != refuted for one in news)
        elif judge and evidence:
            update["status"] = _verdict(evidence, len(for_it), len(against))
        found.append(entry.model_copy(update=update))
    return found


def _verdict(evidence: Sequence[Evidence], supports: int, contradictions: int) -> Belief:
    """A claim is about every step, so one that the gate saw fail is false whatever agents say."""
    if contradictions >= supports or any(
        (one.author, one.status) == (GATE, "refuted") for one in evidence
    ):
        return "refuted"
    return "verified" if any(one.status == "verified" for one in evidence) else "assumed"


def _save(book: Book, verb: str, entry: Entry, evidence: Evidence) -> Entry:
    book.add_evidence([(entry.lessons[0], evidence)])
    (entry,) = weighed(book, [entry], judge=True)
    book.save(verb, [entry], evidence)
    return entry


def _others_vouch(book: Book, entry: Entry, sight: Sight | None) -> bool:
    """An entry with no evidence was imported."""
    if sight is None:
        return False
    (evidence,) = book.evidence([entry])
    if not evidence:
        return entry.created.timestamp() > sight.time
    return any(one.status != "refuted" and not sight.sees(one) for one in evidence)
