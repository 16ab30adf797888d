"""Makes games from new seeds, wins each in the toolkit, and lets a random player try them.

python -m benchmarks.made_games [COUNT] [FIRST_SEED] [FOLDER]
"""

import argparse
import sys
import tempfile
from pathlib import Path
from random import Random
from statistics import median
from time import process_time

from arcloom.arena.local import LocalArena
from arcloom.arena.maker.folders import write_game
from arcloom.arena.maker.making import Order, make_game
from arcloom.arena.maker.search import wander
from arcloom.arena.recordings import read_actions
from arcloom.arena.rules import Game
from arcloom.arena.types import RESET, GameState

RANDOM_ACTIONS = 1_000


def levels_by_chance(game: Game, rng: Random) -> int:
    """On the engine alone, since nobody looks at the frames. A RESET after a loss is free."""
    left = RANDOM_ACTIONS
    for number, level in enumerate(game.levels):
        wins = (n for n, outcome in enumerate(wander(game, level, rng, left), 1) if outcome.won)
        if (spent := next(wins, None)) is None:
            return number
        left -= spent
    return len(game.levels)


def measure(count: int, first_seed: int, out: Path) -> None:
    making, playing = [], []
    won = levels = lucky = 0
    rule_sets = set()
    for seed in range(first_seed, first_seed + count):
        began = process_time()
        made = make_game(Order(seed))
        folder = write_game(made, out)
        making.append(process_time() - began)
        arena = LocalArena([folder])
        (game,) = arena.games()
        session, trace = arena.session(game), read_actions(folder / "solution.json", print)
        last = session.send(RESET)
        began = process_time()
        for action in trace.actions:
            last = session.send(action)
        playing.append((process_time() - began) / len(trace.actions))
        won += last.state == GameState.WIN
        levels += last.win_levels
        lucky += levels_by_chance(made.game, Random(seed))
        print(made.game_id, f"{making[-1]:.1f} s", won, levels, lucky, file=sys.stderr, flush=True)
        rule_sets.add(
            (made.mechanics[0], frozenset().union(*made.mechanics), made.game.book.actions)
        )
    print(f"won by solution.json: {won} of {count} games, with {levels} levels")
    print(f"won at random in {RANDOM_ACTIONS} actions: {lucky} levels, {lucky / levels:.1%}")
    print(f"CPU to make one: median {median(making):.1f} s, most {max(making):.1f} s")
    print(f"CPU for an action in the toolkit: median {1000 * median(playing):.2f} ms")
    print(f"different choices of mechanics and actions: {len(rule_sets)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", type=int, nargs="?", default=100)
    parser.add_argument("first_seed", type=int, nargs="?", default=5000)
    parser.add_argument("folder", type=Path, nargs="?")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        measure(given.count, given.first_seed, given.folder or Path(scratch))
