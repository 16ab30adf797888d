"""Tries a text of rules on a stretch of a logged game. Unlike the tool, it goes on after a miss."""

import threading
import time
from collections import Counter
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from arcloom.arena.errors import UserError
from arcloom.arena.rules import RuleError
from arcloom.arena.rules.drawing import view_corner
from arcloom.arena.rules.model import HIDDEN, KIND, H, W, X, Y
from arcloom.arena.types import RESET
from arcloom.log.game_log import GameLog
from arcloom.vision.perceiver import Perceiver
from arcloom.workbench.library import Opened
from arcloom.workbench.recordings import steps_in
from arcloom.worlds.rule_model.keeper import moment_of
from arcloom.worlds.rule_model.model import DRAWINGS, Position, RuleModel
from arcloom.worlds.sandbox.inside.checker import Mismatch, Replay
from arcloom.worlds.sandbox.inside.moments import Moment
from arcloom.worlds.sandbox.inside.rules import Ending

# A longer level is tried so many steps at a time.
MAX_STEPS = 1_000
# Usual rules need a tenth of this for a full stretch. It is CPU time, so load doesn't cut it short.
MAX_SECONDS = 5.0

_working = threading.Lock()


@dataclass(frozen=True, slots=True)
class Verdict:
    """On one step. It is `read` where the rules predict nothing, and the board is read anew."""

    outcome: Literal["right", "wrong", "read"]
    reason: str
    fired: Counter[int]
    """How often each line ran."""
    line: int = 0
    """Of a rule that passed a limit."""
    drawn: NDArray[np.int8] | None = None
    actors: NDArray[np.int32] | None = None
    """A row for each one in sight: its kind's number, x, y, width and height."""


@dataclass(frozen=True, slots=True)
class Trial:
    """`verdicts` begin at step `first`, and stop short of `last` if the time ran out."""

    model: RuleModel
    level: int
    first: int
    last: int
    verdicts: tuple[Verdict, ...]
    foresees: bool
    """Whether they predict anything that happened, as the planner's rules must to be kept."""


class _Stretch:
    """Kept, so that typing doesn't perceive the steps again, and a live game only its new ones."""

    def __init__(self) -> None:
        self._perceiver = Perceiver()
        self.moments: list[Moment] = []

    def extend(self, log: GameLog, first: int, last: int) -> None:
        for step in steps_in(log, first + len(self.moments), last + 1):
            percept = self._perceiver.see(step)
            # Nothing can be predicted of a recorded step whose action was lost, as of a RESET.
            step = replace(step, action=step.action or RESET)
            self.moments.append(moment_of(replace(percept, step=step)))


def try_rules(game: Opened, text: str, step: int) -> Trial:
    """On the level in which `step` was played. RuleError if the text has a mistake."""
    level, first, last = _around(game.log, step)
    with _working:
        stretch = _stretch(game.key, first)
        stretch.extend(game.log, first, last)
        return _trial(stretch, text, level, first, last)


def _around(log: GameLog, step: int) -> tuple[int, int, int]:
    """The level, the step that showed it first, and the last that was played in it."""
    if step > log.last():
        raise UserError(f"There is no step {step}.")
    query = "SELECT step FROM steps WHERE levels_completed != level AND step > 0"
    changes = [index for (index,) in log.connection.execute(query)]
    first = max((index for index in changes if index < step), default=0)
    first += max(step - 1 - first, 0) // MAX_STEPS * MAX_STEPS
    last = min(log.last(), first + MAX_STEPS, *(index for index in changes if index >= step))
    return log.records(first, first + 1)[0].levels_completed + 1, first, last


@lru_cache(maxsize=4)
def _stretch(log: object, first: int) -> _Stretch:
    return _Stretch()


@lru_cache(maxsize=4)
def _trial(stretch: _Stretch, text: str, level: int, first: int, last: int) -> Trial:
    model, moments = RuleModel(text), stretch.moments[: last - first + 1]
    replay, deadline = Replay(model, moments, DRAWINGS), time.thread_time() + MAX_SECONDS
    verdicts: list[Verdict] = []
    while len(verdicts) < len(moments) and time.thread_time() < deadline:
        verdicts.append(_judge(model, replay, moments[len(verdicts)]))
    return Trial(model, level, first, last, tuple(verdicts), replay.foresees)


def _judge(model: RuleModel, replay: Replay, moment: Moment) -> Verdict:
    model.fired, predicted = [], replay.predicted
    try:
        replay.advance()
        state, fault = replay.state, None
    except (Mismatch, RuleError) as error:
        state, fault = error.state if isinstance(error, Mismatch) else None, error
        _read_anew(model, replay, state)
    fired = Counter(model.fired)
    if replay.predicted > predicted:
        if moment.won or moment.died:
            return Verdict("right", "the level won" if moment.won else "a game over", fired)
        verdict = Verdict("right", "", fired)
    elif fault:
        verdict = Verdict("wrong", str(fault), fired, getattr(fault, "line", 0))
    else:
        verdict = Verdict("read", "", fired)
    return _with_picture(verdict, replay, state, moment)


def _read_anew(model: RuleModel, replay: Replay, believed: Position | None) -> None:
    """So that one mistake doesn't make every later step wrong."""
    replay.state = Ending.UNKNOWN
    try:
        replay.advance()
    except (Mismatch, RuleError):
        replay.state = Ending.UNKNOWN
        replay.followed += 1
    if believed and isinstance(replay.state, Position):
        replay.state = model.with_unseen(replay.state, believed)


def _with_picture(verdict: Verdict, replay: Replay, state: Any, moment: Moment) -> Verdict:
    if not isinstance(state, Position):
        return verdict
    left, top = view_corner(state.level, state.state)
    shown = (actor for actor in state.state.actors if not actor[HIDDEN])
    actors = np.array([(a[KIND], a[X] - left, a[Y] - top, a[W], a[H]) for a in shown], np.int32)
    drawn = replay.render(state, moment.level).astype(np.int8)
    return replace(verdict, drawn=drawn, actors=actors)
