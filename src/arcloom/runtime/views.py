"""Views of any past step, in pictures and in text."""

import re
from typing import Literal

from arcloom.arena.types import SIZE, Board
from arcloom.runtime.context import Context
from arcloom.runtime.drawing import palette_of
from arcloom.runtime.signals import Refusal
from arcloom.runtime.tools import Reply
from arcloom.vision.layout.grid import Grid
from arcloom.vision.objects.cells import Box
from arcloom.vision.percept import Percept
from arcloom.vision.pictures.boards import board_png, change_png, crop_png, map_png, sheet_png
from arcloom.vision.pictures.palette import Palette
from arcloom.vision.words.describe import animation_lines, board_text, relations, scene, step_line
from arcloom.vision.words.exact import map_text, ruled_crop
from arcloom.vision.words.lines import full_account

type View = Literal["board", "crop", "change", "animation", "map", "text"]

# A crop's values come as text too, up to this many: about 400 tokens.
MAX_TEXT_CELLS = 1024
_BOX = re.compile(r"([0-9]{1,3}):([0-9]{1,3}),([0-9]{1,3}):([0-9]{1,3})")
_TILES = re.compile(r"r(-?[0-9]{1,3})c(-?[0-9]{1,3})(?::r(-?[0-9]{1,3})c(-?[0-9]{1,3}))?")


def view_of(
    context: Context,
    view: View,
    step: int = -1,
    box: str | None = None,
    frame: int | None = None,
    since: int | None = None,
) -> Reply:
    percept, palette, names = _percept(context, step), palette_of(context), context.names
    if box and view not in ("crop", "text"):
        raise Refusal('`box` belongs to the views "crop" and "text".')
    if frame is not None and view not in ("crop", "text", "animation"):
        raise Refusal('`frame` belongs to the views "crop", "text" and "animation".')
    board, head = _frame(percept, frame), step_line(percept, names)
    area = parse_box(box, percept.grid) if box else Box(0, 0, SIZE, SIZE)
    match view:
        case "board":
            text = "\n".join([head, scene(percept, names), *relations(percept, names)])
            return Reply(text, (board_png(percept, names=names, palette=palette),))
        case "crop":
            return _crop(board, area, percept.grid, palette)
        case "change":
            return _change(context, percept, since)
        case "animation":
            return _animation(context, percept, frame or 0)
        case "map":
            x, y = percept.origin
            text = f"Axes give map places. The outlined view's 0,0 is {x},{y}. Dark green: unseen."
            if percept.grid:
                level = percept.map
                text += "\n" + map_text(level.pixels, level.corner, percept.grid, percept.origin)
            return Reply(text, (map_png(percept, palette),))
        case "text":
            return Reply(ruled_crop(board, area, percept.grid) if box else board_text(board))


def parse_box(text: str, grid: Grid | None = None) -> Box:
    """From `x0:x1,y0:y1`, a tile, or the tiles at two corners. It is cut to the board."""
    text = "".join(text.split())
    if match := _TILES.fullmatch(text):
        if grid is None:
            raise Refusal("That step has no map, so write `box` as x0:x1,y0:y1.")
        numbers = [int(number) for number in match.groups() if number]
        tiles = grid.tile(*numbers[:2]), grid.tile(*numbers[-2:])
        x0, y0 = (min(tile[axis] for tile in tiles) for axis in (0, 1))
        x1, y1 = (max(tile[axis] for tile in tiles) for axis in (2, 3))
        if not (box := Box(x0, y0, x1, y1).grown(0)).cells:
            raise Refusal(f"{text} is out of view at that step.")
        return box
    if match := _BOX.fullmatch(text):
        x0, x1, y0, y1 = map(int, match.groups())
        box = Box(x0, y0, x1, y1).grown(0)
        if box.width > 0 and box.height > 0:
            return box
    raise Refusal(f"Write `box` as x0:x1,y0:y1, with x0 < x1 and y0 < y1, from 0 to {SIZE}.")


def _percept(context: Context, index: int) -> Percept:
    try:
        return context.history.percept(index)
    except IndexError as error:
        raise Refusal(str(error)) from None


def _frame(percept: Percept, index: int | None) -> Board:
    frames = percept.step.observation.frames
    if index is not None and not -len(frames) <= index < len(frames):
        raise Refusal(f"Step {percept.step.index} has the frames 0 to {len(frames) - 1}.")
    frame: Board = frames[-1 if index is None else index]
    return frame


def _crop(board: Board, box: Box, grid: Grid | None, palette: Palette) -> Reply:
    small = box.width * box.height <= MAX_TEXT_CELLS
    text = ruled_crop(board, box, grid) if small else str(box)
    return Reply(text, (crop_png(board, box, palette),))


def _change(context: Context, percept: Percept, since: int | None) -> Reply:
    if since is None and percept.before is None:
        raise Refusal("Step 0 has no board before it.")
    earlier = _percept(context, percept.step.index - 1 if since is None else since)
    solved = percept.solved if since is None else None
    after = percept.board if solved is None else solved
    right = f"step {percept.step.index}" + ("" if solved is None else "'s solved board")
    count = (earlier.board != after).sum()
    text = f"Left: step {earlier.step.index}. Right: {right}. {count} cells differ."
    if since is None and not percept.restarted:
        text = "\n".join([text, *full_account(percept, context.names)])
    return Reply(text, (change_png(earlier.board, after, palette_of(context)),))


def _animation(context: Context, percept: Percept, first: int) -> Reply:
    animation = percept.animation
    if animation is None:
        raise Refusal(f"Step {percept.step.index} had no animation.")
    frames = range(len(animation.frames))[first:]
    text = "\n".join(animation_lines(animation, context.names))
    return Reply(text, (sheet_png(animation, palette_of(context), frames),))
