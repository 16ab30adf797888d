"""A run's explanations, and their words."""

from collections.abc import Iterator, Sequence
from os import PathLike, fspath

from pydantic import BaseModel

from arcloom.arena.errors import UserError
from arcloom.records.explain import KINDS, Explanation, LevelAccount
from arcloom.records.explain import explain as explain_play
from arcloom.results import score_text
from arcloom.run.runs import find_run
from arcloom.settings import Settings
from arcloom.tables import table
from arcloom.training.credit import counted

type Row = tuple[str, ...]

HEADER = ("level", "won", "steps", "actions", "baseline", "lost", *KINDS.values())
WORST_HEADER = ("worst", "level", "lost", "steps", "mostly")
LOOPS_NAMED = 3
LEVELS_RANKED = 10


class Explained(BaseModel):
    """Print it for the tables, or give that text to a model as feedback."""

    run: str
    games: list[Explanation] = []
    unreadable: list[str] = []

    def __str__(self) -> str:
        parts = [
            "\n".join(
                [
                    f"{one.play}: score {score_text(one.score, one.marks)}",
                    table(HEADER, _rows(one)),
                    *_remarks(one),
                ]
            )
            for one in self.games
        ]
        worst = [table(WORST_HEADER, _worst_rows(self.games))] if self.games[1:] else []
        return "\n\n".join(parts + worst)


def explain(
    run: str | PathLike[str] | None = None,
    *,
    game: str | None = None,
    home: str | PathLike[str] | None = None,
) -> Explained:
    """Where each level's actions and tokens went in a run, by default the latest."""
    found = find_run(Settings.load(home=home).home, None if run is None else fspath(run))
    explained = Explained(run=found.name)
    for play in found.plays(game):
        try:
            explained.games.append(explain_play(found, play))
        except UserError as error:
            explained.unreadable.append(str(error))
    if not explained.games:
        raise UserError(explained.unreadable[0])
    return explained


def _rows(explanation: Explanation) -> Iterator[Row]:
    """A level that cost tokens has a second line, with those."""
    for level in explanation.levels:
        shares = level.shares.values()
        facts = (_steps(level), f"{level.actions:,}", str(level.baseline or "-"), _lost(level))
        counts = (f"{share.actions:,}" for share in shares)
        yield str(level.level), "yes" if level.won else "no", *facts, *counts
        if level.tokens:
            yield "", "", "tokens", f"{level.tokens:,}", "", "", *(f"{s.tokens:,}" for s in shares)


def _remarks(explanation: Explanation) -> Iterator[str]:
    """The worst level first."""
    for number in explanation.worst:
        level = explanation.levels[number - explanation.levels[0].level]
        found = list(_findings(level))
        if found or level.score_lost:
            lost = f"lost {level.score_lost:.2f} points; " if level.score_lost else ""
            yield f"Level {number}: {lost}{_mostly(level)}."
            yield from (f"  {finding}" for finding in found)
    if unreached := explanation.unreached:
        worth = explanation.unreached_score
        levels = f"levels {unreached[0]} to" if unreached[1:] else "level"
        points = "" if worth is None else f", worth {worth:.2f} points"
        yield f"Never reached: {levels} {unreached[-1]}{points}."


def _worst_rows(explanations: Sequence[Explanation]) -> Iterator[Row]:
    levels = [(one.play, level) for one in explanations for level in one.levels if level.score_lost]
    levels.sort(key=lambda pair: pair[1].score_lost or 0.0, reverse=True)
    for play, level in levels[:LEVELS_RANKED]:
        yield play, str(level.level), _lost(level), _steps(level), _mostly(level)


def _findings(level: LevelAccount) -> Iterator[str]:
    for loop in level.loops[:LOOPS_NAMED]:
        cycle = f"{', '.join(loop.actions)}, {loop.repeats:,} times"
        yield f"A loop, steps {loop.first_step} to {loop.last_step}: {cycle}."
    if stall := level.stall:
        spent = counted(stall.actions, "action")
        spent += f" and {stall.tokens:,} tokens" if stall.tokens else ""
        steps = f"steps {stall.first_step} to {stall.last_step}"
        yield f"The longest stall, {steps}: {spent} with no new board."
    if level.idle_tokens and not level.won:
        yield f"{level.idle_tokens:,} tokens were spent after the last action."


def _mostly(level: LevelAccount) -> str:
    kind, share = max(level.shares.items(), key=lambda pair: pair[1].actions)
    if not share.actions:
        return "no action was played on it"
    part = f"{share.actions:,} of {counted(level.actions, 'action')}"
    return f"{KINDS[kind]}: {part}, from step {share.first_step}"


def _steps(level: LevelAccount) -> str:
    return f"{level.first_step}-{level.last_step}" if level.actions else "-"


def _lost(level: LevelAccount) -> str:
    return "-" if level.score_lost is None else f"{level.score_lost:.2f}"
