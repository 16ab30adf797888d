"""The ways back, by RESET and undo, and the timer that forces one."""

from agents.explorer.atlas import Atlas, Node
from agents.explorer.rules.clicks import action_of
from agents.explorer.scene import Scene
from agents.explorer.search import Allowed, Trail
from arena.types import RESET, UNDO
from vision.percept import Percept

UNLIMITED = 1_000_000
# So many attempts of the same length, and none longer, show a timer that has no bar.
CLOCKED_DEATHS = 3
# More undos in a row than this are seldom shorter than walking back.
MAX_UNDOS = 8
# Undo is given up after this many landings elsewhere; each sound one forgives a tenth of one.
MAX_UNDO_MISSES = 2
FORGIVEN = 0.1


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
        self._misses = 0.0

    @property
    def usable(self) -> bool:
        return self.works is not False and self._misses < MAX_UNDO_MISSES

    def learn(self, scene: Scene, atlas: Atlas, percept: Percept) -> Node:
        """Weigh an undo that showed `scene`, and return the node that it led to."""
        if self.past:
            back = self.past.pop()
            self.works = self.works or atlas.has_seen(scene)
            if back.scene == scene:
                self.step, self._misses = percept.step.index, self._misses - FORGIVEN
                return back
            self._misses += 1
            self.past.clear()
        return atlas.visit(scene, percept)


def departures(
    node: Node, atlas: Atlas, timer: Timer, undo: Undo, last: Percept, allowed: Allowed
) -> list[Trail]:
    """The trails that a search starts from: staying here, then RESET, then each undo."""
    left = timer.left(last)
    trail = Trail(node, 0, left)
    starts = [trail]
    # RESET on an untouched level wipes all progress, and after a lost reply it might.
    if timer.spent and last.step.known and (not allowed or allowed(RESET)):
        life = min(timer.life, left + timer.spent + 1) if left < UNLIMITED else UNLIMITED
        starts.append(Trail(atlas.start, 1, life, RESET, trail))
    action = action_of(UNDO)
    if undo.usable and UNDO in last.step.observation.available and (not allowed or allowed(action)):
        for earlier in undo.past[: -MAX_UNDOS - 1 : -1]:
            trail = Trail(earlier, trail.length + 1, trail.left - 1, action, trail)
            starts.append(trail)
    return starts


def steps_left(percept: Percept) -> int:
    counts = [left for bar in percept.bars if (left := bar.steps_left) is not None]
    return min(counts, default=UNLIMITED)


def refill_of(percept: Percept) -> int:
    """The actions left, if the step topped a bar up; otherwise 0."""
    return steps_left(percept) if any(bar.change > 0 for bar in percept.bars) else 0
