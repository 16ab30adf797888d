"""The graph in force in one game."""

import os
from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from typing import Any, cast

from langchain_core.runnables import RunnableConfig
from langgraph.graph.state import CompiledStateGraph, StateGraph
from langgraph.types import Command

from arcloom import starter
from arcloom.journal.stores import StoreProxy
from arcloom.log.events import Ended, GraphVersion
from arcloom.log.facts import QUESTION
from arcloom.log.game_log import GameLog
from arcloom.rewiring.spec.builder import playable
from arcloom.rewiring.spec.checks import check_graph, check_roles
from arcloom.rewiring.spec.derivation import reloaded
from arcloom.rewiring.spec.loading import Loader
from arcloom.rewiring.spec.references import differs, sources_for
from arcloom.rewiring.spec.schema import GraphSpec, node_name
from arcloom.rewiring.spec.versions import FALLBACK, RESUME, Version, read_versions
from arcloom.runtime.context import Context
from arcloom.runtime.prompts import Prompts
from arcloom.runtime.signals import TurnOver
from arcloom.runtime.state import State
from arcloom.runtime.tools import offered
from arcloom.turns.checkpoints import Checkpoints
from arcloom.turns.observers import current_observers
from arcloom.turns.questions import await_answer
from arcloom.turns.vetoes import Turnstile, own_veto
from arcloom.vision.perceiver import Perceiver, PerceiverFactory


class LiveGraph:
    def __init__(self, context: Context, first: GraphSpec) -> None:
        """Go on with the log's newest version, or else begin with `first`."""
        self.context = context
        self.versions = read_versions(context.log)
        self.shipped = dict(context.prompts.texts)
        """As they were when the game was taken up: a later change to one needs a version."""
        self.loader = Loader()
        self.turnstile = Turnstile(context)
        self._checkpoints = Checkpoints(context.log.connection)
        self._observers = current_observers()
        context.log.set_fact(QUESTION, None)
        version = _starting_version(context.log, self.versions, first)
        if self.versions and version is self.now:
            self.versions[-1] = self._install(version)
        else:
            self.switch(version)

    @property
    def now(self) -> Version:
        return self.versions[-1]

    def switch(self, version: Version, letter: int | None = None, *, is_edit: bool = False) -> None:
        """Put `version` in force and log it as the next, or raise UserError and change nothing.

        The letter that asked for it is answered in the same commit, so no crash applies it twice.
        """
        version = self._install(version, is_edit=is_edit)
        log, number = self.context.log, len(self.versions) + 1
        with log.transaction() if letter else nullcontext():
            log.add(version.event(number))
            if letter:
                log.inbox.answer(letter, version=number)
        self.versions.append(replace(version, number=number, step=log.last()))

    def compile(self, graph: StateGraph[Any, Context]) -> CompiledStateGraph[Any, Context]:
        store = StoreProxy(self.context.journal.store.batch)
        return graph.compile(self._checkpoints, store=store)

    def invoke(self, start: State, *, until_player: bool = False) -> State:
        """Run one turn, or with `until_player` the part before anyone plays. Returns its state."""
        context = self.context
        config = self._observers.config(context, start["turn"])
        before = len(context.history)
        self.turnstile.is_shut = until_player
        try:
            with self._checkpoints.one_turn(
                lambda: context.turn.briefed or before != len(context.history)
            ):
                return self._run(start, config, self.players() if until_player else [])
        finally:
            self.turnstile.is_shut = False

    def _run(self, start: State, config: RunnableConfig, stop_before: list[str]) -> State:
        options: dict[str, Any] = {"context": self.context, "durability": "exit"}
        options["interrupt_before"] = stop_before
        listener, given = self._observers.listener, cast(Any, start)
        options |= self._observers.stream_options if listener else {"stream_mode": []}
        while True:
            try:
                for chunk in self.compiled.stream(given, config, **options):
                    if listener:
                        listener(chunk, self.context.gate.mind_run)
            except TurnOver:
                if not self.turnstile.is_shut:
                    raise
                break  # A node began to play.
            tasks = self.compiled.get_state(config).tasks if self._checkpoints.has_writes else ()
            if not (task := next((t for t in tasks if t.interrupts and t.result is None), None)):
                break
            asked = task.interrupts[0]
            given = Command(resume={asked.id: await_answer(self.context, task.name, asked.value)})
        values = self._checkpoints.values
        return cast(State, {key: values[key] for key in values.keys() & self._checkpoints.keys})

    def players(self) -> list[str]:
        """The nodes before which a turn is handed to the seat."""
        known = {*self.now.spec.doing("acts", "runs_proposal"), *self.turnstile.players}
        return [name for name in self.compiled.nodes if node_name(name) in known]

    def agent_of(self, sources: Mapping[str, str]) -> AbstractContextManager[None]:
        """Under `--watch`, a version has the agent's modules as they were saved."""
        return starter.with_texts(sources) if self.context.options.watch else nullcontext()

    def _install(self, version: Version, *, is_edit: bool = False) -> Version:
        context = self.context
        with self.agent_of(version.sources):
            prompts = Prompts(version.prompts, version.spec.prompt_set, self.shipped)
            tools, vetoes = self.loader.tools(version), self.loader.vetoes(version)
            made = playable(version, self.loader)
            if is_edit:
                check_graph(made.spec, {})
                check_roles(made.spec)
        spec, self.compiled = made.spec, self.compile(made.graph)
        chosen = {role: spec.model_for(role) for role in spec.roles()}
        context.models = spec.models | {role: model for role, model in chosen.items() if model}
        context.prompts = prompts
        context.tools = offered(tools, context)
        context.abilities = made.abilities
        context.gate.vetoes = [self.turnstile, *(own_veto(veto, context) for veto in vetoes)]
        self._checkpoints.keys = set(made.graph.channels)
        return replace(version, spec=spec)


def perceiver_for(log: GameLog, first: GraphSpec) -> PerceiverFactory:
    """It is needed before the graph is, since the history is rebuilt with it."""
    logged = log.latest(GraphVersion)
    if not (logged.event.spec.get("perceiver") if logged else first.perceiver):
        return Perceiver
    return Loader().perceiver(_starting_version(log, read_versions(log), first))


def _starting_version(log: GameLog, versions: list[Version], first: GraphSpec) -> Version:
    """After a failure the user's files are read again, for they have likely been mended."""
    if not versions:
        return Version.first(first)
    version = versions[-1]
    if version.by == FALLBACK:
        version = replace(versions[-2], reason="The run's own player is tried again.", by=RESUME)
    if version.agent_files:  # Each process imports the agent as it is on the disk.
        sources = sources_for(version.spec, version.sources)
        version = Version(version.spec, sources, "The agent's files are read again.", RESUME)
    ended = log.latest(Ended)
    if version is not versions[-1] or (ended and ended.event.status == "failed"):
        paths = [path for path, text in version.sources.items() if differs(path, text)]
        if (mended := reloaded(version, *filter(os.path.exists, paths))) != version:
            reason = f"Reload {', '.join(paths) or version.spec.name}."
            version = replace(mended, reason=reason, by=RESUME)
    return version
