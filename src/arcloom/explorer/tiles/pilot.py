"""Chooses what to aim for on one level of tiles, and keeps the plan while it still leads there."""

from collections import Counter, deque
from collections.abc import Hashable, Iterator
from functools import partial

from arcloom.arena.types import RESET
from arcloom.explorer.limits import Limits
from arcloom.explorer.thresholds import (
    ATTEMPTS,
    EFFORT,
    EFFORT_BANK,
    EXPERIMENT_EFFORT,
    GOAL_EFFORT,
)
from arcloom.explorer.tiles import words
from arcloom.explorer.tiles.experiments import Detail
from arcloom.explorer.tiles.goals import Goal, Goals, estimator
from arcloom.explorer.tiles.level import Level
from arcloom.explorer.tiles.model import Forecast, Input
from arcloom.explorer.tiles.planner import Aim, Planner
from arcloom.explorer.tiles.state import State


class Pilot:
    def __init__(self, level: Level, goals: Goals) -> None:
        self.level = level
        self.plan: deque[Input] = deque()
        """RESET is its id."""
        self.aim: Aim | None = None
        self._goals = goals
        self._effort = EFFORT_BANK
        self._pursued: set[Goal] = set()
        self._met: set[Goal] = set()
        """Those that were met, and didn't win."""
        self._failed: dict[Hashable, tuple[int, int]] = {}
        """By aim: the version of the rules under which its search failed, and the next budget."""
        self._attempts: Counter[Hashable] = Counter()

    def note(self, before: State, key: Input) -> None:
        """Take in a step that the level has just followed."""
        level = self.level
        self._effort = min(EFFORT_BANK, self._effort + EFFORT)
        self._goals.note(level)
        self._met |= {g for g in self._pursued if g.is_met(level.model, before, key, level.state)}
        if not self.plan or self.plan.popleft() != key:
            self.plan.clear()

    def still_holds(self) -> bool:
        """Whether the rest of the plan reaches its aim, by what is known now."""
        ending = self._ending(self.level.state, list(self.plan))
        if not (ending and self.aim):
            return False
        return not ending[2].known or self.aim.reached(*ending)

    def replan(self, planner: Planner, limits: Limits) -> None:
        level, version = self.level, self.level.learner.version
        starts: list[tuple[State, int, list[Input]]] = [(level.state, limits.left, [])]
        if limits.can_reset:
            starts.append((level.start, limits.life, [RESET.id]))
        for aim in self._aims():
            failed_at, budget = self._failed.get(aim.name, (-1, 0))
            if aim.estimate and failed_at >= 0 and self._effort < 0:
                continue
            if failed_at != version:
                most = min(GOAL_EFFORT, self._effort // 4) if aim.estimate else 0
                budget = max(EXPERIMENT_EFFORT, most)
            elif not 0 < budget <= self._effort // 2:
                continue
            for state, left, first in starts:
                result = planner.search(state, left, aim, budget)
                self._effort -= result.work
                if ending := self._ending(state, list(result.plan)):
                    last, key, _ = ending
                    attempt = (
                        aim.name,
                        last.place,
                        last.look,
                        key,
                        level.experiments.census(last.tiles),
                    )
                    self._attempts[attempt] += 1
                    if self._attempts[attempt] <= ATTEMPTS:
                        self.plan, self.aim = deque([*first, *result.plan]), aim
                        return
            worth_more = aim.estimate and not result.complete
            self._failed[aim.name] = version, 3 * budget if worth_more else 0

    def _ending(self, state: State, plan: list[Input]) -> tuple[State, Input, Forecast] | None:
        """The plan's last step. None if it has none, or kills."""
        ending = None
        for key in plan:
            forecast = self.level.model.forecast(state, key) if key else None
            if forecast is None or forecast.dies:
                return None
            ending, state = (state, key, forecast), forecast.state
        return ending

    def _aims(self) -> Iterator[Aim]:
        """In the order in which they are tried."""
        yield from self._pursuits(self._goals.likely(self.level))
        yield self._experiment(Detail.KIND)
        yield from self._pursuits(self._goals.remote(self.level))
        yield from map(self._experiment, (Detail.THING, Detail.PLACE))

    def _pursuits(self, goals: list[Goal]) -> Iterator[Aim]:
        self._pursued.update(goals)
        model = self.level.model
        for goal in goals:
            if goal not in self._met:
                reached = partial(self._reaches, goal)
                yield Aim(goal, words.goal(model.kinds, goal), reached, estimator(model, goal))

    def _reaches(self, goal: Goal, state: State, key: Input, forecast: Forecast) -> bool:
        return goal.is_met(self.level.model, state, key, forecast.state)

    def _experiment(self, detail: Detail) -> Aim:
        is_new = partial(self.level.experiments.is_new, detail)
        return Aim(detail, detail.value, is_new, floods=detail is not Detail.PLACE)
