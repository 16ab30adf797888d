"""Made games on disk, in the toolkit's layout.

A game's `.py` holds the engine as well as its rules, so it needs only arcengine and numpy.
"""

import json
import re
from functools import cache
from importlib.resources import files
from itertools import islice
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from arcloom.arena.errors import UserError
from arcloom.arena.maker.making import MadeGame
from arcloom.arena.types import CLICK, INTERACT, Action
from arcloom.files import write

# Each after those that it imports.
ENGINE = (
    "types", "rules/model", "rules/turn", "rules/expressions", "rules/effects", "rules/drawing",
    "rules/levels", "rules/game", "rules/words", "rules/parser", "maker/adapter",
)  # fmt: skip
OWN_IMPORT = re.compile(r"^from arcloom\.arena\S* import (\([^)]*\)|.*)\n", re.MULTILINE)


class Provenance(BaseModel):
    """`made.json`. The mechanics stay out of `metadata.json`, which a server shows to players."""

    version: Literal[1] = 1
    seed: int
    mechanics: tuple[tuple[str, ...], ...]


@cache
def engine_source() -> str:
    sources = (
        files("arcloom.arena").joinpath(f"{name}.py").read_text(encoding="utf-8") for name in ENGINE
    )
    return "\n\n".join(OWN_IMPORT.sub("", source) for source in sources)


def write_game(made: MadeGame, out: Path) -> Path:
    """Returns the game's folder. `metadata.json` comes last, so half a game is never found."""
    folder = out.joinpath(*made.game_id.split("-"))
    actions = made.game.book.actions
    controls = ["keyboard"] * (min(actions) <= INTERACT) + ["click"] * (CLICK in actions)
    moves = [move for solution in made.solutions for move in solution]
    trace = [[move.id, move.x, move.y] if move.id == CLICK else [move.id] for move in moves]
    metadata = {
        "game_id": made.game_id,
        "title": made.name.upper(),
        "class_name": made.name.capitalize(),
        "default_fps": 15,
        "tags": ["_".join(controls)],
        "baseline_actions": [len(solution) for solution in made.solutions],
        "date_downloaded": "2026-01-01T00:00:00+00:00",
    }
    contents = {
        f"{made.name}.py": f"{engine_source()}\n\nclass {made.name.capitalize()}(RuledGame):\n"
        f'    NAME = "{made.name}"\n    RULES = """{made.text}"""\n',
        "rules.txt": made.text,
        "solution.json": json.dumps(
            {"game_id": made.game_id, "levels": len(made.solutions), "actions": trace}
        ),
        "made.json": Provenance(seed=made.seed, mechanics=made.mechanics).model_dump_json(),
        "metadata.json": json.dumps(metadata, indent=2),
    }
    for name, text in contents.items():
        write(folder / name, text)
    return folder


def read_games(out: Path) -> list[MadeGame]:
    """The made games under a folder, in the order of their seeds."""
    listed = (path.parent for path in out.rglob("metadata.json") if path.stat().st_size)
    whole = [folder for folder in listed if (folder / "made.json").exists()]
    return sorted(map(_read_game, whole), key=lambda made: made.seed)


def _read_game(folder: Path) -> MadeGame:
    def text(name: str) -> str:
        return (folder / name).read_text(encoding="utf-8-sig")

    try:
        origin, metadata = (
            Provenance.model_validate_json(text("made.json")),
            json.loads(text("metadata.json")),
        )
        moves = (Action(*move) for move in json.loads(text("solution.json"))["actions"])
        solutions = tuple(tuple(islice(moves, length)) for length in metadata["baseline_actions"])
        name = metadata["game_id"].split("-")[0]
    except (OSError, ValueError, KeyError, TypeError) as error:
        reason = " ".join(str(error).split()[:16])
        raise UserError(
            f"The made game in {folder} is damaged, so delete it and make it again: {reason}"
        ) from None
    return MadeGame(name, origin.seed, text("rules.txt"), origin.mechanics, solutions)
