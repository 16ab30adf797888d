"""What a run achieved and cost, worked out from its logs."""

from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import fmean

from pydantic import BaseModel

from arcloom.arena.errors import UserError
from arcloom.arena.score import game_score
from arcloom.log.events import GraphVersion, ModelCall, Queued, Started
from arcloom.log.game_log import GameLog
from arcloom.run.inputs import FilesChanged, shown
from arcloom.run.runs import Play, Run
from arcloom.training.credit import SEAT, Credit, caveats, shares

# Of a run's games that have caveats, this many are spelt out. Each game's result has its own.
GAMES_SPELT_OUT = 5


class Usage(BaseModel):
    """`cost` is in dollars, and None when no call had a known price."""

    model_calls: int = 0
    input_tokens: int = 0
    cached_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = None

    def count(self, call: ModelCall) -> None:
        self.model_calls += 1
        self.input_tokens += call.input_tokens
        self.cached_tokens += call.cached_tokens
        self.output_tokens += call.output_tokens
        if call.cost is not None:
            self.cost = (self.cost or 0.0) + call.cost


class ForkPoint(BaseModel):
    """`lacks` is what the source hadn't kept of that moment."""

    run: str
    play: str
    step: int
    lacks: list[str]


class GameResult(Usage):
    """`status` is how the game ended; or, while its run is live, `waiting` or `playing`."""

    game_id: str
    seed: int
    status: str
    reason: str
    levels_completed: int
    win_levels: int
    actions: int
    level_actions: list[int]
    baselines: list[int] | None
    score: float | None
    roles: dict[str, Usage]
    actions_by: dict[str, int] = {}
    levels_by: dict[str, int] = {}
    """A level goes to whoever played the action that won it."""
    unscored: str = ""
    """Why there is no score."""
    forked_from: ForkPoint | None = None
    first_level: int = 1
    """The score is of the levels from this one. `levels_completed` counts those before it too."""
    marks: list[str] = []
    """What to show beside the score wherever it is listed: a fallback, a fork, a late start."""
    damaged: bool = False
    """Its log can't be read, so its counts are unknown. `reason` names the file."""
    caveats: list[str] = []
    """Forks, rollbacks, fallbacks, failed tools, live hints and edits, and the seat."""

    @property
    def levels_won(self) -> int:
        return max(0, self.levels_completed - self.first_level + 1)

    @property
    def levels_to_win(self) -> int:
        return max(0, self.win_levels - self.first_level + 1)


class RunResult(BaseModel):
    """`score` is the mean of the games that have one, of which there are `scored`."""

    run: str
    score: float | None
    games: list[GameResult]
    scored: int = 0
    marks: list[str] = []
    """What to show beside the score wherever it is listed."""
    caveats: list[str] = []
    """What to read the score with."""

    @classmethod
    def of(cls, run: str, games: list[GameResult]) -> "RunResult":
        scores = [game.score for game in games if game.score is not None]
        partly = [f"{len(scores)} of {len(games)} scored"] * (0 < len(scores) < len(games))
        return cls(
            run=run,
            score=fmean(scores) if scores else None,
            games=games,
            scored=len(scores),
            marks=[*partly, *dict.fromkeys(mark for game in games for mark in game.marks)],
            caveats=list(_run_caveats(games)),
        )

    @property
    def failed(self) -> bool:
        return any(game.status == "failed" for game in self.games)


