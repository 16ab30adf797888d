"""Who really played a game, and all else that its score should be read with."""

from collections import Counter
from collections.abc import Iterator, Mapping

from arcloom.log.branching.origin import Origin
from arcloom.log.events import Answered, GraphVersion, Hinted, ModelCall, Notice
from arcloom.log.game_log import GameLog, Logged

PLANNER = "planner"
EXPLORER = "explorer"
SEAT = "seat"
PERSON = "person"


class Credit:
    """Follows one log. Each `read` takes in only the steps played since the last."""

    def __init__(self) -> None:
        self.actions_by: Counter[str] = Counter()
        self._last_actors: dict[int, str] = {}
        self._read = 0
        self._seated = False

    def read(self, log: GameLog, calls: list[Logged[ModelCall]]) -> None:
        """`calls` are the new ones. Version 1 logged the seat as a model of the planner's."""
        seated = {at.step: at.event.model == SEAT for at in calls if at.event.role == PLANNER}
        query = "SELECT step, level, actor FROM steps WHERE step > ? AND known IS NOT NULL"
        for step, level, logged in log.connection.execute(f"{query} ORDER BY step", (self._read,)):
            self._seated = seated.get(step - 1, self._seated)
            actor = SEAT if self._seated and logged == PLANNER else logged
            self.actions_by[actor] += 1
            self._last_actors[level], self._read = actor, step
        self._seated = seated.get(self._read, self._seated)

    def levels_by(self, completed: int) -> dict[str, int]:
        """A level goes to whoever played the action that won it."""
        return dict(Counter(by for level, by in self._last_actors.items() if level < completed))


def caveats(log: GameLog, actions_by: Mapping[str, int], origin: Origin | None) -> Iterator[str]:
    """A sentence for each way in which the game was not simply played by the run's graph."""
    if origin:
        lacks = f" It lacks {' and '.join(origin.lacks)}." if origin.lacks else ""
        yield (
            f"Forked from {origin.run} ({origin.play}) at step {origin.step:,}: the score includes "
            f"those steps, and the cost doesn't.{lacks}"
        )
    yield from _graph_changes(log)
    faults = [at for at in log.events(Notice) if at.event.text.startswith("The tool ")]
    if faults:
        first = f"first at step {faults[0].step:,}: {faults[0].event.text}"
        yield f"{counted(len(faults), 'tool call')} failed, {first}"
    if hints := log.events(Hinted):
        yield f"A person gave {counted(len(hints), 'live hint')}, from step {hints[0].step:,}."
    if answers := log.events(Answered):
        yield f"A person answered {counted(len(answers), 'question')} of the graph's."
    if seated := actions_by.get(SEAT, 0) + actions_by.get(PERSON, 0):
        yield f"A person or an outside agent in the seat played {counted(seated, 'action')}."


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def shares(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{actor} {count:,}" for actor, count in counts.items()) or "nobody"


def _graph_changes(log: GameLog) -> Iterator[str]:
    query = "SELECT step, json_extract(data, '$.by'), json_extract(data, '$.reason')"
    versions = log.connection.execute(
        f"{query} FROM events WHERE kind = ? ORDER BY number", (GraphVersion.__name__,)
    )
    later = versions.fetchall()[1:]
    for kind, words in (("rollback", "Rollback"), ("fallback", "Fallback to the explorer")):
        if found := [(step, reason) for step, by, reason in later if by == kind]:
            more = f" ({len(found):,} in all)" if len(found) > 1 else ""
            yield f"{words} at step {found[0][0]:,}{more}: {found[0][1]}"
    if edits := [step for step, by, _ in later if by in ("user", "undo", "watch")]:
        yield f"A person made {counted(len(edits), 'graph edit')} in play, from step {edits[0]:,}."
