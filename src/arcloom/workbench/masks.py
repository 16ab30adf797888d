"""Routes by which a person corrects perception. Each correction is saved at once."""

import shlex
import shutil
import threading
from collections import deque
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from fastapi import APIRouter, Depends
from pydantic import BaseModel, Field

from arcloom.arena.errors import UserError
from arcloom.arena.types import SIZE
from arcloom.files import drafting
from arcloom.records.truth.carrying import carry
from arcloom.records.truth.file import Truth, read_truth, write_truth
from arcloom.records.truth.frames import Frame, Shift, board_key
from arcloom.vision.objects.cells import box_of, mask_of, union
from arcloom.workbench import perceiving
from arcloom.workbench.library import TheGame, TheLibrary
from arcloom.workbench.overlays import TheSeer
from arcloom.workbench.recordings import CONTENT, steps_in
from arcloom.workbench.replies import Json
from arcloom.workbench.steps import Index

TRUTH_FILE = "truth.json"
# In the labels that the page draws, a cell is one of these or an object's id.
UNLABELLED, FLOOR, STATUS = -1, -2, -3
# Above any that perception gives, so that a person's object is never taken for one of its.
FIRST_OWN_ID = 100_000
MAX_CARRIED = 500
MAX_UNDO = 50

type History = dict[str, deque[tuple[int, Truth, Truth]]]
"""For undo and for redo: each change's step, the truth that it left, and the one to go back to."""

router = APIRouter(prefix="/runs/{run}/{play}/truth")
_writing = threading.Lock()


class Correction(BaseModel):
    """`cells` are numbered `64 * y + x`. `id` is the chosen object; with none, paint makes one."""

    tool: Literal["paint", "erase", "floor", "status", "split", "join", "move", "accept", "forget"]
    cells: list[Annotated[int, Field(ge=0, lt=SIZE * SIZE)]] = Field([], max_length=SIZE * SIZE)
    id: int | None = Field(None, ge=0, lt=2**31)
    moved: tuple[Shift, Shift] | None = None


class TruthFile:
    """One play's, with the states that this server can still take it back to."""

    def __init__(self, library: TheLibrary, seer: TheSeer, game: TheGame, play: str) -> None:
        self.game, self._seer = game, seer
        self._recording: Path | None = None
        if game.run and game.play:
            self.path = game.run.play_folder(game.play) / TRUTH_FILE
            blank = Truth(source=game.run.name, game=game.play.name)
        else:
            self._recording, content = library.recordings.files()[play], game.log.fact(CONTENT)
            self.path = library.settings.home.resolve() / "truth" / f"{content}.json"
            blank = Truth(source=f"{content}.recording")
        self.truth = read_truth(self.path) if self.path.exists() else blank
        self.history = _history(library, self.path, game.key)
        if self._recording and not self.path.exists():
            self._take_over(self.path.with_name(f"{Path(play).name}.json"))

    def _take_over(self, by_name: Path) -> None:
        """Version 0.1 kept masks by the file's name, so they may be of several recordings."""
        own = [
            frame
            for frame in (read_truth(by_name).frames if by_name.exists() else ())
            for step in self.game.log.steps(frame.step, frame.step + 1)
            if frame.board == board_key(step.observation.board)
        ]
        if own:
            self.write(self.truth.with_frames(own))

    def frame(self, step: int) -> Frame | int:
        """The corrected frame, or else perception's; or the step that perception has reached."""
        if step > self.game.log.last():
            raise UserError(f"There is no step {step}.")
        return self.truth.at(step) or self._seer.ask(perceiving.draft, self.game.key, step)

    def write(self, truth: Truth) -> None:
        """A recording is copied beside its masks, since its own file may not last."""
        if self._recording and not (copy := self.path.with_suffix(".recording")).exists():
            with drafting(copy) as draft:
                shutil.copyfile(self._recording, draft)
        write_truth(self.path, truth)
        self.truth = truth

    def save(self, step: int, truth: Truth) -> None:
        before = self.truth
        self.write(truth)
        self.history["undo"].append((step, truth, before))
        self.history["redo"].clear()

    def view(self, step: int, **more: Any) -> Json:
        if isinstance(frame := self.frame(step), int):
            return Json({"reached": frame})
        labels = np.full((SIZE, SIZE), UNLABELLED)
        masks = [(FLOOR, frame.floor), (STATUS, frame.status)]
        for label, cells in (*masks, *((each.id, each.mask) for each in frame.objects)):
            labels[mask_of(cells)] = label
        own = "carried" if frame.carried else "corrected"
        return Json(
            {
                "step": step,
                "labels": labels.ravel().tolist(),
                "origin": own if self.truth.at(step) else "perceived",
                "moves": [
                    {"id": each.id, "moved": each.moved, "box": box_of(each.mask)}
                    for each in frame.objects
                    if any(each.moved or ())
                ],
                "corrected": [each.step for each in self.truth.frames if not each.carried],
                "moving": [
                    each.step
                    for each in self.truth.frames
                    if each.carried and any(any(one.moved or ()) for one in each.objects)
                ],
                "frames": len(self.truth.frames),
                "command": shlex.join(["arcloom", "inspect", "--truth", str(self.path)]),
                "can": [way for way, changes in self.history.items() if changes],
                **more,
            }
        )


