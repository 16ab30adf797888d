"""Finds what the user's files import, as Python would here: more of their files, or packages."""

import ast
import sys
from functools import cache
from importlib.machinery import PathFinder
from importlib.metadata import distribution, packages_distributions
from importlib.util import find_spec
from pathlib import Path

from arcloom import starter
from arcloom.arena.errors import UserError
from arcloom.runtime.user_files import import_root


def _parsed(path: Path) -> ast.Module:
    try:
        return ast.parse(path.read_bytes() if path.suffix == ".py" and path.is_file() else b"")
    except SyntaxError as error:
        raise UserError(f"Can't pack {path}: line {error.lineno} is not Python.") from error


def whole_of(file: Path) -> Path:
    """The outermost package that a file needs around it, or else the file."""
    tree = _parsed(file)
    root = import_root(file.parent, tree)
    is_relative = any(isinstance(node, ast.ImportFrom) and node.level for node in ast.walk(tree))
    top = root / file.relative_to(root).parts[0]
    return file if file.suffix != ".py" or (is_agents(top) and not is_relative) else top


def is_agents(path: Path) -> bool:
    """Whether it is one of the five folders, which the wheel carries."""
    return path.parent == starter.ROOT and path.name in starter.FOLDERS


def imported_names(path: Path) -> list[str]:
    """The top-level modules, without Python's own and arcloom."""
    nodes = list(ast.walk(_parsed(path)))
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    names += [n.module or "" for n in nodes if isinstance(n, ast.ImportFrom) and not n.level]
    tops = {name.partition(".")[0] for name in names}
    return sorted(tops - {*sys.stdlib_module_names, "arcloom", "__main__"})


def published_as(module: str) -> list[str]:
    """The installed packages that hold `module`, if they came from an index."""
    names = _distributions().get(module, [])
    return [] if any(distribution(name).read_text("direct_url.json") for name in names) else names


def located(module: str, folder: Path) -> list[Path]:
    """Its file or its folders; none if it isn't found. `folder` is searched first."""
    spec = PathFinder.find_spec(module, [str(folder), str(Path.cwd()), *sys.path]) or find_spec(
        module
    )
    if spec is None:
        return []
    places = spec.submodule_search_locations or ([spec.origin] if spec.origin else [])
    return list(dict.fromkeys(Path(place).resolve() for place in places))


_distributions = cache(packages_distributions)
