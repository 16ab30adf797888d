"""The explorer: it learns from every step and chooses the next. It does no I/O.

It keeps a graph of the level's boards, and rules that forecast boards not yet seen. To choose, it
searches both for the untried action that promises most. When that search drags on, routines take
turns with it.
"""

from collections import deque
from collections.abc import Callable, Set
from enum import StrEnum, auto
from itertools import islice
from random import Random

from arcloom.arena.types import ACTION_NAMES, CLICK, RESET, SIZE, UNDO, Action, Board
from arcloom.explorer import words
from arcloom.explorer.dispositions import Dispositions
from arcloom.explorer.goals.agenda import Agenda, Support
from arcloom.explorer.goals.goal import Name
from arcloom.explorer.node import Candidate, Edge, Node
from arcloom.explorer.routines.rota import Rota
from arcloom.explorer.rules.bodies import bodies_moved
from arcloom.explorer.rules.motion import Effect
from arcloom.explorer.rules.terrain import hidden_by
from arcloom.explorer.rules.witness import Witness
from arcloom.explorer.scene import Scene, scene_of
from arcloom.explorer.search.backtrack import Timer, refill_of, starting_routes
from arcloom.explorer.search.best import Allowed, Route, Search, routes
from arcloom.explorer.search.clicks import action_of
from arcloom.explorer.search.forecasts import Forecaster
from arcloom.explorer.search.graph import BoardGraph
from arcloom.explorer.thresholds import MAX_SEEN, ROUTE_BOARDS, SMALL_SURPRISE
from arcloom.runtime.gate import Move
from arcloom.vision.objects.things import Thing
from arcloom.vision.percept import Percept


class Idea(StrEnum):
    """What the benchmark can leave out, to measure what each is worth."""

    RULES = auto()
    GOALS = auto()
    NOVELTY = auto()
    MEMORY = auto()
    TIMER = auto()
    ROUTINES = auto()


