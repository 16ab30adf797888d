"""The steps of a game as lines for a player."""

from itertools import groupby

from arcloom.log.facts import QUIET_UNTIL
from arcloom.log.game_log import Record
from arcloom.runtime.context import Context
from arcloom.runtime.gate import MAX_BATCH
from arcloom.vision.percept import Percept
from arcloom.vision.words.batches import batch_lines
from arcloom.vision.words.describe import step_line

# Of a longer stretch that the explorer played, only the end is told, and as much of its news.
EXPLORER_LINES = 12


def step_lines(context: Context, start: int, stop: int) -> list[str]:
    """The steps from `start` up to `stop`. Routine ones are folded, or else left out."""
    start = max(start, 1)
    first, quiet = max(start, stop - MAX_BATCH), context.log.fact(QUIET_UNTIL)
    records = context.log.records(first, stop)
    percepts: list[Percept] = []
    for by, stretch in groupby(records, lambda record: record.by):
        steps = [context.history.percept(record.index) for record in stretch]
        cut = len(steps) - EXPLORER_LINES if by == "explorer" else quiet - steps[0].step.index
        cut = max(cut, 0)
        news = [percept for percept in steps[:cut] if percept.news or percept.regridded]
        # A line that says that one step is left out is as long as that step's.
        news = steps[:cut] if len(news) == cut - 1 <= EXPLORER_LINES else news
        percepts += [*(news[-EXPLORER_LINES:] if by == "explorer" else news), *steps[cut:]]
    remarks = {record.index: record.remark for record in records}
    lines = batch_lines(percepts, context.names, remarks)
    told = {percept.step.index for percept in percepts}
    left_out = [index for index in range(start, stop) if index not in told]
    return [_skipped(left_out), *lines] if left_out else lines


def line_of(context: Context, record: Record) -> str:
    line = step_line(context.history.percept(record.index), context.names)
    return "\n  ".join([line, *record.remark.splitlines()])


def _skipped(steps: list[int]) -> str:
    first, last = steps[0], steps[-1]
    if first == last:
        return f"(Step {first} is left out; `search` has it.)"
    which = "Steps" if len(steps) == last + 1 - first else "Routine steps from"
    return f"({which} {first} to {last} are left out; `search` has them.)"
