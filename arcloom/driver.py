"""Plays all the games of a run under one scorecard and one budget."""

import signal
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace

from agents.chat.providers import Providers
from arcloom.results import RunResult, result_of
from arcloom.runner import Runner
from arcloom.runs import Run
from arcloom.settings import Settings
from arcloom.sources import Sources
from arena.score import baselines_in
from memory.stores import open_journal
from tools.budget import Budget


def drive(run: Run, settings: Settings, providers: Providers) -> RunResult:
    """`settings` supplies what the run's record leaves out: its home and its keys."""
    recorded = Settings.load(**run.record.settings)
    settings = settings.model_copy(update={n: getattr(recorded, n) for n in run.record.settings})
    sources = Sources(settings, run.record.game_folders, run.record.api)
    deadline = time.time() + settings.max_time if settings.max_time else None
    budget = Budget(settings.max_tokens, settings.max_cost, deadline, settings.model_slots)
    with (
        run.driving(),
        _stopping_on_signals(budget.stop),
        open_journal(settings.journal_location) as journal,
        _scorecard(run, settings, sources),
        ThreadPoolExecutor(settings.workers or len(run.record.plays)) as pool,
    ):
        runner = Runner(run, settings, sources, providers, journal, budget)
        list(pool.map(runner.play, run.record.plays))
    return result_of(run)


@contextmanager
def _scorecard(run: Run, settings: Settings, sources: Sources) -> Iterator[None]:
    record = run.record
    if not record.api:
        yield
        return
    tags = [tag.strip() for tag in settings.tags.split(",") if tag.strip()]
    record.card = sources.remote.open_card(tags, competition=settings.competition)
    run.save()
    try:
        yield
    finally:
        record.scorecard, record.card = sources.remote.close_card(), None
        used = baselines_in(record.scorecard or {})
        record.plays = [
            play.model_copy(update={"game": replace(play.game, baselines=used[play.game.game_id])})
            if play.game.game_id in used
            else play
            for play in record.plays
        ]
        run.save()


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
