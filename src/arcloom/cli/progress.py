"""Shows a run while it plays, from its logs: live in a terminal, and as plain lines in a pipe."""

import sqlite3
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from threading import Event, Thread

from rich.console import Console, RenderableType
from rich.live import Live

from arcloom.cli.output import note, plain, say
from arcloom.cli.views import arms_view, board_view, table_view, working
from arcloom.log.database import DamagedLog, naming_damage
from arcloom.log.events import Notice
from arcloom.log.facts import WORKING
from arcloom.log.game_log import GameLog
from arcloom.results import Tally
from arcloom.run.runs import Play, Run

BOARD_SECONDS = 0.1
TABLE_SECONDS = 1.0
# In a pipe, a slow reply gets a line after so long, and again each time that has doubled.
SLOW_SECONDS = 10.0


class _Follower:
    """Reads one play's log for what is new."""

    def __init__(self, arm: str, play: Play, log: GameLog) -> None:
        self.arm, self.play, self.log = arm, play, log
        self._name = f"{arm} {play.name}".strip()
        self._tally = Tally(play)
        self._changes = -1
        last = log.latest(Notice)
        self._noticed = last.number if last else 0
        self.result = self._tally.result(log, live=True)
        self._slow = (0.0, SLOW_SECONDS)
        """When the request that was last told of began, and its age at the next telling."""

    def slowness(self) -> list[str]:
        fact = self.log.fact(WORKING) if self.result.status == "playing" else None
        if not fact:
            return []
        age = time.time() - fact["since"]
        if age < (self._slow[1] if fact["since"] == self._slow[0] else SLOW_SECONDS):
            return []
        self._slow = (fact["since"], 2 * age)
        return [f"{self._name}: {working(self.log)}"]

    def news(self) -> list[str]:
        (changes,) = self.log.connection.execute("PRAGMA data_version").fetchone()
        if changes == self._changes:
            return []
        self._changes = changes
        before, self.result = self.result, self._tally.result(self.log, live=True)
        lines = [
            f"level {level + 1} won in {self.result.level_actions[level]:,} actions"
            for level in range(before.levels_completed, self.result.levels_completed)
            if self.play.level - 1 <= level < len(self.result.level_actions)
        ]
        for logged in self.log.events(Notice, after=self._noticed):
            self._noticed = logged.number
            lines.append(logged.event.text)
        return [f"{self._name}: {line}" for line in lines]


@contextmanager
def following(runs: Sequence[Run], *, json: bool) -> Iterator[None]:
    with ExitStack() as stack:
        followers = []
        for run, play in [(one, play) for one in runs for play in one.record.plays]:
            with suppress(DamagedLog):  # The results name it, and the other games go on.
                log = stack.enter_context(run.log(play))
                with naming_damage(log.path):
                    followers.append(_Follower(run.record.arm, play, log))
        live = None
        if sys.stdout.isatty() and not json:
            console = Console(markup=False, highlight=False, emoji=False)
            live = stack.enter_context(Live(console=console, auto_refresh=False, transient=True))
            # A second Ctrl-C kills the process, which would leave the shell with a hidden cursor.
            console.show_cursor()

        def refresh() -> None:
            for line in _news(followers, slowness=not live):
                if live:
                    live.console.print(plain(line))
                else:
                    (note if json else say)(line)
            if live:
                live.update(_view(followers, *live.console.size), refresh=True)

        seconds = BOARD_SECONDS if live and len(followers) == 1 else TABLE_SECONDS
        stack.enter_context(_repeating(refresh, seconds))
        yield


def _news(followers: list[_Follower], *, slowness: bool) -> Iterator[str]:
    for follower in tuple(followers):
        try:
            with naming_damage(follower.log.path):
                yield from follower.news()
                yield from follower.slowness() if slowness else ()
        except DamagedLog:
            followers.remove(follower)


def _view(followers: list[_Follower], width: int, height: int) -> RenderableType:
    if len(arms := dict.fromkeys(f.arm for f in followers)) > 1:
        return arms_view({arm: [f.result for f in followers if f.arm == arm] for arm in arms})
    if len(followers) == 1:
        return board_view(followers[0].log, followers[0].result, width, height)
    return table_view([f.result for f in followers], [f.log for f in followers], height)


@contextmanager
def _repeating(refresh: Callable[[], None], seconds: float) -> Iterator[None]:
    """Once more at the end. A closed pipe or a full disk stops the display, never the run."""
    done = Event()

    def repeat() -> None:
        with suppress(OSError, sqlite3.Error):
            while not done.wait(seconds):
                refresh()
            refresh()

    thread = Thread(target=repeat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
