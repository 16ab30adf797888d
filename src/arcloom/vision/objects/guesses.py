"""Where a thing may have gone. Guessing is generous, because the account prices each guess."""

from collections.abc import Iterator
from functools import cache
from itertools import islice, product
from typing import NamedTuple

from arcloom.arena.types import SIZE
from arcloom.vision.objects.cells import (
    EVERYWHERE,
    Box,
    Cells,
    Vector,
    box_of,
    flooded,
    islands,
    shifted,
    union,
)
from arcloom.vision.objects.things import Look, Thing, Turn, patch_of
from arcloom.vision.objects.tracks import Difference, Track, fused, track_of

# A thing is tried at this many of the places that show it, the nearest first.
NEAREST = 3
# More patches or places than this in one colour are a texture.
MAX_PLACES = 48
# Patches that touch within a box this long may be one thing that turned.
MAX_COMPOSITE = 12
# A larger sprite is tried facing another way only where it all shows.
MAX_TURNED = 64
# A patch in a floor's colour is followed no further than this: beyond, it is the floor.
FLOOR_REACH = 24
# A thing is known again only if at least one of this many cells still shows.
ONE_IN = 3


class Guess(NamedTuple):
    """`form` is the whole of `track` where it would now lie. `seen` if frames show its way."""

    track: Track
    form: Thing
    turn: Turn = Turn.NONE
    seen: bool = False


