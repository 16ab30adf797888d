"""Effects at a distance: a key opens a door, a lever swaps two gates, a dial turns a picture."""

from collections import defaultdict
from collections.abc import Hashable
from typing import NamedTuple

from arcloom.explorer.tiles.state import places_of


class Target(NamedTuple):
    """The tiles that an effect changes, if they are of the kind `old`."""

    old: int
    began_as: int = 0
    """Every tile that opened the level as this kind. Only this carries over to later levels."""
    place: int = 0
    """Or else just this one."""
    source: int = 0
    """Where the trigger must be, if it matters."""


class Effects:
    """Each change is noted in three ways, from general to particular, until a miss refutes one."""

    def __init__(self) -> None:
        self.known: dict[Hashable, dict[Target, int]] = defaultdict(dict)
        """By trigger, the kind that each target becomes."""
        self.opening = b""
        self._refuted: set[tuple[Hashable, Target]] = set()

    def begin_level(self, opening: bytes) -> None:
        self.opening = opening
        self._refuted = {entry for entry in self._refuted if not entry[1].place}
        for trigger, effects in self.known.items():
            self.known[trigger] = {t: new for t, new in effects.items() if not t.place}

    def changes(self, trigger: Hashable, source: int, tiles: bytes) -> list[tuple[int, int]]:
        effects = self.known.get(trigger)
        if not effects:
            return []
        return [(p, new) for t, new in effects.items() for p in self._places(t, source, tiles)]

    def learn(self, trigger: Hashable, source: int, before: bytes, changes: dict[int, int]) -> bool:
        """`before` has every other change of the step made. Returns whether anything was learnt."""
        effects = self.known[trigger]
        earlier = dict(effects)
        for place, new in changes.items():
            old = before[place]
            for target in (
                Target(old, self.opening[place]),
                Target(old, 0, place),
                Target(old, 0, place, source),
            ):
                if target.source or (trigger, target) not in self._refuted:
                    effects.setdefault(target, new)
        for target, new in list(effects.items()):
            if any(changes.get(place) != new for place in self._places(target, source, before)):
                del effects[target]
                self._refuted.add((trigger, target))
        return effects != earlier

    def _places(self, target: Target, source: int, tiles: bytes) -> list[int]:
        if target.source not in (0, source):
            return []
        places = [target.place] if target.place else places_of(self.opening, target.began_as)
        return [place for place in places if tiles[place] == target.old]
