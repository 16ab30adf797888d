"""An entry of the journal, and the evidence for it."""

import hashlib
import json
import math
import re
import secrets
import zlib
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AwareDatetime,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
)

from arcloom.arena.errors import UserError

MAX_TEXT = 4_000
OBSERVATION = "observation"
# In place of a game's name, it stands for the shared entries.
SHARED = "*"
PERSON = "user"
GATE = "gate"
# More than any amount of evidence weighs.
PERSONS_WEIGHT = 1_000
_STATUS_WEIGHTS = {"verified": 2, "assumed": 0, "refuted": -1}

# By pydantic's names for them.
_FAULTS = {
    "missing": "is missing",
    "extra_forbidden": "is no known field",
    "string_too_short": "is blank",
    "string_too_long": "is longer than {max_length:,} characters",
    "literal_error": "must be {expected}",
}


def _lower(word: object) -> object:
    return word.strip().lower() if isinstance(word, str) else word


def _without_version(game: object) -> object:
    """The toolkit's versions are eight hexadecimal digits, and ours are as `v1`."""
    if not isinstance(game, str):
        return game
    return re.sub(r"-(v\d+|[0-9a-f]{8})$", "", game.strip().lower()).strip(SHARED) or None


def new_id() -> str:
    return secrets.token_hex(4)


def now() -> datetime:
    return datetime.now(UTC)


type Belief = Annotated[Literal["assumed", "verified", "refuted"], BeforeValidator(_lower)]
type GameName = Annotated[
    Annotated[str, StringConstraints(max_length=200)] | None, BeforeValidator(_without_version)
]
type Count = Annotated[int, Field(ge=0, lt=2**63)]
type Name = Annotated[str, StringConstraints(max_length=500)]


class Traits(BaseModel, frozen=True):
    """What a game is like. `grid` is the side of its tiles, or 0; `bars` is None until known."""

    actions: tuple[int, ...] = ()
    bars: bool | None = None
    grid: Count = 0

    def likeness(self, other: Self | None) -> float:
        """From 0 to 1. What is unknown counts for half. Actions say the most about a game."""
        if other is None:
            return 0.5
        ours, theirs = set(self.actions), set(other.actions)
        actions = len(ours & theirs) / (len(ours | theirs) or 1)
        bars = 0.5 if None in (self.bars, other.bars) else self.bars == other.bars
        grid = 1 if self.grid == other.grid else 0.5 if self.grid and other.grid else 0
        return (2 * actions + bars + grid) / 4


@dataclass(frozen=True, slots=True)
class Evidence:
    """What one author found in one play. `refuted` contradicts an entry; the others support it.

    The gate's evidence names the `claim` that it checked, and counts only while that stands.
    """

    run: Name
    play: Name
    seed: Count | None
    step: Count | None
    author: Name
    status: Belief
    time: float
    note: str = ""
    claim: str = ""

    def is_about(self, entry: "Entry") -> bool:
        return self.claim in ("", entry.claim)


