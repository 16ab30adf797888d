"""How often `runs compare` claims a difference where there is none, and finds a planted one.

    arcloom swarm tile vc33 r11l --seeds 40 --max-actions 60 --fresh --name pool
    python -m benchmarks.comparison pool

Each comparison deals the pool's plays into two runs at random, and numbers their seeds alike. So
the two differ by chance alone, as two runs of one model do. To plant a gain, the second run wins
each of its levels in half the actions.
"""

import argparse
import random
from collections import defaultdict

from arcloom.arena.score import game_score
from arcloom.lab.comparison import compare
from arcloom.records.summary import summarise
from arcloom.run.runs import find_run
from arcloom.settings import Settings

COMPARISONS = 200


def quicker(game):
    spent = [max(1, actions // 2) for actions in game.level_actions]
    score = game_score(game.baselines, spent, game.levels_completed, game.win_levels)
    return game.model_copy(update={"score": score, "level_actions": spent})


def dealt(pool, games, seeds, draw, change):
    sides = [], []
    for plays in games:
        for place, play in enumerate(draw.sample(plays, 2 * seeds)):
            seed, side = divmod(place, 2)
            sides[side].append((change(play) if side else play).model_copy(update={"seed": seed}))
    conditions = pool.plays[: len(sides[0])]
    return [pool.model_copy(update={"games": side, "plays": conditions}) for side in sides]


def main(name):
    pool, draw = summarise(find_run(Settings.load().home, name)), random.Random(0)
    games = defaultdict(list)
    for game in pool.games:
        games[game.game_id].append(game)
    for seeds in (3, 5, 10, 20):
        same, planted = (
            [
                compare(*dealt(pool, games.values(), seeds, draw, change)).ahead
                for _ in range(COMPARISONS)
            ]
            for change in (lambda game: game, quicker)
        )
        print(
            f"{seeds} seeds of {len(games)} games: {COMPARISONS - same.count(None)} of "
            f"{COMPARISONS} claim a difference; the planted gain is found in {planted.count('b')}"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run")
    main(parser.parse_args().run)
