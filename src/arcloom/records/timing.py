"""How long a run took, how fast its model was, and what that means for more games."""

from collections.abc import Iterable, Sequence
from statistics import median, quantiles

from pydantic import BaseModel

from arcloom.log.events import ModelCall, Queued, Started
from arcloom.log.game_log import GameLog

type Span = tuple[float, float]


class Timing(BaseModel):
    """Seconds of a run, without the breaks between sittings. None where no model was called."""

    wall_seconds: float
    median_latency: float | None = None
    p95_latency: float | None = None
    output_rate: float | None = None
    """Output tokens a second, within a call."""
    throughput: float | None = None
    """Output tokens a second of wall time, from all games together."""
    calls_at_once: float | None = None
    cache_hits: float | None = None
    """The share of the input tokens that were cached."""


class Projection(BaseModel):
    """`games` like this run's, at its throughput. `share` is how much of each would be played."""

    games: int
    deadline: float
    seconds: float
    share: float
    games_that_fit: int
    calls_a_game: float
    """What the deadline affords, as does `output_tokens_a_game`."""
    output_tokens_a_game: float


def sittings(log: GameLog, after: int = 0) -> list[Span]:
    """From each time that a process took the game up, after that event, to its last sign of life.

    A verdict may be added days after the game, so it is no such sign.
    """
    starts = [logged.time for logged in log.events(Started, after)]
    breaks = [*starts, *(logged.time for logged in log.events(Queued, after)), float("inf")]
    query = (
        "SELECT max(time) FROM (SELECT time FROM events WHERE kind != 'Verified'"
        " UNION ALL SELECT time FROM steps) WHERE time < ?"
    )
    limits = [min(moment for moment in breaks if moment > start) for start in starts]
    ends = [log.connection.execute(query, (limit,)).fetchone()[0] for limit in limits]
    return list(zip(starts, ends, strict=True))


def covered(spans: Iterable[Span]) -> float:
    """The seconds that lie within any of them."""
    total = reached = 0.0
    for start, end in sorted(spans):
        total += max(0.0, end - max(start, reached))
        reached = max(reached, end)
    return total


def timing_of(spans: Iterable[Span], calls: Sequence[ModelCall]) -> Timing:
    wall, waits = covered(spans), [call.seconds for call in calls]
    if not calls:
        return Timing(wall_seconds=wall)
    output = sum(call.output_tokens for call in calls)
    cached = sum(call.cached_tokens for call in calls)
    return Timing(
        wall_seconds=wall,
        median_latency=median(waits),
        p95_latency=quantiles(waits, n=20, method="inclusive")[-1] if waits[1:] else waits[0],
        output_rate=_ratio(output, sum(waits)),
        throughput=_ratio(output, wall),
        calls_at_once=_ratio(sum(waits), wall),
        cache_hits=_ratio(cached, sum(call.input_tokens for call in calls)),
    )


def project(timing: Timing, plays: int, calls: int, games: int, deadline: float) -> Projection:
    """From a run of so many `plays` and `calls`, which took some time."""
    each = timing.wall_seconds / plays
    return Projection(
        games=games,
        deadline=deadline,
        seconds=each * games,
        share=min(1.0, deadline / (each * games)),
        games_that_fit=int(deadline / each),
        calls_a_game=calls / timing.wall_seconds * deadline / games,
        output_tokens_a_game=(timing.throughput or 0.0) * deadline / games,
    )


def _ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None
