"""Bars and counters in words."""

from arcloom.vision.layout.bars import Bar
from arcloom.vision.layout.counters import Counter
from arcloom.vision.objects.cells import around, mask_of
from arcloom.vision.percept import Percept
from arcloom.vision.words.wording import at_most, colours, where

# A step's line gives the actions left once they are this few.
FEW_LEFT = 10
# More than this is a rough guess, and no worry.
MANY_LEFT = 99
MAX_COUNTERS = 6


def status_changes(percept: Percept, *, ticks: bool = True) -> list[str]:
    """Without `ticks`, what merely runs down is left out."""
    bars = [
        f"{name} {bar.value - bar.change}→{bar.value}{_bar_note(bar)}"
        for name, bar in _named_bars(percept)
        if bar.change > 0 or (bar.change and ticks)
    ]
    bars += [
        f"{name} peaked at {peak}"
        for name, bar in _named_bars(percept)
        if (peak := _peak(bar, percept))
    ]
    counters = [
        f"{_kind(c)} {(c.value or 0) - c.change}→{c.value} at {where(c.box, percept.grid)}"
        + (f" (~{left} actions left)" if (left := c.steps_left) and left <= FEW_LEFT else "")
        for c in percept.counters
        if c.change and (ticks or not c.clock or c.change * c.spent > 0)
    ]
    return bars + at_most(MAX_COUNTERS, counters, "counters")


def status_now(percept: Percept) -> str:
    """Where each bar and clock stands, such as `bar 32 (~16 actions left)`."""
    bars = [f"{name} {bar.value}{_left(bar)}" for name, bar in _named_bars(percept)]
    clocks = [f"{_kind(c)} {c.value}{_left(c)}" for c in percept.counters if c.clock]
    return " | ".join(bars + clocks)


def status_lines(percept: Percept) -> list[str]:
    """For a board's description."""
    bars = [
        f"{name} {colours([bar.colour])} {bar.box}: {bar.value} long{_left(bar)}"
        + (", and then it starts again" if bar.wraps else "")
        for name, bar in _named_bars(percept)
    ]
    counters = [
        f"{c.value} {colours([c.colour])} pips at {where(c.box, percept.grid)}{_left(c)}"
        if c.pips
        else f"{colours([c.colour])} number {c.value} at {where(c.box, percept.grid)}{_left(c)}"
        for c in percept.counters
    ]
    return bars + (["; ".join(at_most(4 * MAX_COUNTERS, counters, ""))] if counters else [])


def _peak(bar: Bar, percept: Percept) -> int:
    """Its greatest length in an animation, if that is more than before and after. Else 0."""
    frames = percept.step.observation.frames
    if len(frames) == 1 or percept.restarted:
        return 0
    shown = frames[:, mask_of(bar.cells)]
    # A frame that flashes in the bar's colour shows no length.
    rim = frames[:, mask_of(around(bar.cells) & ~bar.cells)]
    lengths = (shown == bar.colour).sum(axis=1)[~(rim == bar.colour).all(axis=1)]
    peak = int(lengths.max(initial=0)) // min(bar.box.width, bar.box.height)
    return peak if peak > max(bar.value, bar.value - bar.change) else 0


def _named_bars(percept: Percept) -> list[tuple[str, Bar]]:
    bars = percept.bars
    return [(f"bar{n}" if len(bars) > 1 else "bar", bar) for n, bar in enumerate(bars, start=1)]


def _kind(counter: Counter) -> str:
    return f"{colours([counter.colour])} pips" if counter.pips else "counter"


def _left(gauge: Bar | Counter) -> str:
    return (
        f" (~{gauge.steps_left} actions left)" if 0 < (gauge.steps_left or 0) <= MANY_LEFT else ""
    )


def _bar_note(bar: Bar) -> str:
    """Nothing is promised of what 0 means: some bars just start again."""
    if bar.follows and bar.spent == -bar.change:
        return " (ran out and started again)"
    return _left(bar) if (bar.steps_left or 0) <= FEW_LEFT and not bar.wraps else ""
