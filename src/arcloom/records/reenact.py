"""Plays recorded actions on a fresh game, and finds the first step that turns out otherwise."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from arcloom.arena.errors import ArenaError, GameEnded
from arcloom.arena.interface import Session
from arcloom.arena.local import LocalSession
from arcloom.arena.types import RESET, Action, GameState, Observation, Step
from arcloom.log.events import Verified
from arcloom.run.lost_replies import Reading, find_reading

# Readings double with each lost reply, and each takes a replay from the start. This many cover
# every reading of the six lost replies nearest to a difference.
MAX_FRUITLESS_READINGS = 64
# The toolkit's rules for a RESET before any action on a level. A record doesn't say which held.
RESTARTS = ""
IGNORED = " It holds in competition mode, which ignores a RESET at a level's start."
LEVEL_ONLY = " It holds under ONLY_RESET_LEVELS=true, where a RESET never restarts the game."


@dataclass(frozen=True, slots=True, eq=False)
class Expected:
    """A step as a record has it. What the record leaves out is None, and isn't checked."""

    index: int
    action: Action
    known: bool = True
    frames: NDArray[np.uint8] | None = None
    state: GameState | None = None
    levels: int | None = None

    @classmethod
    def of(cls, step: Step) -> Self:
        action, seen = step.action, step.observation
        assert action
        return cls(step.index, action, step.known, seen.frames, seen.state, seen.levels_completed)


@dataclass(frozen=True, slots=True)
class _Attempt:
    """How far one reading of the lost replies got."""

    reached: int
    levels: int
    met_rule: bool
    """Whether another rule for RESET could have led elsewhere."""
    difference: str = ""


def reenact(
    new_game: Callable[[], Session], record: Callable[[], Iterable[Expected]]
) -> tuple[Verified, list[int]]:
    """The verdict, and the steps without a reply that it takes as not applied.

    Both are called once for each reading. An engine can't be copied safely, only run again.
    """
    lost = [step.index for step in record() if not step.known]
    tried: list[tuple[_Attempt, Reading, str]] = []
    for rule in (RESTARTS, IGNORED, LEVEL_ONLY):
        best, reading = _best_reading(new_game, record, lost, rule)
        tried.append((best, reading, rule))
        if not (best.difference and best.met_rule):
            break
    best, reading, rule = max(tried, key=lambda one: (not one[0].difference, one[0].reached))
    skipped = sorted(reading.skipped)
    detail = best.difference or _agreement(best, lost, skipped) + rule
    if best.difference and not reading.exhausted:
        passed = sum(index <= best.reached for index in lost)
        detail += f" Not every reading of the {passed} lost replies before it was tried."
    return Verified(steps=best.reached, differs_at=reading.differs_at, detail=detail), skipped


def _best_reading(
    new_game: Callable[[], Session],
    record: Callable[[], Iterable[Expected]],
    lost: list[int],
    rule: str,
) -> tuple[_Attempt, Reading]:
    attempts: dict[frozenset[int], _Attempt] = {}

    def attempt(skipped: frozenset[int]) -> int | None:
        attempts[skipped] = made = _attempt(new_game(), record(), skipped, rule)
        return made.reached if made.difference else None

    reading = find_reading(attempt, lost, MAX_FRUITLESS_READINGS)
    return attempts[reading.skipped], reading


def _attempt(
    game: Session, record: Iterable[Expected], skipped: frozenset[int], rule: str
) -> _Attempt:
    seen, sent = game.send(RESET), RESET
    if isinstance(game, LocalSession):
        game.only_reset_levels = rule == LEVEL_ONLY
    reached, at_start, met_rule = 0, True, False
    for step in record:
        reached, levels = step.index, seen.levels_completed
        if step.index in skipped:
            continue
        # A server answers an ignored RESET with its last reply, and a client may record that.
        is_echo = step.action == sent and step.frames is not None and not _difference(step, seen)
        is_opening = step.index == 0 and step.action == RESET
        is_early_reset = at_start and not is_opening and (step.action == RESET or is_echo)
        met_rule |= is_early_reset
        try:
            if not (is_opening or (is_early_reset and rule == IGNORED)):
                seen, sent = game.send(step.action), step.action
                moved_on = seen.levels_completed > levels and seen.state is not GameState.WIN
                at_start = sent == RESET or moved_on
            difference = _difference(step, seen) if step.known else ""
        except GameEnded:
            difference = "the game had ended before it" if step.known else ""
        except ArenaError as error:
            difference = f"the game failed: {error}"
        if difference:
            return _Attempt(reached, levels, met_rule, f"{step.action}: {difference}.")
    return _Attempt(reached, seen.levels_completed, met_rule)


def _difference(step: Expected, seen: Observation) -> str:
    if step.levels not in (None, seen.levels_completed):
        return f"levels completed are {seen.levels_completed}, and {step.levels} in the record"
    if step.state not in (None, seen.state):
        return f"the state is {seen.state}, and {step.state} in the record"
    if step.frames is None:
        return ""
    if len(step.frames) != len(seen.frames):
        return f"the number of frames is {len(seen.frames)}, and {len(step.frames)} in the record"
    if np.array_equal(step.frames, seen.frames):
        return ""
    cells = np.argwhere(step.frames != seen.frames)
    frame, y, x = cells[0]
    return (
        f"cell {x},{y} of frame {frame + 1} is {seen.frames[frame, y, x]}, and "
        f"{step.frames[frame, y, x]} in the record (cells that differ: {len(cells):,})"
    )


def _agreement(attempt: _Attempt, lost: list[int], skipped: list[int]) -> str:
    detail = f"Levels completed: {attempt.levels}."
    if lost:
        detail += f" Lost replies, which can't be checked: {len(lost)}."
    if skipped:
        detail += f" Taken as not applied: step {', '.join(map(str, skipped))}."
    return detail
