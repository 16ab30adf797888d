"""Fetches the wheels that arcloom and the user's code need, for Kaggle's Python and platform."""

import re
import shutil
import subprocess
import tempfile
from collections.abc import Collection, Sequence
from importlib.metadata import distributions, metadata
from pathlib import Path

from arcloom.arena.errors import UserError
from arcloom.bundle.target import Project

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


def requirements(project: Project, extras: Sequence[str]) -> list[str]:
    """The project's own that come from an index. Others are packed as the user's files are."""
    about = project.tables.get("project", {})
    optional = about.get("optional-dependencies", {})
    if unknown := {*extras} - {*optional, *metadata("arcloom").get_all("Provides-Extra", [])}:
        raise UserError(f"pyproject.toml has no extra {min(unknown)}.")
    local = {"arcloom", *project.tables.get("tool", {}).get("uv", {}).get("sources", ())}
    listed = [*about.get("dependencies", ()), *(n for it in extras for n in optional.get(it, ()))]
    return [need for need in listed if re.split(r"[^\w.-]", need)[0] not in local]


def placeholder(project: Path) -> bytes:
    """Made here, since pyarrow's wheels would be a third of the bundle."""
    with tempfile.TemporaryDirectory() as folder:
        script = ("python", "-c", PLACEHOLDER, path := Path(folder, "placeholder"))
        _uv(project, "write the placeholder", "tool", "run", "--with", "pyarrow", *script)
        return path.read_bytes()


def fetch_wheels(
    project: Path, ours: Path, python: str, extras: Sequence[str], packages: Collection[str]
) -> list[str]:
    """The names of the wheels that this Python needs. Those for any Python are fetched once.

    Each is at the version that is installed here, since that is the one you have tried.
    """
    folder = ours.parent
    with tempfile.TemporaryDirectory(dir=folder) as name:
        tried, needs, pins, wheels = (
            Path(name, part) for part in ("tried", "needs", "pins", "wheels")
        )
        installed = {d.name: d.version for d in distributions() if "+" not in d.version}
        tried.write_text("".join(f"{n}=={version}\n" for n, version in installed.items()), "utf-8")
        arcloom = f"arcloom[{','.join(extras)}] @ {ours.as_uri()}"
        needs.write_text("\n".join([arcloom, INSTALLER, *packages]), "utf-8")
        # pip would judge markers by this machine, so uv resolves and pip only downloads.
        _uv(
            project,
            f"find wheels for Python {python}",
            *("pip", "compile", needs, "-c", tried, "-o", pins),
            *("--python-version", python, "--python-platform", f"x86_64-manylinux_2_{GLIBC_MINOR}"),
            *("--only-binary", ":all:"),
        )
        pinned = re.findall(r"^(\S+)==(\S+)", pins.read_text("utf-8"), re.MULTILINE)
        have = {pin: _for_any_python(folder, *pin) for pin in pinned}
        pins.write_text("".join(f"{n}=={v}\n" for n, v in pinned if not have[n, v]), "utf-8")
        tags = ["manylinux2014", *(f"manylinux_2_{minor}" for minor in range(GLIBC_MINOR, 4, -1))]
        _uv(
            project,
            "download the wheels",
            *("tool", "run", "pip", "download", "--no-deps", "-r", pins, "-d", wheels),
            *("--only-binary", ":all:", "--python-version", python),
            *(f"--platform={tag}_x86_64" for tag in tags),
        )
        fetched = [wheel.replace(folder / wheel.name).name for wheel in wheels.iterdir()]
    return sorted([ours.name, *fetched, *filter(None, have.values())])


def _for_any_python(folder: Path, package: str, version: str) -> str:
    """The name of such a wheel in `folder`, if there is one."""
    found = folder.glob(f"{package.replace('-', '_')}-{version}-*py3-none-*.whl")
    return next((wheel.name for wheel in found), "")


def _uv(project: Path, task: str, *arguments: str | Path) -> None:
    """Run in the project, whose settings may name an index or a Python."""
    if not (uv := shutil.which("uv")):
        raise UserError("A bundle is built with uv. Install it, and put it on your PATH.")
    done = subprocess.run(
        [uv, *arguments], cwd=project, capture_output=True, text=True, errors="replace"
    )
    if done.returncode:
        said = " ".join(" ".join(done.stderr.splitlines()[-SHOWN_LINES:]).split())
        raise UserError(f"Can't {task}: {said}")
