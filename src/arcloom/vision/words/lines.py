"""Steps in words. A model pays for every token, so each line is short and says only what is sure.

A thing is `#id`, after its name if it has one. Its place is its tile, or else its top left corner.
"""

from arcloom.arena.types import GameState
from arcloom.vision.objects.cells import EVERYWHERE, box_of, union
from arcloom.vision.objects.events import Event
from arcloom.vision.percept import Percept
from arcloom.vision.words.animations import Routes, animation_mark, routes_in
from arcloom.vision.words.clauses import Clause, clauses, summed, worth_telling
from arcloom.vision.words.status import status_changes
from arcloom.vision.words.wording import Names

# A line tells this many changes one by one, and sums up the rest by kind and place.
MAX_CLAUSES = 6


def step_line(percept: Percept, names: Names, *, ticks: bool = True, mark: bool = True) -> str:
    """One line, such as `12 ACTION1: #4 up 5 to 34,40 | bar 40→38`."""
    step = percept.step
    head = f"{step.index} {step.action or 'unknown action'}: "
    if not step.known:
        return head + "the reply was lost, so the action may or may not have been applied"
    routes = routes_in(percept)
    parts = [_outcome(percept, routes, names), *status_changes(percept, ticks=ticks)]
    if mark:
        parts.append(animation_mark(percept, routes))
    if percept.died:
        parts.append("GAME OVER")
    return head + " | ".join(part for part in (*parts, *percept.lines) if part)


def _outcome(percept: Percept, routes: Routes, names: Names) -> str:
    seen = percept.step.observation
    if percept.level_won:
        won = f"LEVEL {seen.levels_completed} WON"
        return f"{won}, GAME WON" if seen.state is GameState.WIN else f"{won}, new board"
    if percept.restarted:
        return f"level {seen.levels_completed + 1} starts"
    if percept.noop:
        return "no-op"
    told = "; ".join(text for text, _ in fitted(percept, worth_telling(percept), routes, names))
    if told or status_changes(percept, ticks=False):
        return told
    return f"changes in {box_of(union(event.cells for event in percept.events) or EVERYWHERE)}"


def fitted(percept: Percept, events: list[Event], routes: Routes, names: Names) -> list[Clause]:
    """The clauses that a line has room for."""
    found = clauses(percept, events, routes, names)
    if len(found) <= MAX_CLAUSES:
        return found
    rest = [event for clause in found[MAX_CLAUSES - 1 :] for event in clause.events]
    return [*found[: MAX_CLAUSES - 1], Clause(summed(rest), rest)]


def full_account(percept: Percept, names: Names) -> list[str]:
    """Every change of a step, with nothing summed up."""
    found = clauses(percept, worth_telling(percept), routes_in(percept), names, full=True)
    return [clause.text for clause in found] + status_changes(percept)
