"""Puts a bundle together: `dataset/` with the wheels and the user's files, and `notebook/`."""

import re
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

from arcloom.bundle.contents import Contents, check_public, wheel_files
from arcloom.bundle.launcher import BUNDLE_VERSION, MANIFEST
from arcloom.bundle.notebook import (
    ACCELERATORS,
    NOTEBOOK_FILE,
    Target,
    as_file,
    dataset_metadata,
    kernel_metadata,
    notebook,
)
from arcloom.bundle.wheels import build_wheel, fetch_wheels
from arena.errors import UserError

CHECKOUT = Path(__file__).parents[2]
PARTS = ("dataset", "notebook")


def build(out: Path, target: Target, contents: Contents, extras: Sequence[str] = ()) -> None:
    """An earlier bundle in `out` is replaced only once the new one is whole."""
    _check(out, target)
    pushed = {
        NOTEBOOK_FILE: as_file(notebook(target, contents.variables)),
        "kernel-metadata.json": as_file(kernel_metadata(target)),
    }
    check_public(contents.files | pushed, CHECKOUT)
    try:
        out.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".draft-", dir=out) as name:
            draft = Path(name).resolve()
            _write(draft / "notebook", pushed)
            _fill_dataset(draft / "dataset", target, contents, extras)
            for part in PARTS:
                if (out / part).exists():
                    shutil.rmtree(out / part)
                (draft / part).rename(out / part)
    except OSError as error:
        raise UserError(f"Can't write the bundle to {out}: {error.strerror}.") from error


def _fill_dataset(folder: Path, target: Target, contents: Contents, extras: Sequence[str]) -> None:
    check_public(dict(wheel_files(build_wheel(CHECKOUT, folder))), CHECKOUT)
    fetch_wheels(CHECKOUT, folder, target.python, extras)
    manifest = {
        "version": BUNDLE_VERSION,
        "python": target.python,
        "wheels": sorted(wheel.name for wheel in folder.glob("*.whl")),
        "files": sorted(contents.files),
    }
    own = {MANIFEST: as_file(manifest), "dataset-metadata.json": as_file(dataset_metadata(target))}
    _write(folder, contents.files | own)


def _write(folder: Path, files: dict[str, bytes]) -> None:
    folder.mkdir(exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)


def _check(out: Path, target: Target) -> None:
    if not (CHECKOUT / "pyproject.toml").is_file():
        raise UserError("A bundle is made from a checkout. Clone arcloom, and run this there.")
    if target.accelerator not in ACCELERATORS:
        raise UserError(f"--accelerator is one of {', '.join(ACCELERATORS)}.")
    if not re.fullmatch(r"3\.(1[2-9]|[2-9]\d)", target.python):
        raise UserError("--python is 3.12 or later, written as 3.12 is.")
    theirs = [out / part for part in PARTS if (out / part).exists()]
    if theirs and not (out / "dataset" / MANIFEST).is_file():
        raise UserError(f"{theirs[0]} is no part of a bundle, so choose another --out.")
