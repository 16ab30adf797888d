"""Draws boards as this game's player sees them, and keeps the pictures in the log."""

from arcloom.arena.types import Board
from arcloom.runtime.context import Context
from arcloom.vision.pictures.boards import SCALE, board_png, grid_png
from arcloom.vision.pictures.palette import HIGH_CONTRAST, PALETTE, Palette


def palette_of(context: Context) -> Palette:
    return HIGH_CONTRAST if context.options.palette == "contrast" else PALETTE


def board_picture(
    context: Context, before: Board | None = None, *, scale: int = SCALE, rulers: bool = True
) -> str:
    """The newest board, with what differs from `before` marked. Returns the picture's name."""
    latest, palette = context.history.latest, palette_of(context)
    png = board_png(latest, before, context.names, palette, scale, rulers)
    context.board_picture = context.log.keep_picture(png)
    return context.board_picture


def plain_picture(context: Context, board: Board) -> str:
    return context.log.keep_picture(grid_png(board, palette_of(context)))
