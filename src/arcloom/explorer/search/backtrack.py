"""The way back by RESET, and the timer that forces it."""

from arcloom.arena.types import RESET
from arcloom.explorer.node import Node
from arcloom.explorer.search.best import Allowed, Route
from arcloom.explorer.search.graph import BoardGraph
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

    def ran_out(self, last: Percept, percept: Percept) -> bool:
        """Whether the timer, and not the action, caused this death or the loss of a life."""
        left = steps_left(last)
        if percept.died:
            expired = left <= 1 or steps_left(percept) <= 0
        else:
            expired = left <= 0 and refill_of(percept) > 0
        if expired:
            self.life, self.step = self.spent, percept.step.index
        return expired

    def left(self, percept: Percept) -> int:
        return steps_left(percept) if self.life < UNLIMITED else UNLIMITED


def starting_routes(
    node: Node, graph: BoardGraph, timer: Timer, last: Percept, allowed: Allowed
) -> list[Route]:
    """The routes that a search starts from: staying here, and then RESET."""
    left = timer.left(last)
    route = Route(node, 0, left)
    starts = [route]
    # RESET on an untouched level wipes all progress, and after a lost reply it might.
    if timer.spent and last.step.known and (not allowed or allowed(RESET)):
        life = min(timer.life, left + timer.spent + 1) if left < UNLIMITED else UNLIMITED
        starts.append(Route(graph.start, 1, life, RESET, route))
    return starts


def steps_left(percept: Percept) -> int:
    return UNLIMITED if percept.steps_left is None else percept.steps_left


def refill_of(percept: Percept) -> int:
    """The actions left, if the step topped a bar up; otherwise 0."""
    return steps_left(percept) if any(bar.change > 0 for bar in percept.bars) else 0