class Guesser:
    def __init__(self, diff: Difference) -> None:
        self._diff = diff
        self._drawn = cache(self._drawn_in)
        self._places = cache(self._places_of)

    def steps(self, sprite: Track, *, exact: bool = True) -> list[Guess]:
        """Its usual steps, facing any way, or none. If `exact`, only where the board shows it."""
        diff, form = self._diff, sprite.form
        pace = diff.stride or (diff.grid and diff.grid.pitch) or 0
        steps = {(pace, 0), (-pace, 0), (0, pace), (0, -pace), sprite.heading, diff.camera, (0, 0)}
        guesses = []
        turns = form.look.turns if form.size <= MAX_TURNED else {}
        for look, turn in [(form.look, Turn.NONE), *turns.items()]:
            x = form.x + (form.box.width - look.box.width) // 2
            y = form.y + (form.box.height - look.box.height) // 2
            colour, cells = look.layers[0]
            least = cells.bit_count() * (1 if exact else bool(turn) / 2)
            guesses += [
                Guess(sprite, Thing(0, x + dx, y + dy, look), turn)
                for dx, dy in steps
                if (shifted(cells, x + dx, y + dy) & diff.new[colour]).bit_count() >= least
            ]
        return guesses

    def about(self, track: Track, gained: Cells) -> list[Guess]:
        diff, form = self._diff, track.form
        guesses = [Guess(track, form), *(self.steps(track, exact=False) if track.whole else ())]
        if not any(diff.new[colour] & (gained | diff.fresh) for colour in form.colours):
            return guesses
        guesses += self.sightings(track, form.look, Turn.NONE)
        if len(diff.reel.frames) > 1 and track.cells and not any(diff.camera):
            *way, (x, y) = diff.reel.path(track.thing)
            if len(way) > 1:
                guesses.append(Guess(track, form.moved(x - way[0][0], y - way[0][1]), seen=True))
        if track.whole or track.cells & ~diff.old_floor:
            guesses += self.turned(track)
            guesses += [Guess(track, form.moved(*shift)) for shift in self._alignments(form)]
        return guesses

    def turned(self, track: Track) -> list[Guess]:
        look, new = track.form.look, self._diff.new
        if any(new[colour].bit_count() < cells.bit_count() for colour, cells in look.layers):
            return []
        turns = look.turns if look.size > 1 else {}
        return [guess for turn in turns.items() for guess in self.sightings(track, *turn)]

    def sightings(self, track: Track, look: Look, turn: Turn) -> list[Guess]:
        """The nearest places that newly show the look, and any that was clicked."""
        x, y, clicked = track.form.x, track.form.y, self._diff.clicked
        places = sorted(self._places(look), key=lambda at: abs(at[0] - x) + abs(at[1] - y))
        chosen = [at for at in places[NEAREST:] if clicked and shifted(look.cells, *at) & clicked]
        return [Guess(track, Thing(0, *at, look), turn) for at in places[:NEAREST] + chosen[:2]]

    def _places_of(self, look: Look) -> list[Vector]:
        diff = self._diff
        stirred = (diff.changed | diff.fresh) & union([diff.new[c] for c in look.colours])
        if not stirred or any(diff.new[c].bit_count() < n.bit_count() for c, n in look.layers):
            return []
        if len(look.layers) == 1 and not look.is_compound:
            # A plain shape fits all over a larger one, and is looked for in its corners.
            corners = [
                (x, y)
                for box, size in self._drawn(look.colours[0])
                if size >= look.size
                for x in {box.x0, box.x1 - look.box.width}
                for y in {box.y0, box.y1 - look.box.height}
                if min(x, y) >= 0
            ]
            shown = diff.new[look.colours[0]]
            places = [
                at for at in corners if (shifted(look.cells, *at) & shown).bit_count() == look.size
            ]
        else:
            places = look.places(diff.new, EVERYWHERE)[: 2 * MAX_PLACES]
        return [at for at in dict.fromkeys(places) if shifted(look.cells, *at) & stirred]

    def _drawn_in(self, colour: int) -> list[tuple[Box, int]]:
        """The box and size of each area that took the colour, alone and with its whole patch."""
        diff = self._diff
        plane = diff.new[colour] & ~diff.hidden
        areas = list(islice(islands(plane & (diff.changed | diff.fresh)), MAX_PLACES))
        rest = union(areas)
        while rest:
            patch = flooded(
                rest & -rest, plane, FLOOR_REACH if colour in diff.floors else SIZE * SIZE
            )
            areas.append(patch)
            rest &= ~(patch | union([area for area in areas if area & patch]))
        return [(box_of(area), area.bit_count()) for area in dict.fromkeys(areas)]

    def _alignments(self, form: Thing) -> set[Vector]:
        """The shifts that line up a corner of its main colour with a like-sized area's."""
        cells = dict(form.look.layers)[form.colour]
        size, (x0, y0, x1, y1) = cells.bit_count(), box_of(cells)
        boxes = [b for b, n in self._drawn(form.colour) if size <= ONE_IN * n <= ONE_IN**2 * size]
        boxes.sort(key=lambda box: abs(box.x0 - form.x) + abs(box.y0 - form.y))
        return {
            (dx - form.x, dy - form.y)
            for box in boxes[:NEAREST]
            for dx, dy in product((box.x0 - x0, box.x1 - x1), (box.y0 - y0, box.y1 - y1))
            if size > ONE_IN
        }


def composites(seeds: list[Track], tracks: list[Track], diff: Difference) -> Iterator[Track]:
    """The patches that touch a seed within a small box and have never moved, each group as one."""
    loose = [t for t in tracks if not t.whole and t.cells & ~diff.old_floor]
    if seeds and len(loose) > 1:
        wanted = union([seed.cells for seed in seeds])
        for island in islands(union([track.cells for track in loose])):
            parts, box = [track for track in loose if track.cells & island], box_of(island)
            if len(parts) > 1 and island & wanted and max(box.width, box.height) <= MAX_COMPOSITE:
                yield fused(parts)


def parts_of(track: Track, lost: Cells, diff: Difference) -> list[Track]:
    """The patches of a sprite, which may come apart; or what a patch lost, which may have slid."""
    layers = track.thing.layers
    parts = [
        patch_of(colour, part)
        for colour, cells in layers
        for part in islice(islands(cells if len(layers) > 1 else cells & lost), MAX_PLACES)
        if part != track.cells and part & lost and colour not in diff.floors
    ]
    return [track_of(Thing(track.thing.id, part.x, part.y, part.look)) for part in parts]
