"""Plays the unfinished games of a run, or of a sweep's runs, under one budget."""

import errno
import signal
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from contextvars import copy_context
from dataclasses import dataclass, replace
from queue import Empty, SimpleQueue

from arcloom.arena.errors import ArenaError, UserError
from arcloom.journal.journal import Journal
from arcloom.journal.stores import open_journal
from arcloom.log.events import Ended, Notice, Queued
from arcloom.log.facts import PAUSED
from arcloom.models.providers import Providers
from arcloom.rewiring.spec.schema import GraphSpec
from arcloom.run.checks import allow_open_files, given_in_python
from arcloom.run.endings import Ending, ending_for, explaining_full_disk
from arcloom.run.inputs import FilesChanged, file_hashes
from arcloom.run.model_server import outage_check
from arcloom.run.progress import Progress, last_win
from arcloom.run.runner import Job, play_game
from arcloom.run.runs import Play, Run
from arcloom.run.schedule import Schedule
from arcloom.run.scorecard import Scorecard
from arcloom.run.sources import Sources
from arcloom.runtime.budget import SET_ASIDE, Budget, Totals
from arcloom.runtime.controls import forget_commands
from arcloom.runtime.prompts import shipped_prompts
from arcloom.settings import Settings
from arcloom.workers.placement import placed
from arcloom.workers.pool import Pool

TICK_SECONDS = 0.2


@dataclass(frozen=True)
class Ready:
    """A run that is on disk. `settings` are those of its record, with its home and its keys."""

    run: Run
    settings: Settings
    providers: Providers
    priced: bool = False
    """Whether any of its models is known to cost money."""
    new_card: bool = False


class _Entered(Play, frozen=True):
    """The arms of a sweep have equal plays, which the schedule must tell apart."""

    run: str


def drive(runs: Sequence[Ready]) -> None:
    """The first run's settings give the budget and the workers of all."""
    with explaining_full_disk(runs[0].run), ExitStack() as held:
        for ready in runs:
            run = ready.run
            held.enter_context(run.driving())
            # Another process may have played it since it was read.
            asked = {"settings": ready.settings.model_dump(mode="json")}
            asked |= run.record.model_dump(include={"game_folders"})
            run.record = Run.open(run.folder).record.model_copy(update=asked)
            run.save()
        allow_open_files(sum(len(ready.run.record.plays) for ready in runs))
        _play_all(runs, held)


def _play_all(runs: Sequence[Ready], held: ExitStack) -> None:
    settings, progress = runs[0].settings, _progress(runs)
    budget = _budget(settings, progress[0])
    held.enter_context(_stopping_on_signals(budget.stop))
    drivers: dict[str, _Driver] = {}
    for ready, own in zip(runs, progress, strict=False):
        journal = open_journal(settings.journal_location, ready.settings.journal_mode)
        drivers[ready.run.name] = _Driver(ready, own, held.enter_context(journal))
    turns = sorted(
        # Each arm in turn goes first, so that a server which slows down hurts all alike.
        (place, (place + arm) % len(drivers), name, play)
        for arm, (name, driver) in enumerate(drivers.items())
        for place, play in enumerate(driver.plays)
    )
    plays: dict[Play, tuple[_Driver, Play]] = {
        _Entered(**dict(play), run=name): (drivers[name], play) for *_, name, play in turns
    }
    specs = [driver.spec for driver in drivers.values()]
    places, pool = held.enter_context(placed(specs, len(plays), settings))
    for driver in drivers.values():
        driver.begin()
    is_down = outage_check(settings, [model for spec in specs for model in spec.models.values()])
    _follow(plays, places, pool, budget, is_down)


def _follow(
    plays: dict[Play, tuple["_Driver", Play]],
    places: int,
    pool: Pool | None,
    budget: Budget,
    is_down: Callable[[], bool],
) -> None:
    """Do as the schedule says, with a thread for each game that plays."""
    stopped: SimpleQueue[tuple[Play, Ending]] = SimpleQueue()

    def wins(entered: Play) -> tuple[int, float] | None:
        driver, play = plays[entered]
        with suppress(sqlite3.Error, UserError), driver.run.reading(play) as log:
            return None if log.fact(PAUSED) else last_win(log)
        return 0, 0.0

    def work(entered: Play, own: Budget) -> None:
        driver, play = plays[entered]
        stopped.put((entered, driver.play(play, own, pool)))

    schedule = Schedule(list(plays), places, budget, wins, time.time(), is_down)
    is_disk_full = False
    while not schedule.is_over:
        for begun in schedule.update(time.time()):
            # In the caller's context, which is where LangChain keeps its tracers.
            threading.Thread(target=copy_context().run, args=(work, *begun), daemon=True).start()
        try:
            entered, ending = stopped.get(timeout=TICK_SECONDS)
        except Empty:
            continue
        schedule.stopped(entered, ending)
        if is_disk_full := is_disk_full or ending.disk_full:
            budget.stop.set()
        driver, play = plays[entered]
        driver.stopped(play, ending)
    if is_disk_full:
        raise OSError(errno.ENOSPC, "A game could not be logged")


