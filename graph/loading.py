"""Loads the functions that a spec names as `FILE.py:function`."""

import inspect
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

from arena.errors import UserError

# Functions handed to the Python API. Their file is often the running script, not to be run again.
_given: dict[str, Callable[..., Any]] = {}


def reference_to(function: Callable[..., Any]) -> str:
    """How a spec names `function`, so that another process can find it too."""
    reference = f"{Path(inspect.getfile(function)).resolve()}:{function.__name__}"
    _given[reference] = function
    return reference


def load_function(reference: str, sources: dict[str, str]) -> Callable[..., Any]:
    """`sources` has the text of files by path. A file that isn't there is read, and added."""
    if reference in _given:
        return _given[reference]
    path, _, name = reference.rpartition(":")
    module = ModuleType(f"arcloom_user_{Path(path).stem}")
    module.__file__ = path
    sys.modules[module.__name__] = module
    try:
        if path not in sources:
            sources[path] = Path(path).read_text(encoding="utf-8-sig")
        exec(compile(sources[path], path, "exec"), vars(module))
    except Exception as error:
        raise UserError(f"Can't load {reference}: {error}") from error
    function: Callable[..., Any] | None = getattr(module, name, None)
    if not callable(function):
        raise UserError(f"{path} has no function {name!r}.")
    return function
