"""What a game's log records beside its steps. Every reader works from these."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

type Status = Literal[
    "won", "done", "out_of_actions", "out_of_time", "out_of_budget", "stopped", "failed"
]


class Event(BaseModel):
    """A subclass is stored under its class name, so a released one is never renamed.

    Packages above this one may add their own. New fields need defaults, so that old logs open.
    """

    model_config = ConfigDict(frozen=True)


class Started(Event):
    """A process took up the game: at its start, and at each resume."""

    earlier_entries: int = 0
    """How many journal entries from other runs the player could read."""


class Ended(Event):
    status: Status
    reason: str = ""


class Notice(Event):
    """Something that the person running the game should know."""

    text: str


class Said(Event):
    """A chat message as LangChain serialises it, with `picture:NAME` in place of each image."""

    role: str
    message: dict[str, Any]


class Offered(Event):
    """The tools that the role's requests carry from here on."""

    role: str
    tools: list[dict[str, Any]]


class Restarted(Event):
    """The role's conversation begins afresh here: the messages before it are no longer sent."""

    role: str
    reason: str = ""


class ModelCall(Event):
    """One answered request. `input_tokens` includes the cached ones; `cost` is in dollars."""

    role: str
    model: str
    input_tokens: int = 0
    cached_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = None
    seconds: float = 0.0
    node: str = ""
    tool_choice: str | None = None
    pictures: int = 0
    """How many of the conversation's newest pictures the request held."""
    pictures_in_answers: bool = False
    """The pictures of a tool's answer went inside it, and not in a message after it."""
    cache_write_tokens: int = 0
    first_token_seconds: float | None = None
    """Until the first piece of a streamed reply. `seconds` runs to its last."""
    estimated: bool = False
    """The server reported no usage, so the tokens are counted from the text."""
    conversation: str = ""
    """The role under which its messages are logged, if that isn't `role`."""


class Turn(Event):
    """One pass through the graph, with the seconds spent in each node that ran."""

    number: int
    graph_version: int
    seconds: dict[str, float]


class GraphVersion(Event):
    """The graph in force from here on. `spec` is versioned JSON that `graph/` reads."""

    version: int
    spec: dict[str, Any]
    reason: str = ""
    by: str = "user"
    sources: dict[str, str] = {}
    """The text of the user's files by path, so that this version can always be rebuilt."""


class Hinted(Event):
    """A person's advice for the planner, or an action barred to (or freed for) the explorer."""

    text: str = ""
    bar: str = ""
    unbar: str = ""


class Named(Event):
    """The player gave an object a name."""

    thing: int
    name: str


class Sandboxed(Event):
    """What the Python tool's self-check found."""

    state: Literal["on", "files", "off", "unsafe"]
    detail: str = ""


class Verified(Event):
    """A replay on a fresh game. `differs_at` is None when every frame matched."""

    steps: int
    differs_at: int | None = None
    detail: str = ""


class Queued(Event):
    """A process means to play this game: at the run's start, and at each resume."""

    seconds_before: float = 0.0
    """How long the run had been played until then."""
    given: tuple[str, ...] = ()
    """The functions of the graph that were handed over in Python."""


class Dispositions(Event):
    """The explorer's dispositions from this step on."""

    step: int
    trust: float
    alertness: float
    curiosity: float


class Answered(Event):
    """A person's answer to a node that called LangGraph's `interrupt()`."""

    node: str
    question: str
    value: Any = None
