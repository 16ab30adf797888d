"""Builds the checkout's wheel, and fetches the others for Kaggle's Python and platform."""

import re
import shutil
import subprocess
import tempfile
from collections.abc import Collection, Sequence
from importlib.metadata import distributions
from pathlib import Path

from arcloom.arena.errors import UserError

# The glibc that numpy's wheels need. Raise it if a wheel that you add needs a newer one.
GLIBC_MINOR = 28
# The notebook installs with this.
INSTALLER = "uv"
# The gateway writes the real submission. Saving a notebook needs a file with its columns.
PLACEHOLDER = """
import sys, pyarrow, pyarrow.parquet
row = {"row_id": ["1_0"], "game_id": ["1"], "end_of_game": [True], "score": [1]}
pyarrow.parquet.write_table(pyarrow.table(row), sys.argv[1])
"""
SHOWN_LINES = 6


def build_wheel(checkout: Path, folder: Path) -> Path:
    """Of the files as they are now, committed or not."""
    _uv(checkout, "build the checkout", "build", "--wheel", "--no-create-gitignore", "-o", folder)
    return next(folder.glob("arcloom-*.whl"))


def placeholder(checkout: Path) -> bytes:
    """Made here, since pyarrow's wheels would be a third of the bundle."""
    with tempfile.TemporaryDirectory() as folder:
        script = ("python", "-c", PLACEHOLDER, path := Path(folder, "placeholder"))
        _uv(checkout, "write the placeholder", "tool", "run", "--with", "pyarrow", *script)
        return path.read_bytes()


def fetch_wheels(
    checkout: Path, folder: Path, python: str, extras: Sequence[str], packages: Collection[str]
) -> list[str]:
    """The names of the wheels that this Python needs. Those for any Python are fetched once.

    Each is at the version that is installed here, since that is the one you have tried.
    """
    with tempfile.TemporaryDirectory(dir=folder) as name:
        tried, needs, pins, wheels = (
            Path(name, part) for part in ("tried", "needs", "pins", "wheels")
        )
        installed = {d.name: d.version for d in distributions() if "+" not in d.version}
        tried.write_text("".join(f"{n}=={version}\n" for n, version in installed.items()), "utf-8")
        needs.write_text("\n".join([INSTALLER, *packages]), "utf-8")
        # pip would judge markers by this machine, so uv resolves and pip only downloads.
        _uv(
            checkout,
            f"find wheels for Python {python}",
            *("pip", "compile", "pyproject.toml", needs, "-c", tried, "-o", pins),
            *("--python-version", python, "--python-platform", f"x86_64-manylinux_2_{GLIBC_MINOR}"),
            *("--only-binary", ":all:", *(f"--extra={extra}" for extra in extras)),
        )
        pinned = re.findall(r"^(\S+)==(\S+)", pins.read_text("utf-8"), re.MULTILINE)
        have = {pin: _for_any_python(folder, *pin) for pin in pinned}
        pins.write_text("".join(f"{n}=={v}\n" for n, v in pinned if not have[n, v]), "utf-8")
        tags = ["manylinux2014", *(f"manylinux_2_{minor}" for minor in range(GLIBC_MINOR, 4, -1))]
        _uv(
            checkout,
            "download the wheels",
            *("tool", "run", "pip", "download", "--no-deps", "-r", pins, "-d", wheels),
            *("--only-binary", ":all:", "--python-version", python),
            *(f"--platform={tag}_x86_64" for tag in tags),
        )
        fetched = [wheel.replace(folder / wheel.name).name for wheel in wheels.iterdir()]
    return sorted([*fetched, *filter(None, have.values())])


def _for_any_python(folder: Path, package: str, version: str) -> str:
    """The name of such a wheel in `folder`, if there is one."""
    found = folder.glob(f"{package.replace('-', '_')}-{version}-*py3-none-*.whl")
    return next((wheel.name for wheel in found), "")


def _uv(checkout: Path, task: str, *arguments: str | Path) -> None:
    """Run in the checkout, whose settings may name an index or a Python."""
    if not (uv := shutil.which("uv")):
        raise UserError("A bundle is built with uv. Install it, and put it on your PATH.")
    done = subprocess.run(
        [uv, *arguments], cwd=checkout, capture_output=True, text=True, errors="replace"
    )
    if done.returncode:
        said = " ".join(" ".join(done.stderr.splitlines()[-SHOWN_LINES:]).split())
        raise UserError(f"Can't {task}: {said}")