class Explorer:
    def __init__(
        self, seed: int, without: Set[Idea] = frozenset(), dispositions: Dispositions | None = None
    ) -> None:
        self.dispositions = dispositions or Dispositions()
        self._random = Random(seed)
        self._without = without
        self.forecaster = Forecaster(self._random, forecasts=Idea.RULES not in without)
        self.proven: dict[Name, Support] = {}
        self.rota = Rota(self._random)
        self.witness = Witness()
        self.played: set[int] = set()
        """The ids of the actions that anyone has played."""
        self._plan: deque[tuple[Action, Node | None]] = deque()
        """Actions, each with the node that it should reach."""
        self._aim: Candidate | None = None
        """What the plan's last action was chosen for."""
        self._why = ""
        self._flickers: set[int] = set()
        """What keys have been seen to play out and put back."""
        self._begun = False

    def learn(self, percept: Percept) -> None:
        """Take in the next step, whoever chose it. The first is the opening one."""
        if not self._begun or _level(percept) != _level(self.last):
            if self._begun and percept.level_won and percept.step.action:
                self._learn_win(percept.step.action, percept)
            self._begin_level(percept)
        else:
            self._search.earn()
            self._tidy(percept)
            self._learn_step(percept)
        self.rota.learn(percept, timed_out=self.timer.step == percept.step.index)
        self.last: Percept = percept
        self.played.add((percept.step.action or RESET).id)
        offered = percept.step.observation.available or range(1, len(ACTION_NAMES))
        self.forecaster.offered = tuple(id_ for id_ in offered if id_ not in (RESET.id, UNDO))

    def choose(self, barred: Set[Action] = frozenset()) -> Move | None:
        """None if all is barred. A click with no x and y in `barred` stands for every click."""
        if self.last.died:
            why = "The game is over, so start the level again."
            return None if RESET in barred else Move(RESET, why=why)

        def is_allowed(action: Action) -> bool:
            return action not in barred and action_of(action.id) not in barred

        allowed = is_allowed if barred else None
        starts = self._starting_routes(allowed)
        if Idea.ROUTINES not in self._without:
            move = self.rota.choose(can_reset=any(route.action == RESET for route in starts))
            if move and is_allowed(move.action):
                self._plan.clear()
                return move
        if (key := self.forecaster.key_to_test(self.node)) and is_allowed(key):
            return Move(key, why=f"Test what {key} does while the board looks like this.")
        if not self._plan or not is_allowed(self._plan[0][0]):
            goal = self.agenda.review()
            found = self._search.best(starts, goal, allowed)
            if found is None:
                return self._retry(is_allowed)
            route, candidate = found
            self._plan = deque((action, to) for _, action, to in route.steps())
            self._plan.append((candidate.action, None))
            self._aim, self._why = candidate, words.purpose(candidate, goal)
        action, ahead = self._plan[0][0], len(self._plan) - 1
        return Move(action, self._expectation(action), words.on_the_way(self._why, ahead))

    def bar_here(self, action: Action) -> None:
        """Plan no more through that action on this board."""
        self.node.record(action, Edge(self.node))
        self._plan.clear()

    def route_to_cell(self, x: int, y: int) -> list[Move] | None:
        """The shortest known way until a body covers that cell."""
        bodies = self.forecaster.find_bodies
        return self._route(lambda node: any(body.thing.covers(x, y) for body in bodies(node)))

    def route_to_board(self, board: Board) -> list[Move] | None:
        scene = scene_of(board, self.graph.hidden)
        return self._route(lambda node: node.scene == scene)

    def _route(self, arrived: Callable[[Node], bool]) -> list[Move] | None:
        starts = self._starting_routes(None)
        for route in islice(routes(starts[1:2] if self.last.died else starts, None), ROUTE_BOARDS):
            if arrived(route.node):
                return [words.route_step(*step) for step in route.steps()]
            if route.node.version != self.forecaster.version:
                self.forecaster.expand(route.node, self.graph)
        return None

    def _begin_level(self, opening: Percept) -> None:
        if Idea.MEMORY in self._without:
            self.forecaster = Forecaster(self._random, forecasts=Idea.RULES not in self._without)
            self.proven.clear()
        self._begun, self._opening = True, opening
        self.forecaster.begin_level()
        self.timer = Timer()
        self._begin_graph(BoardGraph(opening, opening.bar_cells))
        self.agenda = Agenda(self.node.scene, self.proven, self.dispositions)

    def _begin_graph(self, graph: BoardGraph) -> None:
        self.graph, self.node = graph, graph.start
        curious = Idea.NOVELTY not in self._without
        self._search = Search(self.forecaster, graph, self.dispositions, curious=curious)
        self._plan.clear()

    def _tidy(self, percept: Percept) -> None:
        """Keep status bars out of the graph, and the graph within its memory."""
        if percept.bar_cells & ~self.graph.hidden:
            self.node = self.graph.hide(percept.bar_cells)[self.node]
            self._plan.clear()
        if len(self.graph.seen) > MAX_SEEN:
            self._begin_graph(BoardGraph(self._opening, self.graph.hidden))
            self.node = self.graph.visit(scene_of(self.last.board, self.graph.hidden), self.last)
            self.forecaster.forget_untried()
        elif self.graph.crowded:
            self.graph.forget_imagined()
            self.forecaster.forget_untried()

    def _learn_step(self, percept: Percept) -> None:
        action, known = percept.step.action, percept.step.known
        scene = scene_of(percept.board, self.graph.hidden)
        self.timer.spent = 0 if action == RESET else self.timer.spent + 1
        lost = action is None or not (known and self.last.step.known)
        lost = lost or (action != RESET and self._timed_out(percept))
        if action == RESET and known:
            self.node = self.graph.start = self.graph.visit(scene, percept)
            self._follow(action)
        elif action is None or lost or action.id == UNDO:  # An undo depends on the way here.
            if not percept.died:
                self.node = self.graph.visit(scene, percept)
            self._plan.clear()
        elif percept.died:
            self._learn_death(action, percept.step.index)
        else:
            self._learn_move(action, percept, scene)

    def _timed_out(self, percept: Percept) -> bool:
        return Idea.TIMER not in self._without and self.timer.ran_out(self.last, percept)

    def _learn_move(self, action: Action, percept: Percept, scene: Scene) -> None:
        node, edge = self.node, self.node.edges.get(action)
        moved = [] if percept.scroll else bodies_moved(percept.events)
        effect = Effect(percept.step.index, node.scene, scene, moved)
        self.witness.note(self.forecaster.control_of(action, self._clicked(action)), effect)
        roughly = edge is None and self._learn_first_try(action, percept, effect)
        under = hidden_by(moved, node.scene, node.under)
        self.node = self.graph.visit(scene, percept, node, under)
        if edge and edge.to and edge.to.scene != scene:
            self.graph.split(node)
        node.record(action, Edge(self.node, refill_of(percept)))
        if self._plan and self._plan[0][0] == action:
            self.agenda.visit(self.node)  # What others play says nothing against a goal.
        self._follow(action, roughly=roughly)

    def _learn_first_try(self, action: Action, percept: Percept, effect: Effect) -> bool:
        """Returns whether the lead body went where it was forecast to."""
        candidate, noop = self._candidate(action), effect.before == effect.after
        if self._aim and len(self._plan) == 1 and self._plan[0][0] == action:
            self._aim.count_detour(candidate)
        surprise = self._surprise(percept, effect) * self.dispositions.alertness
        self.forecaster.learn(candidate, effect, surprise, refill_of(percept))
        if candidate.trusted:
            held = candidate.moved_as_forecast(effect.after) or candidate.leads_to(effect.after)
            self.dispositions.note_forecast(held=held)
        else:
            self.dispositions.note_experiment(taught=not self.graph.has_seen(effect.after))
        if candidate.after and not candidate.leads_to(effect.after):
            # Or a board that is always forecast and never comes would stay novel for ever.
            self.graph.novelty.visit(candidate.after.layouts)
        if candidate.thing and (noop or len(self.node.candidates) == 1):
            self.node.version = -1  # Draw another sample of its clicks.
        if Idea.GOALS not in self._without and not percept.scroll:
            self.agenda.notice(effect.moved)
        return not noop and candidate.moved_as_forecast(effect.after)

    def _surprise(self, percept: Percept, effect: Effect) -> float:
        if not self.graph.has_seen(effect.after):
            return 1.0 if self.graph.novelty.has_new_cell(effect.after) else SMALL_SURPRISE
        action, frames = percept.step.action, percept.step.observation.frames
        if effect.before != effect.after or len(frames) < 3 or (action and action.id == CLICK):
            return 0.0
        # A key that plays something out and then puts it all back may be a trial run.
        flicker = hash((frames[len(frames) // 2] != frames[-1]).tobytes())
        new = flicker not in self._flickers
        self._flickers.add(flicker)
        return SMALL_SURPRISE * new

    def _learn_death(self, action: Action, step: int) -> None:
        if action not in self.node.edges:
            self.forecaster.learn_ending(self._candidate(action), step, won=False)
        self.node.record(action, Edge(None))
        self._plan.clear()

    def _learn_win(self, action: Action, percept: Percept) -> None:
        candidate = self._candidate(action)
        self.forecaster.learn_ending(candidate, percept.step.index, won=True)
        endings = [node.scene for node in (self.node, candidate.after) if node]
        if percept.solved is not None:
            endings.append(scene_of(percept.solved, self.graph.hidden))
        self.agenda.explain_win(endings, self.graph.seen, percept.step.index)

    def _follow(self, action: Action, *, roughly: bool = False) -> None:
        """Drop the plan unless the step went as it foresaw, or roughly so and it can go on."""
        planned, expected = self._plan.popleft() if self._plan else (None, None)
        goes_on = roughly and expected is not None and not self._is_futile(self._plan[0][0])
        if planned != action or not (expected is self.node or goes_on):
            self._plan.clear()

    def _is_futile(self, action: Action) -> bool:
        edge = self.node.edges.get(action)
        return edge.to in (None, self.node) if edge else self._candidate(action).deadly

    def _candidate(self, action: Action) -> Candidate:
        """`action` on the current board, with an up-to-date forecast."""
        node = self.node
        if node.version == self.forecaster.version:
            for candidate in node.candidates:
                if candidate.action == action:
                    return candidate
        self.forecaster.find_bodies(node)
        return self.forecaster.candidate(node, action, self._clicked(action), self.graph)

    def _clicked(self, action: Action) -> Thing | None:
        if action.x is None or action.y is None:
            return None
        return self.last.thing_at(action.x, action.y)

    def _expectation(self, action: Action) -> str:
        if edge := self.node.edges.get(action):
            return "noop" if edge.to is self.node else "change"
        candidate = next(
            (candidate for candidate in self.node.candidates if candidate.action == action), None
        )
        return words.claim(candidate, self.node) if candidate else ""

    def _starting_routes(self, allowed: Allowed) -> list[Route]:
        return starting_routes(self.node, self.graph, self.timer, self.last, allowed)

    def _retry(self, is_allowed: Callable[[Action], bool]) -> Move | None:
        """With nothing untried in reach, something that the board doesn't show must matter."""
        self._plan.clear()
        actions = [action_of(id_) for id_ in self.forecaster.offered or [UNDO] if id_ != CLICK]
        if CLICK in self.forecaster.offered:
            for _ in range(2):
                actions.append(action_of(CLICK, *divmod(self._random.randrange(SIZE**2), SIZE)))
        actions = list(filter(is_allowed, actions))
        why = "Nothing untried is in reach, so try again in case something hidden has changed."
        return Move(self._random.choice(actions), why=why) if actions else None


def _level(percept: Percept) -> int:
    return percept.step.observation.levels_completed
