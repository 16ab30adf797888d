"""Scores as `arcloom inspect --truth` prints them. A truth file's one play has no name."""

from collections.abc import Iterable, Mapping
from typing import Any

from arcloom.records.truth.scoring import MEASURES, Score

FORMAT_VERSION = 1
EXAMPLES = 4


def total_of(scores: Iterable[Score]) -> Score:
    total = Score()
    for score in scores:
        total.held += score.held
        total.asked += score.asked
    return total


def as_rows(scores: Mapping[str, Score]) -> list[tuple[str, ...]]:
    total = total_of(scores.values())
    rows: list[tuple[str, ...]] = []
    for group, measures in MEASURES.items():
        for measure in measures:
            rate = total.rate(measure)
            mistakes = [
                f"{name} {step}".strip()
                for name, score in scores.items()
                for step in score.mistakes[measure][: 1 if len(scores) > 1 else EXAMPLES]
            ]
            figures = ("-", "") if rate is None else (f"{rate:.1%}", _count(total, measure))
            rows.append(
                (
                    group * (measure == measures[0]),
                    measure,
                    *figures,
                    ", ".join(mistakes[:EXAMPLES]),
                )
            )
    return rows


def as_json(scores: Mapping[str, Score]) -> dict[str, Any]:
    games = {name: _measures(score, steps=True) for name, score in scores.items() if name}
    total = scores.get("") or total_of(scores.values())
    return {"version": FORMAT_VERSION, **_measures(total, steps=not games), "games": games}


def _count(score: Score, measure: str) -> str:
    return f"{score.held[measure]:,} of {score.asked[measure]:,}"


def _measures(score: Score, *, steps: bool) -> dict[str, Any]:
    return {
        group: {
            name.replace(" ", "_"): {
                "rate": score.rate(name),
                "count": score.held[name],
                "of": score.asked[name],
            }
            | ({"mistakes": score.mistakes[name]} if steps else {})
            for name in measures
        }
        for group, measures in MEASURES.items()
    }
