"""Summaries and verdicts as cells and lines for a terminal."""

import json
from collections.abc import Iterator
from statistics import fmean
from typing import Any

from arcloom.log.events import Verified
from arcloom.records.summary import Conditions, Summary
from arcloom.records.timing import Projection
from arcloom.results import GameResult, Usage
from arcloom.training.credit import counted, shares

type Row = tuple[str, ...]

PLAY_HEADER = (
    "play",
    "where",
    "played by",
    "level actions",
    "baselines",
    "journal",
    "sandbox",
    "verify",
)
ROLE_HEADER = ("role", "calls", "input", "cached", "output", "cost")
# What a line of a terminal holds beside a name. `--json` has the whole value.
LONGEST_VALUE = 48


def verdict_text(verdict: Verified) -> str:
    if verdict.differs_at is None:
        return f"all {verdict.steps:,} actions replay alike. {verdict.detail}"
    return f"differs at step {verdict.differs_at}, {verdict.detail}"


def facts(summary: Summary) -> Iterator[tuple[str, str]]:
    """A run that an outside agent played has no graph, and few settings."""
    record = summary.record
    settings, graph = record["settings"], record["graph"]
    versions = max((play.graph_versions for play in summary.plays), default=0)
    changed = f"; changed in play, to version {versions}" if versions > 1 else ""
    live_hints = sum(play.live_hints for play in summary.plays)
    offered = dict.fromkeys(tool for play in summary.plays for tool in play.tools)
    mode = settings.get("journal_mode", "write")
    flags = ["--fresh"] * bool(settings.get("fresh")) + [f"mode {mode}"] * (mode != "write")
    yield "created", record["created"]
    yield "code", record["code_version"]
    yield "graph", f"{graph.get('name', 'none')} ({', '.join(graph.get('nodes', ()))}){changed}"
    yield "tools", ", ".join(offered) or "none offered"
    yield "models", _pairs(graph.get("models", {})) or "none"
    yield "effort", settings.get("effort") or "not set"
    yield "hints", f"{value_text(settings.get('hints') or None)} at the start, {live_hints} in play"
    yield "journal", summary.journal + (f" ({', '.join(flags)})" if flags else "")
    yield "sandbox", f"{summary.sandbox} (set to {settings.get('sandbox')})"
    if ended_with := [play.dispositions for play in summary.plays if play.dispositions]:
        names = ("trust", "alertness", "curiosity")
        means = (f"{name} {fmean(getattr(one, name) for one in ended_with):.3g}" for name in names)
        yield "explorer", ", ".join(means) + (", as means over plays" if ended_with[1:] else "")
    if record["api"]:
        card = record["scorecard"] or {}
        closed = f"card {card.get('card_id')} scored {card.get('score')}" if card else "no card"
        yield "server", f"{record['api']}: {closed}"
    given = {name: value_text(v) for name, v in settings.items() if v not in (None, "", {})}
    yield "settings", _pairs(given)
    yield "hashes", "--json gives those of the prompts and of your files"


def speeds(summary: Summary, projection: Projection | None) -> Iterator[tuple[str, str]]:
    timing = summary.timing
    yield "wall time", duration(timing.wall_seconds)
    if timing.median_latency is not None:
        yield "latency", f"{timing.median_latency:.2f} s median, {timing.p95_latency:.2f} s at 95%"
    if timing.output_rate and timing.throughput:
        rates = f"{timing.output_rate:,.0f} tokens a second in a call, {timing.throughput:,.0f}"
        yield "output", f"{rates} in all, with {timing.calls_at_once:.1f} calls at once"
    if timing.cache_hits is not None:
        yield "cache", f"{timing.cache_hits:.0%} of the input tokens, as the server reported them"
    if guessed := summary.estimated_calls:
        yield "usage", f"estimated for {counted(guessed, 'call')}, of which the server gave none"
    if projection:
        yield "projected", _projected(projection)


def duration(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.1f} s"
    return f"{seconds / 60:.1f} min" if seconds < 7_200 else f"{seconds / 3_600:,.1f} h"


def play_row(game: GameResult, play: Conditions) -> Row:
    lost = f", {play.unknown_steps} replies lost" if play.unknown_steps else ""
    return (
        play.play,
        ("remote" if play.remote else "local") + lost,
        "log damaged" if game.damaged else shares(game.actions_by),
        " ".join(map(str, game.level_actions or "-")),
        " ".join(map(str, game.baselines or "-")),
        f"{play.earlier_entries} earlier entries" if play.earlier_entries else "cold",
        ", ".join(play.sandbox) or "-",
        _short_verdict(play.verified, game.actions),
    )


def role_row(role: str, usage: Usage) -> Row:
    counts = (usage.model_calls, usage.input_tokens, usage.cached_tokens, usage.output_tokens)
    cost = "-" if usage.cost is None else f"${usage.cost:.2f}"
    return (role, *(f"{count:,}" for count in counts), cost)


def value_text(value: Any) -> str:
    if value is None:
        return "none"
    text = " ".join(value.split()) if isinstance(value, str) else json.dumps(value)
    return text if len(text) <= LONGEST_VALUE else f"{text[: LONGEST_VALUE - 3]}..."


def _projected(projection: Projection) -> str:
    need = f"{counted(projection.games, 'game')} like these take {duration(projection.seconds)}"
    deadline = duration(projection.deadline)
    if projection.share == 1:
        return f"{need} at this throughput, so they fit in {deadline}"
    each = (
        f"{projection.calls_a_game:,.0f} calls, {projection.output_tokens_a_game:,.0f} tokens out"
    )
    return (
        f"{need} at this throughput. In {deadline}, {projection.games_that_fit:,} fit whole, "
        f"or each gets {projection.share:.0%} of its play"
    ) + (f" ({each})" if projection.calls_a_game else "")


def _pairs(values: dict[str, str]) -> str:
    return " ".join(f"{name}={value}" for name, value in values.items())


def _short_verdict(verdict: Verified | None, actions: int) -> str:
    if verdict is None:
        return "not run"
    if verdict.differs_at is not None:
        return f"differs at step {verdict.differs_at}"
    return "verified" if verdict.steps == actions else f"verified to step {verdict.steps}"
