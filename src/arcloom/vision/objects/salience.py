"""Which things deserve a player's attention first."""

from collections import Counter, defaultdict

from arcloom.vision.objects.cells import box_of, islands, union
from arcloom.vision.objects.things import Look, Thing, is_small
from arcloom.vision.percept import Percept
from arcloom.vision.words.wording import Names

# More copies of one look than this are a pattern, not pieces to tell apart.
TEXTURE = 16


def composites(percept: Percept) -> list[list[Thing]]:
    """Things that touch within a small box, and so look like one. The largest comes first."""
    floors = percept.floors
    pieces = [thing for thing in percept.things if not set(thing.colours) <= floors]
    pieces.sort(key=lambda thing: -thing.size)
    cells = [thing.cells for thing in pieces]
    groups = [
        [thing for thing, own in zip(pieces, cells, strict=True) if own & island]
        for island in islands(union(cells))
        if island.bit_count() > 1 and is_small(box_of(island))
    ]
    return [group for group in groups if len(group) > 1]


def families(percept: Percept, names: Names) -> list[list[Thing]]:
    """All but the backdrops, by look: the named, the moving, then the large and rare."""
    groups: dict[Look, list[Thing]] = defaultdict(list)
    amount: Counter[int] = Counter()
    floors = percept.floors
    for thing in percept.things:
        amount[thing.colour] += thing.size
        if not thing.backdrop:
            groups[thing.look].append(thing)

    def rank(things: list[Thing]) -> tuple[bool, bool, bool, float]:
        first = things[0]
        return (
            not any(thing.id in names for thing in things),
            not any(thing.id in percept.movers for thing in things),
            set(first.colours) <= floors,
            -first.size / amount[first.colour] ** 0.75,
        )

    ranked = sorted(groups.values(), key=rank)
    return [sorted(things, key=lambda t: (t.id not in names, t.y, t.x)) for things in ranked]
