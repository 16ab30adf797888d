"""Which of the 4,096 clicks a search of rules should try."""

from functools import lru_cache
from itertools import product

import numpy as np

from arcloom.arena.rules.drawing import view_corner
from arcloom.arena.rules.model import (
    CLEAR,
    HIDDEN,
    ID,
    KIND,
    H,
    Level,
    Rulebook,
    State,
    W,
    X,
    Y,
    paste,
)
from arcloom.arena.types import SIZE

# With a smaller cell, a click on each would be thousands of actions from every state.
MIN_PITCH = 4
LAYOUTS_KEPT = 256

type Point = tuple[int, int]
type Layout = tuple[tuple[int, ...], ...]


class Clicks:
    """One on each actor that hears clicks. If a click's place matters, one in each cell too."""

    def __init__(self, book: Rulebook, *, anywhere: bool) -> None:
        self._book = book
        self._hearing = {rule.owner for rule in book.rules.get("click", ())}
        pitch = max(book.cell, MIN_PITCH)
        across = range(pitch // 2, SIZE, pitch) if anywhere or None in self._hearing else ()
        self._cells = list(product(across, across))
        self._on_actors = lru_cache(LAYOUTS_KEPT)(self._aim)

    def worth_trying(self, level: Level, state: State) -> list[Point]:
        shown = [a for a in state.actors if a[KIND] in self._hearing and not a[HIDDEN]]
        layout = tuple(a if a[KIND] in self._book.shaped else a[: H + 1] for a in shown)
        return [*self._on_actors(layout, view_corner(level, state)), *self._cells]

    def _aim(self, layout: Layout, corner: Point) -> list[Point]:
        """As near each one's middle as no other of them covers it."""
        book, owners = self._book, np.zeros((SIZE, SIZE), np.int32)
        for actor in sorted(layout, key=lambda actor: book.numbered[actor[KIND]].layer):
            covered = np.ones((actor[H], actor[W]), bool)
            if actor[KIND] in book.shaped:
                covered = book.picture(actor) != CLEAR
            paste(owners, actor[ID], covered, actor[X] - corner[0], actor[Y] - corner[1])
        points = []
        for actor in layout:
            x, y = actor[X] - corner[0] + actor[W] // 2, actor[Y] - corner[1] + actor[H] // 2
            if 0 <= x < SIZE and 0 <= y < SIZE and owners[y, x] == actor[ID]:
                points.append((x, y))
            elif len(own := np.argwhere(actor[ID] == owners.T)):
                x, y = own[np.abs(own - (x, y)).sum(axis=1).argmin()].tolist()
                points.append((x, y))
        return points