class _Driver:
    """Lasts for one start or resume of one run."""

    def __init__(self, ready: Ready, progress: Progress, journal: Journal) -> None:
        self.run, self.settings = run, settings = ready.run, ready.settings
        self.spec = GraphSpec(**run.record.graph)
        self._ready, self._progress, self._journal = ready, progress, journal
        self._sources = Sources(settings, run.record.game_folders, run.record.api)
        self._card = Scorecard(run, settings, self._sources.remote) if run.record.api else None
        self._prompts = shipped_prompts()
        self._endings: dict[Play, Ending] = {}
        self.plays = [
            play
            for play in run.record.plays
            if progress.goes_on(play, settings)
            or progress.is_left_behind(play, run.record.card)
            or (ready.new_card and play.name in progress.cards)
        ]
        self._remote = [play for play in self.plays if play.remote]
        if self.plays:
            self._queue()

    def _queue(self) -> None:
        progress, before = self._progress, self.run.record.files or {}
        files = file_hashes(self.spec, before)
        changed = tuple(name for name in before if files.get(name) != before[name])
        for play in self.plays:
            with self.run.log(play) as log:
                forget_commands(log)
                log.add(Queued(seconds_before=progress.seconds, given=given_in_python(self.spec)))
                if changed:
                    log.add(FilesChanged(files=changed))
        if changed:
            self.run.record.files = files
            self.run.save()
        if progress.damaged and (self.settings.max_tokens or self._ready.priced):
            text = f"What {', '.join(progress.damaged)} spent can't be read, and isn't counted."
            self._log(self.plays[0], Notice(text=text))

    def begin(self) -> None:
        if self._card and self._remote:
            self._card.take_up(self._progress, new=self._ready.new_card)
        else:
            self._settle_card()

    def play(self, play: Play, budget: Budget, pool: Pool | None) -> Ending:
        try:
            budget.check()
            with self.run.log(play) as log:
                card = self._card if play.remote else None
                session = card.session(play, log, budget) if card else None
                if not self._progress.goes_on(play, self.settings):  # It only had to change cards.
                    before = log.events(Ended)[-1]
                    return Ending(before.event.status, before.event.reason)
                job = Job.of(self.run, play, self._sources, self._prompts)
                if pool:
                    return pool.play(job, log, budget, self._journal, session)
                return play_game(job, budget, self._journal, self._ready.providers, session)
        except BaseException as error:  # The schedule would wait for a thread that died.
            return ending_for(error, self.settings, self.run.play_folder(play))

    def stopped(self, play: Play, ending: Ending) -> None:
        if ending.reason == SET_ASIDE:
            self._log(play, Notice(text=SET_ASIDE))
            return
        self._endings[play] = ending
        self._log(play, Ended(status=ending.status, reason=ending.reason))
        # The card would expire if it waited for the local games.
        if play.remote and all(other in self._endings for other in self._remote):
            self._settle_card()

    def _settle_card(self) -> None:
        """It stays open only for a resume, which nobody is there to start under a deadline."""
        remote = [play for play in self.run.record.plays if play.remote]
        unattended = self.settings.competition or self.settings.max_time
        can_go_on = any(self._endings[play].resumable for play in self._remote)
        if not self._card or not self.run.record.card or (can_go_on and not unattended):
            return
        try:
            self._card.close()
        except ArenaError as error:
            self._log(remote[0], Notice(text=f"The scorecard would not close: {error}"))
        else:
            if self.run.record.scorecard is None:
                self._log(remote[0], Notice(text="The scorecard had expired before the run ended."))

    def _log(self, play: Play, event: Ended | Notice) -> None:
        """On a full disk this fails too, and the game then reads as interrupted."""
        with suppress(sqlite3.Error, UserError), self.run.log(play) as log:
            log.add(event)


def _progress(runs: Sequence[Ready]) -> list[Progress]:
    """Of each run, then of the other arms of their sweep. What any has spent counts for all."""
    names = [ready.run.name for ready in runs]
    others = [arm for arm in runs[0].run.arms() if arm.name not in names]
    each = [Progress.of(run) for run in (*(ready.run for ready in runs), *others)]
    tokens, cost = sum(one.tokens for one in each), sum(one.cost for one in each)
    seconds = max(one.seconds for one in each)
    return [replace(one, tokens=tokens, cost=cost, seconds=seconds) for one in each]


def _budget(settings: Settings, spent: Progress) -> Budget:
    now = time.time()
    deadline = now + settings.max_time - spent.seconds if settings.max_time else None
    totals = Totals(spent.tokens, spent.cost, spent.last_command or now)
    return Budget(
        settings.max_tokens, settings.max_cost, deadline, settings.model_slots, totals=totals
    )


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
