"""Finds the step to fork at, and checks that a game on disk can be brought there."""

from functools import partial

from arcloom.arena.errors import UserError
from arcloom.arena.local import LocalArena
from arcloom.arena.types import GameInfo, GameState
from arcloom.log.game_log import GameLog
from arcloom.records.reenact import Expected, reenact
from arcloom.run.runs import Play


def chosen_step(log: GameLog, step: int | None, level: int | None) -> int:
    """A level, counted from 1, stands for the step that showed it first."""
    if (step is None) == (level is None):
        raise UserError("Say where to fork, with either --step N or --level L.")
    last = log.last()
    if last < 0:
        raise UserError("That game never opened, so there is nothing to fork.")
    if step is None:
        step = _level_start(log, level or 0)
    if not isinstance(step, int) or not 0 <= step <= last:
        raise UserError(f"There is no step {step!r}: the steps are 0 to {last}.")
    (record,) = log.records(step, step + 1)
    if record.state is GameState.WIN:
        raise UserError(f"The game was won at step {step}. Fork at an earlier one.")
    if not record.known:
        raise UserError(f"The reply to step {step} was lost. Fork just before or after it.")
    return step


def unapplied_steps(
    log: GameLog, play: Play, arena: LocalArena, game: GameInfo, step: int
) -> tuple[int, ...]:
    """Those up to `step` that the server never got. Later frames help to tell.

    With no lost reply on the same version nothing is replayed here, since the branch will do it.
    """
    if game.game_id == play.game.game_id and all(r.known for r in log.records(0, step)):
        return ()
    stop = log.last() + 1
    start = partial(play.local_session, arena, game)
    verdict, skipped = reenact(start, lambda: map(Expected.of, log.steps(0, stop)))
    if verdict.differs_at is not None and verdict.differs_at <= step:
        raise UserError(
            f"{game.game_id} on disk differs from the run at step {verdict.differs_at}, "
            f"{verdict.detail}"
        )
    return tuple(index for index in skipped if index < step)


def _level_start(log: GameLog, level: int) -> int:
    records = log.records()
    starts = {records[0].levels_completed + 1: 0}
    for record in records:
        if record.levels_completed > record.level and record.state is not GameState.WIN:
            starts.setdefault(record.levels_completed + 1, record.index)
    if level not in starts:
        reached = f"{min(starts)} to {max(starts)}"
        raise UserError(f"There is no level {level!r}: that play reached {reached}.")
    return starts[level]
