"""Makes one sprite of several patches, by its picture or by their moving as one."""

from collections import defaultdict

from arcloom.vision.layout.grid import Grid
from arcloom.vision.objects.cells import Cells, Planes, Vector, around, box_of, shifted, union
from arcloom.vision.objects.things import Look, Thing
from arcloom.vision.objects.tracks import Pair, Track, fused

# A smaller sprite may show by chance among larger patches.
MIN_CARVED = 8
# With no grid, the longest side of a cursor.
MAX_FRAME = 9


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
        if not walls or (look.size >= MIN_CARVED and not any(wall.is_sprite for wall in walls)):
            sprite = fused(inside)
            sprite.thing, sprite.cells = Thing(sprite.thing.id, x, y, look), cells
            sprites.append(sprite)
            kept = [t.less(cells) if t in walls else t for t in tracks if t not in inside]
            tracks[:] = [*kept, sprite]
    return sprites


def grouped(pairs: list[Pair], grid: Grid | None) -> list[Pair]:
    """Join the patches that made one move side by side, or one inside another, into a sprite."""
    result, pitch = [], grid.pitch if grid else MAX_FRAME
    convoys: dict[Vector, list[list[Pair]]] = defaultdict(list)
    for pair in pairs:
        if pair.moved and not pair.turn:
            groups = convoys[pair.shift]
            joined = [
                group for group in groups if any(_belong(pair, other, pitch) for other in group)
            ]
            groups[:] = [group for group in groups if group not in joined]
            groups.append([pair, *(other for group in joined for other in group)])
        else:
            result.append(pair)
    for shift, groups in convoys.items():
        result += [
            group[0]
            if len(group) == 1
            else Pair(fused(pair.was for pair in group), fused(pair.now for pair in group), shift)
            for group in groups
        ]
    return result


def _belong(first: Pair, second: Pair, pitch: int) -> bool:
    small, large = sorted((first.was, second.was), key=lambda track: track.thing.size)
    # The corners of a cursor lie apart, but all within one step.
    box = box_of(small.cells | large.cells)
    is_alike = small.plain and small.thing.colours == large.thing.colours
    if is_alike and max(box.width, box.height) <= min(pitch, max(map(abs, first.shift))) + 1:
        return True
    if small.alone:
        return False
    if small.cells & large.thing.box.cells == small.cells:
        return True
    return not large.alone and small.thing.look != large.thing.look and touch(first, second)


def touch(first: Pair, second: Pair) -> bool:
    """Both before and after."""
    before = around(first.was.cells) & second.was.cells
    return bool(before and around(first.now.cells) & second.now.cells)
