"""Makes the fixed suites when they are first needed, and scores a run of one by mechanic."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean

from pydantic import BaseModel

from arcloom.arena.errors import UserError
from arcloom.arena.maker.folders import read_games, write_game
from arcloom.arena.maker.making import MadeGame, Order, make_game
from arcloom.arena.maker.suites import EDITION, SUITES
from arcloom.arena.score import game_score
from arcloom.results import RunResult


class MechanicScore(BaseModel):
    """Over the levels that use a mechanic. A level is `reached` once those before it are won.

    `score` is the mean over all of them, so it is low if the agent never got that far.
    """

    mechanic: str
    levels: int
    reached: int
    won: int
    score: float


def suite_named(name: str) -> tuple[str, list[Order]]:
    if (name := name.strip().lower()) not in SUITES:
        raise UserError(f"There is no suite {name!r}. Choose {' or '.join(SUITES)}.")
    return name, SUITES[name]


def suite_folder(name: str, home: Path) -> Path:
    return home / "suites" / f"{suite_named(name)[0]}-{EDITION}"


def make_missing(
    orders: Sequence[Order], folder: Path, on_game: Callable[[MadeGame], None]
) -> list[MadeGame]:
    """The games ordered. Those already in the folder are kept, so an interruption loses none."""
    folder.mkdir(parents=True, exist_ok=True)
    games = {made.seed: made for made in read_games(folder)}
    for order in orders:
        if order.seed not in games:
            games[order.seed] = make_game(order)
            write_game(games[order.seed], folder)
            on_game(games[order.seed])
    return [games[order.seed] for order in orders]


def by_mechanic(result: RunResult, games: Sequence[MadeGame]) -> list[MechanicScore]:
    """The weakest first. Games of the run that aren't among `games` are left out."""
    made = {game.game_id: game for game in games}
    levels: dict[str, list[tuple[bool, bool, float]]] = defaultdict(list)
    for play in result.games:
        if game := made.get(play.game_id):
            for number, mechanics in list(enumerate(game.mechanics))[play.first_level - 1 :]:
                won = number < play.levels_completed
                spent = play.level_actions[number : number + 1]
                score = game_score([len(game.solutions[number])], spent, int(won), 1) or 0.0
                for mechanic in mechanics:
                    levels[mechanic].append((number <= play.levels_completed, won, score))
    scores = []
    for mechanic, rows in levels.items():
        reached, wins, points = zip(*rows, strict=True)
        counts = {"levels": len(rows), "reached": sum(reached), "won": sum(wins)}
        scores.append(MechanicScore(mechanic=mechanic, score=fmean(points), **counts))
    return sorted(scores, key=lambda row: (row.score, row.mechanic))
