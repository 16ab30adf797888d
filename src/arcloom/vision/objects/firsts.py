"""First moves: patches gone from one place that stand in another, with all that went along."""

from collections import defaultdict
from collections.abc import Callable, Iterable

from arcloom.vision.objects.cells import around, union
from arcloom.vision.objects.doubts import is_doubtful, is_step
from arcloom.vision.objects.growing import grown
from arcloom.vision.objects.ledger import Ledger
from arcloom.vision.objects.sprites import sightings
from arcloom.vision.objects.things import Look, Turn
from arcloom.vision.objects.tracks import MIN_SIZE, Pair, Track, fused

# More twins than this, squared, are a texture: they move only as something else does.
MAX_PAIRS = 144
# Growing is dear, so a patch is grown only towards the nearest of its twins, and few are in all.
NEAREST, MAX_GROWN = 3, 36

type Test = Callable[[Pair, Ledger], bool]


def follow_tiles(suspects: list[Track], ledger: Ledger) -> None:
    """What shares a tile and turns up whole in a tile is a sprite, whatever it touches."""
    grid, tiles = ledger.grid, defaultdict(list)
    if grid is None:
        return
    places = {grid.place_of(old.thing.box) for old in suspects if not old.alone} - {None}
    for old in ledger.olds if places else ():
        if not (old.alone or old.thing.colour in ledger.floors):
            tiles[grid.place_of(old.thing.box)].append(old)
    options = [
        Pair.of(was, new, turn)
        for was in [fused(tiles[place]) for place in tiles if place in places and tiles[place][1:]]
        for look, turn in [(was.thing.look, Turn.NONE), *was.thing.look.turns.items()]
        for new in sightings(look, ledger.free, ledger)
        if new.cells & (ledger.diff.changed | ledger.diff.fresh) and grid.place_of(new.thing.box)
    ]
    if len(options) <= MAX_GROWN:
        options = [grown(pair, ledger) for pair in options]
    _assign(options, ledger)


def follow_patches(suspects: list[Track], ledger: Ledger, is_fit: Test | None = None) -> None:
    """The rare and the large go first. One that turned must have taken others along."""
    diff, budget = ledger.diff, 0 if is_fit and ledger.convoys else MAX_GROWN
    sizes = {new.thing.look.size for new in ledger.news}
    groups = sorted(
        _by_look(old for old in suspects if old.form.size in sizes).items(),
        key=lambda g: (ledger.is_common(g[0]), -g[0].size, diff.new[g[0].colours[0]].bit_count()),
    )
    for look, twins in groups:
        if not (twins := [old for old in twins if old in ledger.olds]):
            continue
        if not (news := _heirs(look, ledger)):
            continue
        options = [Pair.of(old, new) for new, turn in news if not turn for old in twins]
        if len(options) > MAX_PAIRS or (look.size < MIN_SIZE and len(options) > 1):
            options = [pair for pair in options if pair.shift in ledger.convoys]
        seeds = [
            pair
            for old in (twins if budget > 0 and len(twins) * len(news) <= MAX_PAIRS else ())
            for pair in sorted(
                (Pair.of(old, new, turn) for new, turn in news if new.cells & diff.changed),
                key=lambda pair: pair.distance,
            )[:NEAREST]
            if old.thing.size == look.size
        ][: max(0, budget)]
        budget -= len(seeds)
        wholes = {(seed.was, seed.now): grown(seed, ledger) for seed in seeds}
        wholes = {
            k: p for k, p in wholes.items() if p.now.thing.size > max(look.size, MIN_SIZE - 1)
        }
        options = [p for p in options if (p.was, p.now) not in wholes and _is_credible(p, ledger)]
        options += wholes.values()
        _assign([pair for pair in options if not is_fit or is_fit(pair, ledger)], ledger)


def follow_turned(suspects: list[Track], ledger: Ledger) -> None:
    changed = ledger.diff.changed
    options = [
        Pair.of(old, new, turn)
        for old in suspects
        if old.thing.size > 2 and old.cells & changed & ~ledger.taken
        for new, turn in _heirs(old.thing.look, ledger)
        if turn and not (old.cells ^ new.cells) & ~changed
    ]
    near = [pair for pair in options if around(pair.was.thing.box.cells) & pair.now.cells]
    _assign([pair for pair in options if pair in near or is_step(pair, ledger)], ledger)


def _heirs(look: Look, ledger: Ledger) -> list[tuple[Track, Turn]]:
    """The new patches that have the look, facing any way."""
    colours, size = look.colours, look.size
    alike = [n for n in ledger.news if n.thing.look.size == size and n.thing.colours == colours]
    turns = [Turn.NONE if n.thing.look == look else look.turns.get(n.thing.look) for n in alike]
    return [(new, turn) for new, turn in zip(alike, turns, strict=True) if turn is not None]


def _is_credible(pair: Pair, ledger: Ledger) -> bool:
    was, now, diff = pair.was, pair.now, ledger.diff
    if ledger.has_escort(pair):
        return True
    if (was.cells ^ now.cells) & ~(diff.changed | diff.fresh | ledger.taken):
        return False
    if was.alone or not ledger.is_common(was.thing.look):
        return True
    # One lamp of many that goes out as another comes on has not moved.
    relit = any(new.cells == was.cells for new in ledger.news)
    return not (relit and any(old.cells == now.cells for old in ledger.olds))


def _assign(options: list[Pair], ledger: Ledger) -> None:
    """Accept what can be: the largest, moves in company, then short moves."""
    if len(options) > 1:
        olds, crews = {pair.was.cells for pair in options}, defaultdict(list)
        for pair in options:
            crews[pair.shift, pair.turn].append(pair.was.cells)
        everyone = union(olds)
        # When there are too few heirs, the one that was clicked is the one that went on.
        scarce = len({pair.now.cells for pair in options}) < len(olds)
        clicked = ledger.diff.clicked if scarce else 0
        options.sort(
            key=lambda pair: (
                -pair.now.thing.size,
                pair.was.plain and not ledger.has_escort(pair),
                len(olds) == 1 or union(crews[pair.shift, pair.turn]) != everyone,
                not pair.was.cells & clicked,
                pair.distance_on(ledger.grid),
                bool(pair.turn),
            )
        )
    for pair in options:
        if ledger.is_open(pair) and not is_doubtful(pair, ledger):
            ledger.accept(pair)


def _by_look(tracks: Iterable[Track]) -> dict[Look, list[Track]]:
    groups = defaultdict(list)
    for track in tracks:
        groups[track.form.look].append(track)
    return groups
