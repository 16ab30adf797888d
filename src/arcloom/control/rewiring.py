"""Reaches the games of a run from outside: edits, hints and pauses. It imports no LangGraph."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Literal

from arcloom.arena.errors import UserError
from arcloom.log.events import Started
from arcloom.log.facts import IN_A_TURN, PAUSED, SEATED
from arcloom.log.game_log import GameLog
from arcloom.log.inbox import GRAPH, HINT, PAUSE, POLL_SECONDS
from arcloom.models.providers import SEAT
from arcloom.rewiring.edits import Edit, SetModel, Undo, after_edit, edit_from
from arcloom.rewiring.hints import hint_from
from arcloom.rewiring.spec.checks import check_roles
from arcloom.rewiring.spec.references import nodes_in, split
from arcloom.rewiring.spec.schema import PLANNER, GraphSpec, is_prompt_file
from arcloom.rewiring.spec.versions import FIRST_REASON, Version, lineage, read_versions
from arcloom.run.runs import Play, Run, find_run
from arcloom.settings import Settings

# Most turns end within this. A letter that outlasts it stays in the inbox.
WAIT_SECONDS = 10.0
PAUSE_COMMANDS = ("pause", "step", "continue", "stop")
UNREAD_ADVICE = "Only the explorer plays it, which reads no advice. It is kept for a planner."
HELD_IN_A_TURN = "The game is paused in a turn, which `arcloom pause --step` will finish."


@dataclass(frozen=True, slots=True)
class Answer:
    """What one play made of a letter. `version` is that of the graph after an accepted edit.

    `reason` is why it was refused or queued, and anything else that the sender should know.
    """

    play: str
    outcome: Literal["accepted", "refused", "queued"]
    reason: str = ""
    version: int | None = None


def rewire(
    run: Run | str,
    edit: Edit,
    game: str | None = None,
    *,
    wait: float = WAIT_SECONDS,
    by: str = "user",
) -> list[Answer]:
    """Send `edit` to every game of the run, or to one. It takes effect at their next turn."""
    found = found_run(run)

    def foresee(log: GameLog) -> str:
        """A game that is busy or stopped can't answer, so what is plainly wrong is refused here."""
        queued = log.inbox.unread(GRAPH)
        looks_back = isinstance(edit, Undo) or bool(queued)
        known = read_versions(log, newest_only=not looks_back) or [_first_version(found)]
        for letter in queued:
            with suppress(UserError):
                known.append(after_edit(known, edit_from(letter.body["edit"])))
        check_roles((new := after_edit(known, edit)).spec)
        return _undone(known, new) if isinstance(edit, Undo) else ""

    answers = send(found, game, GRAPH, {"edit": edit.model_dump(), "by": by}, wait, foresee)
    if isinstance(edit, SetModel) and edit.role == PLANNER and edit.model.lower() != SEAT:
        return [_unseated(found, answer, edit) for answer in answers]
    return answers


def hint(
    run: Run | str,
    text: str = "",
    game: str | None = None,
    *,
    bar: str = "",
    unbar: str = "",
    wait: float = WAIT_SECONDS,
) -> list[Answer]:
    """Advise the planner, or bar an action such as `ACTION3` or `ACTION6 12,40` to the explorer."""
    found, hinted = found_run(run), hint_from(text, bar, unbar)

    def foresee(log: GameLog) -> str:
        spec = (read_versions(log, newest_only=True) or [_first_version(found)])[-1].spec
        explorer_alone = spec.runs("explore") and not spec.runs("plan")
        unread = hinted.text and explorer_alone and not log.fact(SEATED)
        return UNREAD_ADVICE if unread else ""

    return send(found, game, HINT, hinted.model_dump(), wait, foresee)


def pause(
    run: Run | str, command: str = "pause", game: str | None = None, *, wait: float = WAIT_SECONDS
) -> list[Answer]:
    """Hold the games before their next action, `step` them by a turn, `continue` or `stop`."""
    if command not in PAUSE_COMMANDS:
        raise UserError(f"The commands are {', '.join(PAUSE_COMMANDS)}, not {command!r}.")
    return send(found_run(run), game, PAUSE, {"command": command}, wait)


