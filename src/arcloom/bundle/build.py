"""Puts a bundle together: `dataset/` with the wheels and the user's files, and `notebook/`."""

import re
import shutil
import tempfile
import zipfile
from collections.abc import Sequence
from pathlib import Path

from arcloom.arena.errors import UserError
from arcloom.bundle.contents import Contents, check_public, wheel_files
from arcloom.bundle.launcher import BUNDLE_VERSION, FILES, MANIFEST, SUBMISSION
from arcloom.bundle.notebook import (
    ACCELERATORS,
    NOTEBOOK_FILE,
    Target,
    as_file,
    dataset_metadata,
    kernel_metadata,
    notebook,
)
from arcloom.bundle.wheels import build_wheel, fetch_wheels, placeholder

CHECKOUT = Path(__file__).parents[3]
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
    ours = build_wheel(CHECKOUT, folder)
    check_public(dict(wheel_files(ours)), CHECKOUT)
    wheels = {
        python: [ours.name, *fetch_wheels(CHECKOUT, folder, python, extras, contents.packages)]
        for python in target.pythons
    }
    # Kaggle's uploader skips a dataset's folders.
    with zipfile.ZipFile(folder / f"{FILES}.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in (contents.files | {SUBMISSION: placeholder(CHECKOUT)}).items():
            archive.writestr(name, content)
    manifest = {"version": BUNDLE_VERSION, "wheels": wheels, "uses_python": contents.uses_python}
    own = {MANIFEST: as_file(manifest), "dataset-metadata.json": as_file(dataset_metadata(target))}
    _write(folder, own)


def _write(folder: Path, files: dict[str, bytes]) -> None:
    folder.mkdir(exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)


def _check(out: Path, target: Target) -> None:
    if not (CHECKOUT / "pyproject.toml").is_file():
        raise UserError("A bundle is made from a checkout. Clone arcloom, and run this there.")
    if target.accelerator not in ACCELERATORS:
        raise UserError(f"--accelerator is one of {', '.join(ACCELERATORS)}.")
    if not all(re.fullmatch(r"3\.(1[2-9]|[2-9]\d)", python) for python in target.pythons):
        raise UserError("--python is 3.12 or later, written as 3.13 or 3.12,3.13.")
    theirs = [out / part for part in PARTS if (out / part).exists()]
    if theirs and not (out / "dataset" / MANIFEST).is_file():
        raise UserError(f"{theirs[0]} is no part of a bundle, so choose another --out.")
