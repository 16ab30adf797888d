"""`arcloom hint`, `pause` and `answer`, and how a run's answers are printed."""

from collections.abc import Sequence
from dataclasses import asdict
from json import JSONDecodeError, loads
from typing import Annotated

from typer import Argument, Exit, Option

from arcloom.arena.errors import UserError
from arcloom.cli.options import GameChoice, JsonFlag
from arcloom.cli.output import note, say, say_json
from arcloom.control import answering, rewiring
from arcloom.control.rewiring import Answer, found_run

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
    if step and go_on:
        raise UserError("Choose --step or --continue, not both.")
    command = "step" if step else "continue" if go_on else "pause"
    done = {"step": "stepping", "continue": "going on", "pause": "paused"}[command]
    tell(rewiring.pause(run, command, game, wait=wait), done, json=json)


def answer(
    run: Annotated[str, Argument(help="The run in which a node called interrupt().")],
    text: Annotated[str | None, Argument(help="With none, the questions are shown.")] = None,
    game: GameChoice = None,
    question: Annotated[
        int | None, Option(metavar="N", help="Answer only the question of this number.")
    ] = None,
    parse: Annotated[bool, Option("--parse", help="Read the text as JSON, such as true.")] = False,
    wait: Wait = WAIT_SECONDS,
    json: JsonFlag = False,
) -> None:
    if text is None:
        asked = answering.questions(found_run(run), game)
        lines = [
            f"{play}: {it['node']} asks: {it['text']} (question {it['number']})"
            for play, it in asked.items()
        ]
        say_json(asked) if json else say("\n".join(lines) or "No node is waiting for an answer.")
        return
    try:
        value = loads(text) if parse else text
    except JSONDecodeError as error:
        raise UserError(f"With --parse, the answer must be JSON: {error}.") from None
    tell(answering.answer(run, value, game, question=question, wait=wait), "answered", json=json)


def tell(answers: Sequence[Answer], done: str, *, json: bool) -> None:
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
