"""How often a sweep of four arms names a best where there is none, and finds a planted gain.

    arcloom swarm tile vc33 r11l --seeds 40 --max-actions 60 --name pool
    python -m benchmarks.comparison pool

Each sweep draws four arms from the pool's plays at random, as if their seeds were alike. So the
arms differ by chance alone, as those of one model do. To plant a gain, one arm wins each of its
levels in half the actions.
"""

import argparse
import random

from arcloom.lab.judging import Match, Played, by_game
from arcloom.lab.verdicts import by_the_numbers
from arcloom.records.summary import summarise
from arcloom.run.runs import find_run
from arcloom.settings import Settings

ARMS = "abcd"
SWEEPS = 1_000


def quicker(play):
    spent = [max(1, actions // 2) for actions in play.result.level_actions]
    return Played.within(
        {}, play.result.model_copy(update={"level_actions": spent}), play.conditions
    )


def best(games, seeds, draw, *, planted):
    """`games` has pairs of a play and its quicker self."""
    matches = []
    for name, plays in games.items():
        dealt = draw.choices(plays, k=len(ARMS) * seeds)
        arms = [
            [pair[planted and not arm] for pair in dealt[arm :: len(ARMS)]]
            for arm in range(len(ARMS))
        ]
        matches.append(Match(name, arms, paired=True))
    verdict = by_the_numbers(ARMS, matches, "score")
    return ARMS[verdict.leader] if verdict.is_clear else None


def main(name):
    pool, draw = by_game(summarise(find_run(Settings.load().home, name)), {}), random.Random(0)
    games = {game: [(one, quicker(one)) for one in plays.values()] for game, plays in pool.items()}
    for seeds in (3, 10, 20, 40, 80):
        same, gain = ([best(games, seeds, draw, planted=p) for _ in range(SWEEPS)] for p in (0, 1))
        print(
            f"{seeds} seeds of {len(games)} games: {1 - same.count(None) / SWEEPS:.1%} name a best "
            f"among equals; the planted gain is found in {gain.count(ARMS[0]) / SWEEPS:.0%}"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run")
    main(parser.parse_args().run)
