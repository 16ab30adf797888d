"""A graph as data. This is also the format of the files that `--graph` takes."""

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

from arcloom.arena.errors import UserError
from arcloom.models.providers import SEAT

START = "start"
END = "end"
PLANNER = "planner"
# The role whose model the others use while the planner's is the seat.
STAND_IN = "stand_in"
# The built-in nodes that ask a model, and the role in which they do.
ROLES = {
    "plan": PLANNER,
    "narrated_delta": "narrator",
    "judged_compare": "comparer",
    "supervise": "supervisor",
}
FIXED_ROLES = (*ROLES.values(), "modeller", "reviewer", STAND_IN)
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


class NodeSpec(Value):
    """`use` is a built-in node or `FILE.py:NAME`.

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


class GraphSpec(Value):
    name: str = "custom"
    source: str = ""
    """The StateGraph that this was derived from, which has the state's keys and the routers."""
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
        """The format's. A spec that the first can hold is written in that."""
        whole = self.source or self.vetoes or self.perceiver or self.prompt_set
        nodes = any(node.part or node.player for node in self.nodes.values())
        return 2 if whole or nodes or not self.is_one_path else 1

    @model_validator(mode="before")
    @classmethod
    def _of_a_known_version(cls, fields: Any) -> Any:
        if not isinstance(fields, dict):
            return fields
        if fields.get("version", 1) not in (1, 2):
            raise ValueError("its version is not 1 or 2, so a newer arcloom may have written it")
        return {name: value for name, value in fields.items() if name != "version"}

    @property
    def is_one_path(self) -> bool:
        """Whether one node runs at a time, and none but the built-in conditions choose which."""
        always = [edge.source for edge in self.edges if not edge.when]
        own = any(edge.answer or edge.waits or is_reference(edge.when) for edge in self.edges)
        return not own and len(always) == len(set(always))

    def runs(self, built_in: str) -> bool:
        return any(node.use == built_in and not node.disabled for node in self.nodes.values())

    def edges_from(self, source: str) -> list[Edge]:
        return [edge for edge in self.edges if edge.source == source]

    def onward_from(self, name: str) -> str:
        """Of the places that a node's own code may choose, the one that leads furthest on."""
        order = self.in_order()
        later = order[order.index(name) + 1 :]
        targets = [edge.target for edge in self.edges if edge.origin == name]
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
        enabled = {name: node for name, node in self.nodes.items() if not node.disabled}
        built_in = [ROLES[node.use] for node in enabled.values() if node.use in ROLES]
        return [*built_in, *(name for name, node in enabled.items() if node.asks)]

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
