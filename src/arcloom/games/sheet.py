"""A contact sheet of made games."""

from collections.abc import Sequence
from pathlib import Path

from PIL import Image

from arcloom.arena.maker.making import MadeGame
from arcloom.arena.types import SIZE
from arcloom.files import drafting
from arcloom.vision.pictures.canvas import image
from arcloom.vision.pictures.palette import PALETTE

SCALE, GAP, ACROSS = 2, 6, 5
PAPER = (120, 126, 140)  # None of the sixteen colours, so that every board's edge shows.


def write_sheet(games: Sequence[MadeGame], path: Path) -> None:
    """Each game's first level, with its last beside it."""
    side = SIZE * SCALE
    wide, high = 2 * side + 4 * GAP, side + 2 * GAP
    size = wide * min(len(games), ACROSS), high * -(-len(games) // ACROSS)
    sheet = Image.new("RGB", size, PAPER)
    for number, made in enumerate(games):
        for place, level in enumerate((made.game.levels[0], made.game.levels[-1])):
            board = image(made.game.render(level, level.start), PALETTE)
            x = number % ACROSS * wide + 3 * GAP // 2 + place * (side + GAP)
            sheet.paste(board.resize((side, side)), (x, number // ACROSS * high + GAP))
    with drafting(path, rb"\x89PNG") as draft:
        sheet.save(draft, "PNG", optimize=True)
