"""Plays one game of a run, from wherever its log stands to its end."""

import sqlite3
import traceback
from contextlib import closing, suppress
from dataclasses import dataclass

import numpy as np

from agents.chat.providers import Providers
from arcloom.runs import Play, Run
from arcloom.settings import Settings
from arcloom.sources import Sources
from arena.errors import ArenaError, UserError
from arena.interface import Session
from graph.loop import play_turns
from graph.spec import GraphSpec
from memory.events import Ended, Started
from memory.journal import GameJournal, Journal
from memory.log import GameLog
from tools.budget import Budget
from tools.context import Context
from tools.gate import Gate
from tools.options import Options
from tools.signals import Halt


@dataclass(frozen=True)
class Runner:
    """What the games of one process share."""

    run: Run
    settings: Settings
    sources: Sources
    providers: Providers
    journal: Journal
    budget: Budget

    def play(self, play: Play) -> Ended:
        """Whatever goes wrong ends this game alone, and is logged as its cause."""
        with self.run.log(play) as log:
            try:
                self.budget.check()
                ended = self._play(play, log)
            except Halt as halt:
                ended = Ended(status=halt.status, reason=halt.reason)
            except Exception as error:
                ended = Ended(status="failed", reason=self._explain(play, error))
            # On a full disk this fails too, and the game then reads as interrupted.
            with suppress(sqlite3.Error):
                log.add(ended)
        return ended

    def _play(self, play: Play, log: GameLog) -> Ended:
        settings = self.settings
        journal = GameJournal(
            self.journal, play.game.name, self.run.name, play.name, play.seed, fresh=settings.fresh
        )
        log.add(Started(earlier_entries=journal.count_earlier()))
        # A copy without the rest of the settings, so that no node or tool can reach a key.
        options = Options.model_validate(settings.model_dump())
        context = Context(
            gate=Gate(self._session(play, log), log, options, self.budget),
            log=log,
            journal=journal,
            options=options,
            budget=self.budget,
            seed=play.seed,
            folder=self.run.play_folder(play) / "files",
            connect=self.providers.connect,
            redact=settings.redact,
        )
        with closing(context):
            return play_turns(context, GraphSpec(**self.run.record.graph))

    def _session(self, play: Play, log: GameLog) -> Session:
        """A remote game goes on by its ticket. A local one is replayed, and checked."""
        arena = self.sources.remote if play.remote else self.sources.local
        ticket = log.fact("ticket") if log.last() >= 0 else None
        session = arena.session(play.game, play.seed, ticket)
        for step in () if ticket else log.steps():
            assert step.action
            if not np.array_equal(session.send(step.action).frames, step.observation.frames):
                raise ArenaError(f"The replay differs from the log at step {step.index}.")
        return session

    def _explain(self, play: Play, error: Exception) -> str:
        if isinstance(error, ArenaError | UserError | OSError | sqlite3.Error):
            return self.settings.redact(str(error))
        path = self.run.play_folder(play) / "traceback.txt"
        with suppress(OSError):
            path.write_text(self.settings.redact(traceback.format_exc()), "utf-8", "replace")
        return self.settings.redact(f"{error!r}. The traceback is in {path}.")
