"""Where a run stands, by its logs: what it has spent, and which games have more to play."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from arcloom.arena.interface import Ticket
from arcloom.log.database import DamagedLog
from arcloom.log.events import Queued
from arcloom.log.facts import TICKET
from arcloom.log.game_log import GameLog
from arcloom.results import GameResult, Tally
from arcloom.run.limits import limit_reasons
from arcloom.run.runs import Play, Run
from arcloom.runtime.budget import dollar_cap
from arcloom.settings import Settings


@dataclass(frozen=True, slots=True)
class Progress:
    results: Mapping[str, GameResult]
    """By the play's name."""
    cards: Mapping[str, str]
    """The scorecard that each remote game was last played on."""
    tokens: int
    cost: float
    seconds: float
    last_command: float | None
    given: frozenset[str]
    damaged: Mapping[str, DamagedLog]
    """The plays that have no result, since their logs can't be read."""

    @classmethod
    def of(cls, run: Run) -> Self:
        results, cards, damaged, given = {}, {}, {}, set[str]()
        seconds, commands = 0.0, []
        for play in run.record.plays:
            try:
                with run.reading(play) as log:
                    _look_over(log)
                    if queued := log.latest(Queued):
                        given.update(queued.event.given)
                        played = _last_activity(log) - queued.time
                        seconds = max(seconds, queued.event.seconds_before + played)
                    result = Tally(play).result(log, live=False)
                    if (ticket := log.fact(TICKET)) and log.last() >= 0:
                        commands.append(log.records(log.last())[0].time)
                        cards[play.name] = ticket["card_id"]
                    results[play.name] = result
            except DamagedLog as error:
                damaged[play.name] = error
        tokens = sum(game.input_tokens + game.output_tokens for game in results.values())
        cost = sum(game.cost or 0.0 for game in results.values())
        last_command = max(commands, default=None)
        return cls(results, cards, tokens, cost, seconds, last_command, frozenset(given), damaged)

    def is_left_behind(self, play: Play, card: Ticket | None) -> bool:
        """Whether the game, even a finished one, has yet to be replayed onto the run's `card`."""
        return card is not None and self.cards.get(play.name) not in (None, card["card_id"])

    def goes_on(self, play: Play, settings: Settings) -> bool:
        """A game that used up a budget goes on only if that has been raised."""
        if (game := self.results.get(play.name)) is None:
            return False
        falls_back = game.status == "out_of_budget" and settings.fallback == "explorer"
        if game.reason in limit_reasons(settings).values() and not falls_back:
            return False
        match game.status:
            case "won" | "done":
                return False
            case "out_of_actions":
                return game.actions < settings.max_actions
            case "out_of_time":
                return _is_under(self.seconds, settings.max_time)
            case "out_of_budget":
                has_tokens = _is_under(self.tokens, settings.max_tokens)
                has_money = _is_under(self.cost, dollar_cap(settings.max_cost))
                return (has_tokens and has_money) or falls_back
        return True


def last_win(log: GameLog) -> tuple[int, float]:
    """The levels that a game has won, and when it won the last."""
    levels = sum(record.levels_completed for record in log.records(max(log.last(), 0)))
    query = "SELECT max(time) FROM steps WHERE level = ?"
    (won_at,) = log.connection.execute(query, (levels - 1,)).fetchone()
    return levels, won_at or 0.0


def _look_over(log: GameLog) -> None:
    """The whole of its file, but not the insides of its frames and events."""
    (verdict,) = log.connection.execute("PRAGMA quick_check(1)").fetchone()
    if verdict != "ok":
        raise DamagedLog(log.path, f"damaged ({verdict.splitlines()[-1]})")


def _is_under(spent: float, limit: float | None) -> bool:
    return limit is None or spent < limit


def _last_activity(log: GameLog) -> float:
    """A verdict may be added to a log days after its game, so it doesn't count."""
    (latest,) = log.connection.execute(
        "SELECT max(time) FROM (SELECT time FROM events WHERE kind != 'Verified'"
        " UNION ALL SELECT * FROM (SELECT time FROM steps ORDER BY step DESC LIMIT 1))"
    ).fetchone()
    return float(latest)
