"""Puts a bundle together: `dataset/` with the wheels and the user's files, and `notebook/`."""

import shutil
import zipfile
from collections.abc import Sequence
from pathlib import Path

from arcloom import starter
from arcloom.arena.errors import UserError
from arcloom.bundle.contents import Contents, check_public
from arcloom.bundle.launcher import BUNDLE_VERSION, FILES, MANIFEST, SUBMISSION
from arcloom.bundle.notebook import (
    NOTEBOOK_FILE,
    as_file,
    dataset_metadata,
    kernel_metadata,
    notebook,
)
from arcloom.bundle.target import Project, Target
from arcloom.bundle.wheels import fetch_wheels, placeholder, requirements
from arcloom.files import drafting, fill
from arcloom.project.library import library_files, write_wheel

PARTS = ("dataset", "notebook")


def build(
    out: Path, project: Project, target: Target, contents: Contents, extras: Sequence[str]
) -> None:
    """An earlier bundle in `out` is replaced only once the new one is whole."""
    theirs = [out / part for part in PARTS if (out / part).exists()]
    if theirs and not (out / "dataset" / MANIFEST).is_file():
        raise UserError(f"{theirs[0]} is no part of a bundle, so choose another --out.")
    needs = [*requirements(project, extras), *contents.packages]
    pushed = {
        NOTEBOOK_FILE: as_file(notebook(target, contents.variables)),
        "kernel-metadata.json": as_file(kernel_metadata(target)),
    }
    library = library_files(agent=starter.ROOT)
    check_public(contents.files | pushed | library, project.folder)
    # The dataset takes its place first, since its manifest is what marks a bundle.
    with drafting(out / "notebook") as draft, drafting(out / "dataset") as dataset:
        fill(draft, pushed)
        ours = write_wheel(dataset, library)
        wheels = {
            python: fetch_wheels(project.folder, ours, python, extras, needs)
            for python in target.python
        }
        _archive(dataset, contents.files | {SUBMISSION: placeholder(project.folder)})
        about = {
            MANIFEST: as_file({"version": BUNDLE_VERSION, "wheels": wheels}),
            "dataset-metadata.json": as_file(dataset_metadata(target)),
        }
        fill(dataset, about)
        for earlier in reversed(theirs):
            shutil.rmtree(earlier)


def _archive(folder: Path, files: dict[str, bytes]) -> None:
    """Kaggle's uploader skips a dataset's folders."""
    with zipfile.ZipFile(folder / f"{FILES}.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