class Entry(BaseModel):
    """docs/memory.md describes each field."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    version: Annotated[Literal[2], BeforeValidator(lambda given: 2 if given == 1 else given)] = 2
    id: Annotated[str, StringConstraints(pattern=r"^[\w-]{1,64}$", to_lower=True)] = Field(
        default_factory=new_id
    )
    text: Annotated[
        str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_TEXT)
    ]
    game: GameName = None
    status: Belief = "assumed"
    kind: Name = OBSERVATION
    data: dict[str, Any] = {}
    author: Name = PERSON
    run: Name | None = None
    play: Name | None = None
    seed: Count | None = None
    step: Count | None = None
    created: AwareDatetime = Field(default_factory=now)

    claim: Annotated[str, StringConstraints(strip_whitespace=True, max_length=MAX_TEXT)] = ""
    disguise: Name = ""
    traits: Traits | None = None
    lessons: tuple[Name, ...] = ()
    """The keys of the lessons that it stands for, by which writes and evidence find it."""
    supports: Count = 0
    contradictions: Count = 0
    disputed: bool = False
    decided: AwareDatetime | None = None
    """When a person last had their say. From then on, agents can only add evidence."""
    removed: bool = False

    def changed(self, **changes: Any) -> "Entry":
        return entry_from(dict(self) | changes)

    def key(self, name: str | None = None) -> str:
        """Of the lesson with this name, or else with this text in any case and spacing."""
        lesson = ["named", name] if name is not None else [plain_words(self.text), self.data]
        return digest(self.game, self.disguise, self.kind, lesson)

    @property
    def content(self) -> tuple[object, ...]:
        """All that counts as a change, as more evidence doesn't."""
        where = (self.game, self.disguise, self.kind, self.removed)
        return (self.text, self.status, self.claim, self.data, self.author, self.decided, *where)

    @property
    def as_read(self) -> str:
        """In place of the id, it makes a change refuse if the entry has changed since."""
        said = ascii((self.text, self.status, self.claim, self.game, self.removed))
        return f"{self.id}@{zlib.crc32(said.encode()):x}"

    @property
    def weight(self) -> float:
        """Each doubling of the plays for it, over those against, adds one."""
        evidence = math.log2((1 + self.supports) / (1 + self.contradictions))
        persons = PERSONS_WEIGHT if self.author == PERSON else 0
        return persons + _STATUS_WEIGHTS[self.status] + evidence

    @property
    def tally(self) -> str:
        """Its evidence in words. Empty for a single play that nothing contradicts."""
        if self.supports <= 1 and not self.contradictions:
            return ""
        plays = f"{self.supports} play{'' if self.supports == 1 else 's'} for"
        against = f", {self.contradictions} against" if self.contradictions else ""
        return f"{'disputed: ' if self.disputed else ''}{plays}{against}"


class Filter(BaseModel, frozen=True, str_strip_whitespace=True):
    """Which entries a person means. An empty field doesn't narrow."""

    game: GameName = None
    shared: bool = False
    """With `game`, the shared entries too. Without, those alone."""
    search: str = ""
    status: Annotated[Belief | None, BeforeValidator(lambda given: given or None)] = None
    author: str = ""
    run: str = ""
    """The entries that this run wrote, or gave evidence on."""
    disputed: bool = False
    removed: bool = False

    def admits(self, entry: Entry) -> bool:
        """By every field but `run`, for which the evidence is needed."""
        if entry.game is None:
            in_game = self.shared or not self.game
        else:
            in_game = entry.game == self.game if self.game else not self.shared
        return (
            in_game
            and entry.removed == self.removed
            and self.status in (None, entry.status)
            and (not self.author or self.author.lower() == entry.author.lower())
            and (entry.disputed or not self.disputed)
            and (not self.search or holds_words(entry, self.search))
        )


def holds_words(entry: Entry, search: str) -> bool:
    """Only a whole id counts, since short words occur in ids by chance."""
    text = entry.text.casefold()
    return all(word in text or word.strip("[]") == entry.id for word in search.casefold().split())


def plain_words(text: str) -> str:
    return " ".join(text.casefold().split()).rstrip(".!")


def digest(*values: object) -> str:
    return hashlib.sha256(json.dumps(values, default=str).encode()).hexdigest()[:16]


def checked[M: BaseModel](model: type[M], fields: dict[str, Any], what: str) -> M:
    """The value, or a UserError that names the field at fault."""
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        fault = _FAULTS.get(first["type"], "can't be {input!r:.60}").format(
            input=first["input"], **first.get("ctx", {})
        )
        raise UserError(f"Not {what}: its {first['loc'][0]} {fault}.") from error


def entry_from(fields: dict[str, Any]) -> Entry:
    return checked(Entry, fields, "a journal entry")


def filter_from(**fields: Any) -> Filter:
    if str(fields.get("game")).strip() == SHARED:
        fields["shared"] = True
    return checked(Filter, fields, "a filter")
