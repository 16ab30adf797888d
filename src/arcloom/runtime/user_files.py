"""Runs a file of the user's as a module of its own, in which imports work as they would expect.

It finds its neighbours, its package and the working folder. `agents`, `graph`, `memory` and `tools`
are the user's own where they have such a package, and otherwise the agent's.
"""

import ast
import builtins
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any

from arcloom import starter
from arcloom.runtime.faults import is_users


def run_file(path: str, tree: ast.Module) -> ModuleType:
    file = Path(path)
    module = ModuleType(f"arcloom_user_{file.stem}")
    module.__file__ = path
    # Dataclasses and type hints look their module up by name.
    sys.modules[module.__name__] = module
    if any(file.is_relative_to(starter.ROOT / name) for name in starter.FOLDERS):
        vars(module)["__builtins__"] = starter.BUILTINS
        package = [starter.__name__, *file.parent.relative_to(starter.ROOT).parts]
    else:
        vars(module)["__builtins__"] = _BUILTINS
        package = _put_on_path(file.parent, tree)
    if package:
        module.__package__ = ".".join(package)
    with _neighbours_likewise():
        exec(compile(tree, path, "exec"), vars(module))
    return module


def import_root(folder: Path, tree: ast.Module) -> Path:
    """The folder above all the packages of a file in `folder`."""
    levels = [node.level for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)]
    root = [folder, *folder.parents][: max(levels, default=0) + 1][-1]
    while (root / "__init__.py").is_file() and root != root.parent:
        root = root.parent
    return root


def _put_on_path(folder: Path, tree: ast.Module) -> list[str]:
    """Returns the names of the packages that `folder` is, or lies in."""
    root = import_root(folder, tree)
    places = [p for p in dict.fromkeys([root, Path.cwd(), folder]) if str(p) not in sys.path]
    # As a rule a neighbour hides no installed package, but `agents` is a common name.
    first = [p for p in places if any(_is_package(p / name) for name in starter.FOLDERS)]
    sys.path[:] = [*map(str, first), *sys.path, *(str(p) for p in places if p not in first)]
    return list(folder.relative_to(root).parts)


def _is_package(folder: Path) -> bool:
    return any(folder.glob("*.py"))


def _is_own(top: str, importer: str) -> bool:
    """A folder of data is no package, and `graph.py` doesn't mean itself by `graph`."""
    spec = PathFinder.find_spec(top)
    if spec is None or spec.origin == importer:
        return False
    places = [Path(place) for place in spec.submodule_search_locations or ()]
    return not places or any(p.parent.resolve() != starter.ROOT and _is_package(p) for p in places)


def _import(
    name: str, scope: Any = None, local: Any = None, names: Sequence[str] = (), level: int = 0
) -> Any:
    top, importer = name.partition(".")[0], (scope or {}).get("__file__", "")
    is_agents = top in starter.FOLDERS and not level and not _is_own(top, importer)
    source = starter.BUILTINS if is_agents else vars(builtins)
    return source["__import__"](name, scope, local, names, level)


_BUILTINS = vars(builtins) | {"__import__": _import}


class _Neighbour(SourceFileLoader):
    @classmethod
    def find_spec(cls, name: str, path: Sequence[str] | None, _: Any = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path)
        if not (spec and spec.origin and spec.origin.endswith(".py") and is_users(spec.origin)):
            return None
        spec.loader = cls(name, spec.origin)
        return spec

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__builtins__"] = _BUILTINS
        super().exec_module(module)


@contextmanager
def _neighbours_likewise() -> Iterator[None]:
    sys.meta_path.insert(sys.meta_path.index(PathFinder), _Neighbour)
    try:
        yield
    finally:
        sys.meta_path.remove(_Neighbour)
