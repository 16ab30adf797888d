"""Gives things their ids, and gives the same id to a thing that comes back."""

from collections import Counter
from collections.abc import Iterable
from itertools import count

from arcloom.vision.objects.cells import Box, Vector
from arcloom.vision.objects.things import Look, Thing

# Bounds on memory. Each is several times what the busiest development game uses on a level.
MAX_PLACES = 2048
MAX_LOOKS = 512
MAX_SPRITES = 24


class Identities:
    def __init__(self) -> None:
        self._ids = count(1)
        self._places: dict[tuple[int, int, int], int] = {}
        self._earlier: dict[int, int] = {}
        self.sprites: dict[Look, int] = {}
        """The looks that have been seen to move, each with the id that last did."""

    def new(self) -> int:
        return next(self._ids)

    def note_place(self, thing: Thing, origin: Vector) -> None:
        place = thing.x + origin[0], thing.y + origin[1], thing.kind
        remember(self._places, place, thing.id, MAX_PLACES)

    def note_sprite(self, thing: Thing) -> None:
        remember(self.sprites, thing.look, thing.id, MAX_SPRITES)

    def note_turned(self, look: Look, sprite: Look) -> None:
        """`look` is a known sprite's, facing any way."""
        remember(self._earlier, look.kind, self.sprites[sprite], MAX_LOOKS)

    def at_place(self, thing: Thing, origin: Vector) -> int | None:
        """The id of a thing that looked like this one and stood here."""
        return self._places.get((thing.x + origin[0], thing.y + origin[1], thing.kind))

    def by_look(self, thing: Thing) -> int | None:
        """The id of a sprite, or of a thing on an earlier level, that looked like this one."""
        return self.sprites.get(thing.look) or self._earlier.get(thing.kind)

    def recall(self, thing: Thing, origin: Vector, taken: set[int]) -> int:
        """An id for a thing that has just appeared: the one it had here or as a sprite, or new."""
        known = self.by_look(thing) if len(thing.colours) > 1 else self.sprites.get(thing.look)
        ids = self.at_place(thing, origin), known
        return next((id for id in ids if id and id not in taken), None) or self.new()

    def end_level(self, things: Iterable[Thing]) -> None:
        for thing in things:
            remember(self._earlier, thing.kind, thing.id, MAX_LOOKS)
        self._places.clear()

    def assign(self, things: list[Thing], origin: Vector) -> list[int]:
        """Ids for a whole board: by place, else by a unique look or build, else new."""
        looks = Counter(thing.look for thing in things)
        builds = Counter(_build(thing.look) for thing in things)
        sprites = {_build(look): id for look, id in self.sprites.items()}
        clues = (
            [self.at_place(thing, origin) for thing in things],
            [self.by_look(thing) if looks[thing.look] == 1 else None for thing in things],
            [sprites.get(_build(t.look)) if builds[_build(t.look)] == 1 else None for t in things],
        )
        ids: dict[int, int] = {}
        used = set()
        for clue in clues:
            for index, id in enumerate(clue):
                if id and index not in ids and id not in used:
                    ids[index] = id
                    used.add(id)
        return [ids.get(index) or self.new() for index in range(len(things))]


def _build(look: Look) -> tuple[int, Box]:
    """What a sprite keeps when it carries another emblem."""
    return look.colours[0], look.box


def remember[K, V](memory: dict[K, V], key: K, value: V, limit: int) -> None:
    """Store a value, and forget the stalest one beyond the limit."""
    memory.pop(key, None)
    memory[key] = value
    if len(memory) > limit:
        del memory[next(iter(memory))]
