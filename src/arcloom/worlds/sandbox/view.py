"""What the sandbox may read.

It is listed module by module, because the folders around them hold what it must not see: in a
checkout `.env` and the runs, and in an installation the harness and the games' source. Even the
standard library's folder holds `site-packages`.
"""

import os
import sysconfig
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from zipfile import ZipFile, ZipInfo

PACKAGES = ("numpy", "cc3d", "PIL", "nono_py", "arcloom.vision", "arcloom.worlds.sandbox.inside")
# Of these, one file each: `arena/__init__.py`, and not the rest of `arena/`.
SINGLE_FILES = (
    "arcloom",
    "arcloom.arena",
    "arcloom.arena.types",
    "arcloom.worlds",
    "arcloom.worlds.sandbox",
)
# Wheels keep their shared libraries beside the package.
SHARED_LIBRARIES = {"numpy": "numpy.libs", "PIL": "pillow.libs"}
# Too large for the shelf, and of no use in a game.
UNSHELVED = ("test", "tests", "idlelib", "tkinter", "_tkinter", "nono_py", "__pycache__")

_STANDARD = Path(sysconfig.get_path("stdlib"))


@cache
def modules() -> dict[str, Path]:
    """The file of each module that can be imported inside. A package's submodules follow it."""
    files = {path.stem: path for path in _STANDARD.glob("*.py")}
    files |= {path.parent.name: path for path in _STANDARD.glob("*/__init__.py")}
    for name in (*PACKAGES, *SINGLE_FILES):
        if (spec := find_spec(name)) and spec.origin:
            files[name] = Path(spec.origin)
    return files


@cache
def readable() -> list[Path]:
    """Files, and folders with all that they hold."""
    paths = [_STANDARD / "lib-dynload", _STANDARD / "__pycache__"]
    for name, file in modules().items():
        whole = file.name == "__init__.py" and name not in SINGLE_FILES
        paths.append(file.parent if whole else file)
        if name in SHARED_LIBRARIES:
            paths.append(file.parent.with_name(SHARED_LIBRARIES[name]))
    return [path for path in paths if path.exists()]


@cache
def shelf() -> str:
    """The path of an archive of the same modules, for a kernel that sees no file but its own.

    Each entry is named as its module, with its file as its comment. It ends with this process.
    """
    memory = os.memfd_create("shelf")
    compiled = {path.name.partition(".")[0]: path for path in _STANDARD.glob("lib-dynload/*.so")}
    with open(memory, "wb", closefd=False) as file, ZipFile(file, "w") as archive:
        for top, origin in (compiled | modules()).items():
            for name, path in _with_submodules(top, origin):
                entry = ZipInfo(name)
                entry.comment = bytes(path)
                archive.writestr(entry, path.read_bytes() if path.suffix == ".py" else b"")
    return f"/proc/{os.getpid()}/fd/{memory}"


def _with_submodules(name: str, file: Path) -> Iterator[tuple[str, Path]]:
    if name.rpartition(".")[2] in UNSHELVED or not file.is_file():
        return
    yield name, file
    if file.name == "__init__.py" and name not in SINGLE_FILES:
        for path in file.parent.iterdir():
            if path != file and (path.suffix in (".py", ".so") or path.is_dir()):
                inner = path / "__init__.py" if path.is_dir() else path
                yield from _with_submodules(f"{name}.{path.name.partition('.')[0]}", inner)
