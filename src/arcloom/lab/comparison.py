"""Sets two runs side by side, paired by game and seed, with what was set differently."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel

from arcloom.arena.types import GameInfo
from arcloom.lab import intervals
from arcloom.lab.intervals import Contrast, Sample
from arcloom.records.summary import Summary
from arcloom.results import GameResult
from arcloom.settings import Settings
from arcloom.training.credit import counted

UNFINISHED = ("stopped", "failed", "waiting", "playing")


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
    """`mean` has intervals over the seeds of these games, and `over_games` over games."""

    a: str
    b: str
    caveats: list[str]
    verdict: str
    ahead: str | None
    """`a` or `b`, where chance is unlikely to explain its lead."""
    more_plays: int | None
    """For each run, to settle a lead of the size seen."""
    games: list[Line]
    mean: Line
    over_games: Line | None
    levels: list[LevelLine]
    differences: dict[str, tuple[Any, Any]]
    cautions: list[str]


@dataclass(frozen=True, slots=True)
class _Played:
    result: GameResult
    seconds: float


type _Measure = Callable[[_Played], float | None]

MEASURES: dict[str, _Measure] = {
    "score": lambda play: play.result.score,
    "levels": lambda play: play.result.levels_completed,
    "actions": lambda play: play.result.actions,
    "tokens": lambda play: play.result.input_tokens + play.result.output_tokens,
    "cost": lambda play: play.result.cost if play.result.model_calls else 0.0,
    "seconds": lambda play: play.seconds,
}


@dataclass(frozen=True, slots=True)
class _Match:
    """One game's plays in each run. If `paired`, the nth of each had the same seed."""

    game: str
    a: list[_Played]
    b: list[_Played]
    paired: bool
    left_out: int = 0

    def sample(self, read: _Measure) -> Sample | None:
        a, b = [read(play) for play in self.a], [read(play) for play in self.b]
        if self.paired:
            known = [(x, y) for x, y in zip(a, b, strict=True) if None not in (x, y)]
            a, b = [x for x, _ in known], [y for _, y in known]
        first, second = [x for x in a if x is not None], [y for y in b if y is not None]
        return Sample(first, second, self.paired) if first and second else None


def compare(a: Summary, b: Summary) -> Comparison:
    """Only the games that both played are compared."""
    first, second = _by_game(a), _by_game(b)
    matches = [_match(name, first[name], second[name]) for name in first if name in second]
    before, after = _conditions(a), _conditions(b)
    verdict, ahead, more_plays = _judge(matches, {"a": a.run, "b": b.run})
    many = len(matches) > 1
    return Comparison(
        a=a.run,
        b=b.run,
        caveats=[f"{run.run}: {caveat}" for run in (a, b) for caveat in _caveats(run)],
        verdict=verdict,
        ahead=ahead,
        more_plays=more_plays,
        games=[_line(match.game, [match]) for match in matches],
        mean=_line("mean", matches),
        over_games=_line("over games", matches, intervals.over_games) if many else None,
        levels=[line for match in matches for line in _level_lines(match)],
        differences={
            name: (before.get(name), after.get(name))
            for name in sorted(before | after)
            if _differs(name, before, after)
        },
        cautions=[*_run_cautions(a, second), *_run_cautions(b, first), *_game_cautions(matches)],
    )


def _by_game(run: Summary) -> dict[str, dict[int, _Played]]:
    games: dict[str, dict[int, _Played]] = {}
    for game, play in zip(run.games, run.plays, strict=True):
        if not game.damaged:
            seeds = games.setdefault(GameInfo(game.game_id).name, {})
            seeds[game.seed] = _Played(game, play.seconds)
    return games


def _match(game: str, a: Mapping[int, _Played], b: Mapping[int, _Played]) -> _Match:
    """Where the runs have hardly a seed in common, all their plays count, unpaired."""
    both = sorted(a.keys() & b.keys())
    if len(both) < 2 and a.keys() != b.keys():
        return _Match(game, list(a.values()), list(b.values()), paired=False)
    alone = len(a.keys() ^ b.keys())
    return _Match(game, [a[seed] for seed in both], [b[seed] for seed in both], True, alone)


def _samples(matches: Sequence[_Match], read: _Measure) -> list[Sample]:
    return [sample for match in matches if (sample := match.sample(read))]


def _line(
    name: str,
    matches: Sequence[_Match],
    contrast: Callable[[Sequence[Sample]], Contrast] = intervals.over_seeds,
) -> Line:
    samples = {measure: _samples(matches, read) for measure, read in MEASURES.items()}
    contrasts = {measure: contrast(found) if found else None for measure, found in samples.items()}
    plays = (sum(len(match.a) for match in matches), sum(len(match.b) for match in matches))
    return Line(game=name, plays=plays, **contrasts)


