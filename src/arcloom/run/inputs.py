"""Fingerprints of the files and prompts that decide a run's play."""

import ast
import hashlib
import inspect
import os
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from arcloom import starter
from arcloom.log.events import Event
from arcloom.rewiring.spec.references import GIVEN, split
from arcloom.rewiring.spec.schema import GraphSpec
from arcloom.rewiring.spec.versions import Version
from arcloom.runtime.prompts import Prompts

_LIBRARIES = (Path(__file__).resolve().parents[1], Path(sysconfig.get_path("stdlib")).resolve())


class FilesChanged(Event):
    """Since the run last played. The rest of the game is played with them as they are now."""

    files: tuple[str, ...]


def prompt_hashes(spec: GraphSpec) -> dict[str, str]:
    return Prompts(Version.first(spec).prompts, spec.prompt_set).hashes()


def file_hashes(spec: GraphSpec, also: Iterable[str] = ()) -> dict[str, str]:
    """The five folders, the files that `spec` names, and what these import from the project.

    A file of the five folders goes by its path among them, and any other by its full path.
    """
    agent = {
        path: path.relative_to(starter.ROOT).as_posix()
        for folder in starter.FOLDERS
        for path in (starter.ROOT / folder).rglob("*.md" if folder == "prompts" else "*.py")
    }
    given = [part for name in spec.references() if name in GIVEN for part in _code(GIVEN[name])]
    named = [*also, *(split(name)[0] for name in spec.references()), *map(_file_of, given)]
    own = [Path(name) for name in named if Path(name).is_absolute() and _is_own(Path(name))]
    places = {starter.ROOT, *(path.parent for path in own), *map(Path, ["", *sys.path])}
    roots = [place.resolve() for place in places if _is_own(place)]
    waiting, hashes = [*agent, *own], {}
    for path in waiting:
        if (name := agent.get(path, str(path))) not in hashes and path.is_file():
            text = path.read_text(encoding="utf-8-sig", errors="replace")
            hashes[name] = _digest(text)
            waiting += _imported(path, text, roots) if path.suffix == ".py" else ()
    for part in given:
        if part.__module__ == "__main__":  # A notebook's cell is in no file.
            with suppress(OSError, TypeError):
                hashes[f"__main__:{part.__qualname__}"] = _digest(inspect.getsource(part))
    return dict(sorted(hashes.items()))


def shown(name: str) -> str:
    """A file's name as its user would type it here."""
    return name.removeprefix(f"{Path.cwd()}{os.sep}")


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def _is_own(path: Path) -> bool:
    is_installed = {"site-packages", "dist-packages"} & set(path.parts)
    return not is_installed and not any(map(path.resolve().is_relative_to, _LIBRARIES))


def _code(given: Any) -> Iterator[Any]:
    """The functions and classes behind something that was handed over in Python."""
    graph = getattr(given, "builder", given)
    if hasattr(graph, "add_node"):
        routers = [way.path for ways in graph.branches.values() for way in ways.values()]
        for part in (*(node.runnable for node in graph.nodes.values()), *routers):
            yield from _code(part)
    elif inspect.isfunction(given) or inspect.isclass(given):
        yield inspect.unwrap(given)
    elif inner := next(filter(None, (getattr(given, n, None) for n in ("func", "afunc"))), None):
        yield from _code(inner)
    else:
        yield type(given)


def _file_of(code: Any) -> str:
    with suppress(OSError, TypeError):
        return str(Path(inspect.getfile(code)).resolve())
    return ""


def _imported(path: Path, text: str, roots: list[Path]) -> Iterator[Path]:
    for level, parts in _imports(text):
        for root in path.parents[level - 1 : level] if level else roots:
            module = root.joinpath(*parts)
            for found in (Path(f"{module}.py"), module / "__init__.py"):
                if found.is_file() and _is_own(found):
                    yield found.resolve()


@lru_cache(maxsize=256)
def _imports(text: str) -> frozenset[tuple[int, tuple[str, ...]]]:
    """Each module that may be meant, with its packages, by its leading dots and its parts."""
    names: list[tuple[int, str]] = []
    with suppress(SyntaxError, ValueError):  # Loading the file says what is wrong with it.
        for node in ast.walk(ast.parse(text)):
            if isinstance(node, ast.Import):
                names += [(0, alias.name) for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                names += [(node.level, f"{node.module or ''}.{one.name}") for one in node.names]
    known = {"arcloom", *starter.FOLDERS, *sys.stdlib_module_names}
    return frozenset(
        (level, parts[: length + 1])
        for level, name in names
        for parts in [tuple(name.strip(".").split("."))]
        for length in range(len(parts))
        if level or parts[0] not in known
    )
