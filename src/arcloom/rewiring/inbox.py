"""What reaches a game between its turns: edits and hints from the inbox, and changed files."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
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
            with self._refusing("An edit", letter.number):
                edit, by = edit_from(letter.body.get("edit")), letter.body.get("by", "user")
                self._adopt(after_edit(self._graph.versions, edit, by), letter.number)
        for letter in log.inbox.unread(HINT):
            with log.transaction():
                log.add(Hinted(**letter.body))
                log.inbox.answer(letter.number)
        if watch := self._watch:
            for paths in watch.changed():
                name = Path(paths[0]).name
                with self._refusing(f"The change to {name}"):
                    self._adopt(replace(watch.reloaded(paths), reason=f"Reload {name}.", by=WATCH))

    def _adopt(self, version: Version, letter: int | None = None) -> None:
        graph, context = self._graph, self._context
        if version != graph.now:
            for model in set(version.spec.models.values()) - {SEAT}:
                check_price(model, context.connect(model), context.options, context.budget.max_cost)
            graph.switch(version, letter, is_edit=True)
            text = f"Graph version {graph.now.number} ({version.by}): {version.reason}"
            context.log.add(Notice(text=text))
        elif letter:
            context.log.inbox.answer(letter, version=graph.now.number)

    @contextmanager
    def _refusing(self, subject: str, letter: int | None = None) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error:
            raise
        except Exception as error:
            # Of any kind, because a letter that ended the game would do so at every resume.
            said = str(error) if isinstance(error, UserError) else f"{in_brief(error)}."
            reason = self._context.redact(said)
            self._context.log.add(Notice(text=f"{subject} was refused. {reason}"))
            if letter:
                self._context.log.inbox.answer(letter, refused=reason)
