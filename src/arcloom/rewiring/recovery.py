"""A turn that fails ends its game, unless a live edit is to blame or `--fallback` is on."""

import traceback
from contextlib import suppress
from dataclasses import replace

from arcloom.arena.errors import ArenaError, UserError
from arcloom.log.events import Ended, Notice
from arcloom.rewiring.edits import SetPreset
from arcloom.rewiring.live import LiveGraph
from arcloom.rewiring.spec.references import split
from arcloom.rewiring.spec.schema import is_reference
from arcloom.rewiring.spec.versions import BEGINNINGS, FALLBACK, ROLLBACK, Version, lineage
from arcloom.runtime.faults import LOGGER, in_brief, is_the_machines, keep_traceback
from arcloom.runtime.prompts import PromptFault
from arcloom.runtime.signals import Fault, Halt
from arcloom.turns.guard import NodeFault

# As many as the model calls that a graph may make without acting.
MAX_IDLE_TURNS = 100


class Recovery:
    def __init__(self, graph: LiveGraph) -> None:
        self._graph, self._context = graph, graph.context
        self._idle_turns = 0

    def after_turn(self, *, acted: bool) -> None:
        """No check can prove that a user's node will act, so idle turns are counted."""
        self._idle_turns = 0 if acted else self._idle_turns + 1
        if self._idle_turns and self._idle_turns % MAX_IDLE_TURNS == 0:
            ran, what = list(self._context.seconds), f"played no action in {MAX_IDLE_TURNS} turns"
            ran = [name for name in ran if name in self._graph.now.spec.doing("acts")] or ran
            raise NodeFault(ran[-1], what) if ran else Halt("failed", f"The graph {what}.")

    def ending_after(self, error: Exception) -> Ended | None:
        """None if the game can go on after `error`, under the graph that is in force now."""
        if isinstance(error, ArenaError) or is_the_machines(error):
            raise error
        is_strict = self._context.options.strict
        if isinstance(error, Halt):
            ended = Ended(status=error.status, reason=error.reason)
            may_fall_back = error.status in ("failed", "out_of_budget")
        else:
            ended = Ended(status="failed", reason=self._reported(error))
            # A veto or a perceiver that fails would fail the explorer too.
            may_fall_back = not is_strict and type(error) is not Fault
        if ended.status == "failed" and not is_strict and self._rolls_back(error, ended.reason):
            return None
        return None if may_fall_back and self._falls_back(ended.reason) else ended

    def _reported(self, error: Exception) -> str:
        """One line on it. Its traceback is kept."""
        context = self._context
        is_told = isinstance(error, Fault | PromptFault | UserError)
        said = str(error) if is_told else f"The graph raised {in_brief(error)}."
        if raised := error.__cause__ if is_told else error:
            trace = context.redact("".join(traceback.format_exception(raised)))
            said += f" {keep_traceback(trace, context.log.path.parent)}"
        LOGGER.warning("%s: %s", context.game, context.redact(said))
        return context.redact(said)

    def _rolls_back(self, error: Exception, cause: str) -> bool:
        """To the last version that played. If that is this one, to the last without the culprit."""
        versions, now = self._graph.versions, self._graph.now
        ends = [*(version.step for version in versions[1:]), self._context.log.last()]
        played = [
            version for version, end in zip(versions, ends, strict=True) if end > version.step
        ]
        standing = lineage(versions)
        start = max((n for n, one in enumerate(standing) if one.by in BEGINNINGS), default=0)
        for earlier in reversed(standing[start:-1]):
            is_proven = earlier in played or earlier is standing[start]
            is_mended = now not in played or _culprit(earlier, error) != _culprit(now, error)
            if is_proven and is_mended and earlier != now:
                reason = f"{cause} Rolled back to version {earlier.number}."
                with suppress(UserError):
                    self._graph.switch(replace(earlier, reason=reason, by=ROLLBACK))
                    self._context.log.add(Notice(text=reason))
                    return True
        return False

    def _falls_back(self, reason: str) -> bool:
        """Hand the game to the explorer, if the user allows that and it hasn't had it."""
        now = self._graph.now
        if self._context.options.fallback != "explorer":
            return False
        explorer = now.with_spec(SetPreset(name="explorer").apply(now.spec))
        if explorer == now:
            return False
        self._context.log.add(Notice(text=f"{reason} The explorer plays on."))
        self._graph.switch(replace(explorer, reason=reason, by=FALLBACK))
        return True


def _culprit(version: Version, error: Exception) -> object:
    """What this version has in the place that failed."""
    if isinstance(error, PromptFault):
        return version.prompts.get(error.name)
    if not isinstance(error, NodeFault) or not (node := version.spec.bare().nodes.get(error.node)):
        return None
    conditions = {edge.when for edge in version.spec.edges_from(error.node)}
    paths = [split(name)[0] for name in sorted({node.use, *conditions}) if is_reference(name)]
    return node, [version.sources.get(path) for path in paths], version.agent_files
