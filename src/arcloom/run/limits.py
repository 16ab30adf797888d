"""One game's own limits on tokens, time and actions, on top of the run's budget."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from arcloom.log.events import ModelCall, Status, Turn
from arcloom.log.game_log import GameLog
from arcloom.runtime.budget import Budget
from arcloom.runtime.history import History
from arcloom.runtime.signals import Halt
from arcloom.settings import Settings


def limit_reasons(settings: Settings) -> dict[Status, str]:
    """What a game that reaches one of its limits ends with. Each reason holds the limit."""
    reasons: dict[Status, str] = {}
    if actions := settings.max_level_actions:
        reasons["out_of_actions"] = (
            f"No level was won in {actions:,} actions (--max-level-actions)."
        )
    if tokens := settings.max_game_tokens:
        reasons["out_of_budget"] = f"The game has used its {tokens:,} tokens (--max-game-tokens)."
    if seconds := settings.max_game_time:
        reasons["out_of_time"] = f"The game has had its {seconds:g} s (--max-game-time)."
    return reasons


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
        calls = log.events(ModelCall) if settings.max_game_tokens else ()
        self._tokens = sum(call.event.input_tokens + call.event.output_tokens for call in calls)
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
            settings, on_level = self._settings, len(history) - 1 - history.level_start
            self._halt_at(settings.max_level_actions, on_level, "out_of_actions")
            seconds = self._played + time.monotonic() - self._began
            self._halt_at(settings.max_game_time, seconds, "out_of_time")
        self._alive()

    def check_spending(self) -> None:
        self._run.check_spending()
        self._halt_at(self._settings.max_game_tokens, self._tokens, "out_of_budget")

    def spend(self, call: ModelCall) -> None:
        self._tokens += call.input_tokens + call.output_tokens
        self._run.spend(call)

    @contextmanager
    def slot(self, had: int, while_waiting: Callable[[], None]) -> Iterator[None]:
        with self._run.slot(had, while_waiting):
            yield

    def _halt_at(self, limit: float | None, spent: float, status: Status) -> None:
        if limit is not None and spent >= limit:
            raise Halt(status, self._reasons[status])
