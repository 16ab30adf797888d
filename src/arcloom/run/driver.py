"""Plays the unfinished games of a run under one scorecard and one budget."""

import errno
import signal
import sqlite3
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from arcloom.arena.errors import ArenaError, UserError
from arcloom.journal.stores import open_journal
from arcloom.log.events import Ended, Event, Notice, Queued
from arcloom.log.facts import PAUSED
from arcloom.models.providers import Providers
from arcloom.results import RunResult, result_of
from arcloom.rewiring.spec.schema import GraphSpec
from arcloom.run.checks import given_in_python
from arcloom.run.dispatch import dispatch
from arcloom.run.endings import Ending, ending_for, explaining_full_disk
from arcloom.run.model_server import outage_check
from arcloom.run.progress import Progress, last_win
from arcloom.run.runner import Job
from arcloom.run.runs import Play, Run
from arcloom.run.schedule import Schedule
from arcloom.run.scorecard import Scorecard
from arcloom.run.sources import Sources
from arcloom.runtime.budget import SET_ASIDE, Budget, Totals
from arcloom.runtime.controls import forget_commands
from arcloom.settings import Settings
from arcloom.workers.placement import Placement, placed


def drive(
    run: Run, settings: Settings, providers: Providers, *, new_card: bool = False
) -> RunResult:
    """`settings` are those of the run's record, with its home and its keys."""
    with explaining_full_disk(run):
        with run.driving():
            # Another process may have played it since it was read.
            asked = {"settings": settings.model_dump(mode="json")}
            asked |= run.record.model_dump(include={"game_folders"})
            run.record = Run.open(run.folder).record.model_copy(update=asked)
            run.save()
            endings = _play_all(run, settings, providers, new_card)
        if any(ending.disk_full for ending in endings):
            raise OSError(errno.ENOSPC, "A game could not be logged")
        return result_of(run)


def _play_all(
    run: Run, settings: Settings, providers: Providers, new_card: bool
) -> Sequence[Ending]:
    record, progress = run.record, Progress.of(run)
    spec = GraphSpec(**record.graph)
    sources = Sources(settings, record.game_folders, record.api)
    card = Scorecard(run, settings, sources.remote) if record.api else None
    plays = [
        play
        for play in record.plays
        if progress.goes_on(play, settings)
        or progress.is_left_behind(play, record.card)
        or (new_card and play.name in progress.cards)
    ]
    budget = _budget(settings, progress)
    for play in plays:
        with run.log(play) as log:
            forget_commands(log)
    _log_in_each(run, plays, Queued(seconds_before=progress.seconds, given=given_in_python(spec)))
    if plays and progress.damaged and (settings.max_tokens or settings.max_cost):
        unread = ", ".join(progress.damaged)
        _log_in_each(
            run, plays[:1], Notice(text=f"What {unread} spent can't be read, and isn't counted.")
        )
    with (
        _stopping_on_signals(budget.stop),
        open_journal(settings.journal_location, settings.journal_mode) as journal,
        placed(spec, len(plays), settings, providers, journal) as placement,
    ):
        if card and any(play.remote for play in plays):
            card.take_up(progress, new=new_card)
        return _Driver(run, settings, progress, sources, card, budget, placement).play(plays)


@dataclass(frozen=True)
class _Driver:
    """Lasts for one start or resume of a run."""

    run: Run
    settings: Settings
    progress: Progress
    sources: Sources
    card: Scorecard | None
    budget: Budget
    placement: Placement

    def play(self, plays: Sequence[Play]) -> list[Ending]:
        is_down = outage_check(self.settings, GraphSpec(**self.run.record.graph).models.values())
        places = self.placement.places
        schedule = Schedule(plays, places, self.budget, self._wins, time.time(), is_down)
        endings: dict[Play, Ending] = {}
        remote = [play for play in plays if play.remote]
        if not remote:
            self._settle_card([])
        for play, ending in dispatch(schedule, self._play):
            if ending.reason == SET_ASIDE:
                self._log(play, Notice(text=SET_ASIDE))
                continue
            if ending.disk_full:
                self.budget.stop.set()
            endings[play] = ending
            self._log(play, Ended(status=ending.status, reason=ending.reason))
            # The card would expire if it waited for the local games.
            if play.remote and all(other in endings for other in remote):
                self._settle_card([endings[other] for other in remote])
        return list(endings.values())

    def _wins(self, play: Play) -> tuple[int, float] | None:
        with suppress(sqlite3.Error, UserError), self.run.reading(play) as log:
            return None if log.fact(PAUSED) else last_win(log)
        return 0, 0.0

    def _play(self, play: Play, budget: Budget) -> Ending:
        try:
            budget.check()
            with self.run.log(play) as log:
                card = self.card if play.remote else None
                session = card.session(play, log, budget) if card else None
                if not self.progress.goes_on(play, self.settings):  # It only had to change cards.
                    before = log.events(Ended)[-1]
                    return Ending(before.event.status, before.event.reason)
                job = Job.of(self.run, play, self.sources)
                return self.placement.play(job, log, budget, session)
        except BaseException as error:  # The dispatcher would wait for a thread that died.
            return ending_for(error, self.settings, self.run.play_folder(play))

    def _settle_card(self, endings: Sequence[Ending]) -> None:
        """It stays open only for a resume, which nobody is there to start under a deadline."""
        remote = [play for play in self.run.record.plays if play.remote]
        unattended = self.settings.competition or self.settings.max_time
        can_go_on = any(ending.resumable for ending in endings)
        if not self.card or not self.run.record.card or (can_go_on and not unattended):
            return
        try:
            self.card.close()
        except ArenaError as error:
            self._log(remote[0], Notice(text=f"The scorecard would not close: {error}"))
        else:
            if self.run.record.scorecard is None:
                self._log(remote[0], Notice(text="The scorecard had expired before the run ended."))

    def _log(self, play: Play, event: Ended | Notice) -> None:
        """On a full disk this fails too, and the game then reads as interrupted."""
        with suppress(sqlite3.Error, UserError), self.run.log(play) as log:
            log.add(event)


def _budget(settings: Settings, progress: Progress) -> Budget:
    """What was spent before a resume counts."""
    now = time.time()
    deadline = now + settings.max_time - progress.seconds if settings.max_time else None
    totals = Totals(progress.tokens, progress.cost, progress.last_command or now)
    return Budget(
        settings.max_tokens, settings.max_cost, deadline, settings.model_slots, totals=totals
    )


def _log_in_each(run: Run, plays: Sequence[Play], event: Event) -> None:
    for play in plays:
        with run.log(play) as log:
            log.add(event)


@contextmanager
def _stopping_on_signals(stop: threading.Event) -> Iterator[None]:
    """Ctrl-C or SIGTERM lets each game finish the action it is on. A second ends the process."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return

    def on_signal(number: int, _: object) -> None:
        stop.set()
        signal.signal(number, signal.SIG_DFL)

    before = {n: signal.signal(n, on_signal) for n in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
