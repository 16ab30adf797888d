"""Writes a file whole or not at all."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from arcloom.arena.errors import UserError


@contextmanager
def drafting(path: Path) -> Iterator[Path]:
    """A failure leaves any earlier export as it was."""
    draft = path.with_name(f".{path.name}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield draft
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise UserError(f"Can't write {path}: {error.strerror}.") from error
