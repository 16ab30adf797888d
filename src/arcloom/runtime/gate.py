"""The one gate that every action passes, whoever chose it."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from arcloom.arena.errors import ArenaError, GameEnded, OutcomeUnknown
from arcloom.arena.interface import Session
from arcloom.arena.types import CLICK, RESET, Action, GameState, Step
from arcloom.log.branching.snapshots import Snapshots
from arcloom.log.events import Notice
from arcloom.log.facts import TICKET
from arcloom.log.game_log import GameLog
from arcloom.runtime.budget import Budget
from arcloom.runtime.claims import Claim, grade, parse_claims
from arcloom.runtime.controls import Controls
from arcloom.runtime.history import History
from arcloom.runtime.legality import flaw, objection
from arcloom.runtime.options import Options
from arcloom.runtime.signals import Closed, Halt, Refusal
from arcloom.vision.perceiver import Perceiver, PerceiverFactory
from arcloom.vision.percept import Percept

MAX_BATCH = 200
# A card closes after 15 idle minutes.
CARD_IDLE_SECONDS = 12 * 60
OPENING_TRIES = 3
# Every step of a batch stores its reason.
MAX_REASON = 2_000


@dataclass(frozen=True, slots=True)
class Move:
    """An action, the claims made about it (see `claims.py`), and the reason for the log."""

    action: Action
    expect: str = ""
    why: str = ""


@dataclass(frozen=True, slots=True)
class Remark:
    """A watcher's word on a step, shown under its line. With `miss`, it also stops the batch."""

    text: str
    miss: bool = False


@dataclass(frozen=True, slots=True)
class Played:
    move: Move
    percept: Percept
    miss: str = ""
    remark: str = ""


@dataclass(frozen=True, slots=True)
class Outcome:
    """`stopped` says what would have ended the batch there, even if nothing was left of it."""

    played: tuple[Played, ...]
    unplayed: tuple[Move, ...] = ()
    stopped: str = ""


type Watcher = Callable[[Percept], Remark | None]


