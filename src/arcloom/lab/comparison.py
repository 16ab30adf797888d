"""Sets any number of runs side by side, paired by game and seed, and says which is best."""

from collections.abc import Callable, Iterator, Sequence
from os import PathLike, fspath
from typing import Any

from pydantic import BaseModel

from arcloom.arena.errors import UserError
from arcloom.lab import differences, intervals, judging
from arcloom.lab.differences import INCIDENTAL, OF_THE_JOURNAL, Differences
from arcloom.lab.intervals import Contrast, Sample
from arcloom.lab.judging import BUDGETS, MEASURES, Limits, Match, Played, mean, samples
from arcloom.lab.verdicts import cautions, cut_off, judge
from arcloom.records.summary import Summary, summarise
from arcloom.run.runs import Run, find_run, run_folders, sweeps_in
from arcloom.settings import Settings

GAMES_LISTED = 10


class Arm(BaseModel):
    """One run, in means for a play. Only the levels won within the budget count."""

    arm: str
    run: str
    score: float | None
    marks: list[str]
    levels: float | None
    actions: float | None
    tokens: float | None
    cost: float | None
    lead: Contrast | None
    """Over the first arm. The intervals of all the arms hold together 95 times in 100."""
    curve: list[tuple[float, float]]
    """Tokens for each game, and the mean reached within them."""
    band: list[tuple[float, float, float, float]]
    """Amounts of the comparison's `axis`, each with the low end, the mean and the high end."""
    unfinished: int
    """Its plays that were cut off. These include those that failed."""
    failed: int


class Gap(BaseModel):
    """One game's mean in each arm, and the play in which they differ most."""

    game: str
    seed: int
    play: str
    values: list[float]
    spread: float


class Line(BaseModel):
    """One game, or the mean of all. A measure is None where either run lacks it."""

    game: str
    plays: tuple[int, int]
    score: Contrast | None
    levels: Contrast | None
    actions: Contrast | None
    tokens: Contrast | None
    cost: Contrast | None
    seconds: Contrast | None


class LevelLine(BaseModel):
    """`won` is out of `plays`. `actions` is of the plays that won it; in both runs, if paired."""

    game: str
    level: int
    plays: tuple[int, int]
    won: tuple[int, int]
    actions: Contrast | None


class Comparison(BaseModel):
    """Print it for the table and the verdict."""

    sweep: str | None
    best: str | None
    """An arm that is clearly ahead of all the others."""
    verdict: str
    more_plays: int | None
    """For each run, to settle a lead of the size seen."""
    arms: list[Arm]
    measure: str
    """What the verdict, the leads and the curves are of: `score`, or `levels` if none is known."""
    budget: dict[str, float]
    axis: str
    widest: list[Gap]
    differences: dict[str, tuple[Any, ...]]
    caveats: list[str]
    cautions: list[str]

    a: str
    b: str
    """The rest is of these two runs: the leader and its closest rival, in the order given."""
    ahead: str | None
    """`a` or `b`, if that is the best."""
    games: list[Line]
    mean: Line
    """With intervals over the seeds of these games."""
    over_games: Line | None
    levels: list[LevelLine]

    def __str__(self) -> str:
        from arcloom.lab.wording import outcome

        return outcome(self)

    def draw(self, path: str | PathLike[str]) -> None:
        """Writes a PNG of each arm's curve and band."""
        from arcloom.lab.picture import draw

        draw(self, path)


def compare(*runs: str | PathLike[str], home: str | PathLike[str] | None = None) -> Comparison:
    """Each is a run's name or folder, or a sweep's name, which stands for its arms."""
    folder, found = Settings.load(home=home).home, list[Run]()
    names = {run.name for run in run_folders(folder)}
    for name in (fspath(run) for run in runs):
        arms = None if name in names else sweeps_in(folder, name).get(name)
        found += arms or [find_run(folder, name)]
    if len(found) < 2 and not any(run.record.sweep for run in found):
        raise UserError("Name two runs or more to compare, or a sweep.")
    return compare_runs(found)


def compare_runs(runs: Sequence[Run]) -> Comparison:
    return compared([summarise(run) for run in runs])


