"""Pairs the things that a change disturbed with what now stands on the board.

The surest evidence goes first, and each pair claims its cells, so that less is left to guess at.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from arena.types import Board
from vision.cells import (
    Cells,
    Planes,
    Vector,
    around,
    beside,
    commonest,
    islands,
    patches,
    shifted,
    union,
)
from vision.things import Look, Thing, Turn, thing_of

# A speck of fewer cells matches by chance, so it needs a neighbour or a lack of rivals to move.
MIN_SIZE = 4
# More twins than this, squared, are a texture: they move only as a neighbour does.
MAX_PAIRS = 144
# Touching patches of more cells than this are scenery, and not worth trying as one sprite.
MAX_SPRITE = 256


@dataclass(slots=True, eq=False)
class Track:
    """A thing being followed. Once it has moved, `whole` is its form with covered cells put back.

    `alone` says that it has moved by itself, so it is no part of whatever it pushes later.
    """

    thing: Thing
    cells: Cells
    whole: Thing | None = None
    alone: bool = False

    @property
    def form(self) -> Thing:
        return self.whole or self.thing

    @property
    def is_sprite(self) -> bool:
        return self.whole is not None or len(self.thing.look.layers) > 1


@dataclass(slots=True, eq=False)
class Pair:
    """One thing before and after. It appeared if `was` is None, and vanished if `now` is."""

    was: Track | None
    now: Track | None
    shift: Vector = (0, 0)
    turn: Turn = Turn.NONE

    @property
    def moved(self) -> bool:
        return self.shift != (0, 0) or bool(self.turn)

    @property
    def cells(self) -> Cells:
        return (self.was.cells if self.was else 0) | (self.now.cells if self.now else 0)


def encloses(outer: Cells, inner: Cells) -> bool:
    return not beside(inner) & ~inner & ~outer


def track_of(thing: Thing) -> Track:
    return Track(thing, thing.cells)


def fused(tracks: Iterable[Track]) -> Track:
    """One track of several. It goes by the id of the best known, or else of the largest."""
    ranked = sorted(tracks, key=lambda track: (not track.alone, -track.thing.size))
    thing = thing_of(ranked[0].thing.id, (layer for t in ranked for layer in t.thing.layers))
    return Track(thing, thing.cells, alone=ranked[0].alone)


@dataclass(frozen=True, slots=True)
class Difference:
    """Two boards that are lined up. `fresh` cells have just come into view."""

    board: Board
    old: Planes
    new: Planes
    changed: Cells
    fresh: Cells = 0


class Matcher:
    """`olds` are the disturbed things, `free` the cells to share out, `resting` all other looks."""

    def __init__(
        self, diff: Difference, olds: list[Track], free: Cells, resting: Callable[[Look], bool]
    ) -> None:
        self._diff, self._olds, self._free, self._resting = diff, olds, free, resting
        self._floors = {old.thing.colour for old in olds if old.thing.backdrop}
        self._news: list[Track] = []
        self._pairs: list[Pair] = []
        self._taken = 0

    def match(self) -> list[Pair]:
        self._follow_sprites()
        self._news = self._label(self._free)
        if self._suspects():
            self._follow_clusters()
            self._follow_twins()
            self._follow_covered()
            if self._break_up_sprites():
                self._follow_twins()
            self._follow_turned()
        self._pair_in_place()
        self._pairs += [Pair(old, None) for old in self._olds]
        return self._pairs + [Pair(None, new) for new in self._news]

    def _suspects(self) -> list[Track]:
        """The unpaired things that may have moved."""
        return [
            old
            for old in self._olds
            if old.cells & self._diff.changed
            and (old.is_sprite or not (old.thing.backdrop or old.thing.colour in self._floors))
        ]

    def _follow_sprites(self) -> None:
        """Look for known sprites by their picture, which finds them even against their colour."""
        stirred = [old for old in self._olds if old.cells & self._diff.changed]
        looks = {old.form.look for old in stirred if old.is_sprite}
        groups = _by_look(old for old in stirred if old.form.look in looks)
        options = []
        for look, twins in groups.items():
            within = self._free
            if len(look.layers) == 1:
                within &= self._diff.changed | self._diff.fresh | sum(old.cells for old in twins)
            found = [(new, Turn.NONE) for new in self._sightings(look, within)]
            # Where several of one make face different ways, the exact picture may be another's.
            if len(found) < len(twins) or any(
                o is not look and o.size == look.size for o in groups
            ):
                found += self._turned_sightings(look, within)
            options += [
                Pair(old, new, _shift(old, new), turn) for new, turn in found for old in twins
            ]
        self._assign(options)

    def _turned_sightings(self, look: Look, within: Cells) -> list[tuple[Track, Turn]]:
        turns = look.turns.items()
        return [(new, turn) for variant, turn in turns for new in self._sightings(variant, within)]

    def _sightings(self, look: Look, within: Cells) -> Iterator[Track]:
        stirred = self._diff.changed | self._diff.fresh
        for x, y in look.places(self._diff.new, within):
            new = track_of(Thing(0, x, y, look))
            # A plain shape also fits inside any larger one that has just been drawn.
            spill = (
                around(new.cells)
                & ~new.cells
                & self._diff.changed
                & self._diff.new[look.colours[0]]
            )
            if new.cells & stirred and not (spill and len(look.layers) == 1):
                yield new

    def _follow_clusters(self) -> None:
        """Touching patches that turn up together, perhaps rotated, are a sprite's first move."""
        suspects = [old for old in self._suspects() if not old.alone]
        drawn = sum(new.cells for new in self._news if not new.thing.backdrop)
        for island in islands(sum(old.cells for old in suspects)):
            members = [old for old in suspects if old.cells & island]
            members += [
                old
                for old in self._olds
                if old not in members
                and old.thing.colour not in self._floors
                and encloses(island, old.cells)
            ]
            if len({old.thing.colour for old in members}) < 2 or island.bit_count() > MAX_SPRITE:
                continue
            was = fused(members)
            look = was.thing.look
            if any(
                (self._diff.new[c] & drawn).bit_count() < cells.bit_count()
                for c, cells in look.layers
            ):
                continue
            options = [
                Pair(was, new, _shift(was, new)) for new in self._sightings(look, self._free)
            ]
            # Two tiles of one size that change places are no reflection.
            if not options and len({old.thing.size for old in members}) > 1:
                found = self._turned_sightings(look, self._free)
                options = [Pair(was, new, _shift(was, new), turn) for new, turn in found]
            if options:
                self._olds = [old for old in self._olds if old not in members] + [was]
                self._accept(min(options, key=_distance))

    def _follow_twins(self) -> None:
        """Patches that are gone from one place and stand in another: largest, then rarest, first."""
        news = _by_look(self._news)
        groups = [(look, olds) for look, olds in _by_look(self._suspects()).items() if look in news]
        groups.sort(key=lambda g: (-g[0].size, self._diff.new[g[0].colours[0]].bit_count()))
        for look, olds in groups:
            if len(olds) * len(news[look]) > MAX_PAIRS:
                places = {(new.thing.x, new.thing.y): new for new in news[look]}
                pairs = [
                    Pair(old, places[place], (dx, dy))
                    for dx, dy in self._shifts()
                    for old in olds
                    if (place := (old.thing.x + dx, old.thing.y + dy)) in places
                ]
            else:
                pairs = [Pair(old, new, _shift(old, new)) for old in olds for new in news[look]]
            self._assign(p for p in pairs if self._is_credible(p, unrivalled=len(pairs) == 1))

    def _is_credible(self, pair: Pair, *, unrivalled: bool) -> bool:
        assert pair.was and pair.now
        was, now, changed = pair.was, pair.now, self._diff.changed
        if self._has_escort(pair):
            return True
        if (was.cells ^ now.cells) & ~(changed | self._diff.fresh | self._taken):
            return False
        if was.thing.size < MIN_SIZE and not unrivalled and pair.shift not in self._shifts():
            return False
        if not self._resting(was.thing.look):
            return True
        # One of many: it may be a floor tile that was stepped on, or a lamp that changed colour.
        stepped_on = not pair.cells & changed & ~union(p.cells for p in self._pairs)
        relit = any(new.cells == was.cells for new in self._news) and any(
            old.cells == now.cells for old in self._olds
        )
        return not (stepped_on or relit)

    def _has_escort(self, pair: Pair) -> bool:
        """Whether something that it touched has made the same move."""
        assert pair.was
        escorts = [p.was.cells for p in self._pairs if p.shift == pair.shift and p.was]
        return bool(escorts and around(pair.was.cells) & union(escorts))

    def _shifts(self) -> set[Vector]:
        return {pair.shift for pair in self._pairs if pair.moved}

    def _follow_covered(self) -> None:
        """Things that are partly covered, off the board or recoloured, whether they moved or not."""
        for old in sorted(self._suspects(), key=lambda old: -old.thing.size):
            if old.form.size < MIN_SIZE:
                continue
            if not old.is_sprite and not old.cells & self._diff.changed & ~self._taken:
                continue
            fits = [fit for shift in self._guesses(old) if (fit := self._fit(old, shift))]
            if fits:
                self._accept(max(fits, key=lambda fit: (fit[0], -_distance(fit[1])))[1])

    def _guesses(self, old: Track) -> set[Vector]:
        """The shifts that line up a corner of one of its colours with a new patch's."""
        shifts = self._shifts() | ({(0, 0)} if old.is_sprite else set())
        for colour, cells in old.form.look.layers:
            layer = thing_of(0, [(colour, cells)]).moved(old.form.x, old.form.y)
            a = layer.box
            for new in self._news:
                if (
                    new.thing.colour == colour
                    and layer.size <= 3 * new.thing.size <= 9 * layer.size
                ):
                    b = new.thing.box
                    shifts |= {
                        (dx, dy)
                        for dx in (b.x0 - a.x0, b.x1 - a.x1)
                        for dy in (b.y0 - a.y0, b.y1 - a.y1)
                        if dx or dy
                    }
        return shifts

    def _fit(self, old: Track, shift: Vector) -> tuple[int, Pair] | None:
        """The pair, and how many cells agree, if cover or new colours explain all that don't."""
        diff, form = self._diff, old.form.moved(*shift)
        outline = form.cells
        agreed = sum(cells & diff.new[colour] for colour, cells in form.layers) & self._free
        still = shift == (0, 0)
        if not still and 3 * agreed.bit_count() < form.size:
            return None
        touched = [new for new in self._news if new.cells & outline]
        inside = sum(new.cells for new in touched if not new.cells & ~outline)
        spill = sum(
            n.cells & ~outline for n in touched if n.cells & agreed and not n.thing.backdrop
        )
        own, spill = agreed | inside, spill & diff.changed
        if still:
            fits = own and not spill and not outline & old.cells & ~own & ~self._taken
        else:
            left = old.cells & ~outline & diff.changed
            floor = commonest(diff.new, left & ~self._taken or left)
            missing = outline & ~own & ~self._taken
            fits = (
                left
                and own & diff.changed & ~old.cells
                and not missing & (diff.new[floor] | diff.changed)
                and not shifted(spill, -shift[0], -shift[1]) & (diff.old[floor] | old.cells)
                and not sum(cells & diff.new[c] for c, cells in old.thing.layers if c != floor)
                & self._free
                & ~outline
                & ~spill
                and (old.is_sprite or not (inside & ~agreed or (own == outline and not spill)))
            )
        if not fits:
            return None
        shown = [(colour, plane & (own | spill)) for colour, plane in enumerate(diff.new)]
        now = track_of(thing_of(0, shown))
        if not agreed and self._resting(now.thing.look):
            return None
        if own == agreed and not spill:
            now.whole = form
        return agreed.bit_count(), Pair(old, now, shift)

    def _break_up_sprites(self) -> bool:
        """Sprites that fit nowhere go on as their patches, the largest of which keeps the id."""
        broken = [old for old in self._olds if len(old.thing.look.layers) > 1]
        for old in broken:
            self._olds.remove(old)
            parts = [
                track_of(thing_of(0, [(colour, part)]))
                for colour, cells in old.thing.layers
                for part in islands(cells)
            ]
            if not any(
                part.cells & ~self._diff.changed or self._may_live_on(part) for part in parts
            ):
                self._olds.append(old)
                continue
            heir = max(parts, key=lambda part: part.thing.size)
            heir.thing = Thing(old.thing.id, heir.thing.x, heir.thing.y, heir.thing.look)
            self._olds += parts
        return bool(broken)

    def _may_live_on(self, part: Track) -> bool:
        return any(new.thing.look == part.thing.look for new in self._news)

    def _follow_turned(self) -> None:
        self._assign(
            Pair(old, new, _shift(old, new), turn)
            for old in self._suspects()
            if old.thing.size >= MIN_SIZE - 1 and old.cells & self._diff.changed & ~self._taken
            for new in self._news
            if (new.thing.colour, new.thing.size) == (old.thing.colour, old.thing.size)
            and not (old.cells ^ new.cells) & ~self._diff.changed
            and (turn := old.thing.look.turns.get(new.thing.look))
        )

    def _pair_in_place(self) -> None:
        """What is left is the same thing if it overlaps in its colour, or has the same cells."""
        by_colour = defaultdict(list)
        for new in self._news:
            by_colour[new.thing.colour].append(new)
        overlaps = [
            ((old.cells & new.cells).bit_count(), old, new)
            for old in self._olds
            if len(old.thing.look.layers) == 1
            for new in by_colour[old.thing.colour]
            if old.cells & new.cells
        ]
        overlaps.sort(key=lambda overlap: -overlap[0])
        places = {new.cells: new for new in self._news}
        overlaps += [(0, old, places[old.cells]) for old in self._olds if old.cells in places]
        paired: set[Track] = set()
        for _, old, new in overlaps:
            if old not in paired and new not in paired:
                paired |= {old, new}
                self._pairs.append(Pair(old, new))
        self._olds = [old for old in self._olds if old not in paired]
        self._news = [new for new in self._news if new not in paired]

    def _assign(self, options: Iterable[Pair]) -> None:
        """Accept what can be, escorted moves and then short ones first."""
        ranked = list(options)
        if len(ranked) > 1:
            ranked.sort(
                key=lambda pair: (not self._has_escort(pair), _distance(pair), bool(pair.turn))
            )
        for pair in ranked:
            if pair.was in self._olds and pair.now and not pair.now.cells & ~self._free:
                self._accept(pair)

    def _accept(self, pair: Pair) -> None:
        assert pair.was and pair.now
        self._pairs.append(pair)
        self._olds.remove(pair.was)
        claimed = pair.now.cells
        self._free &= ~claimed
        self._taken |= claimed
        remains = sum(new.cells & ~claimed for new in self._news if new.cells & claimed)
        self._news = [new for new in self._news if not new.cells & claimed] + self._label(remains)

    def _label(self, cells: Cells) -> list[Track]:
        return [Track(thing_of(0, [patch]), patch[1]) for patch in patches(self._diff.board, cells)]


def _by_look(tracks: Iterable[Track]) -> dict[Look, list[Track]]:
    groups = defaultdict(list)
    for track in tracks:
        groups[track.form.look].append(track)
    return groups


def _shift(old: Track, new: Track) -> Vector:
    return new.thing.x - old.form.x, new.thing.y - old.form.y


def _distance(pair: Pair) -> int:
    return abs(pair.shift[0]) + abs(pair.shift[1])
