"""Finds what is wrong with a graph before it runs. Each refusal is a UserError with the reason."""

import re
from collections.abc import Callable, Iterable, Mapping
from graphlib import CycleError, TopologicalSorter
from itertools import combinations

from arcloom import starter
from arcloom.arena.errors import UserError
from arcloom.models.providers import SEAT
from arcloom.rewiring.spec.references import parse
from arcloom.rewiring.spec.schema import (
    END,
    MAX_PROMPT,
    PLANNER,
    STAND_IN,
    START,
    GraphSpec,
    NodeSpec,
    is_prompt_file,
    is_reference,
)

NODE_NAME = re.compile(r"[a-z][a-z0-9_-]{0,39}")
MAX_NODES = 100


def check_graph(spec: GraphSpec, sources: Mapping[str, str]) -> None:
    """All that can be known without running the user's files, whose text is in `sources`.

    Where the user's own code routes a turn, only what is sure to go wrong is refused. What rests on
    a node's `Does` is checked once its file has run.
    """
    if len(spec.nodes) > MAX_NODES:
        raise UserError(f"A graph holds at most {MAX_NODES} nodes.")
    for name, node in spec.nodes.items():
        _check_node(name, node, spec)
    _check_edges(spec)
    if all(node.declared or node.disabled for node in spec.nodes.values()):
        _check_turn_acts(spec)
        _check_turn_ends(spec)
        _check_branches(spec)
    for path, text in sources.items():
        if not is_prompt_file(path):
            parse(path, text)
        elif not 0 < len(text.strip()) <= MAX_PROMPT:
            raise UserError(f"A prompt holds 1 to {MAX_PROMPT:,} characters, unlike {path}.")


def check_roles(spec: GraphSpec) -> None:
    """Each node that asks a model has one to ask."""
    for role, model in spec.models.items():
        if model == SEAT and role != PLANNER:
            raise UserError(f"Only the planner can be the seat, not {role}.")
    # The seat's turn ends where the planner is briefed, so no judge of its calls is asked.
    own = [spec.nodes[name] for name in spec.doing("asks") if spec.nodes[name].part]
    passed_over = {node.declared.asks for node in own if node.declared and spec.is_the_seats}
    for role in spec.roles():
        if spec.model_for(role) or role in passed_over:
            continue
        if role == PLANNER or PLANNER not in spec.models:
            raise UserError(
                f"{role} needs a model: give --model PROVIDER:NAME, or use `arcloom graph model`."
            )
        raise UserError(
            f"{role} needs a model other than the seat: "
            f"use `arcloom graph model PROVIDER:NAME --role {STAND_IN}`."
        )


def check_listed(name: str, module: str, kind: str) -> None:
    if name not in (known := starter.listed(module)):
        raise UserError(f"The {kind} are {', '.join(known)} or FILE.py:function, not {name!r}.")


def reachable(spec: GraphSpec) -> set[str]:
    return _reach([START], lambda name: [edge.target for edge in spec.edges_from(name)])


def _check_node(name: str, node: NodeSpec, spec: GraphSpec) -> None:
    if not NODE_NAME.fullmatch(name):
        raise UserError(f"A node's name is a letter, then up to 39 of a-z0-9_-, unlike {name!r}.")
    # A prompt node's name is its role, so it can't be that of another conversation.
    if name in (START, END) or (node.asks and [PLANNER, STAND_IN, *spec.roles()].count(name) > 1):
        raise UserError(f"The name {name} is reserved. Choose another.")
    if bool(node.use) == bool(node.prompt):
        raise UserError(f"The node {name} needs either a function or a prompt.")
    if node.use and not (node.does or node.part or is_reference(node.use)):
        check_listed(node.use, "graph.nodes", "nodes")
    if node.acts and (node.asks or not is_reference(node.use)):
        raise UserError(f"Only a function of yours can be marked as acting, unlike {name}.")


def _check_edges(spec: GraphSpec) -> None:
    for edge in spec.edges:
        for name, limit in ((edge.source, START), (edge.target, END)):
            if name != limit and name not in spec.nodes:
                raise UserError(f"An edge names {name!r}, which is no node of this graph.")
    for name in (START, *spec.nodes):
        is_last = [not edge.when or bool(edge.answer) for edge in spec.edges_from(name)]
        if not any(is_last) or is_last != sorted(is_last):
            raise UserError(f"{name} needs just one edge with no condition, after its others.")


