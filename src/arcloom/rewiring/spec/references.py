"""The user's files that a spec refers to. Nothing here runs them."""

import ast
import inspect
import itertools
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from arcloom.arena.errors import UserError
from arcloom.rewiring.spec.schema import GraphSpec, is_prompt_file

# Every version of a graph keeps its files' text in the log.
MAX_FILE = 1_000_000

GIVEN: dict[str, Any] = {}
"""What was handed to the Python API. Its file is often the running script, not to run again."""
# The path in a reference to an object that no file is known to hold.
NO_FILE = "<python>"


def reference_to(given: object) -> str:
    """How a spec names a function, a class, a tool or a graph that was handed over in Python."""
    first = reference = _plain_reference(given)
    # Lambdas, closures from one factory, and objects are different things with one name.
    is_unique = "<" not in getattr(given, "__qualname__", "<") and not first.startswith(NO_FILE)
    numbers = itertools.count(2)
    while not is_unique and GIVEN.get(reference, given) is not given:
        reference = f"{first}_{next(numbers)}"
    GIVEN[reference] = given
    return reference


def give_again(spec: GraphSpec, objects: Iterable[object]) -> None:
    """For a resume: let the spec's references mean these, by their names and in their order."""
    open_ = spec.references()
    for given in objects:
        alike = re.compile(rf"{re.escape(_plain_reference(given))}(_\d+)?")
        known = [reference for reference in open_ if GIVEN.get(reference) is given]
        if found := known or sorted(filter(alike.fullmatch, open_), key=lambda r: (len(r), r)):
            GIVEN[found[0]] = given
            open_.remove(found[0])
        else:
            reference_to(given)  # A live edit may have brought it in.


def _plain_reference(given: object) -> str:
    if inspect.isfunction(given):
        return f"{Path(inspect.getfile(given)).resolve()}:{given.__name__.strip('<>')}"
    if hasattr(given, "add_node") or hasattr(given, "builder"):
        return f"{NO_FILE}:graph"
    if not callable(given) and not hasattr(given, "invoke"):
        raise UserError(f"Give a function, a class, a Runnable or a graph, not {given!r}.")
    name = getattr(given, "name", None) or getattr(given, "__name__", type(given).__name__)
    return f"{NO_FILE}:{re.sub(r'\W|^(?=\d)', '_', str(name))}"


def split(reference: str) -> tuple[str, str]:
    """The path, and the function's name unless it is a prompt's file."""
    if is_prompt_file(reference):
        return reference, ""
    path, _, name = reference.rpartition(":")
    if not path or not name.strip().isidentifier():
        raise UserError(f"Name a function as FILE.py:function, or a FILE.md, unlike {reference!r}.")
    return path.strip(), name.strip()


def anchored(reference: str, folder: Path = Path()) -> str:
    """With an absolute path, which holds in any process. A relative one starts from `folder`."""
    if reference in GIVEN or reference.startswith(NO_FILE):
        return reference
    path, name = split(reference)
    try:
        whole = str((folder / Path(path).expanduser()).resolve())
    except (ValueError, RuntimeError) as error:
        raise UserError(f"{path!r} is not a path.") from error
    return f"{whole}:{name}" if name else whole


def read_text(path: str, most: int = MAX_FILE, holding: str = "") -> str:
    """`holding` says what the file is for, where its name may not."""
    what = f"{holding} in {path}" if holding else path
    try:
        with Path(path).open(encoding="utf-8-sig") as file:
            text = file.read(most + 1)
    except OSError as error:
        raise UserError(f"Can't read {what}: {error.strerror}.") from error
    except UnicodeError as error:
        raise UserError(f"Can't read {what}: save it as UTF-8.") from error
    if len(text) > most:
        raise UserError(f"{path} is too long: the limit is {most:,} characters.")
    return text


def differs(path: str, text: str) -> bool:
    try:
        return read_text(path) != text
    except UserError:
        return True


def sources_for(spec: GraphSpec, known: Mapping[str, str]) -> dict[str, str]:
    """The text of each file that `spec` needs: as `known` has it, or else from the disk."""
    paths = [split(reference)[0] for reference in spec.references() if reference not in GIVEN]
    return {
        path: known[path] if path in known else read_text(path) for path in paths if path != NO_FILE
    }


def parse(path: str, text: str) -> ast.Module:
    try:
        return ast.parse(text, path)
    except SyntaxError as error:
        where = f"{path}, line {error.lineno}" if error.lineno else path
        raise UserError(f"{where}: syntax error: {error.msg}.") from error


def nodes_in(path: str) -> list[str]:
    """The public functions of a file whose first parameter is `state`, as references."""
    return [
        f"{path}:{found.name}"
        for found in parse(path, read_text(path)).body
        if isinstance(found, ast.FunctionDef)
        and not found.name.startswith("_")
        and [given.arg for given in found.args.args][:1] == ["state"]
    ]
