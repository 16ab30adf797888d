"""Reaches the games of a run from outside: edits, hints and pauses. It imports no LangGraph."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Literal

from arcloom.arena.errors import UserError
from arcloom.log.events import Notice, Queued, Started
from arcloom.log.facts import IN_A_TURN, PAUSED, QUESTION, SEATED, TICKET
from arcloom.log.game_log import GameLog
from arcloom.log.inbox import ANSWER, GRAPH, HINT, LAPSED, PAUSE, POLL_SECONDS
from arcloom.models.providers import SEAT
from arcloom.rewiring.edits import Edit, SetModel, Undo, after_edit, edit_from
from arcloom.rewiring.hints import hint_from
from arcloom.rewiring.spec.checks import check_roles
from arcloom.rewiring.spec.references import nodes_in, split
from arcloom.rewiring.spec.schema import PLANNER, GraphSpec, is_prompt_file, is_reference
from arcloom.rewiring.spec.versions import FIRST_REASON, Version, lineage, read_versions
from arcloom.run.runs import Play, Run, find_run
from arcloom.runtime.controls import PAUSE_COMMANDS, has_begun
from arcloom.settings import Settings

# Most turns end within this. A letter that outlasts it stays in the inbox.
WAIT_SECONDS = 10.0
UNREAD_ADVICE = "Only the explorer plays it, which reads no advice. It is kept for a planner."
NOT_PLAYING = "The game is not being played now."
QUESTION_CLOSED = "That question is no longer open."
BUSY = "The game is busy with a turn."

type Draft = tuple[dict[str, Any], str]
"""A letter's body, and a remark for its sender."""


@dataclass(frozen=True, slots=True)
class Answer:
    """What one play made of a letter. `version` is that of the graph after an accepted edit.

    `reason` is why it wasn't accepted, and anything else that the sender should know.
    """

    play: str
    outcome: Literal["accepted", "refused", "queued", "cancelled"]
    reason: str = ""
    version: int | None = None


class PassedOver(UserError):
    """A letter isn't for this game. That is a refusal only if it is for none of those chosen."""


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

    def write(log: GameLog, _: bool) -> Draft:
        """A game that is busy or stopped can't answer, so what is plainly wrong is refused here."""
        queued = log.inbox.unread(GRAPH)
        looks_back = isinstance(edit, Undo) or bool(queued)
        known = _known(found, log, newest_only=not looks_back)
        for letter in queued:
            with suppress(UserError):
                known.append(after_edit(known, edit_from(letter.body["edit"])))
        check_roles((new := after_edit(known, edit)).spec)
        remark = _undone(known, new) if isinstance(edit, Undo) else ""
        return {"edit": edit.model_dump(), "by": by}, remark

    answers = send(found, game, GRAPH, write, wait)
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
    to_those_playing = game is None and found.is_live()

    def write(log: GameLog, playing: bool) -> Draft:
        if to_those_playing and not playing:
            raise PassedOver(NOT_PLAYING)
        spec = spec_in_force(found, log)
        players = [spec.nodes[name].use for name in spec.doing("acts")]
        explorer_alone = spec.has_own_player and not any(is_reference(one) for one in players)
        unread = hinted.text and explorer_alone and not log.fact(SEATED)
        return hinted.model_dump(), UNREAD_ADVICE if unread else ""

    return send(found, game, HINT, write, wait)


def pause(
    run: Run | str, command: str = "pause", game: str | None = None, *, wait: float = WAIT_SECONDS
) -> list[Answer]:
    """Hold the games before their next action, `step` them by a turn, `continue` or `stop`."""
    if command not in PAUSE_COMMANDS:
        raise UserError(f"The commands are {', '.join(PAUSE_COMMANDS)}, not {command!r}.")
    found = found_run(run)

    def write(log: GameLog, playing: bool) -> Draft:
        if not playing and has_begun(log):
            raise PassedOver(NOT_PLAYING)
        holds_a_card = command == "pause" and log.fact(TICKET)
        return {"command": command}, while_paused(found) if holds_a_card else ""

    return send(found, game, PAUSE, write, wait)


def while_paused(run: Run) -> str:
    if run.record.settings.get("keep_card") or run.record.settings.get("competition"):
        return "A long pause spends an action every few minutes, to keep the scorecard open."
    return "The scorecard closes after 15 idle minutes."


