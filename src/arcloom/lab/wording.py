"""A comparison as text."""

from collections.abc import Iterator, Sequence
from typing import Any

from arcloom.lab.comparison import Arm, Comparison, LevelLine, Line
from arcloom.lab.intervals import Contrast
from arcloom.lab.judging import BUDGETS
from arcloom.records.wording import Row, value_text
from arcloom.results import score_text
from arcloom.run.inputs import shown
from arcloom.tables import table

GAME_HEADER = ("game", "plays", "score", "B - A", "levels", "B - A", "actions", "tokens", "$")
MEASURE_HEADER = ("mean", "A | B", "B - A", "over seeds", "over games")
LEVEL_HEADER = ("game", "level", "won", "actions to win", "B - A")
# How each measure is written.
FORMS = {
    "score": ".2f",
    "levels": ".2f",
    "actions": ",.0f",
    "tokens": ",.0f",
    "cost": ".2f",
    "seconds": ",.1f",
}
MEANS = ("levels", "actions", "tokens", "cost")
GAMES_NAMED = 3


def outcome(found: Comparison) -> str:
    means = [name for name in MEANS if any(getattr(arm, name) for arm in found.arms)]
    against = f"{'' if found.measure == 'score' else 'levels '}against {found.arms[0].arm}"
    header = ("arm" if found.sweep else "run", "score", against, *means)
    arms = table(header, (_arm_row(arm, means) for arm in found.arms))
    remarks = [found.verdict]
    if limits := [f"{limit:,.10g} {BUDGETS[name]}" for name, limit in found.budget.items()]:
        remarks.append(f"Levels count if won within {' and '.join(limits)} a game.")
    if len(found.games) > 1 and found.widest:
        games = ", ".join(gap.game for gap in found.widest[:GAMES_NAMED])
        remarks[-1] += f" They differ most in {games}."
    parts = [found.caveats, [arms], remarks, found.cautions]
    return "\n\n".join("\n".join(lines) for lines in parts if lines)


def details(found: Comparison, *, by_level: bool) -> Iterator[str]:
    """Paragraphs: the games of two runs, and what all were given differently."""
    if found.games and (len(found.arms) == 2 or by_level):
        games = table(GAME_HEADER, map(_game_row, found.games))
        yield f"A | B is {found.a} | {found.b}, as means over seeds.\n{games}"
        if by_level:
            yield table(LEVEL_HEADER, map(_level_row, found.levels))
        means = table(MEASURE_HEADER, _measure_rows(found.mean, found.over_games))
        yield f"{means}\n± is a 95% interval, and ? means that the plays are too few or all alike."
    rows = [_difference_row(name, values) for name, values in found.differences.items()]
    header = ("differs", *(arm.arm for arm in found.arms))
    yield table(header, rows) if rows else "The settings are the same."


def _arm_row(arm: Arm, names: Sequence[str]) -> Row:
    means = ("-" if (it := getattr(arm, name)) is None else f"{it:{FORMS[name]}}" for name in names)
    return arm.arm, score_text(arm.score, arm.marks), _difference(arm.lead), *means


def _game_row(line: Line) -> Row:
    return (
        line.game,
        "{} | {}".format(*line.plays),
        _sides(line.score, ".2f"),
        _difference(line.score),
        _sides(line.levels, ".1f"),
        _difference(line.levels),
        _sides(line.actions, ",.0f"),
        _sides(line.tokens, ",.0f"),
        _sides(line.cost, ".2f"),
    )


def _measure_rows(seeds: Line, games: Line | None) -> Iterator[Row]:
    for name, form in FORMS.items():
        if found := getattr(seeds, name):
            margins = (_margin(found, form), _margin(getattr(games, name, None), form))
            yield name, _sides(found, form), f"{found.difference:+{form}}", *margins


def _level_row(line: LevelLine) -> Row:
    won = " | ".join(f"{n}/{of}" for n, of in zip(line.won, line.plays, strict=True))
    return line.game, str(line.level), won, _sides(line.actions, ",.1f"), _difference(line.actions)


def _difference_row(name: str, values: Sequence[Any]) -> Row:
    """Of lists, such as a graph's edges or tools, only what some lack."""
    if all(isinstance(value, list) for value in values):
        shared = set.intersection(*(set(map(str, value)) for value in values))
        own = [", ".join(it for it in map(str, value) if it not in shared) for value in values]
        name, values = (f"{name} (only here)", own) if any(own) else (name, values)
    if name.startswith("file."):
        name = shown(name.removeprefix("file."))
    return name, *(value_text(shown(it) if isinstance(it, str) else it) for it in values)


def _sides(contrast: Contrast | None, form: str) -> str:
    return f"{contrast.a:{form}} | {contrast.b:{form}}" if contrast else "-"


def _difference(contrast: Contrast | None) -> str:
    if contrast is None:
        return "-"
    return f"{contrast.difference:+.2f} {_margin(contrast, '.2f')}"


def _margin(contrast: Contrast | None, form: str) -> str:
    if contrast is None:
        return "-"
    return "± ?" if contrast.margin is None else f"± {contrast.margin:{form}}"
