"""Which things deserve a player's attention first."""

from collections import Counter, defaultdict

from vision.percept import Percept
from vision.things import Look, Thing
from vision.wording import Names

# More copies of one look than this are a pattern, not pieces to tell apart.
TEXTURE = 16


def families(percept: Percept, names: Names) -> list[list[Thing]]:
    """All but the backdrops, by look: the named, the moving, then the large and rare."""
    groups: dict[Look, list[Thing]] = defaultdict(list)
    amount: Counter[int] = Counter()
    floors = {thing.colour for thing in percept.things if thing.backdrop}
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
