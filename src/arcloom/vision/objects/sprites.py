"""Finds known sprites by their picture, and tells twins apart by how they go."""

from collections import defaultdict
from math import inf

from arcloom.vision.objects.cells import EVERYWHERE, Cells, around, beside, union
from arcloom.vision.objects.doubts import is_doubtful, is_leap, is_onward
from arcloom.vision.objects.growing import grown
from arcloom.vision.objects.ledger import Ledger
from arcloom.vision.objects.things import Look, Thing, Turn
from arcloom.vision.objects.tracks import MIN_SIZE, Pair, Track, track_of

# What each kind of step costs, when twins are shared out among the places where they show.
ONWARD, PAUSE, STEP, DASH, JUMP, LOST = 0, 0.6, 1, 2.5, 3.5, 5
# Every sharing is tried among this many twins. Of more, the cheapest steps go first.
MAX_RIVALS = 6


def follow_sprites(ledger: Ledger) -> None:
    suspects = ledger.suspects() + [
        old
        for old in ledger.olds
        if old.is_sprite and not old.cells & ledger.diff.changed & ~ledger.fog
    ]
    families: dict[Look, list[Track]] = defaultdict(list)
    kin: dict[Look, Look] = {}
    for old in sorted(suspects, key=lambda old: not old.is_sprite):
        look = old.form.look
        if old.is_sprite and look not in kin:
            kin |= dict.fromkeys(look.ways.values(), look)
        if look in kin:
            families[kin[look]].append(old)
    pairs = [
        pair
        for look, twins in families.items()
        if not _is_ground(look, ledger)
        if look.size >= MIN_SIZE or len(twins) == 1
        for pair in _shared_out(twins, ledger)
    ]
    pairs.sort(key=lambda pair: (pair.was.plain, -pair.was.thing.size))
    for pair in pairs:
        if ledger.is_open(pair) and not is_doubtful(pair, ledger):
            ledger.accept(grown(pair, ledger) if pair.moved else pair)


def sightings(look: Look, within: Cells, ledger: Ledger) -> list[Track]:
    """Wherever the board shows the look."""
    diff = ledger.diff
    if any((diff.new[c] & within).bit_count() < cells.bit_count() for c, cells in look.layers):
        return []
    found = [track_of(Thing(0, x, y, look)) for x, y in look.places(diff.new, within)]
    if len(look.layers) > 1:
        return found
    # A plain shape also fits inside any larger one that has just been drawn.
    drawn = diff.changed & diff.new[look.colours[0]]
    if not any(a.cells & b.cells for n, a in enumerate(found[:MAX_RIVALS]) for b in found[:n]):
        drawn &= ~union([new.cells for new in found])
    return [new for new in found if not around(new.cells) & drawn & ~new.cells]


def _is_ground(look: Look, ledger: Ledger) -> bool:
    """Whether it may be a tile of the floor that was once taken for a sprite."""
    if len(look.layers) == 1:
        return ledger.is_common(look)
    is_plain = ledger.floors.issuperset(look.colours)
    return is_plain and len(look.places(ledger.diff.new, EVERYWHERE)) > MAX_RIVALS


def _shared_out(twins: list[Track], ledger: Ledger) -> list[Pair]:
    diff, look = ledger.diff, twins[0].form.look
    stirred, homes = diff.changed | diff.fresh, union([old.cells for old in twins])
    if not homes & stirred:
        return []
    within = ledger.free if len(look.layers) > 1 else ledger.free & (stirred | homes)
    found = [new for new in sightings(look, within, ledger) if new.cells & (stirred | homes)]
    if len(twins) > 1 or not any(_cost(Pair.of(twins[0], n), ledger) <= STEP for n in found):
        for turned in look.turns:
            found += [n for n in sightings(turned, within, ledger) if n.cells & (stirred | homes)]
    if not found and len(look.layers) == len(twins) == 1 and twins[0].alone:
        found = _merged(twins[0], ledger)
    if look.size < MIN_SIZE and len(found) > 1:
        return []
    options = [
        pair
        for old in twins
        for new in found
        for pair in [Pair.of(old, new, old.form.look.turns.get(new.thing.look, Turn.NONE))]
        if (pair.cells & stirred or not pair.moved) and not _is_stray(pair, ledger)
    ]
    costs = {pair: _cost(pair, ledger) for pair in options}
    if len(twins) > 1:
        for shift in {pair.shift for pair in options if pair.was is twins[0]} - {(0, 0)}:
            crew = [pair for pair in options if pair.shift == shift and not pair.turn]
            if len(crew) == len(twins):
                costs |= {pair: min(costs[pair], STEP) for pair in crew}
    options.sort(key=costs.__getitem__)
    chosen = _cheapest(twins, options, costs) if len(twins) <= MAX_RIVALS else options
    # One twin may have gone out of sight, as another came into it.
    is_sole = len(twins) == len(found) == 1 and not (ledger.fog or diff.fresh)
    return [pair for pair in chosen if is_sole or costs[pair] < JUMP]


def _merged(old: Track, ledger: Ledger) -> list[Track]:
    """The places near by at which a plain piece, run together with its own colour, may be."""
    diff, look = ledger.diff, old.form.look
    near = old.form.box.grown(diff.stride or 0).cells & ledger.free
    drawn = near & diff.changed & diff.new[look.colours[0]]
    shown = [new for each in (look, *look.turns) for new in sightings(each, near, ledger)]
    return [new for new in shown if drawn and not drawn & ~new.cells]


def _cost(pair: Pair, ledger: Ledger) -> float:
    (dx, dy), heading, diff = ledger.step_of(pair), pair.was.heading, ledger.diff
    length, pace = abs(dx) + abs(dy), abs(heading[0]) + abs(heading[1])
    if not length:
        cost = PAUSE * bool(pace)
    elif pair.was.cells & diff.clicked and pair.now.cells & diff.clicked and diff.click:
        cost = ONWARD
    elif is_leap(pair, ledger):
        cost = JUMP
    elif is_onward(pair, ledger):
        cost = ONWARD
    elif dx and dy:
        cost = DASH if pair.cells & diff.clicked or length <= 2 * (diff.stride or 0) else JUMP
    else:
        cost = (
            STEP if length <= max(pair.was.form.look.box) or length in (pace, diff.stride) else DASH
        )
    return cost + 0.2 * bool(pair.turn) + length / 256 - 0.1 * bool(pair.was.cells & diff.clicked)


def _cheapest(twins: list[Track], options: list[Pair], costs: dict[Pair, float]) -> list[Pair]:
    """At most one option for each twin, and no two that end on the same cells."""
    best: list[Pair] = []
    least = inf

    def extend(chosen: list[Pair], rest: list[Track], taken: Cells, total: float) -> None:
        nonlocal best, least
        if total >= least:
            return
        if not rest:
            best, least = chosen, total
            return
        open = [pair for pair in options if pair.was is rest[0] and not pair.now.cells & taken]
        for pair in open[: MAX_RIVALS // 2]:
            extend([*chosen, pair], rest[1:], taken | pair.now.cells, total + max(0, costs[pair]))
        extend(chosen, rest[1:], taken, total + LOST)

    extend([], twins, 0, 0)
    return best


def _is_stray(pair: Pair, ledger: Ledger) -> bool:
    """A plain block that turns up far off, against its own colour, is something that grew."""
    now = pair.now
    if not now.plain or pair.distance <= 2 * max(now.thing.look.box):
        return False
    return bool(beside(now.cells) & ledger.diff.new[now.thing.colour] & ~now.cells)