def _check_turn_acts(spec: GraphSpec) -> None:
    """A proposal is made before a node runs it, and is run before the turn ends."""
    live, actors = reachable(spec), _may_act(spec)
    avoided = _reach([START], lambda name: [] if name in actors else _next(spec, name))
    if END in avoided if spec.is_one_path else not actors:
        raise UserError(
            "That leaves no way to act: a turn could end without passing a node that runs the "
            "proposal, or one that is marked as acting."
        )
    proposers, runners, players = (
        live.intersection(spec.doing(ability)) for ability in ("proposes", "runs_proposal", "acts")
    )
    own = {n for n, node in spec.nodes.items() if _is_own(node) and not node.disabled}

    def following(names: Iterable[str], stops: set[str]) -> set[str]:
        first = [target for name in names for target in _fixed(spec, name)]
        return _reach(first, lambda name: [] if name in stops else _fixed(spec, name))

    if idle := following([START, *runners], proposers | own) & runners:
        raise UserError(
            f"That leaves no way to act: nothing would choose an action for {min(idle)} to play. "
            "Put a node that sets `proposal` before it."
        )
    may_run = actors - players
    strays = following(proposers, proposers | actors) & {END, *proposers, *players}
    if proposers and (strays if spec.is_one_path else not may_run):
        raise UserError(
            f"That leaves {min(proposers)} no way to act: no node would run its proposal."
        )
    if proposers and not any(name == "act" or is_reference(name) for name in spec.tools):
        raise UserError("That leaves no way to act: the planner's tools must include act.")


def _check_turn_ends(spec: GraphSpec) -> None:
    """Until it acts, a turn may loop through the nodes that might. After, not at all."""
    live, trying = reachable(spec), _may_act(spec).union(spec.doing("proposes"))
    before = {name: _next(spec, name) for name in live - trying}
    acted = _reach(_may_act(spec) & live, lambda name: _next(spec, name, acted=True))
    after = {name: _next(spec, name, acted=True) for name in acted}
    for successors in (before, after):
        try:
            TopologicalSorter(dict(sorted(successors.items()))).prepare()
        except CycleError as error:
            cycle = " -> ".join(reversed(error.args[1]))
            advice = " Leave it on the condition acted." if successors is after else ""
            raise UserError(f"The cycle {cycle} might never end the turn.{advice}") from None


def _check_branches(spec: GraphSpec) -> None:
    """Actions must arrive in order, and the planner has one conversation."""
    players = set(spec.doing("acts", "runs_proposal", "briefs"))
    for name in (START, *spec.nodes):
        targets = [edge.target for edge in spec.edges_from(name) if not edge.when]
        branches = [_until_back_at(spec, name, target) for target in targets]
        for one, other in combinations(branches, 2):
            if (these := players & one - other) and (those := players & other - one):
                pair = f"{min(these)} and {min(those)}"
                raise UserError(f"{pair} are in parallel branches, of which only one may play.")


def _until_back_at(spec: GraphSpec, fork: str, first: str) -> set[str]:
    return _reach([first], lambda name: [] if name == fork else _fixed(spec, name))


def _is_own(node: NodeSpec) -> bool:
    return bool(node.part) or (is_reference(node.use) and not node.asks)


def _may_act(spec: GraphSpec) -> set[str]:
    """A node that the graph was written with needn't say so."""
    written = {name for name, node in spec.nodes.items() if node.part and not node.disabled}
    return written.difference(spec.doing("proposes")).union(spec.doing("acts", "runs_proposal"))


def _fixed(spec: GraphSpec, name: str) -> list[str]:
    return [edge.target for edge in spec.edges_from(name) if not edge.answer]


def _next(spec: GraphSpec, name: str, *, acted: bool = False) -> list[str]:
    """Where a turn may go from `name`. Each built-in condition but `acted` might go either way.

    The user's own are trusted to end the turn, so the ways that depend on one are left out.
    """
    targets: list[str] = []
    for edge in spec.edges_from(name):
        if is_reference(edge.when):
            break
        if edge.when == "acted":
            if acted:
                return [*targets, edge.target]
        elif not edge.answer:
            targets.append(edge.target)
    return targets


def _reach(first: Iterable[str], successors: Callable[[str], list[str]]) -> set[str]:
    found: set[str] = set()
    waiting = list(first)
    while waiting:
        if (name := waiting.pop()) not in found:
            found.add(name)
            waiting += successors(name)
    return found
