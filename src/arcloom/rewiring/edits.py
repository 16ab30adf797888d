"""The ways to change a graph. Each is a small value, which travels to a live game as JSON."""

from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, TypeAdapter, ValidationError

from arcloom.arena.errors import UserError
from arcloom.models.providers import SEAT
from arcloom.rewiring.presets import PRESETS, outlined
from arcloom.rewiring.spec.checks import NODE_NAME, check_graph, check_listed
from arcloom.rewiring.spec.files import Graph, spec_of
from arcloom.rewiring.spec.references import anchored, reference_to, split
from arcloom.rewiring.spec.schema import (
    END,
    PLANNER,
    STAND_IN,
    START,
    Condition,
    Edge,
    GraphSpec,
    Name,
    NodeSpec,
    Prompt,
    Value,
    complaint,
    is_prompt_file,
    is_reference,
)
from arcloom.rewiring.spec.versions import UNDO, Version, lineage
from arcloom.runtime.prompts import Prompts


def _located(node: object) -> Any:
    """A relative path is taken from where the edit is made, not from where the game runs."""
    if callable(node) or hasattr(node, "invoke"):
        return reference_to(node)
    if not isinstance(node, str):
        return node
    return anchored(node.strip()) if is_reference(node) else node.lower()


type Located = Annotated[str, BeforeValidator(_located)]


class _Edit(Value):
    def apply(self, spec: GraphSpec) -> GraphSpec:
        raise NotImplementedError

    def references(self) -> list[str]:
        """What it brings in from files, which are read afresh."""
        return []

    def __str__(self) -> str:
        return f"{type(self).__name__} {getattr(self, 'name', '')}".strip() + "."


class _NewNode(_Edit):
    """`node` is a function, `FILE.py:function`, `FILE.md` or a built-in's name."""

    name: Name
    node: Located = ""
    prompt: Prompt = ""
    acts: bool = False

    def references(self) -> list[str]:
        return [self.node] if is_reference(self.node) else []

    def _made(self) -> NodeSpec:
        return NodeSpec(use=self.node, prompt=self.prompt, acts=self.acts)


class Insert(_NewNode):
    """The new node takes over the edges out of `after`, or those into `before`."""

    kind: Literal["insert"] = "insert"
    after: Name = ""
    before: Name = ""

    def apply(self, spec: GraphSpec) -> GraphSpec:
        if self.name in spec.nodes:
            raise UserError(f"There is a node {self.name} already. Replace it, or rename yours.")
        if bool(self.after) == bool(self.before):
            raise UserError(f"Say where {self.name} goes: either after a node, or before one.")
        if self.after:
            _require(spec, self.after, START)
            edges = [e.but(source=self.name) if e.source == self.after else e for e in spec.edges]
            edges.append(Edge(source=self.after, target=self.name))
        else:
            _require(spec, self.before, END)
            edges = [e.but(target=self.name) if e.target == self.before else e for e in spec.edges]
            edges.append(Edge(source=self.name, target=self.before))
        return spec.but(nodes=spec.nodes | {self.name: self._made()}, edges=tuple(edges))

    def __str__(self) -> str:
        place = f"after {self.after}" if self.after else f"before {self.before}"
        return f"Insert {self.name} {place}."


class Replace(_NewNode):
    """A function in the place of a node that acts is taken to act."""

    kind: Literal["replace"] = "replace"

    def apply(self, spec: GraphSpec) -> GraphSpec:
        _require(spec, self.name)
        old, new = spec.nodes[self.name], self._made()
        if (old.acts or self.name in spec.doing("acts")) and is_reference(new.use) and not new.asks:
            new = new.but(acts=True)
        return spec.but(nodes=spec.nodes | {self.name: new})


class Remove(_Edit):
    """What led to the node leads to what followed it."""

    kind: Literal["remove"] = "remove"
    name: Name

    def apply(self, spec: GraphSpec) -> GraphSpec:
        _require(spec, self.name)
        spec = _without_choice(spec, self.name)
        onward = spec.edges_from(self.name)
        edges: list[Edge] = []
        for edge in spec.edges:
            if self.name not in (edge.source, edge.target):
                edges.append(edge)
            elif edge.source != self.name:
                if (edge.when or edge.waits) and any(e.when for e in onward):
                    if edge not in spec.likely_edges():
                        continue
                    raise UserError(f"{self.name} has conditions on both sides. Disable it.")
                edges += [_joined(edge, after) for after in onward]
        nodes = {name: node for name, node in spec.nodes.items() if name != self.name}
        return spec.but(nodes=nodes, edges=tuple(dict.fromkeys(edges)))