class Tally:
    """Follows one play. Each `result` reads only the steps and model calls since the last."""

    def __init__(self, play: Play) -> None:
        self._play = play
        self._read = 0
        self._total = Usage()
        self._roles: dict[str, Usage] = {}
        self._credit = Credit()

    def result(self, log: GameLog, *, live: bool) -> GameResult:
        play, credit = self._play, self._credit
        calls = log.events(ModelCall, after=self._read)
        credit.read(log, calls)
        for logged in calls:
            self._read = logged.number
            if logged.event.model != SEAT:
                self._total.count(logged.event)
                self._roles.setdefault(logged.event.role, Usage()).count(logged.event)
        newest = log.records(max(log.last(), 0))
        levels, to_win = (newest[-1].levels_completed, newest[-1].win_levels) if newest else (0, 0)
        spent, baselines = log.level_actions(), play.game.baselines
        status, reason = _status(log, live=live)
        score = game_score(baselines, spent, levels, to_win, play.level)
        why = "baselines that don't match the levels" if baselines else "no usable baselines"
        return GameResult(
            **self._total.model_dump(),
            game_id=play.game.game_id,
            seed=play.seed,
            status=status,
            reason=reason,
            levels_completed=levels,
            win_levels=to_win,
            actions=sum(spent),
            level_actions=spent,
            baselines=list(baselines) if baselines else None,
            score=score,
            roles={role: usage.model_copy() for role, usage in self._roles.items()},
            actions_by=dict(credit.actions_by),
            levels_by=credit.levels_by(levels),
            unscored=why if score is None else "",
            forked_from=ForkPoint(**play.origin.model_dump()) if play.origin else None,
            first_level=play.level,
            marks=list(play_marks(play, log)),
            caveats=[*_own_caveats(play, log), *caveats(log, credit.actions_by, play.origin)],
        )


def score_text(score: float | None, marks: Sequence[str] = ()) -> str:
    return ("-" if score is None else f"{score:.2f}") + (f" ({', '.join(marks)})" if marks else "")


def result_of(run: Run) -> RunResult:
    """A log that can't be read spoils only its own game's result."""
    live = run.is_live()
    return RunResult.of(run.name, [play_result(run, play, live=live) for play in run.record.plays])


def play_result(run: Run, play: Play, *, live: bool) -> GameResult:
    try:
        with run.reading(play) as log:
            return Tally(play).result(log, live=live)
    except UserError as error:
        return damaged_result(play, error)


def damaged_result(play: Play, error: UserError) -> GameResult:
    return GameResult(
        game_id=play.game.game_id,
        seed=play.seed,
        status="failed",
        reason=str(error),
        levels_completed=0,
        win_levels=0,
        actions=0,
        level_actions=[],
        baselines=None,
        score=None,
        roles={},
        unscored="a log that can't be read",
        damaged=True,
    )


def play_marks(play: Play, log: GameLog) -> Iterator[str]:
    query = "SELECT 1 FROM events WHERE kind = ? AND json_extract(data, '$.by') = 'fallback'"
    if log.connection.execute(query, (GraphVersion.__name__,)).fetchone():
        yield "fallback"
    if play.origin:
        yield "forked"
    if play.level > 1:
        yield f"from level {play.level}"


def _own_caveats(play: Play, log: GameLog) -> Iterator[str]:
    if play.level > 1:
        yield f"Started at level {play.level}: the score covers only the levels from there on."
    if changed := {name for logged in log.events(FilesChanged) for name in logged.event.files}:
        yield f"Resumed after a change to {', '.join(sorted(map(shown, changed)))}."


def _run_caveats(games: list[GameResult]) -> Iterator[str]:
    if unscored := Counter(game.unscored for game in games if game.score is None):
        causes = ", ".join(
            f"{n} {'has' if n == 1 else 'have'} {why}" for why, n in unscored.items()
        )
        yield f"{len(games) - unscored.total()} of {len(games)} scored: {causes}."
    actions = sum((Counter(game.actions_by) for game in games), Counter[str]())
    if len(actions) > 1 or (actions and any(game.caveats for game in games)):
        levels = sum((Counter(game.levels_by) for game in games), Counter[str]())
        yield f"Actions played by: {shares(actions)}. Levels won by: {shares(levels)}."
    alike: dict[tuple[str, ...], list[GameResult]] = {}
    for game in games:
        if game.caveats:
            alike.setdefault(tuple(game.caveats), []).append(game)
    groups = list(alike.values())
    for first, *others in groups[:GAMES_SPELT_OUT]:
        who = f"{first.game_id}, seed {first.seed}{f', and {len(others)} more' if others else ''}: "
        yield from (f"{who if len(games) > 1 else ''}{caveat}" for caveat in first.caveats)
    if rest := sum(map(len, groups[GAMES_SPELT_OUT:])):
        yield f"{rest} more plays have caveats, which `runs show --json` lists."


def _status(log: GameLog, *, live: bool) -> tuple[str, str]:
    if live and log.is_due():
        return ("playing" if log.newest(Started) > log.newest(Queued) else "waiting"), ""
    if ended := log.ending():
        return ended.status, ended.reason
    return "stopped", "The run was interrupted."
