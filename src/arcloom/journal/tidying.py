"""Proposals to merge near-copies and to draw general lessons, which wait for a person's word."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Literal

from pydantic import BaseModel

from arcloom.arena.errors import UserError
from arcloom.journal.curation import Changed
from arcloom.journal.entries import OBSERVATION, Entry, digest, now, plain_words
from arcloom.journal.lessons import weighed
from arcloom.journal.tables import Tables

AUTHOR = "tidy"
# Two games can agree by chance.
GAMES_FOR_A_LESSON = 3
# A capital A inside a sentence is a name.
_ARTICLE = re.compile(r"\b(an?|the|An|The|^A) ")
# Entries that differ in these don't say the same, whatever a model thinks.
_DECISIVE = re.compile(
    r"not?|never|nothing|only|except|unless|without|cannot|\w+n't"
    r"|rarely|seldom|sometimes|often|usually|may|might|.*\d.*|[<>=≤≥≠+]"
)
# How the explorer ends its entries.
_COUNT = re.compile(r"\s*It held \d+ of \d+ times\.$")


class Proposal(BaseModel, frozen=True):
    """A merge gives its first entry `text`, and removes the rest. A lesson adds a shared entry."""

    kind: Literal["merge", "lesson"]
    text: str
    entries: tuple[Entry, ...]


class Proposals(BaseModel):
    """As they are kept until they are accepted."""

    version: Literal[1] = 1
    proposals: list[Proposal]


def propose(entries: Sequence[Entry]) -> list[Proposal]:
    """From the wording alone."""
    observations = [entry for entry in entries if entry.kind == OBSERVATION]
    return [*_merges(observations), *_lessons(observations)]


def merge(entries: Sequence[Entry], text: str = "") -> Proposal | None:
    """None if they can't be one entry. A person's entry is the one that stays, in their words."""
    best = sorted(entries, key=lambda e: (not e.decided, -e.weight, e.created, e.id))
    gists = {(_scope(e), *filter(_DECISIVE.fullmatch, _words(e.text))) for e in best}
    if len(best) < 2 or len(gists) > 1:
        return None
    kept = best[0].text if best[0].decided or not text else text
    return Proposal(kind="merge", text=kept, entries=tuple(best))


def lesson(entries: Sequence[Entry], text: str) -> Proposal | None:
    """None unless it rests on what stands in several games."""
    games = {entry.game for entry in entries}
    refuted = any(entry.status == "refuted" for entry in entries)
    if len(games) < 2 or refuted or len({entry.disguise for entry in entries}) > 1:
        return None
    return Proposal(kind="lesson", text=text, entries=tuple(entries))


def accept(tables: Tables, proposals: Sequence[Proposal]) -> Changed:
    """All of them as one change, or none if one of their entries has changed since."""
    current = tables.get(entry.id for proposal in proposals for entry in proposal.entries)
    changed: list[Entry] = []
    for proposal in proposals:
        for read in proposal.entries:
            if read.id not in current or current[read.id].content != read.content:
                raise UserError(f"{read.id} has changed since. Run `arcloom journal tidy` again.")
        sources = [current[entry.id] for entry in proposal.entries]
        make = _merged if proposal.kind == "merge" else _drawn
        changed += make(tables, sources, proposal.text)
    changed = weighed(tables, list({entry.id: entry for entry in changed}.values()))
    return Changed(tables.save("tidied", changed), changed)


def _merged(_: Tables, sources: Sequence[Entry], text: str) -> list[Entry]:
    """The one that stays takes over the others' keys, and so their evidence and later writes."""
    kept = sources[0]
    if text != kept.text:  # A person has accepted these words, so no agent may replace them.
        kept = kept.changed(text=text, decided=now())
    keys = dict.fromkeys([*(key for entry in sources for key in entry.lessons), kept.key()])
    gone = [entry.changed(removed=True, lessons=(), decided=now()) for entry in sources[1:]]
    return [kept.changed(lessons=tuple(keys)), *gone]


def _drawn(tables: Tables, sources: Sequence[Entry], text: str) -> list[Entry]:
    """It gets a copy of their evidence. That it holds in other games is only assumed."""
    first = sources[0]
    new = Entry(author=AUTHOR, text=text, disguise=first.disguise, traits=first.traits)
    new = new.changed(id=digest(new.key())[:8], lessons=(new.key(),))
    found = tables.find(new.lessons)
    if found and not found.removed:
        return []
    evidence = [one for each in tables.evidence(sources) for one in each if not one.claim]
    tables.add_evidence([(new.lessons[0], one) for one in evidence])
    return [new]


def _merges(entries: Sequence[Entry]) -> Iterator[Proposal]:
    """Those with the same words and signs in order, but for articles."""
    groups: dict[tuple[object, ...], list[Entry]] = defaultdict(list)
    for entry in entries:
        groups[_scope(entry), _words(entry.text)].append(entry)
    yield from filter(None, map(merge, groups.values()))


def _lessons(entries: Sequence[Entry]) -> Iterator[Proposal]:
    """What several games say alike, and no shared entry does. A number is about one game."""
    groups: dict[tuple[object, ...], list[Entry]] = defaultdict(list)
    for entry in entries:
        if entry.status != "refuted" and not re.search(r"\d", "".join(_words(entry.text))):
            groups[entry.disguise, _words(entry.text)].append(entry)
    for group in groups.values():
        games = {entry.game for entry in group}
        if None not in games and len(games) >= GAMES_FOR_A_LESSON:
            best = max(group, key=lambda entry: entry.weight)
            yield from filter(None, [lesson(group, _COUNT.sub("", best.text))])


def _scope(entry: Entry) -> tuple[object, ...]:
    return entry.game, entry.disguise, entry.claim, digest(entry.data), entry.status == "refuted"


def _words(text: str) -> tuple[str, ...]:
    bare = _ARTICLE.sub("", _COUNT.sub("", text)).replace("\u2019", "'")
    return tuple(re.findall(r"-?\d+|[\w']+|\S", plain_words(bare)))
