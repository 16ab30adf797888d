"""Plays one game of a run, from wherever its log stands to its end."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout

from arcloom.arena.interface import Session
from arcloom.arena.local import LocalArena
from arcloom.journal.events import Mark
from arcloom.journal.journal import Journal
from arcloom.journal.play import GameJournal
from arcloom.log.events import Ended, Started
from arcloom.log.game_log import GameLog
from arcloom.models.providers import Providers
from arcloom.rewiring.live import perceiver_for
from arcloom.rewiring.spec.loading import WITHIN
from arcloom.rewiring.spec.schema import GraphSpec
from arcloom.run.endings import Ending, ending_for, ending_of
from arcloom.run.limits import GameBudget
from arcloom.run.rebuild import rebuild
from arcloom.run.runs import LOG_FILE, Play, Run
from arcloom.run.sources import Sources
from arcloom.run.watchdog import Stuck, Watchdog
from arcloom.runtime.budget import Budget
from arcloom.runtime.context import Context
from arcloom.runtime.gate import Gate
from arcloom.runtime.options import Options
from arcloom.runtime.prompts import Prompts
from arcloom.settings import Settings
from arcloom.turns.loop import play_turns

LOCK_FILE = "lock"
# A worker whose driver was killed is gone well within this.
LOCK_SECONDS = 5.0


@dataclass(frozen=True, slots=True)
class Job:
    """One game to play, as values that can go to another process."""

    run: str
    play: Play
    folder: Path
    spec: GraphSpec
    settings: Settings
    source: Path | None
    """The folder of a local game."""
    found: Mark | None = None
    prompts: dict[str, str] | None = None
    """The templates as the run found them, so that no edit reaches only its later games."""

    @property
    def name(self) -> str:
        return f"{self.run}/{self.play.name}"

    @classmethod
    def of(
        cls, run: Run, play: Play, sources: Sources, prompts: dict[str, str] | None = None
    ) -> Self:
        source = None if play.remote else sources.local.folder_of(play.game)
        spec, folder = GraphSpec(**run.record.graph), run.play_folder(play)
        settings, found = sources.settings, run.record.journal
        return cls(run.name, play, folder, spec, settings, source, found, prompts)


def play_game(
    job: Job,
    budget: Budget,
    journal: Journal,
    providers: Providers,
    remote: Session | None,
    turns: Callable[[Context, GraphSpec], Ended] = play_turns,
) -> Ending:
    """Whatever goes wrong ends this game alone."""
    watchdog = Watchdog(job.play.game.game_id, job.settings, budget)

    def play() -> Ending:
        WITHIN.set("A game")
        try:
            budget.check()
            with taken_up(job, budget, journal, providers, remote, watchdog) as context:
                ended = turns(context, job.spec)
            return ending_of(ended.status, ended.reason)
        except Timeout:
            return ending_of("failed", "A worker of an earlier process still holds this game.")
        except Stuck:
            raise
        except BaseException as error:
            return ending_for(error, job.settings, job.folder)

    return watchdog.run(play)


@contextmanager
def taken_up(
    job: Job,
    budget: Budget,
    journal: Journal,
    providers: Providers,
    remote: Session | None,
    watchdog: Watchdog | None = None,
) -> Iterator[Context]:
    """The game, where its log leaves it. `remote` is None for a local game."""
    play, settings = job.play, job.settings
    lock = FileLock(job.folder / LOCK_FILE, LOCK_SECONDS, thread_local=False)
    watchdog = watchdog or Watchdog(play.game.game_id, settings, budget)
    with lock, GameLog(job.folder / LOG_FILE) as log:
        watchdog.cleanup.callback(lock.release)
        budget = GameBudget(budget, settings, log, watchdog.alive)
        own = GameJournal(
            journal,
            play.game.game_id,
            job.run,
            play.name,
            play.seed,
            fresh=settings.fresh,
            log=log,
            mode=settings.journal_mode,
            disguise=play.disguise.name if play.disguise else "",
            found=job.found,
        )
        log.add(Started(earlier_entries=own.count_earlier()))
        # A copy without the rest of the settings, so that no node or tool can reach a key.
        options = Options.model_validate(settings.model_dump())
        session = watchdog.watched(remote or _local_session(job), remote=remote is not None)
        if remote is None:
            rebuild(session, play, log, budget)
        context = Context(
            gate=Gate(session, log, options, budget, perceiver_for(log, job.spec)),
            log=log,
            journal=own,
            options=options,
            budget=budget,
            seed=play.seed,
            folder=job.folder / "files",
            connect=providers.connect,
            redact=settings.redact,
            game=play.game.name,
            run=job.run,
            prompts=Prompts(shipped=job.prompts),
        )
        budget.begin(context.history)
        watchdog.nodes = context.running
        watchdog.cleanup.callback(context.close)
        with closing(context):
            yield context


def _local_session(job: Job) -> Session:
    assert job.source
    return job.play.local_session(LocalArena([job.source]))
