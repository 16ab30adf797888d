"""A graph's outline and settings, as data. This is also the format of `--graph FILE.json`."""

import re
from collections.abc import Callable
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    StringConstraints,
    ValidationError,
    computed_field,
    model_validator,
)

from arcloom import starter
from arcloom.arena.errors import UserError
from arcloom.models.providers import SEAT
from arcloom.runtime.abilities import Does, does

START = "start"
END = "end"
PLANNER = "planner"
# The role whose model the others use while the planner's is the seat.
STAND_IN = "stand_in"
MAX_PROMPT = 50_000
# The `when` of an edge that a node takes with `Command(goto=...)`.
GOTO = "goto"

type Name = Annotated[str, StringConstraints(to_lower=True, max_length=200)]
type Condition = Annotated[str, AfterValidator(lambda it: it if is_reference(it) else it.lower())]
type Prompt = Annotated[str, StringConstraints(max_length=MAX_PROMPT)]


class Value(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", str_strip_whitespace=True)

    def but(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)


class Declared(Value):
    """A node's `Does`, recorded for processes that don't run its file."""

    asks: str = ""
    briefs: bool = False
    proposes: bool = False
    runs_proposal: bool = False
    acts: bool = False

    @classmethod
    def of(cls, said: Does) -> Self:
        return cls(**{name: getattr(said, name) for name in cls.model_fields})


class NodeSpec(Value):
    """`use` is a node that `graph/nodes` lists, or `FILE.py:NAME`.

    A node that asks the model has its question in `prompt`, or in the `FILE.md` that `use` names.
    """

    use: str = ""
    prompt: Prompt = ""
    acts: bool = False
    """The user's function plays actions, so a turn may rest on it."""
    disabled: bool = False
    part: str = ""
    """`use` is a StateGraph, and this is the name of its node."""
    player: bool = False
    """`use` is a function from what is seen to actions."""
    does: Declared | None = None

    @property
    def declared(self) -> Declared | None:
        """None while that lies in a file of the user's that has yet to run."""
        if self.does or (is_reference(self.use) and not self.asks):
            return self.does
        listed = None if self.asks or self.part else starter.listed("graph.nodes").get(self.use)
        return Declared.of(does(listed))

    @property
    def asks(self) -> bool:
        return bool(self.prompt) or is_prompt_file(self.use)


class Edge(Value):
    """A node takes the first of its edges whose `when` holds, or else all that have none.

    An edge with an `answer` is routed by the user's own code instead. It is taken when that gives
    this answer: the conditional edge `when` of the node `origin` in the spec's `source`, or with
    GOTO that node's Command.
    """

    source: Name
    target: Name
    when: Condition = ""
    origin: Name = ""
    answer: Name = ""
    waits: bool = False
    """The target runs once all its edges that wait have been taken."""
    guessed: bool = False
    """The code declares no targets, so it has such an edge to every node."""


class GraphSpec(Value):
    name: str = "custom"
    source: str = ""
    """The StateGraph that is played: a preset's name, or `FILE.py:NAME`."""
    as_written: bool = False
    """No edit has reshaped it, so it takes its file's shape when that is read again."""
    nodes: dict[Name, NodeSpec]
    edges: tuple[Edge, ...]
    tools: tuple[str, ...] = ()
    """The planner's tools: built-in names, or `FILE.py:NAME`."""
    vetoes: tuple[str, ...] = ()
    perceiver: str = ""
    models: dict[Name, str] = {}
    """`PROVIDER:NAME` by role. A role that isn't listed uses the planner's."""
    prompt_set: Name = ""
    """A folder of `prompts/` whose templates stand in for the usual ones."""
    prompts: dict[Name, Prompt] = {}
    """Text in place of the templates in `prompts/`, by name."""
    prompt_files: dict[Name, str] = {}
    """Likewise, from files."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def version(self) -> int:
        """The format's. The first was a part of this one."""
        return 2

    @model_validator(mode="before")
    @classmethod
    def _of_a_known_version(cls, fields: Any) -> Any:
        if not isinstance(fields, dict):
            return fields
        if fields.get("version", 1) not in (1, 2):
            raise ValueError("its version is not 1 or 2, so a newer arcloom may have written it")
        return {name: value for name, value in fields.items() if name != "version"}

    def but(self, **changes: Any) -> Self:
        is_reshaped = "nodes" in changes or "edges" in changes
        return super().but(**({"as_written": False} if is_reshaped else {}) | changes)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, GraphSpec) and vars(self.bare()) == vars(other.bare())

    def bare(self) -> Self:
        """Without what is found out again as it loads."""
        return self.but(nodes={name: node.but(does=None) for name, node in self.nodes.items()})

    @property
    def is_one_path(self) -> bool:
        """Whether one node runs at a time, and none but the built-in conditions choose which."""
        always = [edge.source for edge in self.edges if not edge.when]
        own = any(edge.answer or edge.waits or is_reference(edge.when) for edge in self.edges)
        return not own and len(always) == len(set(always))

    def doing(self, *abilities: str) -> list[str]:
        """The enabled nodes that declare any of these fields of `Does`."""
        return [
            name
            for name, node in self.nodes.items()
            if not node.disabled
            and any(getattr(node.declared, a, "") or (a == "acts" and node.acts) for a in abilities)
        ]

    def edges_from(self, source: str) -> list[Edge]:
        return [edge for edge in self.edges if edge.source == source]

    def likely_edges(self) -> list[Edge]:
        """Of the guesses, only those to a node that nothing else leads to."""
        known = {edge.target for edge in self.edges if not edge.guessed}
        return [edge for edge in self.edges if not (edge.guessed and edge.target in known)]

    def onward_from(self, name: str) -> str:
        """Of the places that a node's own code may choose, the one that leads furthest on."""
        order = self.in_order()
        later = order[order.index(name) + 1 :]
        targets = [edge.target for edge in self.likely_edges() if edge.origin == name]
        return max((place for place in targets if place in later), key=later.index, default=END)

    def in_order(self) -> list[str]:
        """`start` and the nodes as a turn meets them, and then those that it can't."""
        names = [START]
        for name in names:
            for edge in self.edges_from(name):
                if edge.target not in (*names, END):
                    names.append(edge.target)
        return names + [name for name in self.nodes if name not in names]

    def roles(self) -> list[str]:
        """The roles in which its nodes ask a model. A prompt node's role is its name."""
        asked = [said.asks for name in self.doing("asks") if (said := self.nodes[name].declared)]
        return asked + [n for n, node in self.nodes.items() if node.asks and not node.disabled]

    @property
    def has_own_player(self) -> bool:
        """Whether it is known to play with no planner, as the explorer does."""
        return bool(self.doing("acts")) and not self.doing("briefs") and PLANNER not in self.roles()

    @property
    def is_the_seats(self) -> bool:
        return self.models.get(PLANNER) == SEAT and not self.has_own_player

    def model_for(self, role: str) -> str | None:
        """Only the planner's questions go to the seat."""
        model = self.models.get(role) or self.models.get(PLANNER)
        return self.models.get(STAND_IN) if model == SEAT and role != PLANNER else model

    def references(self) -> list[str]:
        """All that it takes from files: `FILE.py:function`, or the path of a prompt."""
        named = [*(node.use for node in self.nodes.values()), *(edge.when for edge in self.edges)]
        named += [self.source, *self.tools, *self.vetoes, self.perceiver]
        return [*dict.fromkeys(filter(is_reference, named)), *self.prompt_files.values()]

    def with_references(self, change: Callable[[str], str]) -> Self:
        def changed(name: str) -> str:
            return change(name) if is_reference(name) else name.lower()

        return self.but(
            nodes={name: node.but(use=changed(node.use)) for name, node in self.nodes.items()},
            edges=tuple(edge.but(when=changed(edge.when)) for edge in self.edges),
            source=changed(self.source),
            as_written=self.as_written,
            tools=tuple(map(changed, self.tools)),
            vetoes=tuple(map(changed, self.vetoes)),
            perceiver=changed(self.perceiver),
            prompt_files={name: change(path) for name, path in self.prompt_files.items()},
        )


def is_prompt_file(name: str) -> bool:
    return name.lower().endswith((".md", ".txt"))


def is_reference(name: str) -> bool:
    """Whether it names something in a file, as no built-in's name does."""
    return "." in name or ":" in name


def node_name(name: str) -> str:
    """What a spec calls a StateGraph's node, which LangGraph lets have any name."""
    if name in ("__start__", "__end__"):
        return name.strip("_")
    plain = re.sub(r"[^a-z0-9_-]", "_", name.lower())
    return (plain if plain[:1].isalpha() and plain not in (START, END) else f"node_{plain}")[:40]


def complaint(error: ValidationError, subject: str) -> UserError:
    first = error.errors()[0]
    where = ".".join(map(str, first["loc"]))
    message = first["msg"].removeprefix("Value error, ").rstrip(".")
    return UserError(f"{subject}: {where + ': ' if where else ''}{message}.")
