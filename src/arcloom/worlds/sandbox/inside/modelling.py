"""`world_model`: check the player's model, search it, and hold later moves up to it."""

from pathlib import Path
from typing import Any

from arcloom.worlds.sandbox.inside.acting import Actor
from arcloom.worlds.sandbox.inside.cells import explain
from arcloom.worlds.sandbox.inside.checker import Mismatch, Replay
from arcloom.worlds.sandbox.inside.clock import OutOfTime, seconds_left, time_limit
from arcloom.worlds.sandbox.inside.limits import MAX_ACTIONS, MAX_SOURCE
from arcloom.worlds.sandbox.inside.moments import Key, Moment
from arcloom.worlds.sandbox.inside.routes import (
    GOALS,
    NoRoute,
    find_route,
    route_found,
    with_claims,
)
from arcloom.worlds.sandbox.inside.rules import FILE, BadModel, Ending, Rules

# Of the call's time that is left. The rest is for playing the route.
SEARCH_SHARE = 0.8
ADVICE = "Make the state smaller, list fewer actions, or define distance(state)."


class Modelling:
    def __init__(self, moments: list[Moment], actor: Actor) -> None:
        self._moments = moments
        self._actor = actor
        self._file = Path.cwd() / FILE
        self.replay: Replay | None = None
        """Of the model in force: one that passed, and hasn't been wrong since."""
        self.proven: dict[str, Any] | None = None
        """A model for the journal, until the harness has been told."""

    def world_model(
        self, code: str | None = None, find: str | None = None, go: bool = False
    ) -> list[Key] | None:
        """Check `code`, or else the file. Then find a route to a "win" or an "unknown"."""
        if find not in (None, *GOALS):
            raise ValueError('find is "win" or "unknown"')
        self.replay = None
        if code is not None:
            self._file.write_text(code, "utf-8", "replace")
        elif not self._file.exists():
            raise BadModel(f"There is no {FILE} yet: give `code`.")
        source = self._file.read_text("utf-8-sig")
        if len(source) > MAX_SOURCE:
            raise BadModel(f"A world model holds at most {MAX_SOURCE:,} characters.")
        self.replay = self._check(Replay(Rules(source), self._moments))
        if self.replay and (find or go):
            return self._solve(self.replay, GOALS[find or "win"], go)
        return None

    def watch(self, seconds: float) -> str:
        """How the newest steps differed from the model in force, which is then set aside."""
        replay, failure = self.replay, ""
        if replay is None:
            return ""
        try:
            with time_limit(seconds):
                replay.catch_up()
        except (Exception, OutOfTime) as error:
            self.replay = None
            what = str(error) if isinstance(error, Mismatch) else explain(error).splitlines()[-1]
            failure = replay.lapse(what)
        if replay.foresaw_win:
            self.proven = replay.proof()
        return failure

    def _check(self, replay: Replay) -> Replay | None:
        try:
            replay.catch_up()
        except (Exception, OutOfTime) as error:
            why = f"{error}.\n{error.detail}" if isinstance(error, Mismatch) else explain(error)
            print(replay.failure(why))
            return None
        passes, verdict = replay.verdict()
        print(verdict)
        if not passes:
            return None
        self.proven = replay.proof() or self.proven
        return replay

    def _solve(self, replay: Replay, goal: Ending, go: bool) -> list[Key] | None:
        now = self._moments[-1]
        try:
            route = find_route(replay, now, goal, SEARCH_SHARE * seconds_left(), ADVICE)
        except NoRoute as none:
            print(none)
            return None
        print(route_found(route, now, goal))
        if go:
            steps = with_claims(replay, now, route[:MAX_ACTIONS])
            because = f"The world model's route to {goal.name}."
            self._actor.act(steps, because=because, allow_noops=True)
        return route
