"""Finds the agent's five folders, and imports them under this package's name.

They are the user's own where `pyproject.toml` has `[tool.arcloom] agent = "FOLDER"`, and otherwise
the copy that the wheel carries here. Their plain imports of one another are resolved here too, so
they never meet another package that is called `agents` or `tools`.
"""

import builtins
import sys
import tomllib
from collections.abc import Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any

from arcloom.arena.errors import UserError

FOLDERS = ("agents", "graph", "memory", "prompts", "tools")


def _root() -> Path:
    """The project around the working folder, around the environment, or around this checkout."""
    here = Path(__file__).parent
    for folder in (Path.cwd(), *Path.cwd().parents, Path(sys.prefix).parent, here.parents[2]):
        if (marker := folder / "pyproject.toml").is_file():
            try:
                project = tomllib.loads(marker.read_text(encoding="utf-8-sig"))
            except ValueError as error:
                raise UserError(f"Can't read {marker}: {error}.") from None
            if agent := project.get("tool", {}).get("arcloom", {}).get("agent"):
                return Path(folder, agent).resolve()
    return here


ROOT = _root()
"""The folder that holds the five. A process keeps the one that it began with."""
__path__ = [str(ROOT)]


def load(name: str) -> Any:
    """A module of the agent, such as `graph.nodes`."""
    return import_module(f"{__name__}.{name}")


def _import(
    name: str, scope: Any = None, local: Any = None, names: Sequence[str] = (), level: int = 0
) -> ModuleType:
    top = name.partition(".")[0]
    if level or top not in FOLDERS:
        return builtins.__import__(name, scope, local, names, level)
    module = builtins.__import__(f"{__name__}.{name}", scope, local, names)
    return module if names else sys.modules[f"{__name__}.{top}"]


BUILTINS = vars(builtins) | {"__import__": _import}
"""As a module's `__builtins__`, they make `import tools` mean the agent's folder."""


class _Importer(SourceFileLoader):
    @classmethod
    def find_spec(cls, name: str, path: Sequence[str] | None, _: Any = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name.startswith(f"{__name__}.") else None
        if spec and spec.origin:
            spec.loader = cls(name, spec.origin)
        return spec

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__builtins__"] = BUILTINS
        super().exec_module(module)


sys.meta_path.insert(0, _Importer)
