"""The flags that every command which starts a run shares. Each is the setting of its name."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, cast

from typer import Option

from arcloom.arena.errors import UserError
from arcloom.cli.output import reserve_stdout

JsonFlag = Annotated[
    bool, Option("--json", help="Print JSON, and nothing else.", callback=reserve_stdout)
]
GameChoice = Annotated[
    str | None, Option("--game", metavar="GAME", help="One game of the run, or GAME-SEED.")
]
GamesDir = Annotated[Path | None, Option(metavar="DIR", help="Play the games in this folder.")]
Api = Annotated[str | None, Option(metavar="URL", help="Play over this ARC REST API.")]
Workers = Annotated[int | None, Option(metavar="N", help="Games at once.")]
ModelSlots = Annotated[int | None, Option(metavar="N", help="Model calls at once.")]
Ray = Annotated[str | None, Option(metavar="ADDRESS", help="Play on this Ray cluster.")]


def _flag(kind: Any, text: str, *names: str, metavar: str | None = None) -> Any:
    return Annotated[kind | None, Option(*names, help=text, metavar=metavar)]


RUN_FLAGS: dict[str, Any] = {
    "games_dir": GamesDir,
    "api": Api,
    "model": _flag(list[str], "With none, the explorer plays.", metavar="PROVIDER:NAME"),
    "effort": _flag(
        list[str], "The model's reasoning effort, such as low or high.", metavar="LEVEL"
    ),
    "graph": _flag(
        list[str],
        "planner, lean, explorer or another preset; FILE.py:NAME; or a spec.",
        metavar="GRAPH",
    ),
    "player": _flag(list[str], "A function from what is seen to actions.", metavar="FILE.py:NAME"),
    "perceiver": _flag(
        list[str], "A class that perceives in place of ours.", metavar="FILE.py:NAME"
    ),
    "hints_file": _flag(list[Path], "Advice of yours for the planner.", "--hints", metavar="FILE"),
    "prompt_files": _flag(
        list[str], "A template in place of ours.", "--prompt", metavar="NAME=FILE"
    ),
    "max_actions": _flag(int, "For each game; 2,000 by default.", metavar="N"),
    "max_tokens": _flag(int, "For the whole run.", metavar="N"),
    "max_cost": _flag(str, "For the whole run; 20 by default.", metavar="DOLLARS|none"),
    "max_time": _flag(float, "For the whole run.", metavar="SECONDS"),
    "max_level_actions": _flag(int, "A game ends after so many on one level.", metavar="N"),
    "max_game_tokens": _flag(int, "For each game.", metavar="N"),
    "max_game_output_tokens": _flag(int, "Generated tokens for each game.", metavar="N"),
    "max_game_cost": _flag(float, "For each game.", metavar="DOLLARS"),
    "max_game_time": _flag(float, "Playing time for each game.", metavar="SECONDS"),
    "game_timeout": _flag(float, "For one action of a game on disk.", metavar="SECONDS"),
    "node_timeout": _flag(float, "For a node that neither acts nor waits.", metavar="SECONDS"),
    "fallback": _flag(str, "Who plays on if the model can't.", metavar="explorer|none"),
    "context_window": _flag(list[int], "The most to use; 128,000 by default.", metavar="TOKENS"),
    "temperature": _flag(list[float], "The model's sampling temperature.", metavar="T"),
    "max_reply_tokens": _flag(int, "For one reply, reasoning included.", metavar="TOKENS"),
    "model_timeout": _flag(float, "How long the model may stay silent.", metavar="SECONDS"),
    "require_predictions": _flag(bool, "Refuse steps with no `expect`.", "--require-predictions"),
    "sandbox": _flag(
        str, "`unsafe` runs the model's Python as you.", metavar="on|files|off|unsafe"
    ),
    "level": _flag(int, "Start there, and score from there. For games on disk.", metavar="L"),
    "seed": _flag(int, "For the game and the explorer; 0 by default.", metavar="N"),
    "disguise": _flag(bool, "By seed: other colours, a turned board, mapped keys.", "--disguise"),
    "strict": _flag(bool, "A tool or a live edit that fails ends the game.", "--strict"),
    "name": _flag(str, "The run's name.", metavar="RUN"),
    "tags": _flag(str, "For the scorecard.", metavar="X,Y"),
    "fresh": _flag(bool, "Read no journal entries from earlier runs.", "--fresh"),
    "journal_mode": _flag(str, "Whether the run uses the journal.", metavar="write|read|off"),
    "trust": _flag(list[float], "The explorer's reliance on its rules.", metavar="0.5-1.5"),
    "alertness": _flag(list[float], "The explorer's heed of surprises.", metavar="0.5-1.5"),
    "curiosity": _flag(list[float], "The explorer's appetite for exploring.", metavar="0.5-1.5"),
    "adapt": _flag(bool, "Let those three follow its recent experience.", "--adapt"),
    "competition": _flag(bool, "Play by competition mode's rules.", "--competition"),
    "keep_card": _flag(bool, "Spend an action if the scorecard would expire.", "--keep-card"),
    "rate_limit": _flag(int, "API requests a minute; 600 for the hosted API.", metavar="N"),
    "watch": _flag(bool, "Reload node and prompt files when they change.", "--watch"),
}
# Whoever gives one of these twice means to compare the two, and not that the last should win.
VARIED = ["graph", "player", "perceiver", "model", "effort", "hints_file", "temperature"]
VARIED += ["context_window", "trust", "alertness", "curiosity"]


def with_run_flags[F: Callable[..., None]](command: F) -> F:
    """Gives a command the shared flags, which it takes as `**settings`."""
    signature = inspect.signature(command)
    own = [given for given in signature.parameters.values() if given.kind is not given.VAR_KEYWORD]
    shared = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=flag)
        for name, flag in RUN_FLAGS.items()
        if name not in signature.parameters
    ]

    @wraps(command)
    def tidied(**given: Any) -> None:
        given["prompt_files"] = dict(map(_prompt_file, given["prompt_files"] or ())) or None
        for name in VARIED:
            first, *others = dict.fromkeys(given[name] or [None])
            if others:
                raise UserError(
                    f"A run has one {name.replace('_', ' ')}. To compare {first} with {others[0]}, "
                    "make them arms of `arcloom sweep`."
                )
            given[name] = first
        command(**given)

    tidied.__signature__ = signature.replace(parameters=own + shared)  # type: ignore[attr-defined]
    return cast(F, tidied)


def _prompt_file(given: str) -> tuple[str, str]:
    name, _, path = (part.strip() for part in given.partition("="))
    if not (name and path):
        raise UserError(f"--prompt takes NAME=FILE, such as planner=mine.md, unlike {given!r}.")
    return name.lower(), path
