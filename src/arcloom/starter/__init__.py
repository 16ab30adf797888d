"""Finds the agent's five folders, and imports them under this package's name.

They are the user's own where `pyproject.toml` has `[tool.arcloom] agent = "FOLDER"`, and otherwise
the copy that the wheel carries here. Their plain imports of one another are resolved here too, so
they never meet another package that is called `agents` or `tools`.
"""

import builtins
import sys
import threading
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib import import_module, invalidate_caches
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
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


def listed(name: str) -> dict[str, Any]:
    """All that a module of the agent has in its `__all__`."""
    module = load(name)
    return {one: getattr(module, one) for one in module.__all__}


_first: dict[str, str] = {}
_texts: dict[str, str] = {}
_swapping = threading.RLock()


def first_texts() -> dict[str, str]:
    """The agent's modules by path, as they were when this process first watched each."""
    with _swapping:
        for path in (path for folder in FOLDERS for path in (ROOT / folder).rglob("[!.]*.py")):
            if str(path) not in _first:
                _first[str(path)] = path.read_text(encoding="utf-8-sig", errors="replace")
        return dict(_first)


@contextmanager
def with_texts(saved: Mapping[str, str]) -> Iterator[None]:
    """Import the agent afresh, with `saved` in place of some files. A failure takes that back."""
    with _swapping:
        before = dict(_texts) or first_texts()
        _swap({path: saved.get(path, text) for path, text in first_texts().items()})
        try:
            yield
        except BaseException:
            _swap(before)
            raise


def _swap(texts: dict[str, str]) -> None:
    if texts != (_texts or _first):
        _texts.update(texts)
        invalidate_caches()
        for name in [name for name in sys.modules if name.startswith(f"{__name__}.")]:
            del sys.modules[name]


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

    def get_code(self, name: str) -> CodeType | None:
        text = _texts.get(self.path)
        return super().get_code(name) if text is None else self.source_to_code(text, self.path)

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__builtins__"] = BUILTINS
        super().exec_module(module)


sys.meta_path.insert(0, _Importer)
