"""The explorer's levels, score and CPU, beside a random player's and without each main idea.

Run from the checkout: python -m benchmarks.explorer GAMES_DIR [--players explorer,random,no-goals]
It joins engine, perception and brain in a bare loop, which plays the same actions as
`arcloom swarm --fresh` and leaves out the graph and the log. `--product` times that command too.
"""

import argparse
import json
import os
import resource
import tempfile
import time
from collections import Counter
from dataclasses import dataclass, field
from fnmatch import fnmatch
from pathlib import Path
from random import Random
from statistics import mean

from arcloom.arena.disguise import Disguise, DisguisedSession
from arcloom.arena.errors import ArenaError
from arcloom.arena.interface import Session
from arcloom.arena.local import LocalArena
from arcloom.arena.score import game_score
from arcloom.arena.types import CLICK, RESET, SIZE, Action, GameInfo, GameState, Observation, Step
from arcloom.explorer.brain import Explorer, Idea
from arcloom.explorer.dispositions import Dispositions
from arcloom.run.runs import find_run
from arcloom.vision.perceiver import Perceiver
from tests.support.playing import arcloom

PLAYERS = ["explorer", "adapting", "random", *(f"no-{idea}" for idea in Idea)]


@dataclass
class Play:
    level_actions: list[int] = field(default_factory=lambda: [0])
    levels: int = 0
    score: float = 0.0
    seconds: Counter[str] = field(default_factory=Counter)


class Stopwatch:
    def __init__(self, seconds: Counter[str]) -> None:
        self._seconds, self._since = seconds, time.process_time()

    def lap(self, part: str) -> None:
        now = time.process_time()
        self._seconds[part] += now - self._since
        self._since = now


def random_action(seen: Observation, random: Random) -> Action:
    if seen.state is GameState.GAME_OVER:
        return RESET
    id_ = random.choice(seen.available)
    return Action(id_, *divmod(random.randrange(SIZE**2), SIZE)) if id_ == CLICK else Action(id_)


def play(
    arena: LocalArena, game: GameInfo, player: str, seed: int, given: argparse.Namespace
) -> Play:
    result, perceiver = Play(), Perceiver()
    session: Session = arena.session(game, seed)
    if given.disguise:
        session = DisguisedSession(session, Disguise.from_seed(seed))
    brain = Explorer(
        seed,
        {idea for idea in Idea if player == f"no-{idea}"},
        Dispositions(adapt=player == "adapting"),
    )
    random, step = Random(seed), Step(0, RESET, session.send(RESET))
    watch = Stopwatch(result.seconds)
    while step.index < given.actions and step.observation.state is not GameState.WIN:
        if result.level_actions[-1] == given.level_actions:
            break
        if player == "random":
            action = random_action(step.observation, random)
        else:
            percept = perceiver.see(step)
            watch.lap("perception")
            brain.learn(percept)
            move = brain.choose()
            assert move, "Nothing is barred."
            action = move.action
        watch.lap("brain")
        try:
            step = Step(step.index + 1, action, session.send(action))
        except ArenaError as fault:  # The game's own bug ends it, as it would in a swarm.
            print(fault)
            break
        watch.lap("engine")
        result.level_actions[-1] += 1
        if step.observation.levels_completed > result.levels:
            result.levels += 1
            result.level_actions.append(0)
    total = step.observation.win_levels
    result.score = game_score(game.baselines, result.level_actions, result.levels, total) or 0.0
    return result


def report(player: str, games: list[list[Play]]) -> str:
    levels = sum(mean(play.levels for play in plays) for plays in games)
    won = sum(mean(play.levels > 0 for play in plays) for plays in games)
    every = [play for plays in games for play in plays]
    actions = sum(sum(play.level_actions) for play in every)
    seconds = sum((play.seconds for play in every), Counter[str]())
    times = ", ".join(f"{part} {1000 * spent / actions:.2f}" for part, spent in seconds.items())
    score = mean(play.score for play in every)
    return f"{player}: {levels:.1f} levels on {won:.1f} games, score {score:.2f}; ms: {times}"


def time_product(arena: LocalArena, games: list[GameInfo], given: argparse.Namespace) -> None:
    """The whole command's CPU, against the engine's alone for the very same actions."""
    names = ",".join(game.name for game in games)
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    ran = arcloom(
        *("swarm", "--fresh", "--json", "--graph", "explorer", "--name", "timed", "--workers", 1),
        *("--games-dir", given.games_dir, "--game", names, "--max-actions", given.actions),
        *("--seed", given.seed, "--seeds", given.seeds),
        *["--disguise"] * given.disguise,
        check=True,
    )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    whole = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    results = json.loads(ran.stdout)["games"]
    engine = sum(replay_seconds(arena, result["game_id"], result["seed"]) for result in results)
    plays: dict[str, list[Play]] = {}
    for result in results:
        one = Play(result["level_actions"], result["levels_completed"], result["score"] or 0.0)
        plays.setdefault(result["game_id"], []).append(one)
    for game_id, each in plays.items():
        print(row(game_id, each))
    plays[results[0]["game_id"]][0].seconds.update(whole=whole, engine=engine)
    print(report("arcloom swarm", list(plays.values())))
    print(f"{whole / engine:.1f} times the engine's CPU; {after.ru_maxrss / 1024:.0f} MB at most")


def replay_seconds(arena: LocalArena, game_id: str, seed: int) -> float:
    run = find_run(Path(os.environ["ARCLOOM_HOME"]), "timed")
    (played,) = [play for play in run.plays() if (play.game.game_id, play.seed) == (game_id, seed)]
    with run.log(played) as log:
        actions = [record.action for record in log.records()]
    if played.disguise:
        actions = [played.disguise.inverse.action(action) for action in actions]
    session, start = arena.session(played.game, seed), time.process_time()
    for action in actions:
        session.send(action)
    return time.process_time() - start


def row(name: str, plays: list[Play]) -> str:
    levels = " ".join(str(play.levels) for play in plays)
    costs = " ".join(str(play.level_actions[: play.levels]) for play in plays)
    return f"{name}  levels {levels}  score {mean(play.score for play in plays):.2f}  {costs}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games_dir", type=Path)
    parser.add_argument("--game", default="*", help="names or patterns such as [g-m]*, with commas")
    parser.add_argument("--players", default="explorer", help=f"of {', '.join(PLAYERS)}")
    parser.add_argument("--actions", type=int, default=2_000)
    parser.add_argument("--level-actions", type=int, help="give a game up after so many on a level")
    parser.add_argument("--seed", type=int, default=0, help="the first seed")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--disguise", action="store_true")
    parser.add_argument("--product", action="store_true")
    given = parser.parse_args()
    if unknown := set(given.players.split(",")) - set(PLAYERS):
        parser.error(f"There is no player {min(unknown)}. There are: {', '.join(PLAYERS)}.")
    if given.product and given.level_actions:
        parser.error("--product takes no --level-actions.")
    arena = LocalArena([given.games_dir])
    games = [g for g in arena.games() if any(fnmatch(g.name, p) for p in given.game.split(","))]
    if not games:
        parser.error(f"No such game is in {given.games_dir}.")
    if given.product:
        with tempfile.TemporaryDirectory() as home:
            os.environ["ARCLOOM_HOME"] = home
            time_product(arena, games, given)
        return
    seeds = range(given.seed, given.seed + given.seeds)
    for player in given.players.split(","):
        results = []
        for game in games:
            results.append([play(arena, game, player, seed, given) for seed in seeds])
            print(row(game.name, results[-1]), flush=True)
        print(report(player, results), flush=True)


if __name__ == "__main__":
    main()
