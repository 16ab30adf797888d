"""The one way in which files appear: whole or not at all, and an export only over its own kind."""

import os
import re
import secrets
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from arcloom.arena.errors import UserError

# How much of a file is read to tell its kind.
BEGINNING = 4096


@contextmanager
def drafting(path: Path, kind: bytes | None = None) -> Iterator[Path]:
    """Yields a place to make a file or a folder, which becomes `path` if nothing goes wrong.

    An export gives `kind`, a pattern for how files of its kind begin, and replaces no other file.
    A folder replaces only an empty one. A kill may leave a hidden `.*.part` behind.
    """
    try:
        if path.is_char_device() or path.is_fifo():  # Such as /dev/stdout, which can't be replaced.
            yield path
            return
        if kind is not None and path.is_file():
            _check_kind(path, kind)
        target = Path(os.path.realpath(path))
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".{secrets.token_hex(6)}.part")
        try:
            yield draft
            if draft.is_file():
                with draft.open("r+b") as file:
                    os.fsync(file.fileno())
                if target.is_file():
                    shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            if draft.is_dir():
                shutil.rmtree(draft, ignore_errors=True)
            else:
                draft.unlink(missing_ok=True)
    except OSError as error:
        raise UserError(f"Can't write {path}: {error.strerror or error}.") from error


def write(path: Path, content: str | bytes, kind: bytes | None = None) -> None:
    """As `drafting`. Text is written as UTF-8, with its line ends as they are."""
    with drafting(path, kind) as draft:
        draft.write_bytes(content.encode(errors="replace") if isinstance(content, str) else content)


def fill(folder: Path, files: Mapping[str, bytes | None]) -> None:
    """Write files by their paths in a draft or a copy. None deletes one."""
    for name, content in files.items():
        path = folder / name
        if not path.parent.resolve().is_relative_to(folder.resolve()):
            continue  # A link that the model's code left here earlier leads elsewhere.
        path.unlink(missing_ok=True)
        if content is not None:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)


def _check_kind(path: Path, kind: bytes) -> None:
    with path.open("rb") as file:
        beginning = file.read(BEGINNING)
    if beginning and not re.match(kind, beginning, re.DOTALL):
        raise UserError(
            f"{path} is another kind of file, so it was left alone. Choose another name."
        )