def versions(run: Run, play: Play) -> list[Version]:
    """Oldest first. A game that has not begun has the run's first graph."""
    with run.reading(play) as log:
        return _known(run, log)


def spec_in_force(run: Run, log: GameLog) -> GraphSpec:
    return _known(run, log, newest_only=True)[-1].spec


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


def _known(run: Run, log: GameLog, *, newest_only: bool = False) -> list[Version]:
    logged = read_versions(log, newest_only=newest_only)
    return logged or [Version(GraphSpec(**run.record.graph), {}, FIRST_REASON, number=1)]


def _unseated(run: Run, answer: Answer, edit: SetModel) -> Answer:
    """Giving the planner a model, or its own again, also takes the game back from the seat."""
    if answer.outcome == "refused" and edit.model:
        return answer
    with suppress(UserError), run.reading(run.one_play(answer.play)) as log:
        if log.fact(SEATED):
            log.inbox.post(PAUSE, {"command": "leave", "lasts": True})
            return Answer(answer.play, "accepted") if answer.outcome == "refused" else answer
    return answer


def _undone(known: list[Version], new: Version) -> str:
    """Games of one run may have had different edits."""
    kept = {version.number for version in lineage([*known, new])}
    lost = [version.reason for version in lineage(known) if version.number not in kept]
    return f"It undoes: {' '.join(reversed(lost))}" if lost else ""


def send(
    run: Run, game: str | None, topic: str, write: Callable[[GameLog, bool], Draft], wait: float
) -> list[Answer]:
    """Every letter is posted before any answer is awaited. Games that are won get none.

    `write` is told whether the game is being played, and refuses with a UserError.
    """
    run.refuse_if_served()
    live, deadline = run.is_live(), time.monotonic() + wait
    posted: list[tuple[Play, int, str]] = []
    answers: list[Answer] = []
    passed_over: list[Answer] = []
    for play in run.plays(game):
        try:
            with run.reading(play) as log:
                if _is_won(log):
                    raise PassedOver("The game is won.")
                body, remark = write(log, live and log.is_due())
                posted.append((play, log.inbox.post(topic, body), remark))
        except UserError as error:
            refused = Answer(play.name, "refused", str(error))
            (passed_over if isinstance(error, PassedOver) else answers).append(refused)
    live = run.is_live()
    for play, number, remark in posted:
        with run.log(play) as log:
            while True:
                answer = outcome_of(play, log, number, playing=live and log.is_due())
                if not answer.reason.startswith(BUSY) or time.monotonic() >= deadline:
                    break
                time.sleep(POLL_SECONDS)
                live = run.is_live()
        if answer.outcome in ("accepted", "queued"):
            answer = replace(answer, reason=f"{answer.reason} {remark}".strip())
        answers.append(answer)
    return answers or passed_over


def outcome_of(play: Play, log: GameLog, number: int, *, playing: bool) -> Answer:
    """What has become of a letter so far. The CLI, Python and the page all learn it here."""
    # The game answers before it moves on, so what it is doing must be read before its reply.
    asked, won = log.fact(QUESTION), _is_won(log)
    letter = log.inbox.letter(number)
    if (reply := letter.reply) is not None:
        if "refused" not in reply:
            return Answer(play.name, "accepted", version=reply.get("version"))
        outcome: Literal["cancelled", "refused"] = (
            "cancelled" if "cancelled" in reply else "refused"
        )
        return Answer(play.name, outcome, reply["refused"])
    if won or (not playing and has_begun(log) and letter.lapses):
        return Answer(play.name, "cancelled", LAPSED)
    if letter.topic == ANSWER and not (asked and asked["number"] == letter.body.get("question")):
        return Answer(play.name, "cancelled", QUESTION_CLOSED)
    return Answer(play.name, "queued", _obstacle(log, letter.topic, playing=playing))


def _obstacle(log: GameLog, topic: str, *, playing: bool) -> str:
    if not (playing and log.newest(Started) > log.newest(Queued)):
        return NOT_PLAYING
    if topic != PAUSE and log.fact(PAUSED) and log.fact(IN_A_TURN):
        return "The game is paused in a turn, which `arcloom pause --step` will finish."
    notice = log.latest(Notice)
    (newest,) = log.connection.execute("SELECT max(number) FROM events").fetchone()
    return f"{BUSY} {notice.event.text}" if notice and notice.number == newest else BUSY


def _is_won(log: GameLog) -> bool:
    return (ended := log.ending()) is not None and ended.status == "won"