def _level_lines(match: _Match) -> Iterator[LevelLine]:
    for level in range(max(len(play.result.level_actions) for play in (*match.a, *match.b))):

        def to_win(play: _Played, level: int = level) -> int | None:
            game = play.result
            won = level < min(game.levels_completed, len(game.level_actions))
            return game.level_actions[level] if won else None

        a, b = (sum(to_win(play) is not None for play in side) for side in (match.a, match.b))
        sample = match.sample(to_win)
        yield LevelLine(
            game=match.game,
            level=level + 1,
            plays=(len(match.a), len(match.b)),
            won=(a, b),
            actions=intervals.over_seeds([sample]) if sample else None,
        )


def _judge(
    matches: Sequence[_Match], names: Mapping[str, str]
) -> tuple[str, str | None, int | None]:
    """By one measure alone, since with six of them chance would often show something."""
    measure = "score" if _samples(matches, MEASURES["score"]) else "levels"
    games = _samples(matches, MEASURES[measure])
    if not games:
        return "The runs have no game in common.", None, None
    found = intervals.over_seeds(games)
    if not any(gain for game in games for gain in game.gains):
        return f"The runs are level in {measure}, in every game.", None, None
    side = "b" if found.difference > 0 else "a"
    by_games = found.margin is None and len(games) > 1
    deciding = [intervals.game_means(games)] if by_games else games
    margin = intervals.over_seeds(deciding).margin
    size = f"{abs(found.difference):.3g}" + (f" ± {margin:.3g}" if margin else "")
    lead = f"{names[side]} is ahead in {measure} by {size}"
    if not intervals.is_clear(deciding):
        more = intervals.more_plays(deciding)
        advice = "Play more seeds to tell."
        if more:
            plays = counted(more, "more game" if by_games else "more play")
            advice = f"About {plays} in each run would settle a lead of that size."
        return f"No difference is shown: {lead}, which may be chance. {advice}", None, more
    if len(games) == 1:
        return f"{lead}, on this game.", side, None
    if intervals.is_clear([intervals.game_means(games)]):
        return f"{lead}, and the lead holds across games.", side, None
    return f"{lead} on these games, but that may not hold for others.", side, None


def _caveats(run: Summary) -> list[str]:
    return [*run.caveats, *(game.reason for game in run.games if game.damaged)]


def _conditions(run: Summary) -> dict[str, Any]:
    graph = run.record["graph"]
    edges = [" ".join(map(str, filter(None, edge.values()))) for edge in graph.get("edges", ())]
    conditions = run.record["settings"] | {
        "code_version": run.record["code_version"],
        "graph": graph | {"edges": edges, "prompts": None},  # Their hashes stand for them.
        "prompt": run.record["prompt_hashes"],
        "journal": run.journal,
        "sandbox_found": run.sandbox,
        "live_hints": sum(play.live_hints for play in run.plays),
        "graph_versions": max((play.graph_versions for play in run.plays), default=0),
    }
    return dict(_flattened(conditions))


def _differs(name: str, a: Mapping[str, Any], b: Mapping[str, Any]) -> bool:
    """What an older release didn't record is no difference, while it is left at its default."""
    if name in a and name in b:
        return bool(a[name] != b[name])
    value, setting = a.get(name, b.get(name)), Settings.model_fields.get(name)
    if setting:
        return bool(value != setting.default)
    is_argument = name.startswith("model_arguments.")  # Where 0 and false mean something.
    return is_argument or (bool(value) and not name.startswith("prompt."))


def _flattened(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in values.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def _run_cautions(run: Summary, others: Mapping[str, object]) -> Iterator[str]:
    games = _by_game(run)
    if alone := [name for name in games if name not in others]:
        yield f"Left out, since only {run.run} played them: {', '.join(alone)}."
    if unfinished := sum(game.status in UNFINISHED and not game.damaged for game in run.games):
        yield f"{run.run} has unfinished or failed plays ({unfinished}), counted as they stand."
    if wrong := [p.play for p in run.plays if p.verified and p.verified.differs_at is not None]:
        yield f"A replay of {run.run} differed: {', '.join(wrong)}."
    if any(len(plays) == 1 for plays in games.values()):
        yield f"{run.run} has one seed, so a game's own chance is unknown. Use --seeds 5 or more."
    elif games and _shared_a_journal(run):
        yield f"The seeds of {run.run} shared a journal, so margins may be too small. Use --fresh."


def _shared_a_journal(run: Summary) -> bool:
    settings = run.record["settings"]
    apart = settings.get("fresh") or any(game.forked_from for game in run.games)
    return not apart and settings.get("journal_mode", "write") == "write"


def _game_cautions(matches: Sequence[_Match]) -> Iterator[str]:
    if unpaired := [match.game for match in matches if not match.paired]:
        yield f"Not paired, since the runs' seeds differ: {', '.join(unpaired)}."
    if alone := sum(match.left_out for match in matches):
        yield f"Left out, since the other run lacks the seed: {counted(alone, 'play')}."
    for match in matches:
        a, b = match.a[0].result, match.b[0].result
        if a.game_id != b.game_id:
            yield f"The versions of {match.game} differ: {a.game_id} and {b.game_id}."
        elif a.baselines != b.baselines:
            yield f"The baselines of {match.game} differ, so compare its levels and not its scores."
