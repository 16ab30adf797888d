"""Follows a thing through the frames of an animation, by its picture."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from arcloom.vision.objects.cells import Cells, Planes, Vector, around, by_colour, shifted, union
from arcloom.vision.objects.things import Thing

# Of a longer animation, only every second or third frame is looked at.
MAX_FRAMES = 48
# The furthest that a thing goes from one frame to the next, beyond its own length.
MAX_HOP = 10


class Reel:
    """The frames of one step, and the board before them."""

    def __init__(self, before: Planes, frames: NDArray[np.uint8]) -> None:
        self.frames, self._before = frames, before

    @cached_property
    def distinct(self) -> list[int]:
        """The frames that differ from the one before."""
        differs = (self.frames[1:] != self.frames[:-1]).any(axis=(1, 2))
        return [0, *(np.flatnonzero(differs) + 1).tolist()]

    def path(self, thing: Thing) -> list[Vector]:
        """Its corner at the start, and in each frame that showed it further on."""
        path, look = [(thing.x, thing.y)], thing.look
        for planes, changed in self._steps:
            x, y = path[-1]
            here = Thing(0, x, y, look)
            if not here.cells & changed:
                continue
            # Of like things, it is the one that has kept its pace.
            dx, dy = x - path[-2:][0][0], y - path[-2:][0][1]
            room = here.box.grown(max(look.box) + MAX_HOP).cells
            drawn = changed & union([planes[colour] for colour in look.colours])
            places = [
                (abs(u - x - dx) + abs(v - y - dy), u, v)
                for u, v in look.places(planes, room & (around(drawn) | here.box.grown(1).cells))
                or look.places(planes, room) * (look.size > 2)
                if shifted(look.cells, u, v) & drawn
            ]
            if places and (place := min(places)[1:]) != path[-1]:
                path.append(place)
        return path

    @cached_property
    def _steps(self) -> list[tuple[Planes, Cells]]:
        steps, old = [], self._before
        for index in self.distinct[:: -1 - len(self.distinct) // MAX_FRAMES][::-1]:
            new = by_colour(self.frames[index])
            steps.append((new, union([now & ~was for was, now in zip(old, new, strict=True)])))
            old = new
        return steps
