"""Runs one piece of a model's code, as a notebook runs a cell."""

import ast
import linecache
import traceback
from pathlib import Path
from typing import Any

from arcloom.worlds.sandbox.inside.acting import Acted

# The innermost frames say enough, and a runaway recursion has a thousand.
MAX_FRAMES = 4
MAX_LINE = 160


def run_cell(code: str, name: str, namespace: dict[str, Any]) -> None:
    """Print the value of a last expression."""
    linecache.cache[name] = (len(code), None, code.splitlines(keepends=True), name)
    tree = ast.parse(code, name)
    last = tree.body[-1] if tree.body else None
    if not isinstance(last, ast.Expr):
        exec(compile(tree, name, "exec"), namespace)
        return
    tree.body.pop()
    exec(compile(tree, name, "exec"), namespace)
    value = eval(compile(ast.Expression(last.value), name, "eval"), namespace)
    # What an act did comes with the next observation.
    if value is not None and not isinstance(value, Acted):
        print(value)


def explain(error: BaseException) -> str:
    """A traceback of the model's own lines alone."""
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if frame.filename.startswith("<call") or _is_in_the_folder(Path(frame.filename))
    ]
    lines = [
        f"{Path(frame.filename).name} line {frame.lineno}: {frame.line!s:.{MAX_LINE}}"
        for frame in frames[-MAX_FRAMES:]
    ]
    *where, what = traceback.format_exception_only(error)
    what = what.removeprefix(f"{type(error).__module__}.")
    return "\n".join([*lines, "".join([*where, what]).rstrip()])


def _is_in_the_folder(file: Path) -> bool:
    """Where the folder is the root folder, a library's file seems to be in it, but isn't there."""
    return file.is_relative_to(Path.cwd()) and file.exists()
