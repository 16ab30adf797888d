"""Reads a sweep from TOML. A path in it starts from the file's folder."""

import os
import re
import tomllib
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from arcloom.arena.errors import UserError
from arcloom.rewiring.presets import PRESETS
from arcloom.rewiring.spec.references import read_text
from arcloom.rewiring.spec.schema import complaint
from arcloom.settings import AMBIGUOUS_NUMBER

PATHS = ["games_dir", "graph", "player", "perceiver", "hints_file", "prompt_files"]
PATHS += ["tools", "vetoes"]


class _Keywords(BaseModel, extra="allow"):
    """Those that the settings don't check."""

    games: list[str] | str = []
    run: str = ""
    game: str = ""
    step: int = 0
    level: int = 1
    model: str = ""
    graph: str = ""
    player: str = ""
    perceiver: str = ""
    tools: list[str] = []
    vetoes: list[str] = []
    prompts: dict[str, str] = {}
    prompt_files: dict[str, str] = {}
    role_models: dict[str, str] = {}


class _Sweep(_Keywords):
    name: str = ""
    arms: dict[str, _Keywords] = {}


def read_sweep(path: Path) -> tuple[dict[str, dict[str, Any]], str, dict[str, Any]]:
    """Its arms, its name and its other keys."""
    try:
        fields = tomllib.loads(text := read_text(str(path)))
        # As a number, 120.000 would pass for 120. As text, the settings can refuse it.
        typed = tomllib.loads(text, parse_float=str)
        options = _Sweep(**fields).model_dump(exclude_unset=True)
    except tomllib.TOMLDecodeError as error:
        raise UserError(f"{path} is not valid TOML: {error}.") from None
    except ValidationError as error:
        raise complaint(error, str(path)) from None
    arms, name = options.pop("arms", {}), options.pop("name", re.sub(r"\W+", "-", path.stem))
    for table, as_typed in ((options, typed), *((arms[arm], typed["arms"][arm]) for arm in arms)):
        table |= {key: it for key, it in as_typed.items() if AMBIGUOUS_NUMBER.fullmatch(str(it))}
        table |= {key: _from(path.parent, table[key]) for key in PATHS if key in table}
    return arms, name, options


def _from(folder: Path, value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _from(folder, item) for key, item in value.items()}
    if isinstance(value, list):
        return [_from(folder, item) for item in value]
    is_path = isinstance(value, str) and value.lower() not in PRESETS
    if is_path and os.path.exists(folder / value.split(":")[0]):  # noqa: PTH110 (any text may come)
        return str(folder.resolve() / value)
    return value
