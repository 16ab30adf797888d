"""Reads a spec from a preset's name or a file."""

from pathlib import Path

from pydantic import ValidationError

from arena.errors import UserError
from graph.presets import PRESETS
from graph.spec import GraphSpec


def read_spec(name: str) -> GraphSpec:
    if preset := PRESETS.get(name.strip().lower()):
        return preset
    try:
        return GraphSpec.model_validate_json(Path(name).read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise UserError(f"{name!r} is neither a file nor one of {', '.join(PRESETS)}.") from error
    except (ValidationError, UnicodeError) as error:
        raise UserError(f"{name} is not a graph spec: {error}") from error