class Gate:
    def __init__(
        self,
        session: Session,
        log: GameLog,
        options: Options,
        budget: Budget,
        perceiver: PerceiverFactory = Perceiver,
    ) -> None:
        """Take up the game where the log leaves it. `session` must be at that point too."""
        self._session = session
        self._log = log
        self._options = options
        self._budget = budget
        self._closed = ""
        self._interrupted = False
        self._warned_at = 0.0
        self._perceiver = perceiver
        self._proposer = ""
        self._playing = threading.RLock()  # A user's ToolNode runs its calls in several threads.
        self.last_level: int | None = None
        """Play ends once this level is won, as an episode's does."""
        self.controls = Controls(log)
        self.snapshots = Snapshots(log)
        self.vetoes: list[Callable[[Sequence[Move]], None]] = []
        """Shown each batch before any of it is played, whoever chose it. One may raise Refusal."""
        self.watchers: list[Watcher] = []
        """Called after each step that the explorer didn't choose."""
        self.witnesses: list[Callable[[Percept, Percept], None]] = []
        """Shown the percepts before and after each step, whoever chose it."""
        self.history = History(log, perceiver)
        if not self.history:
            self._open()
        elif action := log.pending():
            self._settle(action)

    def play(
        self,
        moves: Sequence[Move],
        by: str,
        *,
        allow_noops: bool = False,
        stop_at_news: bool = False,
    ) -> Outcome:
        """Play `moves` in order until one surprises. A Refusal means that none was played."""
        by = self.controls.actor(self._proposer if self._proposer and by == "planner" else by)
        with self._playing:
            claims = self._admit(moves, by)
            for veto in self.vetoes:
                veto(moves)
            if by != "explorer":
                self.snapshots.take()
            return self._play_batch(moves, claims, by, allow_noops, stop_at_news)

    def objection(self, action: Action) -> str:
        """Why `action` would be refused now; empty if it wouldn't."""
        last = self.history.latest.step
        untouched = last.action == RESET or last.index == self.history.level_start
        return objection(action, last, level_untouched=untouched)

    @property
    def is_over(self) -> bool:
        """Whether the game or its `last_level` is won, or it has no actions left."""
        return self._ending() is not None

    def check_over(self) -> None:
        """Halt if the game is won or has no actions left, or the run is over."""
        if self.history.fault:
            raise self.history.fault
        if ending := self._ending():
            raise ending
        self._budget.check()

    def _ending(self) -> Halt | None:
        last = self.history.latest.step
        if last.observation.state is GameState.WIN:
            return Halt("won")
        if self.last_level and last.observation.levels_completed >= self.last_level:
            return Halt("done", "The episode's levels are won.")
        return Halt("out_of_actions") if last.index >= self._options.max_actions else None

    @contextmanager
    def closed(self, reason: str) -> Iterator[None]:
        """Refuse every action, with `reason`, for as long as this lasts."""
        before, self._closed = self._closed, reason
        try:
            yield
        finally:
            self._closed = before

    @contextmanager
    def credited_to(self, proposer: str) -> Iterator[None]:
        """The planner's tools play for another, whose name the log then gives."""
        self._proposer = proposer
        try:
            yield
        finally:
            self._proposer = ""

    def idle(self) -> None:
        """Call this often while waiting on anything: it minds stop, pause and the scorecard."""
        self.mind_run()
        self.controls.hold(self.mind_run)

    def mind_run(self) -> None:
        """Halt if the run is over, and see to a scorecard that is about to expire."""
        self.controls.read()
        self._budget.check()
        since = self._budget.last_command
        if self._session.ticket is None or time.time() - since < CARD_IDLE_SECONDS:
            return
        if self._options.competition or self._options.keep_card:
            self.check_over()
            self._budget.last_command = time.time()
            offered = (Action(CLICK, 0, 0), *map(Action, range(1, CLICK)), RESET)
            action = next(action for action in offered if not self.objection(action))
            self._send(Move(action, why="Keep the scorecard open."))
            self._interrupted = True
            text = f"{action} was played to keep the scorecard open, and counts as an action."
            self._log.add(Notice(text=text))
        elif self._warned_at != since:
            self._warned_at = since
            text = "The scorecard closes after 15 idle minutes: act soon, or use --keep-card."
            self._log.add(Notice(text=text))

    def _admit(self, moves: Sequence[Move], by: str) -> list[tuple[Claim, ...]]:
        if self._closed:
            raise Closed(self._closed)
        if not 1 <= len(moves) <= MAX_BATCH:
            raise Refusal(f"A batch holds 1 to {MAX_BATCH} steps, not {len(moves)}.")
        available = self.history.latest.step.observation.available
        must_predict = self._options.require_predictions and by != "explorer"
        claims = []
        for number, move in enumerate(moves):
            try:
                problem = flaw(move.action, available) if number else self.objection(move.action)
                if number and move.action == moves[number - 1].action == RESET:
                    problem = "A second RESET in a row would wipe all progress."
                if problem:
                    raise Refusal(problem)
                claims.append(parse_claims(move.expect))
                if must_predict and not claims[-1] and move.action != RESET:
                    raise Refusal("This run requires an `expect` on every step.")
            except Refusal as refusal:
                raise Refusal(f"Nothing was played. Step {number + 1}: {refusal}") from None
        return claims

    def _play_batch(
        self,
        moves: Sequence[Move],
        claims: Sequence[Sequence[Claim]],
        by: str,
        allow_noops: bool,
        stop_at_news: bool,
    ) -> Outcome:
        played: list[Played] = []
        stopped = ""
        for move, expected in zip(moves, claims, strict=True):
            if stopped := self._wait_for_turn(move.action, first=not played):
                break
            try:
                played.append(self._play(move, expected, by))
            except GameEnded:
                self._send(Move(RESET, why="The action whose reply was lost ended the game."))
                stopped = "The game had ended during the lost reply, so the level was restarted."
                break
            if stopped := _surprise(played[-1], allow_noop=allow_noops or bool(expected)):
                break
            if stop_at_news and (news := played[-1].percept.news):
                stopped = f"Something new: {news}."
                break
        return Outcome(tuple(played), tuple(moves[len(played) :]), stopped)

    def _wait_for_turn(self, action: Action, *, first: bool) -> str:
        """Hold for a pause, then say why the batch must stop before `action`, if it must."""
        try:
            self.check_over()
        except Halt as halt:
            if first:
                raise
            return f"The game has ended: {halt.status}."
        self.controls.hold(self.mind_run, self._options.pace)
        if self._interrupted:
            self._interrupted = False
            return "An action was spent to keep the scorecard open. See what it did first."
        return self.objection(action)

    def _play(self, move: Move, claims: Sequence[Claim], by: str) -> Played:
        before = self.history.latest
        percept = self._send(move, by)
        if not percept.step.known:
            return Played(move, percept)
        for witness in self.witnesses:
            witness(before, percept)
        watchers = () if by == "explorer" else self.watchers
        remarks = [remark for watch in watchers if (remark := watch(percept))]
        misses = [*grade(claims, before, percept), *(r.text for r in remarks if r.miss)]
        notes = [r.text for r in remarks if not r.miss]
        played = Played(move, percept, "; ".join(misses), "\n".join(notes))
        if misses or notes:
            self._log.annotate(percept.step.index, played.miss, played.remark)
        return played

    def _send(self, move: Move, by: str = "gate") -> Percept:
        last = self.history.latest.step
        index = last.index + 1
        level = last.observation.levels_completed
        why = move.why[:MAX_REASON].encode(errors="replace").decode()
        self._log.intend(index, level, move.action, by, why, move.expect)
        try:
            step = Step(index, move.action, self._session.send(move.action, why))
        except OutcomeUnknown:
            step = _unknown_after(last, move.action)
        except ArenaError:
            self._log.withdraw(index)
            raise
        if _shows_unseen_win(last, step):
            self._log_unseen_win(last)
            raise Halt("won")
        return self._conclude(step)

    def _log_unseen_win(self, last: Step) -> None:
        """The RESET that showed it began another play, so that is left out of this one's log."""
        seen = last.observation
        won = replace(seen, state=GameState.WIN, levels_completed=seen.win_levels)
        with self._log.transaction():
            self._log.withdraw(last.index + 1)
            self._log.conclude(replace(last, observation=won))
        self.history = History(self._log, self._perceiver)

    def _conclude(self, step: Step) -> Percept:
        # The ticket goes first: cookies newer than the log do no harm, and older ones may.
        if ticket := self._session.ticket:
            self._log.set_fact(TICKET, ticket)
            self._budget.last_command = time.time()
        self._log.conclude(step)
        return self.history.add(step)

    def _open(self) -> None:
        """The opening RESET is free and starts a new game, so it alone may be sent again."""
        self._log.withdraw(0)
        self._log.intend(0, 0, RESET, "gate", "Open the game.", "")
        for _ in range(OPENING_TRIES):
            try:
                self._conclude(Step(0, RESET, self._session.send(RESET)))
                return
            except OutcomeUnknown as error:
                cause = error
        raise ArenaError(f"The game would not open: {cause}")

    def _settle(self, action: Action) -> None:
        """A crash left `action` without an outcome. A replayed game hasn't had it; a server may."""
        if self._session.ticket is None:
            self._log.withdraw(len(self.history))
        else:
            self._conclude(_unknown_after(self.history.latest.step, action))


def _unknown_after(last: Step, action: Action) -> Step:
    """The last board stands in. A lost RESET is taken as played, until the server says no."""
    seen = last.observation
    repeated = replace(seen, frames=seen.frames[-1:], state=GameState.NOT_FINISHED)
    return Step(last.index + 1, action, repeated, known=False)


def _shows_unseen_win(last: Step, step: Step) -> bool:
    """A server refuses actions after a win as after a death. Only a RESET tells which it was."""
    before, after = last.observation, step.observation
    on_last_level = before.levels_completed == before.win_levels - 1
    began_anew = step.action == RESET and after.levels_completed < before.levels_completed
    return not last.known and on_last_level and began_anew


def _surprise(played: Played, *, allow_noop: bool) -> str:
    percept = played.percept
    if not percept.step.known:
        return "The reply was lost, so that action may or may not have been applied."
    if percept.level_won:
        return "The level is won."
    if percept.died:
        return "The game is over."
    if played.miss:
        return f"A prediction missed: {played.miss}."
    if percept.noop and not allow_noop and played.move.action != RESET:
        return "That action changed nothing."
    return ""
