"""The truth about one board, and the corrections that a person can make to it.

Masks are sets of cells (`vision.objects.cells`; `cells_of` and `mask_of` convert arrays). A cell is
part of one object, or floor, or status, or else unlabelled. Each correction returns a new frame.
"""

from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PlainSerializer, model_validator

from arcloom.arena.types import SIZE, Board
from arcloom.vision.objects.cells import EVERYWHERE, Box, Cells, box_of, cells_of, mask_of, union
from arcloom.vision.percept import Percept, key_of

MAX_OBJECTS = SIZE * SIZE
type Shift = Annotated[int, Field(ge=-2 * SIZE, le=2 * SIZE)]


class Strict(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class _Drawing(Strict):
    """A mask in a file: its box's corner, and rows in which `#` is a cell and `.` is none."""

    x: int = Field(ge=0, le=SIZE)
    y: int = Field(ge=0, le=SIZE)
    rows: list[Annotated[str, Field(pattern=r"^[#.]*$")]]


def _read_mask(given: Any) -> Cells:
    if type(given) is int and 0 <= given <= EVERYWHERE:
        return given
    drawing = _Drawing.model_validate(given)
    width = max(map(len, drawing.rows), default=0)
    if drawing.x + width > SIZE or drawing.y + len(drawing.rows) > SIZE:
        raise ValueError("the mask reaches past the board")
    mask = np.zeros((SIZE, SIZE), bool)
    for y, row in enumerate(drawing.rows, drawing.y):
        mask[y, drawing.x : drawing.x + len(row)] = [cell == "#" for cell in row]
    return cells_of(mask)


def _write_mask(cells: Cells) -> _Drawing:
    box = box_of(cells) if cells else Box(0, 0, 0, 0)
    rows = ["".join(row) for row in np.where(box.of(mask_of(cells)), "#", ".")]
    return _Drawing(x=box.x0, y=box.y0, rows=rows)


type Drawn = Annotated[Cells, BeforeValidator(_read_mask), PlainSerializer(_write_mask)]


class TrueObject(Strict):
    """`id` lasts from step to step. `moved` is its shift in this step, or None if not known."""

    id: int
    mask: Drawn
    name: str = Field("", max_length=80)
    moved: tuple[Shift, Shift] | None = None
    turned: bool = False


class TrueCounter(Strict):
    """Digits or pips that stand for `value`."""

    box: Box
    value: int


class TrueGrid(Strict):
    """The playfield's first tile is at x, y."""

    pitch: int = Field(ge=1, le=SIZE)
    x: int
    y: int
    columns: int
    rows: int


class Frame(Strict):
    step: int = Field(ge=0)
    board: str = ""
    """From `board_key`, so that a file is never scored against another play."""
    carried: bool = False
    """Whether it was worked out from another frame, and so may be worked out again."""
    objects: tuple[TrueObject, ...] = Field((), max_length=MAX_OBJECTS)
    floor: Drawn = 0
    """Floors and walls."""
    status: Drawn = 0
    counters: tuple[TrueCounter, ...] = ()
    grid: TrueGrid | None = None

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        masks = [self.floor, self.status, *(each.mask for each in self.objects)]
        if union(masks) != sum(masks):
            raise ValueError(f"two masks of step {self.step} share a cell")
        if len({each.id for each in self.objects}) < len(self.objects):
            raise ValueError(f"two objects of step {self.step} share an id")
        return self

    @classmethod
    def as_perceived(cls, percept: Percept) -> Self:
        """A draft for a person to correct."""
        floor, status = percept.floor_cells, percept.status_cells
        shifts = {thing.id: (dx, dy) for thing, dx, dy in percept.moves}
        objects = tuple(
            TrueObject(id=thing.id, mask=cells, moved=shifts.get(thing.id))
            for thing in percept.objects
            if (cells := thing.cells & ~floor & ~status)
        )
        board = board_key(percept.board)
        return cls(
            step=percept.step.index, board=board, objects=objects, floor=floor, status=status
        )

    @property
    def labelled(self) -> Cells:
        return union((each.mask for each in self.objects), self.floor | self.status)

    def erased(self, cells: Cells) -> Self:
        """With these cells unlabelled. An object that has none left goes."""
        objects = tuple(
            each.model_copy(update={"mask": each.mask & ~cells})
            for each in self.objects
            if each.mask & ~cells
        )
        return self._with(objects=objects, floor=self.floor & ~cells, status=self.status & ~cells)

    def marked(self, role: Literal["floor", "status"], cells: Cells) -> Self:
        return self.erased(cells)._with(**{role: getattr(self, role) | cells})

    def painted(self, id: int, cells: Cells) -> Self:
        """With these cells in the object `id`, which is new if there is none."""
        old = next((each for each in self.objects if each.id == id), TrueObject(id=id, mask=0))
        new = old.model_copy(update={"mask": old.mask | cells})
        rest = self.erased(new.mask)
        return rest._with(objects=(*rest.objects, new)) if new.mask else self

    def split(self, id: int, cells: Cells, new_id: int) -> Self:
        """With the part of an object that lies in `cells` as another."""
        return self.painted(new_id, self._mask_of(id) & cells)

    def joined(self, id: int, *others: int) -> Self:
        return self.painted(id, union(map(self._mask_of, others)))

    def moving(self, id: int, moved: tuple[int, int] | None) -> Self:
        objects = (e.model_copy(update={"moved": moved}) if e.id == id else e for e in self.objects)
        return self._with(objects=tuple(objects))

    def _mask_of(self, id: int) -> Cells:
        return union(each.mask for each in self.objects if each.id == id)

    def _with(self, **changes: object) -> Self:
        return self.model_copy(update={**changes, "carried": False})


def board_key(board: Board) -> str:
    return f"{key_of(board):014x}"
