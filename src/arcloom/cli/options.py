"""The flags that commands share. Those of a run are each the setting of its name."""

import inspect
from collections.abc import Callable, Mapping
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, cast

from typer import Argument, Option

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
GamePrefixes = Annotated[
    list[str] | None, Option(metavar="A,B", help="Prefixes of game ids; all games by default.")
]
RunOrLatest = Annotated[str | None, Argument(help="A run's name or folder; the latest by default.")]
MaxLength = Annotated[
    int | None,
    Option(metavar="TOKENS", min=1, help="Cut sft rows between turns, to about this length."),
]


def flag(kind: Any, text: str, *names: str, **more: Any) -> Any:
    return Annotated[kind | None, Option(*names, help=text, **more)]


RUN_FLAGS: dict[str, Any] = {
    "games_dir": GamesDir,
    "api": Api,
    "model": flag(list[str], "With none, the explorer plays.", metavar="PROVIDER:NAME"),
    "effort": flag(
        list[str], "The model's reasoning effort, such as low or high.", metavar="LEVEL"
    ),
    "graph": flag(
        list[str],
        "planner, lean, explorer or another preset; FILE.py:NAME; or a spec.",
        metavar="GRAPH",
    ),
    "player": flag(list[str], "A function from what is seen to actions.", metavar="FILE.py:NAME"),
    "perceiver": flag(
        list[str], "A class that perceives in place of ours.", metavar="FILE.py:NAME"
    ),
    "hints_file": flag(list[Path], "Advice of yours for the planner.", "--hints", metavar="FILE"),
    "prompt_files": flag(
        list[str], "A template in place of ours.", "--prompt", metavar="NAME=FILE"
    ),
    "max_actions": flag(int, "For each game; 2,000 by default.", metavar="N"),
    "max_tokens": flag(int, "For the whole run.", metavar="N"),
    "max_cost": flag(str, "For the whole run; 20 by default.", metavar="DOLLARS|none"),
    "max_time": flag(float, "For the whole run.", metavar="SECONDS"),
    "max_level_actions": flag(int, "A game ends after so many on one level.", metavar="N"),
    "max_game_tokens": flag(int, "For each game.", metavar="N"),
    "max_game_output_tokens": flag(int, "Generated tokens for each game.", metavar="N"),
    "max_game_cost": flag(float, "For each game.", metavar="DOLLARS"),
    "max_game_time": flag(float, "Playing time for each game.", metavar="SECONDS"),
    "game_timeout": flag(float, "For one action of a game on disk.", metavar="SECONDS"),
    "node_timeout": flag(float, "For a node that neither acts nor waits.", metavar="SECONDS"),
    "fallback": flag(str, "Who plays on if the model can't.", metavar="explorer|none"),
    "context_window": flag(list[int], "The most to use; 128,000 by default.", metavar="TOKENS"),
    "temperature": flag(list[float], "The model's sampling temperature.", metavar="T"),
    "max_reply_tokens": flag(int, "For one reply, reasoning included.", metavar="TOKENS"),
    "model_timeout": flag(float, "How long the model may stay silent.", metavar="SECONDS"),
    "require_predictions": flag(bool, "Refuse steps with no `expect`.", "--require-predictions"),
    "sandbox": flag(str, "`unsafe` runs the model's Python as you.", metavar="on|files|off|unsafe"),
    "level": flag(int, "Start there, and score from there. For games on disk.", metavar="L"),
    "seed": flag(int, "For the game and the explorer; 0 by default.", metavar="N"),
    "disguise": flag(bool, "By seed: other colours, a turned board, mapped keys.", "--disguise"),
    "strict": flag(bool, "A tool or a live edit that fails ends the game.", "--strict"),
    "name": flag(str, "The run's name.", metavar="RUN"),
    "tags": flag(str, "For the scorecard.", metavar="X,Y"),
    "fresh": flag(bool, "Read no journal entries from earlier runs.", "--fresh"),
    "journal_mode": flag(str, "Whether the run uses the journal.", metavar="write|read|off"),
    "trust": flag(list[float], "The explorer's reliance on its rules.", metavar="0.5-1.5"),
    "alertness": flag(list[float], "The explorer's heed of surprises.", metavar="0.5-1.5"),
    "curiosity": flag(list[float], "The explorer's appetite for exploring.", metavar="0.5-1.5"),
    "adapt": flag(bool, "Let those three follow its recent experience.", "--adapt"),
    "competition": flag(bool, "Play by competition mode's rules.", "--competition"),
    "keep_card": flag(bool, "Spend an action if the scorecard would expire.", "--keep-card"),
    "rate_limit": flag(int, "API requests a minute; 600 for the hosted API.", metavar="N"),
    "watch": flag(bool, "Reload node and prompt files when they change.", "--watch"),
}
POOL_FLAGS = {
    "workers": flag(int, "Games at once.", metavar="N"),
    "model_slots": flag(int, "Model calls at once.", metavar="N"),
    "cache_tokens": flag(int, "Your server's prefix cache, which limits workers.", metavar="N"),
    "ray": flag(str, "Play on this Ray cluster.", metavar="ADDRESS"),
}
SWARM_FLAGS = {"seeds": flag(int, "Play each game N times.", metavar="N")} | POOL_FLAGS | RUN_FLAGS
# Whoever gives one of these twice means to compare the two, and not that the last should win.
VARIED = ["graph", "player", "perceiver", "model", "effort", "hints_file", "temperature"]
VARIED += ["context_window", "trust", "alertness", "curiosity"]


def run_flags(*names: str) -> dict[str, Any]:
    return {name: RUN_FLAGS[name] for name in names}


def with_flags[F: Callable[..., None]](flags: Mapping[str, Any]) -> Callable[[F], F]:
    """Adds those flags that a command doesn't declare. It takes the given ones as `**keywords`."""

    def decorate(command: F) -> F:
        declared = inspect.signature(command).parameters
        own = [one for one in declared.values() if one.kind is not one.VAR_KEYWORD]
        shared = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=kind)
            for name, kind in flags.items()
            if name not in declared
        ]

        @wraps(command)
        def tidied(**given: Any) -> None:
            for name in (one.name for one in shared):
                if (value := given.pop(name, None)) not in (None, []):
                    given[name] = _tidied(name, value)
            command(**given)

        tidied.__signature__ = inspect.Signature(own + shared)  # type: ignore[attr-defined]
        return cast(F, tidied)

    return decorate


def _tidied(name: str, value: Any) -> Any:
    if name == "prompt_files":
        return dict(map(_prompt_file, value))
    if name not in VARIED:
        return value
    first, *others = dict.fromkeys(value)
    if others:
        raise UserError(
            f"A run has one {name.replace('_', ' ')}. To compare {first} with {others[0]}, "
            "make them arms of `arcloom sweep`."
        )
    return first


def _prompt_file(given: str) -> tuple[str, str]:
    name, _, path = (part.strip() for part in given.partition("="))
    if not (name and path):
        raise UserError(f"--prompt takes NAME=FILE, such as planner=mine.md, unlike {given!r}.")
    return name.lower(), path
