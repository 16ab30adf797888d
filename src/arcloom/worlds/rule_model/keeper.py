"""One game's rules: it checks them, searches them, and holds later moves up to them."""

import time
import zlib
from collections.abc import Callable
from typing import Any

from arcloom.arena.rules import RuleError
from arcloom.arena.rules.model import MAX_LINE
from arcloom.runtime.batches import play_batch, report
from arcloom.runtime.context import Context
from arcloom.runtime.gate import MAX_BATCH, Move, Remark
from arcloom.runtime.signals import Refusal
from arcloom.vision.percept import Percept
from arcloom.worlds.rule_model.events import RulesGiven
from arcloom.worlds.rule_model.model import DRAWINGS, GUIDE, Position, RuleModel
from arcloom.worlds.sandbox.inside.acting import action_of
from arcloom.worlds.sandbox.inside.checker import Mismatch, Replay
from arcloom.worlds.sandbox.inside.moments import Key, Moment
from arcloom.worlds.sandbox.inside.routes import (
    GOALS,
    NoRoute,
    find_route,
    route_found,
    with_claims,
)
from arcloom.worlds.sandbox.inside.rules import Ending
from arcloom.worlds.sandbox.kept import keep_model
from arcloom.worlds.sandbox.kernel import WATCH_SECONDS, Kernel
from arcloom.worlds.sandbox.messages import Proven

# A search runs in the harness, beside the other games of a swarm.
MAX_SEARCH_BYTES = 200 * 2**20
# What a search holds for a state, for each actor in it, and for each number of an actor.
STATE_BYTES, ACTOR_BYTES, NUMBER_BYTES = 600, 112, 16
MIND_SECONDS = 0.25
MAX_LINES_LISTED = 20
ADVICE = f"Make scenery `fixed`, have fewer actors hear clicks, or keep a counter `{GUIDE}`."


class Keeper:
    """`context.part(Keeper)`."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._moments: list[Moment] = []
        self._in_force: tuple[RuleModel, Replay] | None = None
        self._minded = 0.0
        context.gate.watchers.append(self._watch)

    @property
    def passes(self) -> bool:
        """Whether rules have passed, and haven't been wrong since."""
        return self._in_force is not None

    def set_aside(self) -> None:
        self._in_force = None

    def model(self, given: RulesGiven, find: str | None, go: bool) -> str:
        self.set_aside()
        deadline = time.monotonic() + self._context.options.python_timeout
        try:
            model = RuleModel(given.source, given.from_level)
        except RuleError as error:
            return f"FAILS: {error}.{_quoted(given.source, error.line)}"
        replay = Replay(model, self._moments, DRAWINGS)
        passes, said = self._check(model, replay, deadline)
        if passes:
            self._in_force = model, replay
            self._keep(model, replay)
            if find or go:
                said += "\n" + self._solve(model, replay, GOALS[find or "win"], go, deadline)
        return said

    def _check(self, model: RuleModel, replay: Replay, deadline: float) -> tuple[bool, str]:
        try:
            self._follow(model, replay, deadline, self._mind_run)
        except Mismatch as error:
            said = [replay.failure(f"{error}.\n{error.detail}")]
            if not self._moments[replay.followed].restarted or model.fired:
                said.append(f"Lines that fired: {_listed(set(model.fired))}.")
        except RuleError as error:
            said = [replay.failure(f"{error}.{_quoted(model.source, error.line)}")]
        else:
            passes, verdict = replay.verdict()
            untested = model.lines - model.tested
            said = [verdict, f"Actors found: {model.census()}."]
            if untested and replay.predicted:
                said.append(f"Lines that no step has tested: {_listed(untested)}.")
            return passes, "\n".join(said)
        if model.first:
            said.append(f"Actors found: {model.census()}.")
        if self._moments[replay.followed].level < self._moments[-1].level:
            said.append("`from_level` leaves earlier levels out.")
        return False, "\n".join(said)

    def _follow(
        self, model: RuleModel, replay: Replay, deadline: float, meanwhile: Callable[[], None]
    ) -> None:
        self._moments += map(moment_of, self._context.history.since(len(self._moments)))
        while replay.followed < len(self._moments):
            meanwhile()
            model.fired = []
            replay.advance()
            model.tested.update(model.fired)
            if time.monotonic() > deadline and replay.followed < len(self._moments):
                raise RuleError("the time for the check ran out here")

    def _solve(
        self, model: RuleModel, replay: Replay, goal: Ending, go: bool, deadline: float
    ) -> str:
        now, seconds = self._moments[-1], deadline - time.monotonic()
        model.doubted = model.lines - model.tested if goal is Ending.UNKNOWN else set()
        try:
            route = find_route(replay, now, goal, seconds, ADVICE, self._weigher())
        except NoRoute as none:
            return str(none)
        except RuleError as error:
            return f"The search stopped: {error}.{_quoted(model.source, error.line)}"
        finally:
            model.doubted = set()
        said = route_found(route, now, goal)
        return f"{said}\n{self._play(replay, route, goal)}" if go else said

    def _play(self, replay: Replay, route: list[Key], goal: Ending) -> str:
        because = f"The world model's route to {goal.name}."
        try:
            steps = with_claims(replay, self._moments[-1], route[:MAX_BATCH])
            moves = [Move(action_of(key), expect, because) for key, expect in steps]
            return report(play_batch(self._context, moves, allow_noops=True))
        except (Refusal, RuleError) as error:
            return str(error)

    def _weigher(self) -> Callable[[Any], None]:
        reached: set[Position] = set()
        size = 0

        def weigh(position: Any) -> None:
            nonlocal size
            self._mind_run()
            if isinstance(position, Position) and position not in reached:
                reached.add(position)
                actor = ACTOR_BYTES + NUMBER_BYTES * len(position.game.book.properties)
                size += STATE_BYTES + actor * len(position.state.actors)
                if size > MAX_SEARCH_BYTES:
                    raise MemoryError

        return weigh

    def _mind_run(self) -> None:
        if time.monotonic() > self._minded + MIND_SECONDS:
            self._context.gate.mind_run()
            self._minded = time.monotonic()

    def _watch(self, percept: Percept) -> Remark | None:
        if self._in_force is None:
            return None
        (model, replay), lapse = self._in_force, ""
        try:
            self._follow(model, replay, time.monotonic() + WATCH_SECONDS, lambda: None)
        except (Mismatch, RuleError) as error:
            self.set_aside()
            lapse = replay.lapse(str(error))
        if replay.foresaw_win:
            self._keep(model, replay)
        # The batch stops at a win or a death in any case, and the player would hear of no miss.
        return Remark(lapse, miss=not (percept.level_won or percept.died)) if lapse else None

    def _keep(self, model: RuleModel, replay: Replay) -> None:
        if proof := replay.proof():
            author = self._context.part(Kernel).role
            keep_model(self._context, Proven(**proof), author, model.from_level)


def moment_of(percept: Percept) -> Moment:
    return Moment(percept, zlib.compress(percept.step.observation.frames.tobytes(), 1))


def _quoted(source: str, line: int) -> str:
    lines = source.splitlines()
    return f"\n    {lines[line - 1].strip()[:MAX_LINE]}" if 0 < line <= len(lines) else ""


def _listed(lines: set[int]) -> str:
    more = ", ..." if len(lines) > MAX_LINES_LISTED else ""
    return ", ".join(map(str, sorted(lines)[:MAX_LINES_LISTED])) + more or "none"
