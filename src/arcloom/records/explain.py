"""Where each level's actions and tokens went, and what that cost in score."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from pydantic import BaseModel

from arcloom.arena.score import game_score
from arcloom.arena.types import RESET
from arcloom.log.events import ModelCall
from arcloom.log.game_log import GameLog, Record
from arcloom.results import play_marks
from arcloom.run.runs import Play, Run
from arcloom.vision.perceiver import Perceiver

# An action is of the first kind that fits it.
KINDS = {
    "no_op": "no-ops",
    "seen_before": "seen before",
    "died": "died or reset",
    "missed": "misses",
    "final_path": "final path",
}
LONGEST_CYCLE = 32
LOOP_REPEATS = 3
# A way back along a corridor is about this long, and is no stall.
SHORTEST_STALL = 5


class Share(BaseModel):
    actions: int = 0
    tokens: int = 0
    first_step: int | None = None


class Loop(BaseModel):
    """The same `actions`, through the same boards, so many times in a row."""

    first_step: int
    last_step: int
    actions: list[str]
    repeats: int


class Stall(BaseModel):
    """Steps in a row that showed no new board."""

    first_step: int
    last_step: int
    actions: int
    tokens: int


class LevelAccount(BaseModel):
    """`level` counts from 1. `tokens` is those of the `shares`, and the `idle_tokens`."""

    level: int
    won: bool
    first_step: int
    last_step: int
    actions: int
    baseline: int | None
    score_lost: float | None
    tokens: int
    idle_tokens: int
    """Of the calls after the game's last action."""
    shares: dict[str, Share]
    loops: list[Loop]
    """The longest first."""
    stall: Stall | None


class Explanation(BaseModel):
    play: str
    score: float | None
    marks: list[str] = []
    levels: list[LevelAccount]
    worst: list[int]
    """The levels by the score that they lost; with no baselines, by actions off the final path."""
    unreached: list[int]
    unreached_score: float | None


@dataclass(frozen=True, slots=True)
class _Step:
    """`board` is the first step that showed the same board."""

    record: Record
    board: int
    noop: bool
    died: bool
    tokens: int


def explain(run: Run, play: Play) -> Explanation:
    with run.reading(play) as log:
        return _explanation(play, log)


def _explanation(play: Play, log: GameLog) -> Explanation:
    records, baselines = log.records(), play.game.baselines
    won, to_win = (records[-1].levels_completed, records[-1].win_levels) if records else (0, 0)
    tokens = _tokens_by_step(log, len(records))
    steps = [
        _Step(record, record.index if p.seen_at is None else p.seen_at, p.noop, p.died, spent)
        for record, spent, p in zip(
            records, tokens, map(Perceiver().see, log.steps()), strict=False
        )
    ]
    spent = Counter(record.level for record in records[1:])
    reached = max([*spent, won - (won == to_win)]) + 1
    first = records[0].levels_completed + 1 if records else 1
    score = game_score(baselines, [spent[level] for level in range(reached)], won, to_win, first)
    usable = baselines if baselines and score is not None else ()
    levels = [_account(steps, level, won > level, usable) for level in range(first - 1, reached)]
    if levels:
        levels[-1].idle_tokens = tokens[-1]
        levels[-1].tokens += tokens[-1]
    unreached = list(range(reached + 1, to_win + 1))
    return Explanation(
        play=play.name,
        score=score,
        marks=list(play_marks(play, log)),
        levels=levels,
        worst=[account.level for account in sorted(levels, key=_loss, reverse=True)],
        unreached=unreached,
        unreached_score=sum(_worth(n, first, to_win) for n in unreached) if usable else None,
    )


def _tokens_by_step(log: GameLog, steps: int) -> list[int]:
    """A call's tokens are spread over the actions up to the next call. The last entry is idle."""
    spent: Counter[int] = Counter()
    for call in log.events(ModelCall, steps=range(steps)):
        spent[call.step] += call.event.input_tokens + call.event.output_tokens
    tokens = [0] * steps + [spent.pop(steps - 1, 0)]
    for start, stop in pairwise([*sorted(spent), steps - 1]):
        each, rest = divmod(spent[start], stop - start)
        tokens[start + 1 : stop + 1] = [each + rest] + [each] * (stop - start - 1)
    return tokens