@cache
def _history(*of: object) -> History:
    return {way: deque(maxlen=MAX_UNDO) for way in ("undo", "redo")}


def _one_at_a_time() -> Iterator[None]:
    with _writing:
        yield


TheFile = Annotated[TruthFile, Depends()]
_ALONE = [Depends(_one_at_a_time)]


@router.get("/{step}")
def show(file: TheFile, step: Index) -> Json:
    return file.view(step)


@router.post("/{step}", dependencies=_ALONE)
def correct(file: TheFile, step: Index, asked: Correction) -> Json:
    if asked.tool == "forget":
        file.save(step, file.truth.without(step))
        return file.view(step)
    if isinstance(frame := file.frame(step), int):
        raise UserError("Perception hasn't reached this step yet. Try again in a moment.")
    frame, chosen = _corrected(frame, asked, max(file.truth.next_id(), FIRST_OWN_ID))
    file.save(step, file.truth.with_frames([frame]))
    return file.view(step, chosen=chosen)


@router.post("/{step}/carry/{way}", dependencies=_ALONE)
def carry_along(file: TheFile, step: Index, way: Literal["forwards", "backwards"]) -> Json:
    if file.truth.at(step) is None:
        raise UserError("Correct or accept this step first.")
    if way == "forwards":
        steps = list(steps_in(file.game.log, step, step + MAX_CARRIED + 1))
    else:
        steps = list(steps_in(file.game.log, max(step - MAX_CARRIED, 0), step + 1))[::-1]
    before = file.truth
    file.save(step, carry(before, steps))
    kept = set(map(id, before.frames))
    return file.view(step, carried=sum(id(frame) not in kept for frame in file.truth.frames))


@router.post("/history/{way}", dependencies=_ALONE)
def go_back(file: TheFile, way: Literal["undo", "redo"]) -> Json:
    """It answers with the step of that change."""
    if not file.history[way]:
        raise UserError(f"There is nothing to {way}.")
    step, left, wanted = file.history[way][-1]
    if left != file.truth:
        raise UserError(f"{file.path} was changed elsewhere since, so it is left as it is.")
    file.write(wanted)
    file.history[way].pop()
    file.history["redo" if way == "undo" else "undo"].append((step, wanted, left))
    return file.view(step)


def _corrected(frame: Frame, asked: Correction, new_id: int) -> tuple[Frame, int | None]:
    """Also the object that is chosen afterwards."""
    cells, chosen = union(1 << cell for cell in asked.cells), asked.id
    touched = [each.id for each in frame.objects if each.mask & cells]
    match asked.tool:
        case "paint":
            chosen = new_id if chosen is None else chosen
            return frame.painted(chosen, cells), chosen
        case "floor" | "status":
            return frame.marked(asked.tool, cells), chosen
        case "move" if chosen is not None:
            return frame.moving(chosen, asked.moved), chosen
        case "split" | "join" if not touched:
            raise UserError(f"There is no object there to {asked.tool}.")
        case "split":
            return frame.split(chosen if chosen in touched else touched[0], cells, new_id), new_id
        case "join":
            chosen = touched[0] if chosen is None else chosen
            return frame.joined(chosen, *touched), chosen
    return frame.erased(cells if asked.tool == "erase" else 0), chosen
