"""What the sandbox may read.

It is listed module by module, because the folders around them hold what it must not see: in a
checkout `.env` and the runs, and in an installation the harness and the games' source. Even the
standard library's folder holds `site-packages`.
"""

import sysconfig
from functools import cache
from importlib.util import find_spec
from pathlib import Path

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
