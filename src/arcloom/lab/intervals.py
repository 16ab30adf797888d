"""The statistics of a comparison. SciPy is imported at first use, since that takes a second."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, sqrt
from statistics import fmean, variance

from pydantic import BaseModel

LEVEL = 0.95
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

    @property
    def is_clear(self) -> bool:
        return self.margin is not None and abs(self.difference) > self.margin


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


def over_seeds(games: Sequence[Sample]) -> Contrast:
    """Student's interval for the mean of these games, with Satterthwaite's degrees of freedom."""
    from scipy.stats import t

    a, b = fmean(fmean(game.a) for game in games), fmean(fmean(game.b) for game in games)
    margin = None
    if spread := _spread(games):
        error, freedom = spread
        margin = float(t.ppf((1 + LEVEL) / 2, freedom)) * error
    return Contrast(a=a, b=b, difference=b - a, margin=margin)


def over_games(games: Sequence[Sample]) -> Contrast:
    """The games are themselves a sample, so this interval also speaks of others like them."""
    return over_seeds([game_means(games)])


def game_means(games: Sequence[Sample]) -> Sample:
    return Sample([fmean(game.a) for game in games], [fmean(game.b) for game in games])


def is_clear(games: Sequence[Sample]) -> bool:
    """Whether chance is unlikely to explain the difference. With no spread, by the sign test."""
    from scipy.stats import binomtest

    found = over_seeds(games)
    if found.margin is not None or not found.difference:
        return found.is_clear
    if len(games) > 1:  # Seeds that change nothing are one play, so only the games can be counted.
        return is_clear([game_means(games)])
    gains = games[0].gains
    return bool(binomtest(sum(gain > 0 for gain in gains), len(gains)).pvalue < 1 - LEVEL)


def more_plays(games: Sequence[Sample]) -> int | None:
    """About how many each run needs, to show a difference of the size seen. None if unknown."""
    from scipy.stats import norm

    spread, difference = _spread(games), over_seeds(games).difference
    if not spread or abs(difference) ** 2 < NO_SPREAD:
        return None
    factor = (float(sum(norm.ppf([(1 + LEVEL) / 2, POWER]))) * spread[0] / difference) ** 2
    plays = sum(min(len(game.a), len(game.b)) for game in games)
    # Two more make up for taking the normal distribution in place of Student's.
    return max(1, ceil((plays * (factor - 1) + 2) / len(games))) * len(games)


def _spread(games: Sequence[Sample]) -> tuple[float, float] | None:
    """The standard error of the mean difference, and its degrees of freedom."""
    samples = [one for g in games for one in ([g.gains] if g.paired else [g.a, g.b])]
    if any(len(sample) < 2 for sample in samples):
        return None
    errors = [(variance(sample) / len(sample), len(sample) - 1) for sample in samples]
    total = sum(error for error, _ in errors)
    if total < NO_SPREAD:
        return None
    return sqrt(total) / len(games), total**2 / sum(error**2 / n for error, n in errors)
