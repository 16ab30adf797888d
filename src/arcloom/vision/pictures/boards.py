"""Percepts as PNG pictures. Axes give x along the top and y down the left."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import BinaryIO

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import GifImagePlugin

from arcloom.arena.types import SIZE, Board
from arcloom.vision.layout.blocks import panels_among
from arcloom.vision.objects.animation import Animation
from arcloom.vision.objects.cells import (
    EVERYWHERE,
    Box,
    Cells,
    Mask,
    Vector,
    around,
    box_of,
    by_colour,
    cells_of,
    clusters,
    islands,
    mask_of,
    shifted,
    union,
)
from arcloom.vision.objects.salience import TEXTURE, composites, families
from arcloom.vision.objects.things import Thing, is_small
from arcloom.vision.percept import Percept
from arcloom.vision.pictures.canvas import (
    HIGHLIGHT,
    TEXT_HEIGHT,
    Canvas,
    Pixels,
    contrasting,
    image,
    png,
    sheet,
    text_width,
    write,
)
from arcloom.vision.pictures.palette import PALETTE, Palette
from arcloom.vision.words.tilemap import MAX_IDS
from arcloom.vision.words.wording import Names, label

SCALE = 8
# More labels than this hide the board's layout, and fewer still if they stand beside their things.
MAX_LABELS = 36
MAX_BESIDE = 8
# A label may stand this many cells from its thing, on the floor.
MAX_LABEL_GAP = 3
# A thing of this many cells has room for its label, so it gets one however many twins it has.
MIN_PLATE = 24
# Smaller things are labelled only once they are named or have moved.
MIN_LABELLED = 4
# When more of the board than this has changed, outlining the changes only hides it.
MAX_HIGHLIGHT = 1 / 4
# A cell of this many pixels has room for its value.
VALUE_SCALE = 18
MAX_SCALE = 32
# Model servers shrink pictures that are larger.
MAX_PIXELS = 1024
MAX_CROP = 48
SHEET_FRAMES = 12
GIF_SCALE = 6
STEP_MS, FRAME_MS = 200, 40

_INWARDS = (0, 1), (0, -1), (1, 0), (-1, 0)


def board_png(
    percept: Percept,
    before: Board | None = None,
    names: Names | None = None,
    palette: Palette = PALETTE,
    scale: int = SCALE,
    rulers: bool = True,
) -> bytes:
    """The board with its things labelled, and what differs from `before` ringed in mint."""
    canvas = board_canvas(percept, before, names or {}, palette, scale)
    return png(canvas.pixels if rulers else canvas.grid, palette)


def board_canvas(
    percept: Percept, before: Board | None, names: Names, palette: Palette, scale: int = SCALE
) -> Canvas:
    canvas, inks = Canvas(percept.board, scale), contrasting(palette)
    arrays = panels_among(percept.things, percept.grid, percept.status_cells)
    panels = union(array.box.grown(1).cells for array in arrays)
    objects = percept.objects
    things = _worth_a_label(percept, objects, names, panels)
    shapes = _label(canvas, things, percept, names, inks, panels)
    # Dots along each side would hide a small thing's shape.
    shapes = [
        cells for cells in shapes if not is_small(box_of(cells)) or cells == box_of(cells).cells
    ]
    # And round its holes, they would blur what it holds.
    shapes = list(map(_filled, shapes))
    sides = [union([cells & ~shifted(cells, *step) for cells in shapes]) for step in _INWARDS]
    canvas.line_sides([mask_of(side) for side in sides], inks[percept.board], dotted=True)
    if before is not None:
        changed = (percept.board != before) & ~percept.bar_mask
        if not (percept.level_won or percept.scroll) and changed.mean() <= MAX_HIGHLIGHT:
            glyphs = [thing.box for thing in objects if is_small(thing.box)]
            canvas.ring(_with_glyphs(changed, glyphs + [c.box for c in percept.counters]))
    return canvas


def grid_png(array: ArrayLike, palette: Palette = PALETTE, corner: Vector = (0, 0)) -> bytes:
    """Any small 2D array, with values where they fit. Those outside 0-15 are dark green."""
    cells = np.asarray(array)
    if cells.ndim != 2 or not cells.size or max(cells.shape) > MAX_PIXELS:
        raise ValueError(f"give a 2D array of 1 to {MAX_PIXELS} cells a side, not {cells.shape}")
    cells, side = cells.astype(int), max(cells.shape)
    if side > MAX_CROP:
        return png(Canvas(cells, min(SCALE, MAX_PIXELS // side), corner).pixels, palette)
    canvas = Canvas(cells, min(MAX_SCALE, max(VALUE_SCALE, SIZE * SCALE // side)), corner)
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
        canvas.ring(_with_glyphs(before != after))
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
    canvas.ring(~view)
    return png(canvas.pixels, palette)


def write_gif(file: BinaryIO, percepts: Iterable[Percept], palette: Palette = PALETTE) -> None:
    """An endless film of the steps. Each frame is written at once, so memory stays flat."""
    blank = image(Canvas(np.zeros((SIZE, SIZE), np.uint8), GIF_SCALE).pixels, palette)
    # Pillow's `save` would hold every frame until the end.
    header, _ = GifImagePlugin.getheader(blank, info={"loop": 0, "optimize": False})
    file.writelines(header)
    for percept in percepts:
        step, animation = percept.step, percept.animation
        shown = animation.distinct if animation else []
        frames = [step.observation.frames[i] for i in shown[:: 1 + len(shown) // SHEET_FRAMES]]
        for frame in [*frames, percept.board]:
            pixels = Canvas(frame, GIF_SCALE).pixels
            duration = STEP_MS if frame is percept.board else FRAME_MS
            file.writelines(GifImagePlugin.getdata(image(pixels, palette), duration=duration))
    file.write(b";")


@lru_cache(maxsize=256)
def _filled(cells: Cells) -> Cells:
    box = box_of(cells).cells
    return union((hole for hole in islands(box & ~cells) if not around(hole) & ~box), cells)


def _with_glyphs(changed: Mask, boxes: Iterable[Box] = ()) -> Mask:
    """With the whole box of each small change and of what it touched, so that no line cuts one."""
    cells = cells_of(changed)
    cells |= union(box.cells for box in boxes if box.cells & cells)
    spots = [box_of(spot) for spot in clusters(cells)]
    return mask_of(union((box.cells for box in spots if is_small(box)), cells))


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


def _worth_a_label(
    percept: Percept, objects: list[Thing], names: Names, panels: Cells
) -> list[Thing]:
    """What is named, then what changed, then the most salient.

    No fragment of a composite or block of a panel, nor a common tile, which the map names.
    """
    told = {event.thing.id for event in percept.events[:MAX_LABELS] if event.thing}
    floors = percept.floors
    counted = union((counter.box.cells for counter in percept.counters), panels)
    fragments = {
        thing.id
        for group in composites(percept)
        for thing in group
        if thing is not group[0] or 2 * thing.size < sum(part.size for part in group)
    }
    fragments |= {t.id for t in percept.things} - {whole.id for whole in objects}

    def is_worthy(thing: Thing, copies: int) -> bool:
        if thing.id in names or (thing.id in percept.movers and thing.id in told):
            return True
        if (
            not thing.cells & ~counted
            or thing.id in fragments
            or thing.size < MIN_LABELLED
            or set(thing.colours) <= floors
        ):
            return False
        if percept.grid and percept.grid.place_of(thing.box):
            return thing.id in told or thing.id in percept.movers or copies <= MAX_IDS
        return thing.id in told or copies <= TEXTURE or thing.size >= MIN_PLATE

    ranked = [t for family in families(percept, names) for t in family if is_worthy(t, len(family))]
    return sorted(ranked, key=lambda t: (t.id not in names, t.id not in told))[:MAX_LABELS]


def _label(
    canvas: Canvas, things: list[Thing], percept: Percept, names: Names, inks: Pixels, panels: Cells
) -> list[Cells]:
    """Write the labels that have room, and return the cells of their things.

    A label hides nothing: one colour lies under it and all round it, its thing's or the floor's.
    """
    planes, free = by_colour(percept.board), EVERYWHERE
    ground = percept.floor_cells & ~panels
    labelled, beside = [], 0
    for thing in things:
        text, cells = label(thing.id, names).removeprefix("#"), thing.cells
        width, height = (max(2, -(-n // canvas.scale)) for n in (text_width(text), TEXT_HEIGHT))
        for box, inside in _spots(thing, width, height):
            under, colour = box.cells, percept.board.item(box.y0, box.x0)
            clear = planes[colour] & (cells if inside else ground & free)
            if around(under) & ~clear:
                continue
            if not inside:
                leader = _leader(box, thing)
                crossed = union([Box(x, y, x + 1, y + 1).cells for x, y in leader])
                if beside >= MAX_BESIDE or crossed & ~clear:
                    continue
                _draw_leader(canvas, box, leader, inks[colour])
                beside, free = beside + 1, free & ~crossed
            x, y = (box.x0 + box.x1) * canvas.scale // 2, (box.y0 + box.y1) * canvas.scale // 2
            write(canvas.grid, text, x - text_width(text) // 2, y - TEXT_HEIGHT // 2, inks[colour])
            free &= ~under
            labelled.append(cells)
            break
    return labelled


def _spots(thing: Thing, width: int, height: int) -> Iterator[tuple[Box, bool]]:
    """Boxes for a label, and whether each is on the thing: there first, then ever further off."""
    x0, y0, x1, y1 = thing.box
    x, y = thing.point[0] - width // 2, thing.point[1] - height // 2
    corners = [(x, y, True), (x0 + 1, y0 + 1, True)]
    for gap in range(1, MAX_LABEL_GAP + 1):
        sides = (x, y0 - height - gap), (x1 + gap, y), (x, y1 + gap), (x0 - width - gap, y)
        corners += [(left, top, False) for left, top in sides]
    for left, top, inside in corners:
        if 0 <= left <= SIZE - width and 0 <= top <= SIZE - height:
            yield Box(left, top, left + width, top + height), inside


def _leader(box: Box, thing: Thing) -> list[Vector]:
    """The cells between a label and the first cell of its thing. One lies straight ahead."""
    goal_x, goal_y = thing.point
    x, y = min(max(goal_x, box.x0), box.x1 - 1), min(max(goal_y, box.y0), box.y1 - 1)
    dx, dy = np.sign([goal_x - x, goal_y - y]).tolist()
    cells = []
    while not thing.covers(x := x + dx, y := y + dy):
        cells.append((x, y))
    return cells


def _draw_leader(canvas: Canvas, box: Box, leader: list[Vector], ink: np.uint8) -> None:
    for x, y in leader:
        scale = canvas.scale
        cell = canvas.grid[y * scale : (y + 1) * scale, x * scale : (x + 1) * scale]
        (cell if box.y0 <= y < box.y1 else cell.T)[scale // 2] = ink
