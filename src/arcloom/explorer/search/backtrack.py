"""The ways back, by RESET and undo, and the timer that forces one."""

from arcloom.arena.types import RESET, UNDO
from arcloom.explorer.node import Node
from arcloom.explorer.scene import Scene
from arcloom.explorer.search.best import Allowed, Route
from arcloom.explorer.search.clicks import action_of
from arcloom.explorer.search.graph import BoardGraph
from arcloom.explorer.thresholds import CLOCKED_DEATHS, MAX_UNDO_MISSES, MAX_UNDOS
from arcloom.vision.percept import Percept

UNLIMITED = 1_000_000


class Timer:
    """For one level. A bar limits plans only once it has been seen to end an attempt."""

    def __init__(self) -> None:
        self.spent = 0
        """Actions since the level began or was reset."""
        self.life = UNLIMITED
        self.step = 0
        """The step that showed `life`."""
        self._deaths: list[int] = []

    def ran_out(self, last: Percept, percept: Percept) -> bool:
        """Whether the timer, and not the action, caused this death or the loss of a life."""
        left = steps_left(last)
        if percept.died:
            self._deaths.append(self.spent)
            longest = self.spent == max(self._deaths)
            clocked = longest and self._deaths.count(self.spent) >= CLOCKED_DEATHS
            expired = left <= 1 or steps_left(percept) <= 0 or self.spent == self.life or clocked
        else:
            expired = left <= 0 and refill_of(percept) > 0
        if expired:
            self.life, self.step = self.spent, percept.step.index
        return expired

    def left(self, percept: Percept) -> int:
        return steps_left(percept) if self.life < UNLIMITED else UNLIMITED


class Undo:
    """ACTION7 is taken to undo, as the API says, until it leads somewhere new."""

    def __init__(self) -> None:
        self.works: bool | None = None
        self.past: list[Node] = []
        self.step = 0
        """The latest step that it undid soundly."""
        self._misses = 0

    @property
    def usable(self) -> bool:
        return self.works is not False and self._misses < MAX_UNDO_MISSES

    def learn(self, scene: Scene, graph: BoardGraph, percept: Percept) -> Node:
        """Weigh an undo that showed `scene`, and return the node that it led to."""
        if self.past:
            back = self.past.pop()
            self.works = self.works or graph.has_seen(scene)
            if back.scene == scene:
                self.step, self._misses = percept.step.index, 0
                return back
            self._misses += 1
            self.past.clear()
        return graph.visit(scene, percept)


def starting_routes(
    node: Node, graph: BoardGraph, timer: Timer, undo: Undo, last: Percept, allowed: Allowed
) -> list[Route]:
    """The routes that a search starts from: staying here, then RESET, then each undo."""
    left = timer.left(last)
    route = Route(node, 0, left)
    starts = [route]
    # RESET on an untouched level wipes all progress, and after a lost reply it might.
    if timer.spent and last.step.known and (not allowed or allowed(RESET)):
        life = min(timer.life, left + timer.spent + 1) if left < UNLIMITED else UNLIMITED
        starts.append(Route(graph.start, 1, life, RESET, route))
    action = action_of(UNDO)
    if undo.usable and UNDO in last.step.observation.available and (not allowed or allowed(action)):
        for earlier in undo.past[: -MAX_UNDOS - 1 : -1]:
            route = Route(earlier, route.length + 1, route.left - 1, action, route)
            starts.append(route)
    return starts


def steps_left(percept: Percept) -> int:
    return UNLIMITED if percept.steps_left is None else percept.steps_left


def refill_of(percept: Percept) -> int:
    """The actions left, if the step topped a bar up; otherwise 0."""
    return steps_left(percept) if any(bar.change > 0 for bar in percept.bars) else 0
