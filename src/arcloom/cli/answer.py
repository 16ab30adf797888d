"""`arcloom answer`."""

from json import JSONDecodeError, loads
from typing import Annotated

from typer import Argument, Option

from arcloom.arena.errors import UserError
from arcloom.cli.hint import WAIT_SECONDS, Wait, tell
from arcloom.cli.options import GameChoice, JsonFlag
from arcloom.cli.output import say, say_json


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
    """Answer a node that holds its game with a question."""
    from arcloom.control import answering
    from arcloom.control.rewiring import found_run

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
