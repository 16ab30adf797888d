"""The truth file: the labelled frames of one play, as JSON."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal, Self

from pydantic import ValidationError, model_validator

from arcloom.arena.errors import UserError
from arcloom.files import write
from arcloom.records.truth.frames import Frame, Strict

# About 10,000 frames that are labelled in full.
MAX_BYTES = 200_000_000


class Truth(Strict):
    """`source` is a run's name or a recording's path, and `game` one of that run's plays."""

    version: Literal[1] = 1
    source: str = ""
    game: str | None = None
    frames: tuple[Frame, ...] = ()

    @model_validator(mode="after")
    def _has_each_step_once(self) -> Self:
        if len({frame.step for frame in self.frames}) < len(self.frames):
            raise ValueError("two frames have the same step")
        return self

    def at(self, step: int) -> Frame | None:
        return next((frame for frame in self.frames if frame.step == step), None)

    def with_frames(self, frames: Iterable[Frame]) -> Self:
        """Each takes the place of the one for its step."""
        by_step = {frame.step: frame for frame in (*self.frames, *frames)}
        return self.model_copy(update={"frames": tuple(by_step[n] for n in sorted(by_step))})

    def without(self, step: int) -> Self:
        return self.model_copy(update={"frames": tuple(f for f in self.frames if f.step != step)})

    def next_id(self) -> int:
        """An id that no object on any frame has."""
        return 1 + max((each.id for frame in self.frames for each in frame.objects), default=0)


def read_truth(path: Path) -> Truth:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise UserError(f"{path} is too large: a truth file holds {MAX_BYTES:,} bytes at most.")
        return Truth.model_validate_json(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise UserError(f"Can't read {path}: {error.strerror}.") from error
    except UnicodeError as error:
        raise UserError(f"Can't read {path}: save it as UTF-8.") from error
    except ValidationError as error:
        faults = error.errors()
        if any(fault["loc"] == ("version",) for fault in faults):
            raise UserError(f"{path} is not of version 1, the one that arcloom reads.") from error
        where = ".".join(map(str, faults[0]["loc"]))[:100] or "the file"
        raise UserError(f"{path} is not a truth file: at {where}: {faults[0]['msg']}.") from error


def write_truth(path: Path, truth: Truth) -> None:
    write(path, truth.model_dump_json(indent=1) + "\n")
