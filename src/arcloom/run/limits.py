"""One game's own limits on tokens, time and actions, on top of the run's budget."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from arcloom.log.events import ModelCall, Status, Turn
from arcloom.log.game_log import GameLog
from arcloom.results import Usage
from arcloom.runtime.budget import Budget
from arcloom.runtime.history import History
from arcloom.runtime.signals import Halt
from arcloom.settings import Settings

# What a game that reaches one of its own limits ends with, by the setting.
ENDINGS: dict[str, tuple[Status, str]] = {
    "max_level_actions": ("out_of_actions", "No level was won in {:,} actions"),
    "max_game_tokens": ("out_of_budget", "The game has used its {:,} tokens"),
    "max_game_output_tokens": ("out_of_budget", "The game has generated its {:,} tokens"),
    "max_game_cost": ("out_of_budget", "The game has spent its ${:g}"),
    "max_game_time": ("out_of_time", "The game has had its {:g} s"),
}


def limit_reasons(settings: Settings) -> dict[str, str]:
    """For each limit that is set. A reason holds its limit, so it tells whether that was raised."""
    return {
        name: f"{reason.format(limit)} (--{name.replace('_', '-')})."
        for name, (_, reason) in ENDINGS.items()
        if (limit := getattr(settings, name))
    }


class GameBudget(Budget):
    """What the game spent before it was resumed or set aside counts too."""

    def __init__(
        self, run: Budget, settings: Settings, log: GameLog, alive: Callable[[], None]
    ) -> None:
        """`alive` is called at each check that lets the game go on."""
        super().__init__(
            run.max_tokens, run.max_cost, run.deadline, stop=run.stop, totals=run.totals
        )
        self._run, self._settings, self._alive = run, settings, alive
        self._reasons = limit_reasons(settings)
        self._used = Usage()
        for call in log.events(ModelCall) if self._reasons else ():
            self._used.count(call.event)
        turns = log.events(Turn) if settings.max_game_time else ()
        self._played = sum(sum(turn.event.seconds.values()) for turn in turns)
        self._history: History | None = None
        self._began = 0.0

    def begin(self, history: History) -> None:
        """The game stands where its log does, and plays from now on."""
        self._history, self._began = history, time.monotonic()

    def check(self) -> None:
        self._run.check()
        if (history := self._history) is not None:
            self._halt_at("max_level_actions", len(history) - 1 - history.level_start)
            self._halt_at("max_game_time", self._played + time.monotonic() - self._began)
        self._alive()

    def check_spending(self) -> None:
        self._run.check_spending()
        self._halt_at("max_game_tokens", self._used.input_tokens + self._used.output_tokens)
        self._halt_at("max_game_output_tokens", self._used.output_tokens)
        self._halt_at("max_game_cost", self._used.cost or 0.0)

    def spend(self, call: ModelCall) -> None:
        self._used.count(call)
        self._run.spend(call)

    @contextmanager
    def slot(self, had: int, while_waiting: Callable[[], None]) -> Iterator[None]:
        with self._run.slot(had, while_waiting):
            yield

    def _halt_at(self, setting: str, spent: float) -> None:
        if setting in self._reasons and spent >= getattr(self._settings, setting):
            raise Halt(ENDINGS[setting][0], self._reasons[setting])
