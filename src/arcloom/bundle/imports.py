"""Finds what the user's files import, as Python would here: more of their files, or packages."""

import ast
import sys
from functools import cache
from importlib.machinery import PathFinder
from importlib.metadata import distribution, packages_distributions
from importlib.util import find_spec
from pathlib import Path

from arcloom.arena.errors import UserError
from arcloom.runtime.faults import PACKAGES


def imported_names(path: Path, content: bytes) -> list[str]:
    """The top-level modules, without Python's own and arcloom's."""
    try:
        nodes = list(ast.walk(ast.parse(content))) if path.suffix == ".py" else []
    except SyntaxError as error:
        raise UserError(f"Can't pack {path}: line {error.lineno} is not Python.") from error
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    names += [n.module or "" for n in nodes if isinstance(n, ast.ImportFrom) and not n.level]
    tops = {name.partition(".")[0] for name in names}
    return sorted(tops - {*sys.stdlib_module_names, *PACKAGES, "__main__"})


def published_as(module: str) -> list[str]:
    """The installed packages that hold `module`, if they came from an index."""
    names = _distributions().get(module, [])
    return [] if any(distribution(name).read_text("direct_url.json") for name in names) else names


def located(module: str, folder: Path) -> list[Path]:
    """Its file or its folders; none if it isn't found. `folder` is searched first."""
    spec = PathFinder.find_spec(module, [str(folder), *sys.path]) or find_spec(module)
    if spec is None:
        return []
    places = spec.submodule_search_locations or ([spec.origin] if spec.origin else [])
    return list(dict.fromkeys(Path(place).resolve() for place in places))


_distributions = cache(packages_distributions)
