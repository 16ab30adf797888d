"""Asks a model which journal entries say the same, and what holds across games."""

from collections import Counter
from collections.abc import Sequence
from typing import Annotated

from langchain_core.language_models import BaseChatModel
from langchain_core.utils.json import parse_json_markdown
from pydantic import BaseModel, StringConstraints

from arcloom.chat.journal_news import entry_line
from arcloom.journal.entries import MAX_TEXT, OBSERVATION, Entry
from arcloom.journal.tidying import Proposal, lesson, merge
from arcloom.runtime.prompts import Prompts

# Characters of entries in the one request: about 15,000 tokens.
ROOM = 60_000


class _Group(BaseModel):
    ids: list[str]
    text: Annotated[
        str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_TEXT)
    ]


class _Advice(BaseModel):
    merges: list[_Group] = []
    lessons: list[_Group] = []


def to_show(entries: Sequence[Entry], window: int) -> list[Entry]:
    """The best of each game in turn, as many as fit. `window` is in tokens."""
    seen: Counter[str | None] = Counter()
    places = {}
    for entry in sorted(entries, key=lambda entry: -entry.weight):
        places[entry.id] = seen[entry.game]
        seen[entry.game] += 1
    shown, room = [], min(ROOM, window)
    for entry in sorted(entries, key=lambda entry: places[entry.id]):
        if entry.kind == OBSERVATION and (size := len(entry_line(entry))) <= room:
            room -= size
            shown.append(entry)
    return shown


def advise(model: BaseChatModel, entries: Sequence[Entry]) -> list[Proposal]:
    """Advice that names entries wrongly is left out. ValueError if the reply can't be read."""
    games: dict[str, list[str]] = {}
    for entry in entries:
        title = " ".join(filter(None, (entry.game or "all games", entry.disguise)))
        games.setdefault(title, []).append(entry_line(entry))
    reply = model.invoke(Prompts().render("tidy", games=games))
    advice = _Advice.model_validate(parse_json_markdown(reply.text))
    unmerged = {entry.id: entry for entry in entries}
    proposals = [lesson(_named(group, unmerged), group.text) for group in advice.lessons]
    for group in advice.merges:
        if proposal := merge(_named(group, unmerged), group.text):
            proposals.append(proposal)
            for entry in proposal.entries:
                del unmerged[entry.id]
    return [proposal for proposal in proposals if proposal]


def _named(group: _Group, entries: dict[str, Entry]) -> list[Entry]:
    ids = dict.fromkeys(id_.strip(" []").lower() for id_ in group.ids)
    return [entries[id_] for id_ in ids] if ids.keys() <= entries.keys() else []
