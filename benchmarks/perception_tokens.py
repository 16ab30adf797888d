"""The tokens that a player reads about a play: each batch's lines, and each level's description.

usage: python -m benchmarks.perception_tokens FOLDER [--batch N]

FOLDER holds recordings (*.jsonl, *.jsonl.gz). Steps are taken in batches of N, which also end at a
won level, a death or a RESET. Tokens are estimated, as the pieces that a GPT tokenizer starts from.
"""

import argparse
import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from arcloom.arena.recordings import read_recording
from arcloom.arena.types import Step
from arcloom.vision.perceiver import Perceiver
from arcloom.vision.percept import Percept
from arcloom.vision.words.batches import batch_lines
from arcloom.vision.words.describe import relations, scene, scrolled_scene

PIECE = re.compile(r"[^\n\w]?[^\W\d]+|\d{1,3}| ?[^\s\w]+\n*|\s*\n+|\s+(?!\S)|\s+")


def observations(steps: Iterable[Step], size: int) -> Iterator[tuple[str, list[str]]]:
    """What the nodes `delta` and `compare` would say, by kind."""
    batch: list[Percept] = []
    origin, told = (0, 0), list[str]()
    for percept in map(Perceiver().see, steps):
        batch.append(percept)
        if len(batch) < size and not (percept.restarted or percept.died):
            continue
        yield "steps", batch_lines(batch, {}, {})
        if percept.level_won or percept.before is None:
            told = []
            yield "boards", [scene(percept, {})]
        elif percept.origin != origin:
            yield "boards", [scrolled_scene(percept, origin, {})]
        found = relations(percept, {})
        yield "relations", [line for line in found if line not in told]
        batch, origin, told = [], percept.origin, found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--batch", type=int, default=10)
    given = parser.parse_args()
    tokens: Counter[str] = Counter()
    actions = 0
    for path in sorted([*given.folder.glob("*.jsonl"), *given.folder.glob("*.jsonl.gz")]):
        steps = list(read_recording(path, lambda warning: print(warning, file=sys.stderr)))
        actions += len(steps) - 1
        for kind, lines in observations(steps, given.batch):
            tokens[kind] += sum(len(PIECE.findall(f"{line}\n")) for line in lines)
    if actions < 1:
        parser.error(f"{given.folder} holds no recorded action")
    for kind, count in [*tokens.items(), ("all", tokens.total())]:
        print(f"{kind:10}{count:9,} tokens{count / actions:7.1f} an action")


if __name__ == "__main__":
    main()
