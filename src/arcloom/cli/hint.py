"""`arcloom hint` and `arcloom pause`, and how a run's answers are printed."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from arcloom.arena.errors import UserError
from arcloom.cli.options import GameChoice, JsonFlag
from arcloom.cli.output import note, say, say_json

if TYPE_CHECKING:
    from arcloom.control.rewiring import Answer

WAIT_SECONDS = 10.0

RunName = Annotated[str, Argument(metavar="RUN", help="A run's name.")]
Wait = Annotated[float, Option(metavar="SECONDS", min=0, help="How long to wait for an answer.")]


def hint(
    run: RunName,
    words: Annotated[
        list[str] | None, Argument(metavar="[TEXT]", help="Advice for the planner.")
    ] = None,
    bar: Annotated[
        str, Option(metavar="ACTION", help="Keep the explorer from ACTION3 or 'ACTION6 12,40'.")
    ] = "",
    unbar: Annotated[str, Option(metavar="ACTION", help="Lift such a bar.")] = "",
    game: GameChoice = None,
    wait: Wait = WAIT_SECONDS,
    json: JsonFlag = False,
) -> None:
    """Advise the planner of a live run, or bar an action to its explorer."""
    from arcloom.control import rewiring

    text = " ".join(words or ())
    tell(rewiring.hint(run, text, game, bar=bar, unbar=unbar, wait=wait), "hinted", json=json)


def pause(
    run: RunName,
    step: Annotated[bool, Option("--step", help="Play one turn, then hold again.")] = False,
    go_on: Annotated[bool, Option("--continue", help="Let the run go on.")] = False,
    game: GameChoice = None,
    wait: Wait = WAIT_SECONDS,
    json: JsonFlag = False,
) -> None:
    """Hold a live run before its next action, or step it one turn at a time."""
    from arcloom.control import rewiring

    if step and go_on:
        raise UserError("Choose --step or --continue, not both.")
    command = "step" if step else "continue" if go_on else "pause"
    done = {"step": "stepping", "continue": "going on", "pause": "paused"}[command]
    tell(rewiring.pause(run, command, game, wait=wait), done, json=json)


def tell(answers: Sequence["Answer"], done: str, *, json: bool) -> None:
    """A line for each game. The exit code is 2 if any refused it, or ended before reading it."""
    undone = [answer for answer in answers if answer.outcome in ("refused", "cancelled")]
    for answer in answers:
        if answer in undone:
            note(f"{answer.play}: {answer.outcome}. {answer.reason}")
        elif not json and answer.outcome == "queued":
            say(f"{answer.play}: queued for its next turn. {answer.reason}")
        elif not json:
            said = f"{answer.play}: {done} {answer.version or ''}".strip()
            say(f"{said}. {answer.reason}" if answer.reason else said)
    if json:
        say_json([asdict(answer) for answer in answers])
    if undone:
        raise Exit(2)
