"""Sorts tiles into kinds, so that a thing is the same on any floor and a texture is one kind."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass

from arcloom.explorer.thresholds import COMMON_TILES, SCENERY_TILES
from arcloom.explorer.tiles.state import OUTSIDE, UNSEEN, TooLarge

MAX_KINDS = 256


@dataclass(frozen=True, eq=False, slots=True)
class Pattern:
    """One tile's pixels. Its marks are those that aren't of a scenery colour."""

    key: Hashable
    """Equal for patterns of one kind."""
    marks: frozenset[tuple[int, int]]
    """Each an index and a colour."""
    counts: Counter[int]
    """Of the marks, by colour."""
    colours: tuple[int, ...]
    """Of the marks or else of the pixels, the commonest first."""


class Kinds:
    """It lasts from level to level."""

    def __init__(self) -> None:
        self.patterns = [Pattern(None, frozenset(), Counter(), ())] * 2
        """By kind, the first pattern seen."""
        self.special = [False, False]
        """By kind, whether it is a thing rather than a floor or a wall."""
        self.tops = [OUTSIDE, UNSEEN]
        """By kind, the one that shows: itself, unless it was pushed onto something."""
        self.grounds: dict[int, int] = {}
        """Of such a kind, the one that is hidden."""
        self._scenery: set[int] = set()
        self._colours: set[int] = set()
        self._ids: dict[Hashable, int] = {}
        self._cache: dict[bytes, Pattern] = {}
        self._common: set[int] = set()
        self._rescaled: dict[frozenset[int], int] = {}
        self._area = 0

    def begin_level(self, tiles: list[bytes], floors: frozenset[int], avatar: int) -> None:
        """A colour is scenery if it is a floor's, or on many tiles, when it is first seen."""
        spread = Counter(colour for tile in tiles for colour in set(tile))
        new = spread.keys() - self._colours - {avatar}
        many = min(SCENERY_TILES, len(tiles) / 6)
        self._scenery |= {colour for colour in new if spread[colour] >= many or colour in floors}
        self._colours |= spread.keys()
        self._cache.clear()
        patterns = Counter(map(self.pattern, tiles))
        self._common |= {
            p.colours[0] for p, n in patterns.items() if n >= COMMON_TILES and not p.marks
        }
        if len(tiles[0]) != self._area:
            self._area = len(tiles[0])
            # Drawn at another size, a thing is known by its colours.
            kinds = reversed(list(enumerate(self.patterns)))
            self._rescaled = {frozenset(p.colours): kind for kind, p in kinds if p.marks}

    def pattern(self, pixels: bytes) -> Pattern:
        if (pattern := self._cache.get(pixels)) is None:
            marks = frozenset(mark for mark in enumerate(pixels) if mark[1] not in self._scenery)
            counts = Counter(colour for _, colour in marks)
            shown = counts or Counter(pixels)
            colours = tuple(sorted(shown, key=lambda colour: (-shown[colour], colour)))
            key = (len(pixels), marks) if marks else (colours[0], frozenset(colours))
            pattern = self._cache[pixels] = Pattern(key, marks, counts, colours)
        return pattern

    def of(self, pattern: Pattern) -> int:
        if (kind := self._ids.get(pattern.key)) is None:
            kind = self._rescaled.pop(frozenset(pattern.colours), 0) if pattern.marks else 0
            special = bool(pattern.marks) or pattern.colours[0] not in self._common
            kind = self._ids[pattern.key] = kind or self._add(pattern, special=special)
            self.patterns[kind] = pattern
        return kind

    def stacked(self, top: int, ground: int, *, shows: bool = False) -> int:
        """The kind of a thing that was put on `ground`: its own, unless it hides a thing wholly."""
        top = self.tops[top]
        if not (self.special[top] and self.special[ground]) or self.tops[ground] == top:
            return top
        if shows:
            self._ids.setdefault((top, ground), top)
        if (top, ground) not in self._ids:
            self._ids[top, ground] = self._add(self.patterns[top], special=True)
            self.tops[-1], self.grounds[len(self.tops) - 1] = top, ground
        return self._ids[top, ground]

    def colour(self, kind: int) -> tuple[int, ...]:
        """Its main one, if it has any."""
        return self.patterns[kind].colours[:1]

    def relatives(self, kind: int) -> list[int]:
        """Scenery of the same main colour, which probably behaves alike."""
        main = self.patterns[kind].colours[:1]
        return [
            other
            for other, pattern in enumerate(self.patterns)
            if not (self.special[kind] or self.special[other])
            and pattern.colours[:1] == main
            and {*pattern.colours} <= {*self.patterns[kind].colours}
        ]

    def _add(self, pattern: Pattern, *, special: bool) -> int:
        if len(self.patterns) == MAX_KINDS:
            raise TooLarge
        self.tops.append(len(self.patterns))
        self.patterns.append(pattern)
        self.special.append(special)
        return self.tops[-1]
