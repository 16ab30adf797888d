"""What perception makes of a run or a recording, step by step."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass
from itertools import takewhile
from pathlib import Path
from typing import Any

from arcloom.arena.errors import UserError
from arcloom.arena.recordings import read_recording
from arcloom.arena.types import Step
from arcloom.runtime.faults import in_brief
from arcloom.vision.objects.events import Event
from arcloom.vision.objects.things import Thing
from arcloom.vision.perceiver import Perceiver, PerceiverFactory
from arcloom.vision.percept import Percept
from arcloom.vision.pictures.boards import board_png, grid_png, map_png, sheet_png
from arcloom.vision.pictures.palette import Palette
from arcloom.vision.words.describe import animation_lines, relations, scene, step_line
from arcloom.vision.words.wording import Names

FORMAT_VERSION = 1
_END = 2**62
_SPAN = re.compile(r"([0-9]{0,9})(:?)([0-9]{0,9})")


@dataclass(frozen=True, slots=True)
class Story:
    """`names` are those that the run's player gave. A recording has none."""

    steps: Iterator[Step]
    names: Names

    def percepts(self, span: range, perceiver: PerceiverFactory = Perceiver) -> Iterator[Percept]:
        """Earlier steps are perceived too, since ids and bars are learnt from them."""
        last = None
        steps = takewhile(lambda step: step.index < span.stop, self.steps)
        for last in perceived(steps, perceiver):
            if last.step.index in span:
                yield last
        if last is None:
            raise UserError("No step has been played yet. Try again once the game has started.")
        if last.step.index < span.start:
            raise UserError(f"There is no step {span.start}: the last is {last.step.index}.")


def load_perceiver(reference: str | None) -> PerceiverFactory:
    """From FILE.py:NAME, or else ours."""
    if reference is None:
        return Perceiver
    # LangGraph takes longer to import than a short recording takes to tell.
    from arcloom.rewiring.spec.loading import Loader
    from arcloom.rewiring.spec.references import anchored, read_text, split

    reference = anchored(reference)
    path, _ = split(reference)
    found: PerceiverFactory = Loader().find(reference, {path: read_text(path)}, "class")
    return found


def perceived(steps: Iterable[Step], factory: PerceiverFactory) -> Iterator[Percept]:
    """A failure of the perceiver is told in one line, with its place."""
    perceiver = None
    for step in steps:
        try:
            perceiver = perceiver or factory()
            percept = perceiver.see(step)
            if not isinstance(percept, Percept):
                raise TypeError(f"see() returns a Percept, not {type(percept).__name__}")
        except Exception as error:
            raise UserError(f"Perception of step {step.index} raised {in_brief(error)}.") from error
        yield percept


def open_story(source: str | None, game: str | None, warn: Callable[[str], None]) -> Story:
    """`source` is a recording's path, or a run's name or folder; None is the latest run."""
    path = Path(source or "")
    try:
        is_file = path.is_file()
    except OSError as error:
        raise UserError(f"Can't read {str(path)[:200]}: {error.strerror}.") from error
    if is_file or (not path.is_dir() and path.suffix.lower() in (".jsonl", ".json", ".gz")):
        if game:
            raise UserError("--game chooses among a run's games. A recording has only one.")
        return Story(read_recording(path, warn), {})
    return _story_of_run(source, game)


def parse_span(text: str | None) -> range:
    """From `N`, or `A:B` with B left out of it. Either end may be missing."""
    match = _SPAN.fullmatch("".join((text or ":").split()))
    if match and match[0]:
        first, colon, last = match.groups()
        start = int(first or 0)
        if span := range(start, int(last or _END) if colon else start + 1):
            return span
    raise UserError("Write --steps as one step, such as 12, or a half-open span, such as 10:20.")


def told(percept: Percept, names: Names, *, details: bool) -> str:
    """The step's line, and for a new level its scene. `details` adds both to every step."""
    lines = []
    if details and (animation := percept.animation):
        lines += animation_lines(animation, names)
    if (
        details
        or percept.before is None
        or percept.regridded
        or (percept.level_won and percept.restarted)
    ):
        lines += [*scene(percept, names).splitlines(), *relations(percept, names)]
    return "\n    ".join([step_line(percept, names), *lines])


def as_json(percept: Percept, names: Names, *, details: bool) -> dict[str, Any]:
    step, seen = percept.step, percept.step.observation
    action = step.action
    data = {
        "version": FORMAT_VERSION,
        "step": step.index,
        "action": action and action.name,
        "x": action and action.x,
        "y": action and action.y,
        "known": step.known,
        "state": seen.state,
        "levels_completed": seen.levels_completed,
        "frames": len(seen.frames),
        "noop": percept.noop,
        "moves": [{"dx": dx, "dy": dy, **_thing(thing)} for thing, dx, dy in percept.moves],
        "events": [_event(event) for event in percept.events],
        "bars": [
            {"box": bar.box, "value": bar.value, "rate": bar.rate, "steps_left": bar.steps_left}
            for bar in percept.bars
        ],
        "counters": [
            {
                "box": c.box,
                "value": c.value,
                "change": c.change,
                "pips": bool(c.pips),
                "clock": c.clock,
            }
            for c in percept.counters
        ],
        "grid": percept.grid and asdict(percept.grid),
        "news": percept.news,
        "scroll": percept.scroll,
        "origin": percept.origin,
        "seen_at": percept.seen_at,
        "line": step_line(percept, names),
    }
    return data | {"things": [_thing(thing) for thing in percept.things]} if details else data


def save_pictures(percept: Percept, names: Names, folder: Path, palette: Palette) -> None:
    """The board and, where the step has them, its animation, solved board and map."""
    pictures = {"": board_png(percept, percept.before, names, palette)}
    if animation := percept.animation:
        pictures["-frames"] = sheet_png(animation, palette)
    if percept.solved is not None:
        pictures["-solved"] = grid_png(percept.solved, palette)
    if percept.scroll:
        pictures["-map"] = map_png(percept, palette)
    for suffix, png in pictures.items():
        (folder / f"{percept.step.index:05}{suffix}.png").write_bytes(png)


def _story_of_run(name: str | None, game: str | None) -> Story:
    # These take longer to import than a short recording takes to tell.
    from arcloom.log.events import Named
    from arcloom.run.runs import find_run
    from arcloom.settings import Settings

    run = find_run(Settings.load().home, name)
    play = run.one_play(game)

    def steps() -> Iterator[Step]:
        with run.log(play) as log:
            for step in log.steps():
                if not len(step.observation.frames):
                    raise UserError(f"{log.path} is damaged: step {step.index} has no frames.")
                yield step

    with run.log(play) as log:
        return Story(steps(), {e.event.thing: e.event.name for e in log.events(Named)})


def _thing(thing: Thing) -> dict[str, Any]:
    return {"id": thing.id, "box": thing.box, "colours": thing.colours, "size": thing.size}


def _event(event: Event) -> dict[str, Any]:
    return {
        "kind": event.kind,
        "thing": event.thing and _thing(event.thing),
        "was": event.was and _thing(event.was),
        "turn": event.turn or None,
        "cells": event.cells.bit_count(),
    }