class _Switch(_Edit):
    kind: str
    name: Name

    def apply(self, spec: GraphSpec) -> GraphSpec:
        _require(spec, self.name)
        node = spec.nodes[self.name].but(disabled=self.kind == "disable")
        return spec.but(nodes=spec.nodes | {self.name: node})


class Disable(_Switch):
    """The node keeps its place and its values, and does nothing."""

    kind: Literal["disable"] = "disable"


class Enable(_Switch):
    kind: Literal["enable"] = "enable"


class SetEdge(_Edit):
    """Point the edge from `source` with this condition at `target`. With no target, drop it.

    A new conditional edge is tried before the node's others. With `was`, it takes the place of
    the edge that had that condition.
    """

    kind: Literal["edge"] = "edge"
    source: Name
    target: Name = ""
    when: Located = ""
    was: Condition | None = None

    def references(self) -> list[str]:
        return [self.when] if is_reference(self.when) else []

    def apply(self, spec: GraphSpec) -> GraphSpec:
        _require(spec, self.source, START)
        new = Edge(source=self.source, target=self.target, when=self.when)
        old = [edge for edge in spec.edges_from(self.source) if edge.when in (self.when, self.was)]
        if not self.target:
            if not old:
                raise UserError(f"{self.source} has no such edge to drop.")
            return spec.but(edges=tuple(edge for edge in spec.edges if edge not in old))
        _require(spec, self.target, END)
        if self.when and not is_reference(self.when):
            check_listed(self.when, "graph.conditions", "conditions")
        if not self.when:  # One fixed way takes the place of a choice by the user's own code.
            old += [edge for edge in spec.edges_from(self.source) if edge.answer]
        edges = [new if edge in old else edge for edge in spec.edges] if old else [new, *spec.edges]
        return spec.but(edges=tuple(dict.fromkeys(edges)))

    def __str__(self) -> str:
        when = f" when {self.when}" if self.when else ""
        if not self.target:
            return f"Drop the edge from {self.source}{when}."
        return f"Go from {self.source} to {self.target}{when}."


class SetPrompt(_Edit):
    """Replace a template by `text`, or by a file's. With neither, use the shipped one again."""

    kind: Literal["prompt"] = "prompt"
    name: Name
    text: Prompt = ""
    file: Annotated[Located, BeforeValidator(str)] = ""

    def references(self) -> list[str]:
        return [self.file] if self.file else []

    def apply(self, spec: GraphSpec) -> GraphSpec:
        if self.file and (self.text or not is_prompt_file(self.file)):
            raise UserError("Give a prompt either as text, or as a .md or .txt file.")
        if is_prompt_file(self.text) and len(self.text.split()) == 1:
            raise UserError(f"That would make {self.text!r} the prompt's text. Give it as --file.")
        texts = {name: text for name, text in spec.prompts.items() if name != self.name}
        files = {name: path for name, path in spec.prompt_files.items() if name != self.name}
        if self.text:
            texts[self.name] = self.text
        if self.file:
            files[self.name] = self.file
        return spec.but(prompts=texts, prompt_files=files)

    def __str__(self) -> str:
        return f"{'Change' if self.text or self.file else 'Restore'} the prompt {self.name}."


class SetModel(_Edit):
    """With no `model`, a role goes back to the planner's, and the planner gives up the seat."""

    kind: Literal["model"] = "model"
    model: Annotated[str, Field(max_length=200)] = ""
    role: Name = PLANNER

    def apply(self, spec: GraphSpec) -> GraphSpec:
        roles = dict.fromkeys([PLANNER, STAND_IN, *spec.roles(), *spec.models])
        # Any code may ask `context.model` for any role, so only what looks like a slip is refused.
        is_slip = self.role not in roles and get_close_matches(self.role, roles, cutoff=0.8)
        is_own = spec.references() or any(node.part for node in spec.nodes.values())
        if (is_slip and not is_own) or not NODE_NAME.fullmatch(self.role):
            raise UserError(f"The roles are {', '.join(roles)}, not {self.role!r}.")
        models = dict(spec.models)
        model = SEAT if self.model.lower() == SEAT else self.model
        before = models.pop(self.role, None)
        if self.role == PLANNER and before == SEAT != model:
            stand_in = models.pop(STAND_IN, "")
            model = model or stand_in
        elif self.role == PLANNER and before and before != SEAT == model:
            models[STAND_IN] = before
        return spec.but(models=models | {self.role: model} if model else models)

    def __str__(self) -> str:
        return f"Give {self.role} {self.model or 'its default model'}."


