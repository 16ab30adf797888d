"""One guess at a level's puzzle, played out: test each look of control, then follow a solution."""

from collections import Counter, deque
from collections.abc import Hashable

from arcloom.arena.types import CLICK, RESET, Action
from arcloom.explorer.limits import Limits
from arcloom.explorer.panels.controls import Controls, Looks
from arcloom.explorer.panels.lattices import Puzzle
from arcloom.explorer.panels.operations import Click, Control, Position
from arcloom.explorer.panels.solver import Clicks, Solver
from arcloom.explorer.thresholds import IDLE_CLICKS, MAX_MISSES, RETRIES, SOLVER_BANK, SOLVER_EFFORT
from arcloom.runtime.gate import Move
from arcloom.vision.percept import Percept


class Attempt:
    def __init__(self, puzzle: Puzzle, opening: Percept, now: Percept, looks: Looks) -> None:
        self.puzzle, self._looks = puzzle, looks
        self.controls = Controls(puzzle, opening, looks)
        self.solving = False
        """Whether the plan is a solution, and not a test."""
        self._start, self._position = (Position(puzzle.panel.read(p.board)) for p in (opening, now))
        self._plan: deque[Control | None] = deque()
        """None is RESET."""
        self._played: list[Control] = []
        self._effort = SOLVER_BANK
        self._failures: Counter[Hashable] = Counter()
        self._tests: Counter[Control] = Counter()
        self._too_dear: set[Clicks] = set()
        """Solutions during which clicks stopped working."""
        self._solution: Clicks = ()
        self._misses = self._duds = 0
        self._spent = self._scarce = False
        """Whether something that clicks use up has run out: now, and ever."""

    @property
    def is_refuted(self) -> bool:
        controls = self.controls
        idle = controls.tries.total() > IDLE_CLICKS + len({c.look for c in controls.all})
        solved = self._position.colours == self.puzzle.wanted
        return solved or self._misses > MAX_MISSES or (idle and not controls.live)

    def learn(self, last: Percept, percept: Percept) -> None:
        action, before = percept.step.action, self._position
        control = self.controls.at(action) if percept.step.known and last.step.known else None
        after = self.puzzle.panel.read(percept.board)
        planned = bool(self._plan) and self._plan.popleft() == control
        self._position = Position(after, -1 if action == RESET else before.ink)
        if action == RESET:
            self._played, self._spent = [], False
        elif control:
            foreseen = self.controls.forecast(control, before)
            if after == before.colours:
                self._position = self._selection(control, before, last, percept)
            self._learn_click(Click(control, self.controls.size, before, after), foreseen)
            self._misses += foreseen not in (None, after)
            planned &= foreseen == after
        if not planned:
            self._plan.clear()
        elif self.solving and not self._plan and after != self.puzzle.wanted:
            self._run_out()

    def choose(self, limits: Limits) -> Move | None:
        if self._spent and limits.can_reset and limits.allows(RESET):
            return Move(RESET, why="Clicks have stopped working, so start again.")
        controls = [c for c in self.controls.all if limits.allows(Action(CLICK, *c.point))]
        if controls and (not self._plan or self._plan[0] not in controls):
            self._plan = deque(self._make_plan(controls, limits))
        if not (controls and self._plan):
            return None
        if (control := self._plan[0]) is None:
            return Move(RESET, why="Start again, since the way is shorter from there.")
        aim = "match the picture" if self.puzzle.picture else "one colour"
        why = (
            f"Go {len(self._plan)}, to make the panel {aim}."
            if self.solving
            else "Test this control."
        )
        return Move(Action(CLICK, *control.point), why=why)

    def _make_plan(self, controls: list[Control], limits: Limits) -> tuple[Control | None, ...]:
        """New looks are tested first. Then a solution, or failing that the least tried click."""
        test = min(controls, key=lambda c: self.controls.familiarity(c, self._position))
        self.solving = False
        if not self.controls.familiarity(test, self._position)[0]:
            # A selection that never clears would ask for the same test for ever.
            self._tests[test] += 1
            return (test,) if self._tests[test] <= 2 * RETRIES else ()
        known = {c: operation for c in controls if (operation := self.controls.operation(c))}
        rules = *known.values(), *self._looks.cycle.items()
        if self._effort > 0 and self._failures[rules] < RETRIES:
            plan = self._solve(
                Solver(known, self.controls.size, self._looks.cycle, self.puzzle.wanted),
                limits,
                self._failures[rules],
            )
            self._failures[rules] += not plan
            if plan:
                self.solving = True
                return plan
        return (test,) if self.controls.tries[test] < RETRIES else ()

    def _solve(self, solver: Solver, limits: Limits, failures: int) -> tuple[Control | None, ...]:
        """From here, or from the start if this would take more than there is."""
        budget = SOLVER_EFFORT * (1 + 2 * (failures + bool(self._too_dear)))
        self._solution = plan = solver.solve(self._position, budget, self._too_dear)
        afresh: Clicks = ()
        if limits.can_reset and (self._scarce or not 0 < len(plan) <= limits.left):
            afresh = solver.solve(self._start, budget, self._too_dear)
        self._effort -= solver.work
        if afresh and not 0 < len(plan) < len(afresh) - len(self._played):
            self._solution = afresh
            return None, *afresh
        return plan

    def _selection(
        self, control: Control, before: Position, last: Percept, percept: Percept
    ) -> Position:
        """A click that changed no cell may have chosen a colour, or selected a cell."""
        (colours, ink, held), cell = before, self.controls.cell(control)
        if cell < 0:
            return Position(colours, control.colour if control.colour >= 0 else ink)
        box = self.puzzle.panel.cells[cell].grown(2)
        marked = (box.of(last.board) != box.of(percept.board)).any()
        swapped = held >= 0 and colours[cell] == colours[held]
        return Position(colours, ink, cell if marked and not swapped else -1)

    def _learn_click(self, click: Click, foreseen: tuple[int, ...] | None) -> None:
        self.controls.tries[click.control] += 1
        self._played.append(click.control)
        if click.after != click.before.colours:
            self._duds = 0
        elif foreseen not in (None, click.after):
            self._duds += 1
            if self._duds > 1 or click.control in self.controls.live:
                self._run_out()
                return
        self.controls.learn(click)

    def _run_out(self) -> None:
        self._spent = self._scarce = True
        self._duds = 0
        self._too_dear.add(self._solution)
        self.controls.forgive()
