"""Plays whose truth is known: from a truth file, or from the engine of a made game."""

from collections.abc import Callable, Iterable, Iterator
from itertools import takewhile, tee
from pathlib import Path

from arcloom.arena.errors import UserError
from arcloom.arena.types import Step
from arcloom.records.story import open_story, perceived
from arcloom.records.truth.file import Truth, read_truth
from arcloom.records.truth.frames import Frame, board_key
from arcloom.records.truth.scoring import Score
from arcloom.vision.perceiver import PerceiverFactory

type LabelledPlay = Iterable[tuple[Step, Frame | None]]


def labelled_plays(
    path: Path, source: str | None, game: str | None, warn: Callable[[str], None]
) -> Iterator[tuple[str, LabelledPlay]]:
    """Each with its name. `source` and `game` stand in for those that a truth file names."""
    if path.is_dir():
        from arcloom.records.truth.made import made_plays

        yield from made_plays(path, source, game, warn)
        return
    truth = read_truth(path)
    if not (source or truth.source):
        raise UserError(f"{path} doesn't say what it labels. Give the run or recording too.")
    if source is None:
        beside = path.parent / truth.source
        source, game = str(beside) if beside.is_file() else truth.source, game or truth.game
    yield "", _labelled(open_story(source, game, warn).steps, truth, path)


def score_play(
    play: LabelledPlay, perceiver: PerceiverFactory, span: range = range(2**62)
) -> Score:
    score, last = Score(), None
    steps, frames = tee(takewhile(lambda labelled: labelled[0].index < span.stop, play))
    percepts = perceived((step for step, _ in steps), perceiver)
    for percept, (step, frame) in zip(percepts, frames, strict=True):
        if frame and step.index in span:
            score.add(percept, frame, last)
        last = frame
    return score


def _labelled(steps: Iterable[Step], truth: Truth, path: Path) -> LabelledPlay:
    frames = {frame.step: frame for frame in truth.frames}
    for step in takewhile(lambda _: frames, steps):
        frame = frames.pop(step.index, None)
        if frame and frame.board not in ("", board_key(step.observation.board)):
            raise UserError(f"{path} labels another play: the board of step {step.index} differs.")
        yield step, frame
    if frames:
        raise UserError(f"{path} labels step {min(frames)}, which this play doesn't have.")
