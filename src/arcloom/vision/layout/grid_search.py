"""Finds a board's grid: the lattice with the best odds of being the one that it was drawn on."""

import numpy as np

from arcloom.arena.types import Board
from arcloom.vision.layout.cues import PITCH, Cue, X, Y, cues_of, sameness
from arcloom.vision.layout.grid import Grid
from arcloom.vision.layout.picture import MIN_PITCH, Picture
from arcloom.vision.layout.playfield import playfield
from arcloom.vision.objects.cells import Box, Cells

# What each cue adds to the log of the odds. They are rounded from a logistic regression on first
# boards of the tuning and development games, as drawn and on other floors, and on drawn boards
# with and without tiles.
WEIGHTS = {
    "edges in step": 1.9,
    "corners in step": 1,
    "edges on lines": 7,
    "kinds only on lines": -0.45,
    "pieces centred": 2,
    "pieces spanning tiles": 0.55,
    "pieces cut": -2,
}
SAMENESS = 7
# The log of the odds before any cue. Much keeps step with the smallest pitch by chance.
PRIOR = -9.5 - 4.7 * (PITCH == MIN_PITCH)
# What is added for a pitch as long as the last level's tiles or moves, or as this level's moves.
BY_HABIT, BY_STRIDE = 4, 9
# Only so many pitches are worth the cost of `sameness`.
FINALISTS = 4
# A board of more patches is noise, in which some of the many kinds of corner keep step by chance.
MAX_PATCHES = 1000
# A thing is a speck if this many fit side by side in a tile.
SPECK = 4


def find_grid(board: Board, status: Cells = 0, habit: int | None = None) -> Grid | None:
    """The main playfield's. `habit` is the pitch that the last level suggests."""
    picture = Picture(board, status)
    grid = _best(picture, PRIOR + BY_HABIT * (habit == PITCH))
    sides = [max(p.look.box) for p in picture.patches if grid and p.cells & grid.box.cells]
    # Specks on one plain floor may line up by chance, and a tile's name wouldn't place them.
    return grid if grid and sum(SPECK * side > grid.pitch for side in sides) > 1 else None


def grid_of_moves(board: Board, status: Cells, stride: int, mover: Box) -> Grid | None:
    """The grid on which a mover's steps are whole tiles, if the board bears it out at all."""
    possible = stride % PITCH == 0
    if max(mover.width, mover.height) <= stride:
        across, down = (mover.x0 - X) % PITCH + mover.width, (mover.y0 - Y) % PITCH + mover.height
        possible &= (np.maximum(across, down) <= PITCH) | (stride > PITCH)
    prior = np.where(possible, PRIOR + BY_STRIDE * (stride == PITCH), -np.inf)
    return _best(Picture(board, status), prior)


def _best(picture: Picture, prior: Cue) -> Grid | None:
    if len(picture.patches) > MAX_PATCHES:
        return None
    odds = prior + sum(WEIGHTS[name] * cue for name, cue in cues_of(picture).items())
    firsts = np.flatnonzero(X + Y == 0)
    fits = []
    for first in firsts[np.argsort(-np.maximum.reduceat(odds, firsts))[:FINALISTS]].tolist():
        pitch = int(PITCH[first])
        own = odds[first : first + pitch**2] + SAMENESS * sameness(picture, pitch)
        fits.append((own.max(), pitch, *divmod(int(own.argmax()), pitch)))
    best, pitch, y, x = max(fits)
    return playfield(picture, pitch, x, y) if best > 0 else None
