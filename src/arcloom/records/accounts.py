"""An explanation as cells and lines for a terminal."""

from collections.abc import Iterator, Sequence

from arcloom.records.explain import KINDS, Explanation, LevelAccount
from arcloom.training.credit import counted

type Row = tuple[str, ...]

HEADER = ("level", "won", "steps", "actions", "baseline", "lost", *KINDS.values())
WORST_HEADER = ("worst", "level", "lost", "steps", "mostly")
LOOPS_NAMED = 3
LEVELS_RANKED = 10


def rows(explanation: Explanation) -> Iterator[Row]:
    """A level that cost tokens has a second line, with those."""
    for level in explanation.levels:
        shares = level.shares.values()
        facts = (_steps(level), f"{level.actions:,}", str(level.baseline or "-"), _lost(level))
        counts = (f"{share.actions:,}" for share in shares)
        yield str(level.level), "yes" if level.won else "no", *facts, *counts
        if level.tokens:
            yield "", "", "tokens", f"{level.tokens:,}", "", "", *(f"{s.tokens:,}" for s in shares)


def remarks(explanation: Explanation) -> Iterator[str]:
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


def worst_rows(explanations: Sequence[Explanation]) -> Iterator[Row]:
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
