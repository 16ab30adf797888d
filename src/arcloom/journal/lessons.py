"""How a play changes the journal. Each function is one transaction.

An agent's entry follows its evidence. One on which a person has decided only gathers evidence.
A `careful` play can't see the whole journal, so it leaves alone what other plays stand behind.
"""

from collections.abc import Sequence

from arcloom.journal.entries import GATE, Belief, Entry, Evidence, new_id
from arcloom.journal.tables import Tables

_CITATION = ("run", "play", "seed", "step")


def write(tables: Tables, draft: Entry, evidence: Evidence, careful: bool) -> Entry:
    """Add the lesson, or else add evidence to the entry that has it."""
    old = tables.find(draft.lessons)
    if old is None:
        while tables.get([draft.id]):
            draft = draft.changed(id=new_id())
        return _save(tables, "added", draft.changed(lessons=draft.lessons[:1]), evidence)
    if old.decided or (careful and not old.removed and _others_vouch(tables, old, evidence)):
        return _save(tables, "weighed", old, evidence)
    new = reworded(old, draft)
    verb = "added" if old.removed else "weighed" if new.content == old.content else "rewritten"
    return _save(tables, verb, new, evidence)


def rewrite(tables: Tables, id_: str, draft: Entry, evidence: Evidence, careful: bool) -> Entry:
    """Put other words in an entry's place. The evidence for the old ones doesn't pass to them."""
    old = tables.get([id_]).get(id_)
    if old is None or old.decided or (careful and _others_vouch(tables, old, evidence)):
        return write(tables, draft, evidence, careful)
    if old.key() == draft.key():
        return _save(tables, "rewritten", reworded(old, draft), evidence)
    twin = tables.find(draft.lessons)
    if twin and (twin.decided or not twin.removed):
        remove(tables, id_, evidence, careful)
        return write(tables, draft, evidence, careful)
    return _save(tables, "rewritten", draft.changed(id=id_, created=old.created), evidence)


def remove(tables: Tables, id_: str, by: Evidence, careful: bool) -> None:
    old = tables.get([id_]).get(id_)
    if old and not old.decided and not (careful and _others_vouch(tables, old, by)):
        tables.save("removed", [old.changed(removed=True)], by)


def testify(tables: Tables, read: Entry, evidence: Evidence) -> None:
    """Add evidence on an entry as the play read it, which may have been rewritten since."""
    tables.add_evidence([(read.lessons[0], evidence)])
    if entry := tables.find(read.lessons[:1]):
        tables.save("weighed", weighed(tables, [entry], judge=True), evidence)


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


def weighed(tables: Tables, entries: Sequence[Entry], *, judge: bool = False) -> list[Entry]:
    """With their evidence counted. With `judge`, it also sets the status that no person has."""
    found = []
    for entry, evidence in zip(entries, tables.evidence(entries), strict=True):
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


def _save(tables: Tables, verb: str, entry: Entry, evidence: Evidence) -> Entry:
    tables.add_evidence([(entry.lessons[0], evidence)])
    (entry,) = weighed(tables, [entry], judge=True)
    tables.save(verb, [entry], evidence)
    return entry


def _others_vouch(tables: Tables, entry: Entry, own: Evidence) -> bool:
    """An entry with no evidence was imported, so it isn't this play's either."""
    plays = {(one.run, one.play) for one in tables.evidence([entry])[0]}
    return plays != {(own.run, own.play)}
