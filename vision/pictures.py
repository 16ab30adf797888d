"""Percepts as PNG pictures. Axes give x along the top and y down the left."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from arena.types import SIZE, Board
from vision.animation import Animation
from vision.canvas import HIGHLIGHT, TEXT_HEIGHT, Canvas, contrasting, png, sheet, text_width, write
from vision.cells import Box, Cells, Vector, mask_of, union
from vision.palette import PALETTE, Palette
from vision.percept import Percept
from vision.salience import TEXTURE, families
from vision.things import Thing
from vision.wording import Names, label

SCALE = 8
# More labels than this hide the board's layout.
MAX_LABELS = 28
# A cell of this many pixels has room for its value.
VALUE_SCALE = 18
MAX_SCALE = 32
# Model servers shrink pictures that are larger.
MAX_PIXELS = 1024
MAX_CROP = 48
SHEET_FRAMES = 12


def board_png(
    percept: Percept,
    before: Board | None = None,
    names: Names | None = None,
    palette: Palette = PALETTE,
) -> bytes:
    """The board, its things outlined and labelled, and cells that differ from `before` in mint."""
    return png(board_canvas(percept, before, names or {}, palette).pixels, palette)


def board_canvas(percept: Percept, before: Board | None, names: Names, palette: Palette) -> Canvas:
    canvas, inks = Canvas(percept.board, SCALE), contrasting(palette)
    things = _worth_a_label(percept, names)
    for layer in _apart(things):
        canvas.outline(mask_of(layer), inks[percept.board], dashed=True)
    if before is not None and not percept.scroll:
        canvas.outline((percept.board != before) & ~percept.bar_mask, HIGHLIGHT)
    room = union(thing.cells for thing in percept.things if thing.backdrop)
    for thing in things:
        text = label(thing.id, names).removeprefix("#")
        if spot := next(_spots(thing, text, room, percept.board), None):
            box, x, y = spot
            write(canvas.grid, text, x, y, int(inks[percept.board[box.y0, box.x0]]))
            room &= ~box.cells
    return canvas


def grid_png(array: ArrayLike, palette: Palette = PALETTE, corner: Vector = (0, 0)) -> bytes:
    """Any small 2D array, with values where they fit. Those outside 0-15 are dark green."""
    cells = np.asarray(array)
    if cells.ndim != 2 or not 0 < max(cells.shape) <= MAX_PIXELS or not cells.size:
        raise ValueError(f"give a 2D array of 1 to {MAX_PIXELS} cells a side, not {cells.shape}")
    cells = cells.astype(int)
    side = max(cells.shape)
    room = (
        SIZE * SCALE
        if MAX_CROP < side <= SIZE or side * VALUE_SCALE <= SIZE * SCALE
        else MAX_PIXELS
    )
    scale = min(
        room // side,
        MAX_SCALE
        if side * VALUE_SCALE <= SIZE * SCALE
        else VALUE_SCALE
        if side <= MAX_CROP
        else SCALE,
    )
    canvas = Canvas(cells, scale, corner)
    if scale >= VALUE_SCALE:
        _write_values(canvas, cells, palette)
    return png(canvas.pixels, palette)


def crop_png(board: Board, box: Box, palette: Palette = PALETTE) -> bytes:
    """Part of a board, enlarged, with each cell's value."""
    box = box.grown(0)
    return grid_png(box.of(board), palette, (box.x0, box.y0))


def change_png(before: Board, after: Board, palette: Palette = PALETTE) -> bytes:
    """Two boards side by side, with the cells that differ outlined on both."""
    panels = [("before", Canvas(before, 6)), ("after", Canvas(after, 6))]
    for _, canvas in panels:
        canvas.outline(before != after, HIGHLIGHT)
    return png(sheet(panels, columns=2), palette)


def sheet_png(
    animation: Animation, palette: Palette = PALETTE, frames: range | None = None
) -> bytes:
    """Up to 12 different frames, among them those that show most of what was only glimpsed."""
    frames = frames or range(len(animation.frames))
    distinct = [frames[0], *(index for index in animation.distinct if index in frames[1:])]
    telling = [glimpse.frame for glimpse in animation.glimpses() if glimpse.frame in frames]
    chosen = set(telling[: SHEET_FRAMES // 3] if len(distinct) > SHEET_FRAMES else [])
    spread = np.linspace(0, len(distinct) - 1, SHEET_FRAMES - len(chosen)).round().astype(int)
    chosen |= {distinct[index] for index in spread}
    panels = [(f"frame {index}", Canvas(animation.frames[index], 3)) for index in sorted(chosen)]
    return png(sheet(panels, columns=4), palette)


def map_png(percept: Percept, palette: Palette = PALETTE) -> bytes:
    """The level as far as it was seen, in map coordinates, with the present view outlined."""
    atlas = percept.map
    scale = max(1, min(SCALE, MAX_PIXELS // max(atlas.pixels.shape)))
    canvas = Canvas(atlas.pixels, scale, atlas.corner)
    x, y = percept.origin[0] - atlas.corner[0], percept.origin[1] - atlas.corner[1]
    view = np.zeros(atlas.pixels.shape, bool)
    view[y : y + SIZE, x : x + SIZE] = True
    canvas.outline(view, HIGHLIGHT)
    return png(canvas.pixels, palette)


def _write_values(canvas: Canvas, cells: NDArray[np.int64], palette: Palette) -> None:
    inks, scale = contrasting(palette), canvas.scale
    for (y, x), value in np.ndenumerate(cells):
        ink, text = inks[value] if 0 <= value < len(inks) else HIGHLIGHT, str(value)
        left, top = (
            x * scale + (scale - text_width(text)) // 2,
            y * scale + (scale - TEXT_HEIGHT) // 2,
        )
        write(canvas.grid, text, left, top, int(ink))
        canvas.grid[y * scale, x * scale] = ink


def _worth_a_label(percept: Percept, names: Names) -> list[Thing]:
    """What the player named or the step's line mentions, and then the most salient."""
    told = {event.thing.id for event in percept.events[:MAX_LABELS] if event.thing}
    ranked = [
        thing
        for family in families(percept, names)
        for thing in family
        if len(family) <= TEXTURE or thing.id in names or thing.id in told
    ]
    return sorted(ranked, key=lambda t: (t.id not in names, t.id not in told))[:MAX_LABELS]


def _apart(things: Sequence[Thing]) -> list[Cells]:
    """The things' cells, in a few layers within which none touch, so each gets its own outline."""
    layers: list[Cells] = []
    for thing in things:
        near = thing.box.grown(1).cells
        index = next((i for i, layer in enumerate(layers) if not layer & near), len(layers))
        layers[index : index + 1] = [union(layers[index : index + 1]) | thing.cells]
    return layers


def _spots(thing: Thing, text: str, room: Cells, board: Board) -> Iterator[tuple[Box, int, int]]:
    """Places for a label that hide no detail: on the thing's own plain middle, or on floor beside it."""
    width, height = -(-text_width(text) // SCALE), 2
    x0, y0, x1, y1 = thing.box
    x, y = thing.point
    x, y = x - width // 2, y - 1
    own = thing.cells
    corners = [(x, y), (x0, y0), (x, y0 - height), (x1, y), (x, y1), (x0 - width, y)]
    for left, top in corners:
        box = Box(left, top, left + width, top + height)
        if box == box.grown(0) and (not box.cells & ~own or not box.cells & ~room):
            cells = box.of(board)
            if (cells == cells[0, 0]).all():
                yield box, left * SCALE + (width * SCALE - text_width(text)) // 2, top * SCALE + 2
