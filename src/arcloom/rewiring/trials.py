"""The supervisor's nodes: on trial until they help, and then kept in the journal."""

import re
from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, StringConstraints

from arcloom.journal.entries import MAX_TEXT, Belief
from arcloom.log.events import GraphVersion
from arcloom.log.facts import Fact
from arcloom.log.game_log import Record
from arcloom.log.inbox import GRAPH
from arcloom.rewiring.edits import Edit, Insert, Remove, Replace
from arcloom.rewiring.spec.schema import GraphSpec
from arcloom.rewiring.spec.versions import SUPERVISOR
from arcloom.runtime.context import Context

REVIEWS = Fact[dict[str, Any]]("supervisor", {})
KIND = "node"
# The actions before a trial whose rate of misses it has to beat.
EARLIER_ACTIONS = 70
# Fewer predictions than this say little about a rate of misses.
MIN_PREDICTIONS = 5
# The share of the earlier rate of misses below which a node counts as having helped.
BETTER = 2 / 3


def _node_name(written: str) -> str:
    words = re.findall(r"[a-z0-9-]+", written.lower())
    return "_".join(words).lstrip("0123456789_-")[:40] or "question"


class Revision(BaseModel):
    action: Literal["add", "rewrite", "retire"]
    name: Annotated[str, AfterValidator(_node_name)]
    question: Annotated[str, StringConstraints(strip_whitespace=True, max_length=MAX_TEXT)] = ""
    reason: str = ""


class Trial(BaseModel):
    question: str
    since: int
    """The newest step when it joined the graph."""
    kept: bool = False


class Reviews(BaseModel):
    reviewed: int | None = None
    """The newest step at the last review; None before the supervisor's first turn."""
    nodes: dict[str, Trial] = {}


def last_review(context: Context) -> int | None:
    return Reviews(**context.log.fact(REVIEWS)).reviewed


class Trials:
    """One review. Its edits go through the inbox, and are checked and logged like anyone's."""

    def __init__(self, context: Context, room: int) -> None:
        """`room` is how many nodes the supervisor may have."""
        self._context, self._room = context, room
        self._step = context.history.latest.step.index
        self._edits: list[Edit] = []
        logged = context.log.latest(GraphVersion)
        assert logged
        self._in_graph = GraphSpec(**logged.event.spec).nodes
        # A node that a person has since removed, disabled or rewritten is no longer ours.
        self.nodes = {
            name: trial
            for name, trial in Reviews(**context.log.fact(REVIEWS)).nodes.items()
            if (node := self._in_graph.get(name))
            and node.prompt == trial.question
            and not node.disabled
        }

    def questions(self) -> dict[str, str]:
        return {name: trial.question for name, trial in self.nodes.items()}

    def failed(self) -> list[str]:
        """The questions that went, in this run or an earlier one."""
        return [e.text for e in self._context.journal.entries(KIND) if e.status == "refuted"]

    def recall(self) -> None:
        """Put the nodes that earlier runs kept on trial again."""
        for entry in self._context.journal.entries(KIND):
            if entry.status != "refuted":
                name = str(entry.data.get("name", f"node-{entry.id}"))
                self.change(Revision(action="add", name=name, question=entry.text))

    def judge(self, *, won: bool) -> None:
        """A node stays if a level was won in its trial, or if far fewer predictions missed."""
        log = self._context.log
        for name, trial in list(self.nodes.items()):
            if trial.kept or trial.since == self._step:
                continue
            before = _miss_rate(log.records(max(trial.since - EARLIER_ACTIONS, 0), trial.since + 1))
            after = _miss_rate(log.records(trial.since + 1))
            if won or (before is not None and after is not None and after < BETTER * before):
                trial.kept = True
                self._note(name, "verified", "a level was won" if won else "fewer misses")
            else:
                self._retire(name, "no level was won, and predictions were no better")

    def change(self, change: Revision) -> None:
        """The supervisor may touch no node but its own."""
        name, question = change.name, change.question
        if change.action == "retire":
            if name in self.nodes:
                self._retire(name, change.reason or "the supervisor retired it")
        elif not question or (name in self.nodes and self.nodes[name].question == question):
            return
        elif name in self.nodes:
            self._edits.append(Replace(name=name, prompt=question))
            self.nodes[name] = Trial(question=question, since=self._step)
        elif name not in self._in_graph and len(self.nodes) < self._room:
            self._edits.append(Insert(name=name, prompt=question, after=self._context.node))
            self.nodes[name] = Trial(question=question, since=self._step)

    def close(self) -> bool:
        """Log the review and send its edits in one commit. Returns whether there were any."""
        log = self._context.log
        with log.transaction():
            log.set_fact(REVIEWS, Reviews(reviewed=self._step, nodes=self.nodes).model_dump())
            for edit in self._edits:
                log.inbox.post(GRAPH, {"edit": edit.model_dump(), "by": SUPERVISOR})
        return bool(self._edits)

    def _retire(self, name: str, why: str) -> None:
        self._note(name, "refuted", why)
        self._edits.append(Remove(name=name))
        del self.nodes[name]

    def _note(self, name: str, status: Belief, why: str) -> None:
        self._context.journal.write(
            self.nodes[name].question,
            author=SUPERVISOR,
            step=self._step,
            status=status,
            kind=KIND,
            data={"name": name, "why": why},
        )


def _miss_rate(records: Sequence[Record]) -> float | None:
    missed = [bool(record.miss) for record in records if record.expect or record.miss]
    return sum(missed) / len(missed) if len(missed) >= MIN_PREDICTIONS else None