def _account(game: list[_Step], level: int, won: bool, baselines: Sequence[int]) -> LevelAccount:
    steps = [step for step in game[1:] if step.record.level == level]
    shares = {kind: Share() for kind in KINDS}
    for step, kind in _kinds(game, steps):
        share = shares[kind]
        share.actions += 1
        share.tokens += step.tokens
        share.first_step = share.first_step or step.record.index
    lost = None
    if baselines:
        earned = game_score([baselines[level]], [len(steps)], int(won), 1) or 0.0
        first = game[0].record.levels_completed + 1
        lost = _worth(level + 1, first, len(baselines)) * (1 - earned / 100)
    return LevelAccount(
        level=level + 1,
        won=won,
        first_step=steps[0].record.index if steps else len(game) - 1,
        last_step=steps[-1].record.index if steps else len(game) - 1,
        actions=len(steps),
        baseline=baselines[level] if baselines else None,
        score_lost=lost,
        tokens=sum(step.tokens for step in steps),
        idle_tokens=0,
        shares=shares,
        loops=sorted(_loops(steps), key=lambda loop: loop.first_step - loop.last_step),
        stall=_longest_stall(steps),
    )


def _kinds(game: list[_Step], steps: list[_Step]) -> Iterator[tuple[_Step, str]]:
    """A board counts as seen only within its attempt: after a death, the way must be gone again."""
    ends = [step.record.index for step in steps if step.died or step.record.action == RESET]
    # Where the level was left and played again, a full restart undid the attempt before.
    ends += [a.record.index + 1 for a, b in pairwise(steps) if b.record.index > a.record.index + 1]
    last_end = max(ends, default=0)
    seen: set[int] = set()
    for step in steps:
        record, before = step.record, game[step.record.index - 1]
        if before.record.action == RESET or before.record.level != record.level:
            seen.clear()
        seen.add(before.board)
        if step.died or record.action == RESET:
            yield step, "died"
        elif record.known and step.noop:
            yield step, "no_op"
        elif record.known and step.board in seen and record.levels_completed == record.level:
            yield step, "seen_before"
        elif record.index < last_end:
            yield step, "died"
        else:
            yield step, "missed" if record.miss else "final_path"


def _loops(steps: list[_Step]) -> Iterator[Loop]:
    marks = [(step.record.action, step.board) for step in steps]
    start = 0
    while start < len(marks):
        for period in range(1, LONGEST_CYCLE + 1):
            stop = start + period
            while stop < len(marks) and marks[stop] == marks[stop - period]:
                stop += 1
            if (repeats := (stop - start) // period) >= LOOP_REPEATS:
                yield Loop(
                    first_step=steps[start].record.index,
                    last_step=steps[stop - 1].record.index,
                    actions=[str(action) for action, _ in marks[start : start + period]],
                    repeats=repeats,
                )
                start = stop - 1
                break
        start += 1


def _longest_stall(steps: list[_Step]) -> Stall | None:
    fresh = [at for at, step in enumerate(steps) if step.board == step.record.index]
    gaps = pairwise([-1, *fresh, len(steps)])
    longest = max((steps[start + 1 : stop] for start, stop in gaps), key=len)
    if len(longest) < SHORTEST_STALL:
        return None
    return Stall(
        first_step=longest[0].record.index,
        last_step=longest[-1].record.index,
        actions=len(longest),
        tokens=sum(step.tokens for step in longest),
    )


def _worth(level: int, first: int, last: int) -> float:
    """A level's weight in the game's score is its number."""
    return 100 * level / sum(range(first, last + 1))


def _loss(account: LevelAccount) -> tuple[float, int]:
    useful = account.shares["final_path"].actions if account.won else 0
    return account.score_lost or 0.0, account.actions - useful
