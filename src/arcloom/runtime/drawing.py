"""Draws boards as this game's player sees them, and keeps the pictures in the log."""

from arcloom.arena.types import Board
from arcloom.runtime.context import Context
from arcloom.vision.pictures.boards import board_png, grid_png
from arcloom.vision.pictures.palette import HIGH_CONTRAST, PALETTE, Palette


def palette_of(context: Context) -> Palette:
    return HIGH_CONTRAST if context.options.palette == "contrast" else PALETTE


def board_picture(context: Context, before: Board | None = None) -> str:
    """The newest board, with what differs from `before` marked. Returns the picture's name."""
    png = board_png(context.history.latest, before, context.names, palette_of(context))
    return context.log.keep_picture(png)


def plain_picture(context: Context, board: Board) -> str:
    return context.log.keep_picture(grid_png(board, palette_of(context)))
