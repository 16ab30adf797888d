"""Which games play now, and which are set aside. It is told the time, and starts nothing itself."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from arcloom.run.endings import Ending
from arcloom.run.runs import Play
from arcloom.runtime.budget import SET_ASIDE, Budget
from arcloom.settings import Settings

# The part of an even share of the time that a game gets to win each level. The rest of the run
# goes to the games that do win. `benchmarks/schedule.py` finds little between a third and a half.
SHARE = 0.5
# In fewer seconds than this, taking a game up costs more than it can bring.
SHORTEST_SHARE = 2.0
# The part of a share that a game which is set aside has to get its model's reply and play it.
LAST_TURN = 0.25
# Games wait for a model's server until only so many seconds, or so much of the run, are left.
EXPLORERS_SECONDS = 1_800
EXPLORERS_SHARE = 0.25
LOOK_SECONDS = 5.0
# Opening a game keeps the card alive for nothing. Two minutes later, a gate would spend an action.
OPEN_SECONDS = 600

type Wins = Callable[[Play], tuple[int, float] | None]
"""How many levels a game has won, and when it won the last. None while a person has paused it."""


def conversations_at_once(settings: Settings) -> int | None:
    """How many can grow to the full window without evicting each other from the prefix cache."""
    if settings.cache_tokens:
        return max(1, settings.cache_tokens // settings.context_window)
    # The cache's size is unknown, so only those that can call the model at once are kept in it.
    return settings.model_slots if settings.max_time else None


@dataclass(eq=False)
class _Game:
    play: Play
    levels: int
    budget: Budget | None = None
    """Its copy of the run's budget, once it has begun."""
    stalled: float = 0.0
    """The seconds that it had played since its last level, at the time `counted`."""
    counted: float = 0.0
    review_at: float = math.inf

    def count(self, levels: int, won_at: float, now: float) -> None:
        self.stalled = now - won_at if levels > self.levels else self.stalled + now - self.counted
        self.levels, self.counted = levels, now

    @property
    def rank(self) -> tuple[float, bool]:
        """Lowest first. Later levels score more, so each level won buys more patience."""
        # Of equals a remote game goes first, since its scorecard can't wait.
        return self.stalled / (1 + self.levels), not self.play.remote

    @property
    def stop_by(self) -> float | None:
        return self.budget.stop_by if self.budget else None


class Schedule:
    """At most `places` games play at once. With no deadline, each plays to its end.

    Under one, a game keeps its place while it wins levels. When it has gone a share of the time
    without one, it makes way for a game that ranks before it, and queues again. While the model's
    server `is_down`, all wait where they are, and that time counts against none of them.
    """

    def __init__(
        self,
        plays: Sequence[Play],
        places: int,
        budget: Budget,
        wins: Wins,
        now: float,
        is_down: Callable[[], bool] = lambda: False,
    ) -> None:
        self._places, self._budget, self._wins, self._is_down = places, budget, wins, is_down
        self._deadline = math.inf if budget.deadline is None else budget.deadline
        self._explorers = min(EXPLORERS_SECONDS, EXPLORERS_SHARE * (self._deadline - now))
        self._looked = self._opened = -math.inf
        self._waiting = [_Game(play, (wins(play) or (0, 0.0))[0]) for play in plays]
        self._playing: dict[Play, _Game] = {}
        self._share_out(now)

    @property
    def is_over(self) -> bool:
        return not (self._waiting or self._playing)

    def update(self, now: float) -> list[tuple[Play, Budget]]:
        """Tell stalled games to stop, through their budgets. Returns the games to start."""
        if now >= self._looked + LOOK_SECONDS:
            self._look_at_server(now)
        if self._budget.totals.server == "down":
            return self._keep_card(now)
        due = []
        for game in self._playing.values():
            if game.review_at <= now and (won := self._wins(game.play)):
                game.count(*won, now)
                due.append(game)
        for game in sorted(due, key=lambda game: game.rank, reverse=True):
            self._review(game, now)
        # A game that is stuck loses its place.
        budgets = (game.budget for game in self._playing.values())
        free = self._places - sum(not budget.is_overdue(now) for budget in budgets if budget)
        return [self._start(game, now) for game in self._queue()[:free]]

    def stopped(self, play: Play, ending: Ending) -> None:
        game = self._playing.pop(play)
        if ending.reason == SET_ASIDE:
            self._waiting.append(game)

    def _share_out(self, now: float) -> None:
        games = len(self._waiting) + len(self._playing)
        even = (self._deadline - now) * self._places / max(games, 1)
        self._share = max(SHARE * even, min(SHORTEST_SHARE, even / (1 + LAST_TURN)))
        for game in self._playing.values():
            if game.stop_by is None:
                game.review_at = min(game.review_at, now + self._next_share(now))

    def _look_at_server(self, now: float) -> None:
        totals = self._budget.totals
        before, waited, self._looked = totals.server, now - self._looked, now
        for game in self._playing.values() if before == "down" else ():
            game.counted, game.review_at = game.counted + waited, game.review_at + waited
        can_wait = self._deadline - now > self._explorers
        totals.server = "up" if not self._is_down() else "down" if can_wait else "lost"
        if totals.server != before:
            self._share_out(now)

    def _keep_card(self, now: float) -> list[tuple[Play, Budget]]:
        is_idle = now >= max(self._opened, self._budget.last_command) + OPEN_SECONDS
        if self._playing and not (is_idle and len(self._playing) < self._places):
            return []
        self._opened = now
        return [self._start(game, now) for game in self._queue()[:1]]

    def _queue(self) -> list[_Game]:
        self._waiting.sort(key=lambda game: game.rank)
        return self._waiting

    def _start(self, game: _Game, now: float) -> tuple[Play, Budget]:
        self._waiting.remove(game)
        self._playing[game.play] = game
        game.budget = replace(self._budget)
        game.counted, game.review_at = now, now + self._next_share(now)
        return game.play, game.budget

    def _review(self, game: _Game, now: float) -> None:
        assert game.budget
        share = self._next_share(now)
        if self._must_make_way(game, now):
            game.budget.stop_by, game.review_at = now + LAST_TURN * share, math.inf
        else:
            game.review_at = now + max(share - game.stalled, share / 2)

    def _must_make_way(self, game: _Game, now: float) -> bool:
        # The first of the queue have places coming already.
        coming = self._places - sum(other.stop_by is None for other in self._playing.values())
        rivals, left = self._queue()[coming:], self._deadline - now
        if not rivals:
            return False
        if rivals[0].budget is None:  # Every game gets to play, however well the others do.
            return game.stalled >= self._share or left <= (self._rounds() + 1) * self._longest_go
        worth_a_change = left > max(SHORTEST_SHARE, self._share / 2)
        return worth_a_change and game.stalled >= self._share and rivals[0].rank < game.rank

    @property
    def _longest_go(self) -> float:
        return self._share * (1 + LAST_TURN)

    def _next_share(self, now: float) -> float:
        """Shorter than usual if the games that have not begun need that."""
        return min(self._share, (self._deadline - now) / (self._rounds() + 1) / (1 + LAST_TURN))

    def _rounds(self) -> int:
        """How often the places must change hands for every game to have begun."""
        return math.ceil(sum(game.budget is None for game in self._waiting) / self._places)
