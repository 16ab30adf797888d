"""The statistics of a comparison."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, sqrt
from statistics import NormalDist, fmean

from pydantic import BaseModel
from scipy.special import bdtrc, stdtrit

# The chance that any of a comparison's intervals misses the truth.
RISK = 0.05
# The chance that the plays which are said to settle a question will do so.
POWER = 0.8
# A spread below this is rounding.
NO_SPREAD = 1e-18


class Contrast(BaseModel):
    """Two means, and `b - a` with the half-width of its 95% interval.

    `margin` is None where the plays can't tell: they are too few, or none of them differ.
    """

    a: float
    b: float
    difference: float
    margin: float | None


@dataclass(frozen=True, slots=True)
class Sample:
    """One game's values in each of two runs. If `paired`, the nth of each had the same seed."""

    a: Sequence[float]
    b: Sequence[float]
    paired: bool = True

    @property
    def gains(self) -> list[float]:
        if self.paired:
            return [b - a for a, b in zip(self.a, self.b, strict=True)]
        return [fmean(self.b) - fmean(self.a)]


def over_seeds(games: Sequence[Sample], arms: int = 2) -> Contrast:
    """Student's interval for the mean of these games, with Satterthwaite's degrees of freedom."""
    a, b = fmean(fmean(game.a) for game in games), fmean(fmean(game.b) for game in games)
    margin = None
    if spread := _spread(games):
        error, freedom = spread
        margin = float(stdtrit(freedom, 1 - _tail(arms))) * error
    return Contrast(a=a, b=b, difference=b - a, margin=margin)


def over_games(games: Sequence[Sample]) -> Contrast:
    """The games are themselves a sample, so this interval also speaks of others like them."""
    return over_seeds([game_means(games)])


def game_means(games: Sequence[Sample]) -> Sample:
    return Sample([fmean(game.a) for game in games], [fmean(game.b) for game in games])


def deciding(games: Sequence[Sample]) -> Sequence[Sample]:
    """One seed, or seeds that change nothing, are one play. Then only the games can be counted."""
    return [game_means(games)] if len(games) > 1 and not _spread(games) else games


def lead(games: Sequence[Sample], arms: int = 2) -> Contrast:
    return over_seeds(deciding(games), arms)


def is_ahead(games: Sequence[Sample], arms: int = 2) -> bool:
    """Whether chance is unlikely to explain that b leads. With no spread, by the sign test."""
    if not games:
        return False
    found = lead(games, arms)
    if found.margin is not None:
        return found.difference > found.margin
    gains = deciding(games)[0].gains
    return bool(bdtrc(sum(gain > 0 for gain in gains) - 1, len(gains), 0.5) < _tail(arms))


def more_plays(games: Sequence[Sample], arms: int = 2) -> int | None:
    """About how many each run needs, to show a difference of the size seen. None if unknown."""
    spread, difference = _spread(games), over_seeds(games).difference
    if not spread or abs(difference) ** 2 < NO_SPREAD:
        return None
    sigmas = sum(map(NormalDist().inv_cdf, (1 - _tail(arms), POWER)))
    factor = (sigmas * spread[0] / difference) ** 2
    plays = sum(min(len(game.a), len(game.b)) for game in games)
    # Two more make up for taking the normal distribution in place of Student's.
    return max(1, ceil((plays * (factor - 1) + 2) / len(games))) * len(games)


def _tail(arms: int) -> float:
    """Bonferroni's share of the risk, for one side of one arm's interval against the first."""
    return RISK / 2 / max(1, arms - 1)


def _variance(sample: Sequence[float]) -> float:
    """The standard library's is exact, and too slow for every point of a curve."""
    mean = fmean(sample)
    return sum((value - mean) ** 2 for value in sample) / (len(sample) - 1)


def _spread(games: Sequence[Sample]) -> tuple[float, float] | None:
    """The standard error of the mean difference, and its degrees of freedom."""
    samples = [one for g in games for one in ([g.gains] if g.paired else [g.a, g.b])]
    if any(len(sample) < 2 for sample in samples):
        return None
    errors = [(_variance(sample) / len(sample), len(sample) - 1) for sample in samples]
    total = sum(error for error, _ in errors)
    if total < NO_SPREAD:
        return None
    return sqrt(total) / len(games), total**2 / sum(error**2 / n for error, n in errors)
