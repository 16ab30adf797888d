"""Plays recorded actions on a fresh game, and finds the first step that turns out otherwise."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from arcloom.arena.errors import ArenaError, GameEnded
from arcloom.arena.interface import Session
from arcloom.arena.types import RESET, Action, GameState, Observation, Step
from arcloom.log.events import Verified
from arcloom.run.lost_replies import find_reading

# Readings double with each lost reply, and each takes a replay from the start. This many cover
# every reading of the six lost replies nearest to a difference.
MAX_FRUITLESS_READINGS = 64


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
    def of(cls, step: Step, action: Action) -> Self:
        seen = step.observation
        return cls(step.index, action, step.known, seen.frames, seen.state, seen.levels_completed)


@dataclass(frozen=True, slots=True)
class _Attempt:
    """How far one reading of the lost replies got."""

    reached: int
    levels: int
    difference: str = ""


def replay(new_game: Callable[[], Session], record: Callable[[], Iterable[Expected]]) -> Verified:
    """Both are called once for each reading. An engine can't be copied safely, only run again."""
    return reenact(new_game, record)[0]


def reenact(
    new_game: Callable[[], Session], record: Callable[[], Iterable[Expected]]
) -> tuple[Verified, list[int]]:
    """The verdict, and the steps without a reply that it takes as not applied."""
    lost = [step.index for step in record() if not step.known]
    attempts: dict[frozenset[int], _Attempt] = {}

    def attempt(skipped: frozenset[int]) -> int | None:
        attempts[skipped] = made = _attempt(new_game(), record(), skipped)
        return made.reached if made.difference else None

    reading = find_reading(attempt, lost, MAX_FRUITLESS_READINGS)
    best, skipped = attempts[reading.skipped], sorted(reading.skipped)
    detail = best.difference or _agreement(best, lost, skipped)
    if best.difference and not reading.exhausted:
        passed = sum(index <= best.reached for index in lost)
        detail += f" Not every reading of the {passed} lost replies before it was tried."
    return Verified(steps=best.reached, differs_at=reading.differs_at, detail=detail), skipped


def _attempt(game: Session, record: Iterable[Expected], skipped: frozenset[int]) -> _Attempt:
    seen = game.send(RESET)
    reached, just_won = 0, False
    for step in record:
        reached, before = step.index, seen
        if step.index in skipped:
            continue
        try:
            if not _is_idle_reset(step, seen, just_won):
                seen = game.send(step.action)
                just_won = seen.levels_completed > before.levels_completed
            difference = _difference(step, seen) if step.known else ""
        except GameEnded:
            difference = "the game had ended before it" if step.known else ""
        except ArenaError as error:
            difference = f"the game failed: {error}"
        if difference:
            return _Attempt(reached, seen.levels_completed, f"{step.action}: {difference}.")
    return _Attempt(reached, seen.levels_completed)


def _is_idle_reset(step: Expected, seen: Observation, just_won: bool) -> bool:
    """The opening RESET is played already. In competition mode, one after a level-up is ignored."""
    if step.action != RESET:
        return False
    return step.index == 0 or (just_won and step.levels == seen.levels_completed)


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
