"""Plays as a comparison counts them: matched by game and seed, and cut at a budget."""

from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from arcloom.arena.score import game_score
from arcloom.lab import intervals
from arcloom.lab.intervals import Sample
from arcloom.records.summary import Conditions, Summary
from arcloom.results import GameResult

# The limits on one game at which runs are judged, each with its unit.
BUDGETS = {
    "max_game_output_tokens": "generated tokens",
    "max_game_tokens": "tokens",
    "max_game_cost": "dollars",
    "max_actions": "actions",
}
CURVE_STEPS = 50

type Limits = Mapping[str, float]
type Measure = Callable[["Played"], float | None]


@dataclass(frozen=True, slots=True)
class Played:
    """`scores[n]` is its score after n levels. Only those won within the budget are here."""

    result: GameResult
    conditions: Conditions
    scores: list[float | None]

    @classmethod
    def within(cls, limits: Limits, game: GameResult, conditions: Conditions) -> "Played":
        counted = sum(
            all(spent[BUDGETS[name]] <= limit for name, limit in limits.items())
            for spent in conditions.wins
        )
        first, spent = game.first_level, game.level_actions
        scores = [
            game_score(game.baselines, spent, first - 1 + won, game.win_levels, first)
            for won in range(counted + 1)
        ]
        return cls(game, conditions, scores if game.score is not None else [None] * len(scores))

    def until(self, amount: float, unit: str) -> "Played":
        won = bisect_right(self.conditions.wins, amount, key=lambda spent: spent[unit])
        return Played(self.result, self.conditions, self.scores[: won + 1])


MEASURES: dict[str, Measure] = {
    "score": lambda play: play.scores[-1],
    "levels": lambda play: len(play.scores) - 1,
    "actions": lambda play: play.result.actions,
    "tokens": lambda play: play.result.input_tokens + play.result.output_tokens,
    "cost": lambda play: play.result.cost if play.result.model_calls else 0.0,
    "seconds": lambda play: play.conditions.seconds,
}


@dataclass(frozen=True, slots=True)
class Match:
    """One game's plays in each run. If `paired`, the nth of each had the same seed."""

    game: str
    runs: list[list[Played]]
    paired: bool
    left_out: int = 0

    def sample(self, read: Measure, first: int, second: int) -> Sample | None:
        a, b = ([read(play) for play in self.runs[run]] for run in (first, second))
        if self.paired:
            known = [(x, y) for x, y in zip(a, b, strict=True) if None not in (x, y)]
            a, b = [x for x, _ in known], [y for _, y in known]
        xs, ys = [x for x in a if x is not None], [y for y in b if y is not None]
        return Sample(xs, ys, self.paired) if xs and ys else None


def limits_of(runs: Sequence[Summary]) -> dict[str, float]:
    """The lowest of each that any of them has."""
    given = {name: [run.record["settings"].get(name) for run in runs] for name in BUDGETS}
    return {name: min(filter(None, limits)) for name, limits in given.items() if any(limits)}


def by_game(run: Summary, limits: Limits) -> dict[str, dict[int, Played]]:
    games: dict[str, dict[int, Played]] = {}
    for game, conditions in zip(run.games, run.plays, strict=True):
        if not game.damaged:
            seeds = games.setdefault(conditions.play.rpartition("-")[0], {})
            seeds[game.seed] = Played.within(limits, game, conditions)
    return games


def matched(runs: Sequence[Mapping[str, Mapping[int, Played]]]) -> list[Match]:
    """The games that all played. Where they have hardly a seed in common, all count, unpaired."""
    matches = []
    for game in (game for game in runs[0] if all(game in run for run in runs)):
        plays = [run[game] for run in runs]
        shared = sorted(set.intersection(*map(set, plays)))
        alone = sum(len(seeds) - len(shared) for seeds in plays)
        if len(shared) < 2 and alone:
            matches.append(Match(game, [list(seeds.values()) for seeds in plays], paired=False))
        else:
            matches.append(Match(game, [[one[s] for s in shared] for one in plays], True, alone))
    return matches


def samples(matches: Sequence[Match], read: Measure, first: int, second: int) -> list[Sample]:
    return [sample for match in matches if (sample := match.sample(read, first, second))]


def mean(matches: Sequence[Match], read: Measure, run: int) -> float | None:
    """Over games, of the mean over seeds."""
    games = samples(matches, read, run, run)
    return fmean(fmean(game.b) for game in games) if games else None


def amounts(matches: Sequence[Match], unit: str, limits: Limits) -> list[float]:
    """Even steps from nothing to the most that any play spent, or to the budget if that is less."""
    spent = (play.conditions.spent[unit] for m in matches for plays in m.runs for play in plays)
    most = min([max(spent, default=0), *(limits[n] for n in limits if BUDGETS[n] == unit)])
    steps = [*(most * step / CURVE_STEPS for step in range(CURVE_STEPS)), most]
    return sorted({amount if unit == "dollars" else round(amount) for amount in steps})


def reached(
    matches: Sequence[Match], read: Measure, run: int, amount: float, unit: str
) -> tuple[float, float, float, float]:
    """`amount`, and the mean that was reached within it between the ends of its 95% interval."""
    games = samples(matches, lambda play: read(play.until(amount, unit)), run, run)
    found = intervals.lead([Sample([0.0] * len(game.b), game.b) for game in games])
    margin = found.margin or 0.0
    levels = max(match.runs[run][0].result.levels_to_win for match in matches)
    most = 100.0 if read is MEASURES["score"] else levels
    return amount, max(0.0, found.b - margin), found.b, min(most, found.b + margin)
