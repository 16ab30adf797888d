"""What perception makes of a logged game, in the form that the overlays draw.

A percept depends on every step before it, so the first look at a late step has to wait. Each call
works for a short while and then says how far it got.
"""

import multiprocessing
import os
import signal
import threading
import time
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from arcloom.log.events import Named
from arcloom.log.game_log import GameLog
from arcloom.records.truth.frames import Frame
from arcloom.vision.objects.events import Event
from arcloom.vision.objects.things import Look
from arcloom.vision.perceiver import Perceiver
from arcloom.vision.percept import Percept
from arcloom.vision.words.describe import step_line
from arcloom.workbench.recordings import steps_in
from arcloom.workbench.replies import digits

# Short enough that another tab, or a jump to an earlier step, doesn't notice the wait.
SLICE_SECONDS = 0.15
_NO_PIXELS = np.empty((0, 0, 0), np.uint8)


class _Viewing:
    """Every percept so far. Their pixels are most of their size, so those stay in the log."""

    def __init__(self) -> None:
        self._perceiver = Perceiver()
        self.percepts: list[Percept] = []

    def reach(self, log: GameLog, stop: int) -> bool:
        deadline = time.monotonic() + SLICE_SECONDS
        for step in steps_in(log, len(self.percepts), stop):
            if time.monotonic() > deadline:
                return False
            bare = replace(step, observation=replace(step.observation, frames=_NO_PIXELS))
            percept = self._perceiver.see(step)
            self.percepts.append(replace(percept, step=bare, board=_NO_PIXELS, before=None))
        return True

    def between(self, log: GameLog, start: int, stop: int) -> list[Percept]:
        """With their pixels put back."""
        found, before = [], None
        for step in steps_in(log, max(start - 1, 0), min(stop, len(self.percepts))):
            board = step.observation.board
            if step.index >= start:
                kept = self.percepts[step.index]
                found.append(replace(kept, step=step, board=board, before=before))
            before = board
        return found


@lru_cache(maxsize=3)
def _viewing(key: tuple[Path, str]) -> _Viewing:
    return _Viewing()


def end_with_parent() -> None:
    """Leave Ctrl-C to the server, and never outlive it."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def see_steps(key: tuple[Path, str], start: int, stop: int) -> dict[str, Any]:
    """`{"reached": N}` until perception has come as far as `stop`."""
    viewing = _viewing(key)
    with GameLog(key[0]) as log:
        if not viewing.reach(log, stop):
            return {"reached": len(viewing.percepts)}
        named = log.events(Named, steps=range(stop))
        looks: dict[Look, int] = {}
        steps = []
        for percept in viewing.between(log, start, stop):
            names = {n.event.thing: n.event.name for n in named if n.step <= percept.step.index}
            steps.append(_described(percept, names, looks))
    return {"steps": steps, "looks": [_look(look) for look in looks]}


def _percept(key: tuple[Path, str], step: int) -> Percept | int:
    """Or else how far perception has come."""
    viewing = _viewing(key)
    with GameLog(key[0]) as log:
        found = viewing.reach(log, step + 1) and viewing.between(log, step, step + 1)
    return found[0] if found else len(viewing.percepts)


def see_map(key: tuple[Path, str], step: int) -> dict[str, Any]:
    if isinstance(percept := _percept(key, step), int):
        return {"reached": percept}
    atlas = percept.map
    return {
        "cells": digits(atlas.pixels),
        "width": atlas.pixels.shape[1],
        "corner": [int(n) for n in atlas.corner],
        "origin": [int(n) for n in percept.origin],
    }


def draft(key: tuple[Path, str], step: int) -> Frame | int:
    """The step's masks, for a person to correct; or else how far perception has come."""
    percept = _percept(key, step)
    return percept if isinstance(percept, int) else Frame.as_perceived(percept)


def _described(percept: Percept, names: dict[int, str], looks: dict[Look, int]) -> dict[str, Any]:
    """A thing is `[id, x, y, look]`, where `look` is its place in `looks`, which grows."""
    things = [(t.id, t.x, t.y, looks.setdefault(t.look, len(looks))) for t in percept.things]
    return {
        "line": step_line(percept, names).partition(": ")[2],
        "noop": percept.noop,
        "restarted": percept.restarted,
        "things": things,
        "names": names,
        "movers": [thing.id for thing in percept.things if thing.id in percept.movers],
        "events": [_event(event) for event in percept.events],
        "bars": [{"box": bar.box, "value": bar.value} for bar in percept.bars],
    }


def _event(event: Event) -> dict[str, Any]:
    return {
        "kind": event.kind,
        "id": event.subject and event.subject.id,
        "box": event.thing and event.thing.box,
        "was": event.was and event.was.box,
    }


def _look(look: Look) -> dict[str, Any]:
    """`cells` has a digit for each cell of the box, and a dot where the look has none."""
    return {
        "width": look.box.width,
        "height": look.box.height,
        "size": look.size,
        "backdrop": look.backdrop,
        "cells": digits(look.pixels),
    }
