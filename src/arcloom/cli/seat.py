"""`arcloom seat`."""

import json
import sys
from typing import Annotated, Any

from typer import Argument, Exit, Option, Typer

from arcloom.arena.errors import UserError
from arcloom.cli.options import RUN_FLAGS, GameChoice, JsonFlag, with_flags
from arcloom.cli.output import say, say_json
from arcloom.control.seat_client import Seat, View
from arcloom.settings import Settings

app = Typer(no_args_is_help=True)

RunChoice = Annotated[
    str | None, Option("--run", metavar="RUN", help="The latest run with a seat by default.")
]
# The tools whose one argument may be given as plain text, which spares quoting code as JSON.
PLAIN_ARGUMENT = {"python": "code", "think": "thought", "observe": "observation", "notes": "text"}


@app.command()
@with_flags(RUN_FLAGS)
def start(
    game: Annotated[str | None, Argument(help="A bundled game if none is named.")] = None,
    run: Annotated[
        str | None, Option("--run", metavar="RUN", help="Take the seat in a run that exists.")
    ] = None,
    json: JsonFlag = False,
    **settings: Any,
) -> None:
    """Start a game in the background, and show the prompt, the tools and the board."""
    from arcloom.control.seating import take_seat

    seat, _ = take_seat(game, run, **settings)
    _show(seat, seat.status(), full=True, json=json)


@app.command()
def status(
    run: RunChoice = None,
    game: GameChoice = None,
    full: Annotated[bool, Option("--full", help="With the prompt and the tools.")] = False,
    json: JsonFlag = False,
) -> None:
    """Show the latest observation again."""
    seat = _seat(run, game)
    _show(seat, seat.status(), full=full, json=json)


@app.command()
def call(
    tool: str,
    arguments: Annotated[
        str, Argument(metavar="JSON", help="`-` reads it from standard input.")
    ] = "{}",
    run: RunChoice = None,
    game: GameChoice = None,
    json: JsonFlag = False,
) -> None:
    """Call one of the planner's tools. The exit code is 2 if the call is refused."""
    tool = tool.strip().lower()
    given = _arguments(tool, sys.stdin.read() if arguments == "-" else arguments)
    seat = _seat(run, game)
    view = seat.call(tool, given)
    _show(seat, view, full=False, json=json)
    raise Exit(2 if view.refused else 0)


@app.command()
def leave(run: RunChoice = None, game: GameChoice = None) -> None:
    """Hand the game back to its graph's player, or to the explorer if it has no other."""
    seat = _seat(run, game)
    seat.leave()
    say(f"Left the seat of {seat.run.name}.")


@app.command()
def stop(run: RunChoice = None, game: GameChoice = None) -> None:
    """Stop the game. `seat start --run RUN` goes on with it."""
    seat = _seat(run, game)
    seat.stop()
    say(f"Stopped {seat.run.name}.")


def _seat(run: str | None, game: str | None) -> Seat:
    return Seat.find(Settings.load().home, run, game)


def _arguments(tool: str, text: str) -> dict[str, Any]:
    if tool in PLAIN_ARGUMENT and not text.lstrip().startswith("{"):
        return {PLAIN_ARGUMENT[tool]: text}
    try:
        arguments = json.loads(text.removeprefix("\ufeff"))
    except (ValueError, RecursionError) as error:
        raise UserError(f"Nothing was called, as the arguments aren't JSON: {error}.") from error
    if not isinstance(arguments, dict):
        raise UserError('Nothing was called: give a JSON object, such as {"steps": [...]}.')
    return arguments


def _show(seat: Seat, view: View, *, full: bool, json: bool) -> None:
    folder = seat.run.play_folder(seat.play) / "pictures"
    folder.mkdir(exist_ok=True)
    lines, paths = [], []
    for part in view.parts:
        if not isinstance(part, str):
            paths.append(folder / f"{part.name[:8]}.png")
            paths[-1].write_bytes(part.png)
        lines.append(part if isinstance(part, str) else f"Picture: {paths[-1]}")
    more: dict[str, Any] = {"prompt": seat.instructions(), "tools": seat.tools()} if full else {}
    if json:
        shown = {"text": view.text, "pictures": list(map(str, paths)), "refused": view.refused}
        say_json({"run": seat.run.name} | more | shown)
        return
    if full:
        say(f"{more['prompt']}\n\n## Tools\n\nCall one with: arcloom seat call TOOL JSON")
        say(f"{', '.join(PLAIN_ARGUMENT)} also take plain text, and `-` reads standard input.\n")
        say("\n\n".join(map(_described, more["tools"])) + f"\n\n## Run {seat.run.name}\n")
    say("\n".join(lines))


def _described(tool: dict[str, Any]) -> str:
    schema = tool["parameters"]
    arguments = [
        f"{name}{'' if name in schema.get('required', ()) else '?'}: {_type_of(field)}"
        for name, field in schema["properties"].items()
    ]
    return f"### {tool['name']}({', '.join(arguments)})\n{tool['description']}"


def _type_of(field: dict[str, Any]) -> str:
    if "enum" in field:
        return "|".join(map(str, field["enum"]))
    if "anyOf" in field:
        return "|".join(_type_of(one) for one in field["anyOf"] if one.get("type") != "null")
    return f"[{_type_of(field['items'])}]" if "items" in field else str(field.get("type", "any"))
