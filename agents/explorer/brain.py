"""The explorer's mind: it learns from every step and chooses the next. It does no I/O."""

from collections import deque
from collections.abc import Callable, Set
from itertools import islice
from random import Random

from agents.explorer.atlas import Atlas, Edge, Node
from agents.explorer.goals import Goals
from agents.explorer.mechanics import Mechanics, Result, action_of
from agents.explorer.option import Option
from agents.explorer.motion import arrived, bodies_moved, hidden_by
from agents.explorer.scene import Scene, scene_of, shows
from agents.explorer.search import Search, Trail, trails
from arena.types import CLICK, RESET, SIZE, UNDO, Action, Board
from tools.gate import Move
from vision.events import Change
from vision.percept import Percept

IDEAS = ("rules", "goals", "carry", "timer", "undo")
NO_LIMIT = 10_000
OLD_GROUND = 0.4


class Explorer:
    def __init__(self, seed: int, without: frozenset[str] = frozenset()) -> None:
        self._random = Random(seed)
        self._without = without
        self.mechanics = Mechanics(self._random, without)
        self.goals = Goals()
        self._search = Search(self.mechanics)
        self._plan: deque[tuple[Action, Node | None]] = deque()
        self._last: Percept | None = None
        self._undoes: bool | None = None
        self._undo_misses = 0
        self._flickers: set[int] = set()
        self._why = ""

    def learn(self, percept: Percept) -> None:
        last, self._last = self._last, percept
        observation, action = percept.step.observation, percept.step.action
        level = observation.levels_completed
        offered = observation.available or range(1, 8)
        self.mechanics.keys = [
            id_
            for id_ in offered
            if id_ not in (0, CLICK) and (id_ != UNDO or self._undoes is False)
        ]
        self.mechanics.clicks = CLICK in offered
        self._can_undo = UNDO in offered
        self._search.earn()
        if last is None or level != last.step.observation.levels_completed:
            if last and percept.level_won and action:
                self._learn_win(last, percept, action)
            self._begin_level(percept)
            return
        if percept.bar_cells & ~self.atlas.hidden:
            self.node = self.atlas.hide(percept.bar_cells | self.atlas.hidden)[self.node]
            self._past.clear()
            self._plan.clear()
        scene = scene_of(percept.board, self.atlas.hidden)
        if action == RESET or action is None or not percept.step.known or not last.step.known:
            self.node = self.atlas.visit(scene, percept)
            self._past.clear()
            if action == RESET:
                self.atlas.start, self._spent = self.node, 0
            self._follow(action, held=False)
            return
        self._spent += 1
        self._learn_step(last, percept, action, scene)

    def _begin_level(self, percept: Percept) -> None:
        self.atlas = Atlas(percept)
        self.node = self.atlas.start
        self._past: list[Node] = []
        self._spent = 0
        self._life = NO_LIMIT
        self._plan.clear()
        self.mechanics.begin_level(percept.step.observation.levels_completed)
        self.goals.begin_level(self.node.scene)
        self._search.refill()

    def _option(self, last: Percept, action: Action) -> Option:
        node = self.node
        if node.version == self.mechanics.version:
            for option in node.options:
                if option.action == action:
                    return option
        thing = last.thing_at(action.x, action.y) if action.id == CLICK else None
        node.bodies = self.mechanics.motion.bodies(node.scene, node.things)
        return self.mechanics.option(node, action, thing, self.atlas, self.atlas.mode(node.scene))

    def _learn_win(self, last: Percept, percept: Percept, action: Action) -> None:
        option = self._option(last, action)
        for tally in option.tallies:
            tally.tries += 1
            tally.news += 2
        scenes = [self.node.scene]
        if option.after:
            scenes.append(option.after.scene)
        if percept.solved is not None:
            scenes.append(scene_of(percept.solved, last.bar_cells))
        self.goals.won(scenes, self.atlas.seen[-200:], percept.step.index)

    def _learn_step(self, last: Percept, percept: Percept, action: Action, scene: Scene) -> None:
        node, atlas = self.node, self.atlas
        left = _steps_left(last)
        refilled = any(bar.change > 0 for bar in percept.bars)
        if percept.died and (left <= 1 or _steps_left(percept) <= 0 or self._spent == self._life) or (left <= 0 and refilled):
            self._life = self._spent
            if not percept.died:
                self.node = atlas.visit(scene, percept)
                self._past.clear()
            self._plan.clear()
            return
        if action.id == UNDO and self._undoes is not False and not percept.died:
            back = self._past.pop() if self._past else None
            if back:
                self._undoes = atlas.has_seen(scene) or bool(self._undoes)
                self._undo_misses += 1 if back.scene != scene else -0.1
            if back and back.scene == scene:
                self.node = back
            else:
                self.node = atlas.visit(scene, percept)
                self._past.clear()
            self._follow(action, held=False)
            return
        edge = node.edges.get(action)
        moved = [] if percept.scroll else bodies_moved(percept.events)
        news = 0.0
        if not atlas.has_seen(scene) and not percept.died:
            news = 1.0 if atlas.novelty.breaks_ground(scene) else OLD_GROUND
        elif scene == node.scene and action.id != CLICK and len(frames := percept.step.observation.frames) > 2:
            flicker = hash((frames[len(frames) // 2] != frames[-1]).tobytes())
            news = OLD_GROUND * (flicker not in self._flickers)
            self._flickers.add(flicker)
        held = False
        refill = _steps_left(percept) if refilled else 0
        if edge is None:
            option = self._option(last, action)
            result = Result(percept.step.index, node.scene, scene, moved, news, percept.died, refill)
            self.mechanics.learn(option, result, node.under)
            held = scene != node.scene and option.moved_as_forecast(scene)
            node.options = [o for o in node.options if o.action != action]
            if option.thing and not node.options or option.thing and scene == node.scene:
                node.version = -1
        to = None
        if not percept.died:
            to = atlas.visit(
                scene, percept, node, hidden_by(moved, node.scene, node.under)
            )
            if to is not node:
                self._past.append(node)
            self.node = to
            if "goals" not in self._without:
                if edge is None:
                    gone = [e.was for e in percept.events if e.kind is Change.VANISHED and e.was]
                    self.goals.notice(moved, [] if percept.scroll else gone, scene)
                self.goals.progress(to)
        edge = node.edges.setdefault(action, Edge(to))
        edge.tries += 1
        if to and edge.to and edge.to.scene != scene:
            atlas.split(node)
        edge.to, edge.refill = to, refill
        node.link()
        self._follow(action, held=held)

    def _follow(self, action: Action | None, *, held: bool) -> None:
        if self._plan:
            planned, expected = self._plan.popleft()
            goal = self.goals.current
            if held and goal and expected and self._past:
                held = goal.gap(self.node) <= max(goal.gap(expected), goal.gap(self._past[-1])) + 0.02
            if planned != action or (expected is not self.node and not held):
                self._plan.clear()
            elif self._plan and expected is not self.node and (edge := self.node.edges.get(self._plan[0][0])) and edge.to in (None, self.node):
                self._plan.clear()

    def starts(self, allowed: Callable[[Action], bool] | None) -> list[Trail]:
        last = self._last
        assert last is not None
        left = _steps_left(last) if self._life < NO_LIMIT else NO_LIMIT
        here = Trail(self.node, 0, left)
        starts = [here]
        if self._spent and last.step.known and (not allowed or allowed(RESET)):
            starts.append(Trail(self.atlas.start, 1, min(self._life, left + self._spent + 1), RESET, here))
        if self._undoes is not False and self._undo_misses < 2 and self._can_undo and (not allowed or allowed(action_of(UNDO))):
            trail = here
            for node in self._past[:-9:-1]:
                trail = Trail(node, trail.length + 1, trail.left - 1, action_of(UNDO), trail)
                starts.append(trail)
        return starts

    def choose(self, barred: Set[Action] = frozenset()) -> Move:
        last = self._last
        assert last is not None
        if last.died:
            self._plan.clear()
            return Move(RESET, why="The game is over.")
        allowed = (lambda a: a not in barred and action_of(a.id) not in barred) if barred else None
        if self._can_undo and self._undoes is None and self._past and last.step.index > 60:
            if not allowed or allowed(action_of(UNDO)):
                return Move(action_of(UNDO), why="Test whether ACTION7 undoes.")
        if not self._plan or (allowed and not allowed(self._plan[0][0])):
            self.goals.review(self.node)
            goal = self.goals.current
            found = self._search.best(self.atlas, self.starts(allowed), goal, allowed)
            if found is None:
                actions = [action_of(id_) for id_ in self.mechanics.keys]
                if self.mechanics.clicks:
                    actions.append(Action(CLICK, *(self._random.randrange(SIZE) for _ in "xy")))
                return Move(self._random.choice(actions), why="Nothing is untried.")
            trail, option = found
            self._plan = deque([*trail.steps(), (option.action, None)])
            self._why = f"{goal and (goal.relation, goal.colours, round(goal.gap(self.node), 2))} {self._search.value:.1f} w{option.worth():.1f} t{option.trusted} n{len(self._plan)}"
        return Move(self._plan[0][0], why=self._why)

    def route_to_cell(self, x: int, y: int) -> list[Move] | None:
        return self._route(lambda node: any(b.covers(x, y) for _, b in node.bodies or ()))

    def route_to_board(self, board: Board) -> list[Move] | None:
        scene = scene_of(board, self.atlas.hidden)
        return self._route(lambda node: node.scene == scene)

    def _route(self, arrived: Callable[[Node], bool]) -> list[Move] | None:
        for trail in islice(trails(self.starts(None), None), 4000):
            if arrived(trail.node):
                return [Move(action, "change", "Follow a route.") for action, _ in trail.steps()]
            self.mechanics.survey(trail.node, self.atlas)
        return None


def _steps_left(percept: Percept) -> int:
    return min((b.steps_left for b in percept.bars if b.steps_left is not None), default=NO_LIMIT)
