"""110 games on one simulated GPU, under three schedules.

python -m benchmarks.schedule [--seeds N] [--cache TOKENS] [--share FRACTION]

`Schedule` and `Budget` are the real ones, on a clock that is stepped. The server and the games are
made up from the constants below, so this compares schedules and says nothing of an agent's skill.
"""

import argparse
import math
import random
from dataclasses import dataclass, field
from statistics import fmean
from unittest.mock import patch

from arcloom.arena.types import GameInfo
from arcloom.run import schedule as scheduling
from arcloom.run.endings import Ending
from arcloom.run.runs import Play
from arcloom.runtime.budget import Budget
from arcloom.runtime.signals import Halt
from arcloom.settings import Settings

GAMES, DEADLINE, STEP = 110, 8 * 3600, 2.0
SLOTS, WINDOW = 16, 65_536
# Tokens a second. Prompts are computed one at a time, and no reply grows meanwhile.
PREFILL, DECODE = 4_000, 15
# Tokens: the shared system prompt, a turn's news, a reply, and what a compaction keeps.
SYSTEM, NEWS, REPLY, SUMMARY = 4_000, 900, 1_000, 3_000
COMPACT_AT = 0.75 * WINDOW
LEVELS = 7
# The first level takes this many calls at the median, and each later one a fifth more.
CALLS, GROWTH = 10, 1.2
# The chance that a level can't be won at all.
HOPELESS = 0.25


@dataclass(eq=False)
class Game:
    needs: list[float]
    """The calls that each level takes."""
    budget: Budget | None = None
    position: tuple | None = None
    length: int = SYSTEM
    had: int = 0
    levels: int = 0
    calls: int = 0
    won_at: float = 0.0
    starts: int = 0
    to_compute: float = 0.0
    to_write: float = 0.0

    @classmethod
    def made_up(cls, chance):
        hardness = chance.lognormvariate(0, 0.5)
        needs = [
            CALLS * GROWTH**n * hardness * chance.lognormvariate(0, 0.5) for n in range(LEVELS)
        ]
        return cls([math.inf if chance.random() < HOPELESS else calls for calls in needs])

    def answered(self, now):
        """A compaction is a call too, and wins nothing."""
        self.had += self.length + REPLY
        if self.length > COMPACT_AT:
            self.length = SYSTEM + SUMMARY
            return
        self.length += REPLY + NEWS
        self.calls += 1
        if self.calls >= self.needs[self.levels]:
            self.levels, self.calls, self.won_at = self.levels + 1, 0, now


@dataclass
class Server:
    """Its cache drops the end of the conversation that was used longest ago, as vLLM's does."""

    size: int
    cache: dict = field(default_factory=dict)
    serving: list = field(default_factory=list)
    sent: int = 0
    computed: int = 0

    def ask(self, game):
        held = self.cache.pop(game, 0)
        hit = SYSTEM + (held if held <= game.length - SYSTEM else 0)
        game.to_compute, game.to_write = game.length - hit, REPLY
        self.sent, self.computed = self.sent + game.length, self.computed + game.length - hit
        self.serving.append(game)
        self.cache[game] = game.length + REPLY - SYSTEM
        excess = SYSTEM + sum(self.cache.values()) - self.size
        for other in (other for other in self.cache if other not in self.serving):
            dropped = max(0, min(excess, self.cache[other]))
            self.cache[other] -= dropped
            excess -= dropped

    def work(self):
        """The games whose replies are ready after one more step."""
        seconds = STEP
        for game in self.serving:
            tokens = min(game.to_compute, seconds * PREFILL)
            game.to_compute, seconds = game.to_compute - tokens, seconds - tokens / PREFILL
        for game in self.serving:
            game.to_write -= seconds * DECODE
        ready = [game for game in self.serving if game.to_write <= 0]
        for game in ready:
            self.cache[game] = self.cache.pop(game)
        self.serving = [game for game in self.serving if game not in ready]
        return ready


