"""A level as tiles. A place is an index into them, and a step the difference of two places."""

from typing import NamedTuple

import numpy as np

# The widest grid, with a margin so that rules can look a few tiles ahead of any place.
WIDTH = 40
MARGIN = 4
STEPS = {1: -WIDTH, 2: WIDTH, 3: -1, 4: 1}
"""By the id of the arrow key."""
OUTSIDE = 0
"""The kind of every tile beyond the board, and the place of an actor that has gone."""
UNSEEN = 1
"""The kind of a tile that has never been in view."""


type Rule = int | tuple[str, int]
"""The kind that is walked into; or "click" or where ACTION5 is used, with a kind."""


class TooLarge(Exception):
    """The level has more kinds than a byte holds, or has scrolled beyond the places."""


class Actor(NamedTuple):
    """Something other than the avatar that moves without being pushed."""

    place: int
    heading: int

    def moved_to(self, place: int) -> "Actor":
        """One that stays is taken to have turned back."""
        step = place - self.place
        return Actor(place, step if step in STEPS.values() else 0 if step else -self.heading)


class State(NamedTuple):
    tiles: bytes
    """The kind at each place, as if the avatar and the actors were lifted off."""
    place: int
    look: int
    """The avatar's, which changes when it carries something or is transformed."""
    facing: int = 0
    actors: tuple[Actor, ...] = ()

    def with_tiles(self, changes: list[tuple[int, int]]) -> "State":
        return self._replace(tiles=with_tiles(self.tiles, changes))


def with_tiles(tiles: bytes, changes: list[tuple[int, int]]) -> bytes:
    """`changes` are places, each with its new kind."""
    if not changes:
        return tiles
    edited = bytearray(tiles)
    for place, kind in changes:
        edited[place] = kind
    return bytes(edited)


def differences(before: bytes, after: bytes) -> dict[int, int]:
    """The new kind at each place that differs."""
    differs = np.frombuffer(before, np.uint8) != np.frombuffer(after, np.uint8)
    return {place: after[place] for place in np.flatnonzero(differs).tolist()}


def places_of(tiles: bytes, kind: int) -> list[int]:
    places, place = [], -1
    while (place := tiles.find(kind, place + 1)) >= 0:
        places.append(place)
    return places


def distance(first: int, second: int) -> int:
    return abs(first % WIDTH - second % WIDTH) + abs(first // WIDTH - second // WIDTH)
