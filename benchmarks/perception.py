"""The CPU time that perception takes on recordings or a run, and whether its accounts are exact.

usage: python benchmarks/perception.py FOLDER

FOLDER holds recordings (*.jsonl, *.jsonl.gz), or is a run's folder.
"""

import argparse
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import mean, median, quantiles
from time import process_time

from arcloom.arena.recordings import read_recording
from arcloom.arena.types import Step
from arcloom.run.runs import RECORD_FILE, Run
from arcloom.vision.perceiver import Perceiver
from arcloom.vision.percept import Percept
from arcloom.vision.pictures.boards import board_png, sheet_png
from arcloom.vision.words.describe import animation_lines, relations, scene, step_line

# Pictures and scenes are timed on one step in this many.
SAMPLE = 10


def games(folder: Path) -> Iterator[Iterator[Step]]:
    if (folder / RECORD_FILE).is_file():
        run = Run.open(folder)
        for play in run.plays():
            with run.log(play) as log:
                yield log.steps()
    for path in sorted([*folder.glob("*.jsonl"), *folder.glob("*.jsonl.gz")]):
        yield read_recording(path, lambda warning: print(warning, file=sys.stderr))


def describe_animation(percept: Percept) -> None:
    if animation := percept.animation:
        animation_lines(animation, {})
        sheet_png(animation)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    times: dict[str, list[float]] = defaultdict(list)

    def timed[T](name: str, work: Callable[..., T], *arguments: object) -> T:
        start = process_time()
        result = work(*arguments)
        times[name].append(1000 * (process_time() - start))
        return result

    longest, sizes, lengths, inexact = None, [], [], 0
    for steps in games(folder):
        perceiver = Perceiver()
        # Reading and drawing are kept apart from the steps, whose caches they would flush.
        percepts = [timed("objects and delta", perceiver.see, step) for step in list(steps)]
        lengths += [len(timed("step line", step_line, percept, {})) for percept in percepts]
        followed = [percept for percept in percepts if not percept.restarted]
        inexact += sum(((p.replayed() != p.board) & ~p.bar_mask).any() for p in followed)
        for percept in percepts[::SAMPLE]:
            sizes.append(len(timed("picture", board_png, percept, percept.before)))
            timed("scene", scene, percept, {})
            timed("relations", relations, percept, {})
        candidates = [*percepts, longest] if longest else percepts
        longest = max(candidates, key=lambda percept: len(percept.step.observation.frames))
    if longest is None or len(sizes) < 2:
        parser.error(f"{folder} holds too few steps to time")

    print(f"{'ms of CPU':20}{'count':>7}{'median':>8}{'mean':>8}{'99th':>8}")
    for name, values in times.items():
        figures = median(values), mean(values), quantiles(values, n=100)[-1]
        print(f"{name:20}{len(values):7}" + "".join(f"{figure:8.2f}" for figure in figures))
    timed("animation", describe_animation, longest)
    frames = len(longest.step.observation.frames)
    print(f"The longest animation, {frames} frames, told and drawn: {times['animation'][0]:.0f} ms")
    print(f"A picture: median {median(sizes):.0f} bytes")
    print(f"A step line: median {median(lengths):.0f} characters, longest {max(lengths)}")
    print(f"Steps whose events don't give their board: {inexact} of {len(lengths)}")
    sys.exit(bool(inexact))


if __name__ == "__main__":
    main()
