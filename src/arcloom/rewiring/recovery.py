"""Keeps a game going when a turn fails: by rolling the graph back, or with the explorer."""

import errno
import sqlite3
import traceback
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from arcloom.arena.errors import ArenaError, UserError
from arcloom.log.events import Ended, Notice
from arcloom.rewiring.edits import Disable, Replace, SetPreset, SetPrompt
from arcloom.rewiring.live import LiveGraph
from arcloom.rewiring.spec.checks import check_graph, check_roles
from arcloom.rewiring.spec.guard import NodeFault
from arcloom.rewiring.spec.references import sources_for, split
from arcloom.rewiring.spec.schema import GraphSpec, NodeSpec, is_reference
from arcloom.rewiring.spec.versions import FALLBACK, ROLLBACK, Version, lineage
from arcloom.runtime.faults import LOGGER, in_brief, keep_traceback
from arcloom.runtime.prompts import PromptFault
from arcloom.runtime.signals import Fault, Halt

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
# As many as the model calls that the planner may make without acting.
MAX_IDLE_TURNS = 100

type Definition = tuple[NodeSpec | None, str | None]


class Recovery:
    def __init__(self, graph: LiveGraph) -> None:
        self._graph = graph
        self._context = graph.context
        self._proven = graph.now
        """The version that was in force at the start, or else that last played an action."""
        self._faulty: list[Definition] = []
        self._faulty_prompts: set[str] = set()
        self._idle_turns = 0

    def after_turn(self, *, acted: bool) -> None:
        """No check can prove that a user's node will act, so idle turns are counted."""
        self._idle_turns = 0 if acted else self._idle_turns + 1
        if acted:
            self._proven = self._graph.now
        elif self._idle_turns % MAX_IDLE_TURNS == 0:
            what = f"played no action in {MAX_IDLE_TURNS} turns"
            nodes = self._graph.now.spec.nodes
            ran = [name for name in self._context.seconds if is_reference(nodes[name].use)]
            if players := [name for name in ran if self._is_a_player(name)] or ran[-1:]:
                raise NodeFault(players[0], what)
            raise Halt("failed", f"The graph {what}.")

    def ending_after(self, error: Exception) -> Ended | None:
        """None if the game can go on after `error`, under the graph that is in force now."""
        if isinstance(error, Halt):
            mended = error.status == "failed" and self._roll_back(error.reason, self._if_new())
            may_fall_back = error.status in ("failed", "out_of_budget")
            if mended or (may_fall_back and self._fall_back(error.reason)):
                return None
            return Ended(status=error.status, reason=error.reason)
        if isinstance(error, ArenaError | sqlite3.Error) or getattr(error, "errno", 0) in NO_ROOM:
            raise error
        cause = self._reported(error)
        LOGGER.warning("%s: %s", self._context.game, cause)
        if not self._context.options.strict and self._mends(error, cause):
            return None
        return Ended(status="failed", reason=cause)

    def _reported(self, error: Exception) -> str:
        """One line on it. Its traceback is kept."""
        context = self._context
        is_told = isinstance(error, Fault | PromptFault | UserError)
        said = str(error) if is_told else f"The graph raised {in_brief(error)}."
        if raised := error.__cause__ if is_told else error:
            trace = context.redact("".join(traceback.format_exception(raised)))
            said += f" {keep_traceback(trace, context.log.path.parent)}"
        return context.redact(said)

    def _mends(self, error: Exception, cause: str) -> bool:
        match error:
            case NodeFault() if error.node in self._graph.now.spec.nodes:
                return self._roll_back(cause, self._without(error.node))
            case PromptFault():
                return self._roll_back(cause, self._with_older_prompt(error.name))
            case Fault():
                return False
        return self._roll_back(cause, self._if_new()) or self._fall_back(cause)

    def _roll_back(self, cause: str, candidates: Iterator[tuple[Version, str]]) -> bool:
        """To the first candidate that is sound. Each comes with what to tell the user."""
        for version, outcome in candidates:
            reason = self._context.redact(f"{cause} {outcome}")
            with suppress(UserError):
                check_graph(version.spec, version.sources)
                check_roles(version.spec)
                self._graph.switch(replace(version, reason=reason, by=ROLLBACK))
                self._context.log.add(Notice(text=reason))
                return True
        return False

    def _if_new(self) -> Iterator[tuple[Version, str]]:
        """A version that fails before its first action is to blame, as with a mistyped model."""
        nodes = self._proven.spec.nodes
        # Going back to a node that was found faulty since would only bring us here again.
        is_sound = all(_definition(self._proven, name) not in self._faulty for name in nodes)
        if self._graph.now != self._proven and is_sound:
            yield self._proven, f"Rolled back to version {self._proven.number}."

    def _without(self, name: str) -> Iterator[tuple[Version, str]]:
        """The node as it was before, or else out of action. Later edits to other nodes stay."""
        now = self._graph.now
        self._faulty.append(_definition(now, name))
        for back, earlier in enumerate(reversed(lineage(self._graph.versions)[:-1])):
            node, _ = definition = _definition(earlier, name)
            if definition in self._faulty:
                continue
            if back == 0:
                yield earlier, f"Rolled back to version {earlier.number}."
            elif node:
                spec = now.spec.but(nodes=now.spec.nodes | {name: node})
                older = {path: earlier.sources[path] for path in _files(node) & {*earlier.sources}}
                restored = _version(spec, now.sources | older)
                yield restored, f"Rolled back to what it was in version {earlier.number}."
            break
        node = now.spec.nodes[name]
        if not self._is_a_player(name) and (node.asks or is_reference(node.use)):
            disabled = _version(Disable(name=name).apply(now.spec), now.sources)
            if any(map(self._is_a_player, now.spec.nodes)) and not node.disabled:
                yield disabled, "It is disabled: mend it, and `graph enable` it."
        if not node.part and node.use != "explore":
            explorer = Replace(name=name, node="explore").apply(now.spec)
            yield _version(explorer, now.sources), "The explorer plays in its place."
        preset = "planner" if now.spec.runs("plan") else "explorer"
        if (whole := _version(SetPreset(name=preset).apply(now.spec), now.sources)) != now:
            yield whole, f"The {preset} plays in its graph's place."

    def _is_a_player(self, name: str) -> bool:
        node = self._graph.now.spec.nodes[name]
        has_played = name in self._graph.turnstile.players and not self._graph.now.spec.runs("plan")
        return node.acts or node.use in ("plan", "explore") or (has_played and node.use != "tools")

    def _with_older_prompt(self, name: str) -> Iterator[tuple[Version, str]]:
        """The last text that it had and that hasn't failed, or else the shipped one."""
        now = self._graph.now
        if name not in now.prompts:
            return
        self._faulty_prompts.add(now.prompts[name])
        for earlier in reversed(lineage(self._graph.versions)):
            if (text := earlier.prompts.get(name)) is None:
                break
            if text not in self._faulty_prompts:
                spec = SetPrompt(name=name, text=text).apply(now.spec)
                yield _version(spec, now.sources), f"It is as in version {earlier.number} again."
        spec = SetPrompt(name=name).apply(now.spec)
        yield _version(spec, now.sources), f"The shipped prompt {name} is used again."

    def _fall_back(self, reason: str) -> bool:
        """Hand the game to the explorer, if the user allows that and it hasn't had it."""
        now = self._graph.now
        explorer = _version(SetPreset(name="explorer").apply(now.spec), now.sources)
        if self._context.options.fallback != "explorer" or explorer == now:
            return False
        self._context.log.add(Notice(text=f"{reason} The explorer plays on."))
        self._graph.switch(replace(explorer, reason=reason, by=FALLBACK))
        self._proven = self._graph.now
        return True


def _version(spec: GraphSpec, known: dict[str, str]) -> Version:
    return Version(spec, sources_for(spec, known))


def _files(node: NodeSpec) -> set[str]:
    return {split(node.use)[0]} if is_reference(node.use) else set()


def _definition(version: Version, name: str) -> Definition:
    node = version.spec.nodes.get(name)
    if node and is_reference(node.use):
        return node, version.sources.get(split(node.use)[0])
    return node, None