class Simulation:
    def __init__(self, seed, cache, places, heeds_wins):
        chance, self.now, self.server = random.Random(seed), 0.0, Server(cache)
        plays = [Play(game=GameInfo(f"g{number}"), seed=0) for number in range(GAMES)]
        self.games = {play: Game.made_up(chance) for play in plays}
        self.playing = {}

        def wins(play):
            return (self.games[play].levels, self.games[play].won_at) if heeds_wins else (0, 0.0)

        budget = Budget(deadline=DEADLINE, model_slots=SLOTS)
        self.schedule = scheduling.Schedule(plays, places, budget, wins, self.now)

    def run(self):
        with patch("time.time", lambda: self.now), patch("arcloom.runtime.budget.WAKE_SECONDS", 0):
            while not self.schedule.is_over:
                self.start_games()
                self.make_calls()
                self.now += STEP
                for game in self.server.work():
                    game.budget.leave(game.position)
                    game.position = None
                    game.answered(self.now)
                self.end_games()
        return self

    def start_games(self):
        for play, budget in self.schedule.update(self.now):
            game = self.playing[play] = self.games[play]
            game.budget, game.starts = budget, game.starts + (self.now < DEADLINE)

    def make_calls(self):
        idle = [game for game in self.playing.values() if game not in self.server.serving]
        for game in idle:
            game.position = game.position or game.budget.join_queue(game.had)
        for game in sorted(idle, key=lambda game: game.position):
            if not game.budget.take_slot(game.position):
                break
            self.server.ask(game)

    def end_games(self):
        for play, game in list(self.playing.items()):
            try:
                if game.levels == LEVELS:
                    raise Halt("won")
                game.budget.check()
                if game not in self.server.serving:
                    game.budget.check_spending()
            except Halt as halt:
                game.budget.leave(game.position)
                game.position = None
                self.server.serving = [other for other in self.server.serving if other is not game]
                del self.playing[play]
                self.schedule.stopped(play, Ending(halt.status, halt.reason))
        if self.now >= DEADLINE:  # Those that wait end at once, as they do in a run.
            while started := self.schedule.update(self.now):
                for play, _ in started:
                    self.schedule.stopped(play, Ending("out_of_time"))


def report(name, runs):
    levels = [sum(game.levels for game in run.games.values()) for run in runs]
    games = [game for run in runs for game in run.games.values()]
    weighted = fmean(game.levels * (game.levels + 1) / (LEVELS * (LEVELS + 1)) for game in games)
    computed, sent = (sum(getattr(r.server, n) for r in runs) for n in ("computed", "sent"))
    print(
        f"{name}: {computed / len(runs) / 1e6:.1f} M prompt tokens computed,"
        f" {1 - computed / sent:.1%} cache hits, {fmean(levels):.0f} levels"
        f" ({min(levels)} to {max(levels)}), {weighted:.1%} by the score's weights,"
        f" {fmean(game.starts for game in games):.1f} starts a game,"
        f" {sum(not game.had for game in games)} never played,"
        f" ended at {max(run.now for run in runs):,.0f} of {DEADLINE:,} s",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--cache", type=int, default=1_100_000)
    parser.add_argument("--share", type=float, help="Only the last schedule, with this SHARE.")
    given = parser.parse_args()
    settings = Settings.load(cache_tokens=given.cache, context_window=WINDOW)
    fit = scheduling.conversations_at_once(settings)
    schedules = [
        ("All at once, fewest tokens first", GAMES, False, 1.0),
        (f"{fit} at once, equal time for each", fit, False, 1.0),
        (f"{fit} at once, stalled games set aside", fit, True, given.share or scheduling.SHARE),
    ]
    for name, places, heeds_wins, share in schedules[-1:] if given.share else schedules:
        with patch.object(scheduling, "SHARE", share):
            seeds = range(given.seeds)
            report(name, [Simulation(n, given.cache, places, heeds_wins).run() for n in seeds])


if __name__ == "__main__":
    main()
