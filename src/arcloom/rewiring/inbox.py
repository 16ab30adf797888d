"""What reaches a game between its turns: edits and hints from the inbox, and changed files."""

import sqlite3
from dataclasses import replace
from pathlib import Path

from arcloom.arena.errors import UserError
from arcloom.log.events import Hinted, Notice
from arcloom.log.inbox import GRAPH, HINT
from arcloom.models.prices import check_price
from arcloom.models.providers import SEAT
from arcloom.rewiring.edits import after_edit, edit_from
from arcloom.rewiring.live import LiveGraph
from arcloom.rewiring.spec.versions import WATCH, Version
from arcloom.rewiring.watch import Watch
from arcloom.runtime.faults import in_brief


class InboxReader:
    def __init__(self, graph: LiveGraph) -> None:
        self._graph = graph
        self._context = graph.context
        self._watch = Watch(graph) if graph.context.options.watch else None

    def read(self) -> None:
        log = self._context.log
        for letter in log.inbox.unread(GRAPH):
            try:
                edit = edit_from(letter.body.get("edit"))
                by = letter.body.get("by", "user")
                self._adopt(after_edit(self._graph.versions, edit, by), letter.number)
            except sqlite3.Error:
                raise
            except Exception as error:
                # Of any kind, because a letter that ended the game would do so at every resume.
                log.inbox.answer(letter.number, refused=self._refuse("An edit", error))
        for letter in log.inbox.unread(HINT):
            with log.transaction():
                log.add(Hinted(**letter.body))
                log.inbox.answer(letter.number)
        if self._watch:
            self._reload(self._watch)

    def _reload(self, watch: Watch) -> None:
        for paths in watch.changed():
            name = Path(paths[0]).name
            try:
                self._adopt(replace(watch.reloaded(paths), reason=f"Reload {name}.", by=WATCH))
            except sqlite3.Error:
                raise
            except Exception as error:
                self._refuse(f"The change to {name}", error)

    def _adopt(self, version: Version, letter: int | None = None) -> None:
        graph = self._graph
        if version != graph.now:
            self._check_models(version)
            graph.switch(version, letter, is_edit=True)
            text = f"Graph version {graph.now.number} ({version.by}): {version.reason}"
            self._context.log.add(Notice(text=text))
        elif letter:
            self._context.log.inbox.answer(letter, version=graph.now.number)

    def _check_models(self, version: Version) -> None:
        context = self._context
        for model in set(version.spec.models.values()) - {SEAT}:
            check_price(model, context.connect(model), context.options, context.budget.max_cost)

    def _refuse(self, subject: str, error: Exception) -> str:
        said = str(error) if isinstance(error, UserError) else f"{in_brief(error)}."
        reason = self._context.redact(said)
        self._context.log.add(Notice(text=f"{subject} was refused. {reason}"))
        return reason
