"""What a log keeps of which only the newest value matters. Each is stored as JSON by its name."""

from dataclasses import dataclass
from typing import Any, TypedDict


@dataclass(frozen=True)
class Fact[T]:
    """`default` is its value until it is set. A released name is never changed."""

    name: str
    default: T


class Working(TypedDict):
    """A request that has been under way for over a second. `since` is seconds since the epoch."""

    role: str
    model: str
    since: float
    characters: int


class Question(TypedDict):
    """What a node asked with LangGraph's `interrupt()`. No two of a game have one `number`."""

    number: int
    node: str
    text: str


TICKET = Fact[dict[str, Any] | None]("ticket", None)
"""What another process needs to take over a remote game."""
RECORDED_GAME = Fact[str | None]("game", None)
"""The game's id, in a log that was made from a recording."""

PAUSED = Fact("paused", False)
"""No action will be played until a person says so."""
STEPPING = Fact("stepping", False)
SEATED = Fact("seated", False)
IN_A_TURN = Fact("in a turn", False)
SEAT_WAITING = Fact("seat waiting", False)
WORKING = Fact[Working | None]("model working", None)
QUESTION = Fact[Question | None]("question", None)

QUIET_UNTIL = Fact("quiet until", 0)
"""The player asked not to be told of the routine steps before this one."""

SYSTEM_PROMPT = Fact("system prompt", "")
SUMMARY = Fact("summary", "")
"""What the newest compaction kept of the planner's conversation."""
