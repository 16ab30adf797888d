"""All that a node or a tool can reach while one game is played."""

import threading
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn, cast

from pydantic_core import CoreSchema, PydanticOmit, core_schema

from arcloom.journal.play import GameJournal
from arcloom.log.events import Hinted, Named, Notice
from arcloom.log.game_log import GameLog
from arcloom.runtime.abilities import Does
from arcloom.runtime.budget import Budget
from arcloom.runtime.evidence import ClaimChecker
from arcloom.runtime.gate import Gate
from arcloom.runtime.history import History
from arcloom.runtime.options import Options
from arcloom.runtime.prompts import Prompts
from arcloom.runtime.state import Progress

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel
    from langchain_core.messages import AIMessage, BaseMessage
    from langchain_core.tools import BaseTool

    from arcloom.chat.chat import Chat
    from arcloom.chat.conversation import Conversation

PLANNER = "planner"
"""The role of the model that plays, which the seat can take."""

_NODE = ContextVar("node", default="")


@dataclass
class Context:
    """Nodes get it as `runtime.context`, and tools as their `context` parameter."""

    gate: Gate
    log: GameLog
    journal: GameJournal
    options: Options
    budget: Budget
    seed: int
    folder: Path
    """The player's own files, which last across levels, compactions and resume."""
    connect: Callable[[str], "BaseChatModel"]
    """From `PROVIDER:NAME` to the model. Keys stay behind this."""
    redact: Callable[[str], str]
    """Takes every key out of a server's message."""
    game: str = ""
    run: str = ""
    policy: Callable[["Conversation", str | None], "AIMessage"] | None = None
    """A trainer's model in the seat. Unlike a person, it is coached and judged as a model is."""

    # The graph in force sets these, so they may change between turns.
    prompts: Prompts = field(default_factory=Prompts)
    tools: dict[str, "BaseTool"] = field(default_factory=dict)
    """The planner's, by name."""
    models: dict[str, str] = field(default_factory=dict)
    """The model's name for each role. A role that isn't listed uses the planner's."""
    abilities: list[Does] = field(default_factory=list)
    """What the enabled nodes say of themselves, in the graph's order."""

    turn: Progress = field(default_factory=Progress)
    board_picture: str = ""
    """The name of the newest picture of the board, which words can stand in for."""
    running: dict[str, int] = field(default_factory=dict)
    """The thread of each node that is under way."""
    seconds: dict[str, float] = field(default_factory=dict)
    """The time that each node has taken in this turn."""

    def __post_init__(self) -> None:
        self.names = {e.event.thing: e.event.name for e in self.log.events(Named)}
        """What the player calls objects, by id."""
        self._chats: dict[str, Chat] = {}
        self._parts: dict[Any, Any] = {}
        self._making = threading.RLock()
        self._closers = ExitStack()
        self.gate.witnesses.append(ClaimChecker(self.journal))

    @property
    def history(self) -> History:
        return self.gate.history

    @property
    def node(self) -> str:
        """The node from which this is asked."""
        return _NODE.get()

    @node.setter
    def node(self, name: str) -> None:
        _NODE.set(name)

    def model(self, role: str) -> "BaseChatModel":
        """A LangChain chat model that is logged, retried, priced and held to the run's budget."""
        from arcloom.chat.metered import MeteredModel

        return MeteredModel(context=self, role=role)

    def conversation(self, role: str = PLANNER) -> "Chat":
        """The role's conversation with its model. The log keeps it, through a resume or a fork."""
        from arcloom.chat.chat import Chat

        with self._making:
            return self._chats.get(role) or self._chats.setdefault(role, Chat(self, role))

    def messages(self) -> list["BaseMessage"]:
        """The planner's conversation, up to where its next proposal is due."""
        messages = self.conversation().outgoing()
        return messages[:-1] if messages and messages[-1].type == "ai" else messages

    def tool_schemas(self) -> list[dict[str, Any]]:
        """The planner's tools, for `bind_tools`."""
        from arcloom.runtime.tools import schema

        return list(map(schema, self.tools.values()))

    def recap(self, state: Mapping[str, Any]) -> dict[str, Any]:
        """What the graph's nodes would tell a player who has lost its earlier briefings."""
        recaps = [does.recap(state, self) for does in self.abilities if does.recap]
        return {name: value for recap in recaps for name, value in recap.items()}

    def name(self, thing: int, name: str) -> None:
        self.names[thing] = name
        self.log.add(Named(thing=thing, name=name))

    def advice(self) -> list[str]:
        """All that people have told the planner with `arcloom hint`, oldest first."""
        return [logged.event.text for logged in self.log.events(Hinted) if logged.event.text]

    def notify(self, text: str) -> None:
        """Tell the person who runs the game."""
        self.log.add(Notice(text=self.redact(text)))

    def has_model(self, role: str) -> bool:
        """Whoever sits in the seat is the planner, and can't take another role too."""
        return any(self.models.get(one, "seat") != "seat" for one in (role, PLANNER, "stand_in"))

    def part[T](self, make: Callable[["Context"], T]) -> T:
        """This game's one instance of `make(context)`, built at first use.

        Agents keep here what is too large for graph state, and rebuild it from the log after a
        resume. A part with a `close` method is closed when the game ends.
        """
        with self._making:
            if make not in self._parts:
                self._parts[make] = part = make(self)
                if hasattr(part, "close"):
                    self._closers.callback(part.close)
        return cast(T, self._parts[make])

    def close(self) -> None:
        self._closers.close()

    # These two let a function under LangChain's `@tool` take a Context, unseen by the model.
    @classmethod
    def __get_pydantic_core_schema__(cls, *_: object) -> CoreSchema:
        return core_schema.is_instance_schema(cls)

    @classmethod
    def __get_pydantic_json_schema__(cls, *_: object) -> NoReturn:
        raise PydanticOmit