class SetPreset(_Edit):
    """Take a preset's nodes and edges. Models, prompts, state and the user's own tools stay."""

    kind: Literal["preset"] = "preset"
    name: Name

    def apply(self, spec: GraphSpec) -> GraphSpec:
        if self.name not in PRESETS:
            raise UserError(f"The presets are {', '.join(PRESETS)}, not {self.name!r}.")
        new = outlined(self.name)
        tools = (*new.tools, *filter(is_reference, spec.tools))
        taken = ("name", "source", "as_written", "nodes", "edges", "prompt_set")
        return spec.but(tools=tools, **{field: getattr(new, field) for field in taken})

    def __str__(self) -> str:
        return f"Switch to the {self.name} preset."


class SetGraph(_Edit):
    """Take a whole spec. The perceiver and vetoes stay, as do models for roles that it omits."""

    kind: Literal["graph"] = "graph"
    spec: GraphSpec

    def references(self) -> list[str]:
        return self.spec.with_references(anchored).references()

    def apply(self, spec: GraphSpec) -> GraphSpec:
        new = self.spec.with_references(anchored)
        vetoes = tuple(dict.fromkeys([*spec.vetoes, *new.vetoes]))
        return new.but(models=spec.models | new.models, vetoes=vetoes, perceiver=spec.perceiver)

    def __str__(self) -> str:
        return f"Switch to the graph {self.spec.name}."


class Undo(_Edit):
    """Take back the newest change that stands, or go back `to` a version by its number."""

    kind: Literal["undo"] = "undo"
    to: int | None = None

    def target(self, versions: Sequence[Version]) -> Version:
        if self.to is None:
            if len(standing := lineage(versions)) < 2:
                raise UserError("There is nothing to undo.")
            return standing[-2]
        for version in versions:
            if version.number == self.to:
                return version
        raise UserError(f"The versions are 1 to {versions[-1].number}, not {self.to}.")


type _OfANode = Insert | Replace | Remove | Disable | Enable
type Edit = _OfANode | SetEdge | SetPrompt | SetModel | SetPreset | SetGraph | Undo
_EDIT: TypeAdapter[Edit] = TypeAdapter(Annotated[Edit, Field(discriminator="kind")])


def edit_from(fields: object) -> Edit:
    """An edit from its JSON, such as `{"kind": "remove", "name": "compare"}`."""
    try:
        return _EDIT.validate_python(fields)
    except ValidationError as error:
        raise complaint(error, "Not an edit") from error


def after_edit(versions: Sequence[Version], edit: Edit, by: str = "user") -> Version:
    """The version that `edit` makes of the newest. A UserError says why it makes none."""
    now = versions[-1]
    if isinstance(edit, Undo):
        target = edit.target(versions)
        new = replace(target, reason=f"Back to version {target.number}.", by=UNDO)
    else:
        spec = edit.apply(now.spec)
        # A node is often enabled because its file has been mended.
        named = [spec.nodes[edit.name].use] if isinstance(edit, Enable) else edit.references()
        fresh = {split(reference)[0] for reference in filter(is_reference, named)}
        new = replace(now.with_spec(spec, fresh), reason=str(edit), by=by)
        check_graph(spec, new.sources)
        Prompts(new.prompts, spec.prompt_set)
    return replace(new, number=now.number + 1)


def edited(graph: Graph, *edits: Edit) -> GraphSpec:
    """Any graph that `play(graph=...)` takes, with these edits made."""
    versions = [Version(spec_of(graph), {}, number=1)]
    for edit in edits:
        versions.append(after_edit(versions, edit))
    return versions[-1].spec


def _without_choice(spec: GraphSpec, name: str) -> GraphSpec:
    """With one fixed edge in place of those that the node's own code chose among."""
    onward = spec.onward_from(name)
    fixed = (Edge(source=e.source, target=onward) if e.origin == name else e for e in spec.edges)
    return spec.but(edges=tuple(dict.fromkeys(fixed)))


def _joined(before: Edge, after: Edge) -> Edge:
    """One edge that goes as the two did. At most one of them has a condition."""
    if after.when:
        return after.but(source=before.source)
    return before.but(target=after.target, waits=before.waits or (after.waits and not before.when))


def _require(spec: GraphSpec, name: str, *others: str) -> None:
    if name not in spec.nodes and name not in others:
        raise UserError(f"There is no node {name!r}. There are: {', '.join(spec.nodes)}.")
