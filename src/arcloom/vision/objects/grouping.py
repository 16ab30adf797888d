"""Makes one sprite of several patches, by its picture or by their moving as one."""

from arcloom.vision.objects.cells import Cells, Planes, around, box_of, shifted, union
from arcloom.vision.objects.things import Look, Thing, thing_of
from arcloom.vision.objects.tracks import Pair, Track, fused

# A smaller sprite may show by chance among larger patches.
MIN_CARVED = 8
# A thing this many times smaller than one that it moves with is a part of it.
SPECK = 6


def fuse(tracks: list[Track], look: Look, planes: Planes, within: Cells) -> list[Track]:
    """In `tracks`, make one of each group of whole patches that shows the look. Returns those."""
    sprites = []
    for x, y in look.places(planes, within):
        cells = shifted(look.cells, x, y)
        parts = [track for track in tracks if track.cells & cells]
        inside = [part for part in parts if not part.cells & ~cells]
        # A part in a wall's colour has run together with the wall, or with a twin.
        walls = [part for part in parts if part not in inside]
        if len(parts) < 2 or not inside or cells & ~union([part.cells for part in parts]):
            continue
        if not walls or (
            look.size >= MIN_CARVED and not any(wall.whole or not wall.plain for wall in walls)
        ):
            sprite = fused(inside)
            sprite.thing, sprite.cells = Thing(sprite.thing.id, x, y, look), cells
            sprites.append(sprite)
            kept = [t.less(cells) if t in walls else t for t in tracks if t not in inside]
            tracks[:] = [*kept, sprite]
    return sprites


def grouped(pairs: list[Pair], longest: int, floor: Cells) -> list[Pair]:
    """Join the things that made one move side by side, or one inside another, into a sprite."""
    result: list[Pair] = []
    for pair in pairs:
        for mate in [other for other in result if _belong(pair, other, longest, floor)]:
            result.remove(mate)
            was, now = fused([mate.was, pair.was]), fused([mate.now, pair.now])
            unseen, layers = ~now.cells, list(now.thing.layers)
            for colour, cells in (*mate.now.form.layers, *pair.now.form.layers):
                layers.append((colour, cells & unseen))
                unseen &= ~cells
            now.whole = thing_of(0, layers)
            was.whole, now.heading = now.whole.moved(-pair.shift[0], -pair.shift[1]), pair.shift
            now.name(was.thing.id)
            pair = Pair(was, now, pair.shift)
        result.append(pair)
    moves = [pair for pair in result if pair.moved and not pair.loop]
    for pair in moves:
        # What a known sprite pushes is a thing of its own too, unless it is as small as a part.
        mates = [p for p in moves if not p.was.alone or p.was.form.size > 2 * pair.was.form.size]
        pair.now.alone |= not any(mate is not pair and _touch(pair, mate) for mate in mates)
    return result


def _belong(first: Pair, second: Pair, longest: int, floor: Cells) -> bool:
    if first.shift != second.shift or first.shift == (0, 0):
        return False
    if any(pair.turn or pair.loop or not pair.was.cells for pair in (first, second)):
        return False
    small, large = sorted((first.was, second.was), key=lambda track: track.form.size)
    # The corners of a cursor lie apart, but all within one step.
    box, reach = box_of(small.cells | large.cells), min(longest, max(map(abs, first.shift))) + 1
    if small.thing.colours == large.thing.colours and max(box.width, box.height) <= reach:
        return True
    is_trim = not small.cells & ~floor or SPECK * small.form.size < large.form.size
    if is_trim and _touch(first, second):
        return True
    if small.alone:
        return False
    if not small.cells & ~large.form.box.cells:
        return True
    return not large.alone and small.thing.look != large.thing.look and _touch(first, second)


def _touch(first: Pair, second: Pair) -> bool:
    """Both before and after."""
    before = around(first.was.cells) & second.was.cells
    return bool(before and around(first.now.cells) & second.now.cells)
