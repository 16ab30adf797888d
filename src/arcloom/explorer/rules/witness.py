"""Tells what an action brought about from what would have happened anyway."""

from collections import Counter
from collections.abc import Hashable

from arcloom.explorer.rules.bodies import way_of
from arcloom.explorer.rules.motion import ARROWS, Effect
from arcloom.explorer.rules.repaints import Repaint
from arcloom.explorer.rules.shift import Shift
from arcloom.explorer.scene import difference, layers_in
from arcloom.explorer.thresholds import ONSETS


class Witness:
    """An outcome is a colour's move, or a step's whole change. A control is a key or a spot."""

    def __init__(self) -> None:
        self._counts: Counter[tuple[Hashable, Hashable]] = Counter()
        self._totals: Counter[Hashable] = Counter()
        self._onsets: Counter[tuple[Hashable, Hashable]] = Counter()
        """How often an outcome began just as the control took over from another."""
        self._last: tuple[int, Hashable, set[Hashable]] = (-1, None, set())

    def note(self, control: Hashable, effect: Effect) -> None:
        cells = difference(effect.before, effect.after)
        outcomes: set[Hashable] = {(was.colour, *way_of(was, now)) for was, now in effect.moved}
        outcomes.add(hash((layers_in(effect.before, cells), layers_in(effect.after, cells))))
        step, last_control, last_outcomes = self._last
        took_over = step == effect.step - 1 and control != last_control
        self._totals.update(outcomes)
        self._counts.update((control, outcome) for outcome in outcomes)
        if took_over:
            self._onsets.update((control, outcome) for outcome in outcomes - last_outcomes)
        self._last = effect.step, control, outcomes

    def credits(self, control: Hashable, rule: Shift | Repaint) -> bool:
        """Whether the control has been seen to make the difference."""
        usual = isinstance(rule, Shift) and _is_usual(control, rule)
        return self._onsets[control, _outcome(rule)] >= (1 if usual else ONSETS)

    def otherwise(self, control: Hashable, rule: Shift | Repaint) -> int:
        """How often the same came without that key. One button may have several spots."""
        outcome = _outcome(rule)
        is_key = isinstance(control, int)
        return self._totals[outcome] - self._counts[control, outcome] if is_key else 0


def _outcome(rule: Shift | Repaint) -> Hashable:
    if isinstance(rule, Shift):
        return rule.build[0], rule.dx, rule.dy
    return hash((rule.before, rule.after))


def _is_usual(control: Hashable, shift: Shift) -> bool:
    length = abs(shift.dx + shift.dy) or 1
    return (control, (shift.dx / length, shift.dy / length)) in ARROWS.items()