def versions(run: Run, play: Play) -> list[Version]:
    """Oldest first. A game that has not begun has the run's first graph."""
    with run.reading(play) as log:
        return read_versions(log) or [_first_version(run)]


def own_nodes(run: Run) -> list[str]:
    """The nodes in the Python files that this run's graphs have used, found without running any."""
    used: set[str] = set()
    for play in run.record.plays:
        with suppress(UserError):  # A damaged log names none.
            used.update(r for version in versions(run, play) for r in version.spec.references())
    found = []
    for path in sorted(
        {split(reference)[0] for reference in used if not is_prompt_file(reference)}
    ):
        with suppress(UserError):
            found += nodes_in(path)
    return found


def confined_edit(run: Run, fields: object) -> Edit:
    """An edit from a web page's JSON. It may refer to no file but through `own_nodes`."""
    edit = edit_from(fields)
    if edit.references() and not set(edit.references()) <= set(own_nodes(run)):
        raise UserError(
            "Only nodes from files that this run already uses can be attached here. "
            "Bring in a new file with `arcloom graph insert`."
        )
    return edit


def found_run(run: Run | str) -> Run:
    return run if isinstance(run, Run) else find_run(Settings.load().home, run)


def _first_version(run: Run) -> Version:
    return Version(GraphSpec(**run.record.graph), {}, FIRST_REASON, number=1)


def _unseated(run: Run, answer: Answer, edit: SetModel) -> Answer:
    """Giving the planner a model, or its own again, also takes the game back from the seat."""
    if answer.outcome == "refused" and edit.model:
        return answer
    with suppress(UserError), run.reading(run.one_play(answer.play)) as log:
        if log.fact(SEATED):
            log.inbox.post(PAUSE, {"command": "leave"})
            return Answer(answer.play, "accepted") if answer.outcome == "refused" else answer
    return answer


def _undone(known: list[Version], new: Version) -> str:
    """Games of one run may have had different edits."""
    kept = {version.number for version in lineage([*known, new])}
    lost = [version.reason for version in lineage(known) if version.number not in kept]
    return f"It undoes: {' '.join(reversed(lost))}" if lost else ""


def send(
    run: Run,
    game: str | None,
    topic: str,
    body: dict[str, Any],
    wait: float,
    foresee: Callable[[GameLog], str | None] = lambda _: None,
) -> list[Answer]:
    """Every letter is posted before any answer is awaited. Games that are won get none.

    `foresee` may refuse the letter for one game, or give a remark for its answer.
    """
    run.refuse_if_served()
    posted: list[tuple[Play, int, str]] = []
    answers = []
    for play in run.plays(game):
        try:
            with run.reading(play) as log:
                if not ((ended := log.ending()) and ended.status == "won"):
                    remark = foresee(log) or ""
                    posted.append((play, log.inbox.post(topic, body), remark))
        except UserError as error:
            answers.append(Answer(play.name, "refused", str(error)))
    deadline = time.monotonic() + wait
    for play, number, remark in posted:
        answer = _await(run, play, topic, number, deadline)
        if answer.outcome != "refused":
            answer = replace(answer, reason=f"{answer.reason} {remark}".strip())
        answers.append(answer)
    return answers or [Answer(play.name, "refused", "The game is won.") for play in run.plays(game)]


def _await(run: Run, play: Play, topic: str, number: int, deadline: float) -> Answer:
    with run.log(play) as log:

        def obstacle() -> str:
            if not (log.latest(Started) and run.is_playing(log)):
                return "The game is not being played now."
            if topic != PAUSE and _is_held_in_a_turn(log):
                return HELD_IN_A_TURN
            return "The game is busy with a turn." if time.monotonic() > deadline else ""

        while (reply := log.inbox.reply(number)) is None:
            if reason := obstacle():
                return Answer(play.name, "queued", reason)
            time.sleep(POLL_SECONDS)
    if "refused" in reply:
        return Answer(play.name, "refused", reply["refused"])
    return Answer(play.name, "accepted", version=reply.get("version"))


def _is_held_in_a_turn(log: GameLog) -> bool:
    return bool(log.fact(PAUSED) and log.fact(IN_A_TURN))