def compared(runs: Sequence[Summary]) -> Comparison:
    """Only the games that all played are compared."""
    sweeps = {run.record["sweep"] for run in runs}
    sweep = (sweeps.pop() or None) if len(sweeps) == 1 else None
    names = [run.record["arm"] if sweep else run.run for run in runs]
    differing = differences.of_runs(runs)
    budget = _budget(runs, differing)
    games = [judging.by_game(run, judging.limits_of([run]) | budget) for run in runs]
    matches = judging.matched(games)
    scored = all(mean(matches, MEASURES["score"], at) is not None for at in range(len(runs)))
    measure = "score" if scored else "levels"
    verdict = judge(runs, names, matches, measure, {} if sweep else differing)
    a, b = sorted((verdict.leader, verdict.rival))
    axis = _axis(matches, budget)
    return Comparison(
        sweep=sweep,
        best=names[verdict.leader] if verdict.is_clear else None,
        verdict=verdict.text,
        more_plays=verdict.more_plays,
        arms=[
            _arm(names[at], run, at, matches, measure, axis, budget) for at, run in enumerate(runs)
        ],
        measure=measure,
        budget=budget,
        axis=axis,
        widest=sorted(_gaps(matches, measure), key=lambda gap: -gap.spread)[:GAMES_LISTED],
        differences=differing,
        caveats=[
            f"{name}: {caveat}"
            for name, run in zip(names, runs, strict=True)
            for caveat in (*run.caveats, *(game.reason for game in run.games if game.damaged))
        ],
        cautions=list(cautions(runs, names, games, matches)),
        a=runs[a].run,
        b=runs[b].run,
        ahead="ab"[verdict.leader == b] if verdict.is_clear else None,
        games=[_line(match.game, [match], a, b) for match in matches],
        mean=_line("mean", matches, a, b),
        over_games=_line("over games", matches, a, b, intervals.over_games)
        if matches[1:]
        else None,
        levels=[line for match in matches for line in _level_lines(match, a, b)],
    )


def _budget(runs: Sequence[Summary], differing: Differences) -> dict[str, float]:
    """The lowest of their limits. But if limits are all that differs, they are what is on trial."""
    are_on_trial = differing.keys() - INCIDENTAL - OF_THE_JOURNAL <= BUDGETS.keys()
    limits = judging.limits_of(runs)
    return {name: it for name, it in limits.items() if not (are_on_trial and name in differing)}


def _axis(matches: Sequence[Match], budget: Limits) -> str:
    units = [*(BUDGETS[name] for name in budget if name != "max_actions"), "tokens"]
    return next((unit for unit in units if judging.amounts(matches, unit, {})[-1]), "actions")


def _arm(
    name: str,
    run: Summary,
    at: int,
    matches: Sequence[Match],
    measure: str,
    axis: str,
    budget: Limits,
) -> Arm:
    read = MEASURES[measure]
    bands = {
        unit: [
            judging.reached(matches, read, at, amount, unit)
            for amount in (judging.amounts(matches, unit, budget) if matches else ())
        ]
        for unit in {"tokens", axis}
    }
    against_first = samples(matches, read, 0, at) if at else []
    return Arm(
        arm=name,
        run=run.run,
        marks=run.marks,
        lead=intervals.lead(against_first, len(matches[0].runs)) if against_first else None,
        curve=[(amount, middle) for amount, _, middle, _ in bands["tokens"]],
        band=bands[axis],
        unfinished=len(cut_off(run)),
        failed=sum(game.status == "failed" for game in run.games),
        **{one: mean(matches, MEASURES[one], at) for one in MEASURES if one != "seconds"},
    )


def _gaps(matches: Sequence[Match], measure: str) -> Iterator[Gap]:
    read = MEASURES[measure]

    def spread(values: Sequence[float | None]) -> float:
        return max(value or 0 for value in values) - min(value or 0 for value in values)

    for match in matches:
        values = [mean([match], read, run) or 0.0 for run in range(len(match.runs))]
        if spread(values):
            play, *_ = max(zip(*match.runs, strict=False), key=lambda p: spread([*map(read, p)]))
            seed, name = play.result.seed, play.conditions.play
            yield Gap(game=match.game, seed=seed, play=name, values=values, spread=spread(values))


def _line(
    name: str,
    matches: Sequence[Match],
    a: int,
    b: int,
    contrast: Callable[[Sequence[Sample]], Contrast] = intervals.over_seeds,
) -> Line:
    found = {measure: samples(matches, read, a, b) for measure, read in MEASURES.items()}
    contrasts = {measure: contrast(games) if games else None for measure, games in found.items()}
    first, second = (sum(len(match.runs[run]) for match in matches) for run in (a, b))
    return Line(game=name, plays=(first, second), **contrasts)


def _level_lines(match: Match, a: int, b: int) -> Iterator[LevelLine]:
    first, second = match.runs[a], match.runs[b]
    results = [play.result for play in (*first, *second)]
    last = max(len(game.level_actions) for game in results)
    for level in range(min(game.first_level for game in results), last + 1):

        def to_win(play: Played, level: int = level) -> int | None:
            is_won = 0 <= level - play.result.first_level < len(play.scores) - 1
            return play.result.level_actions[level - 1] if is_won else None

        won = [sum(to_win(play) is not None for play in side) for side in (first, second)]
        sample = match.sample(to_win, a, b)
        yield LevelLine(
            game=match.game,
            level=level,
            plays=(len(first), len(second)),
            won=(won[0], won[1]),
            actions=intervals.over_seeds([sample]) if sample else None,
        )
