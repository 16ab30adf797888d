"""Pairs the things that a change disturbed with what now stands on the board.

The surest evidence goes first, and each pair claims its cells, so that less is left to guess at.
"""

from collections import defaultdict

from arcloom.vision.objects.cells import islands
from arcloom.vision.objects.doubts import is_apart
from arcloom.vision.objects.firsts import follow_patches, follow_tiles, follow_turned
from arcloom.vision.objects.fitting import follow_covered, follow_lost
from arcloom.vision.objects.ledger import Ledger
from arcloom.vision.objects.shuffles import Shuffle, follow_shuffle
from arcloom.vision.objects.sprites import follow_sprites
from arcloom.vision.objects.things import patch_of
from arcloom.vision.objects.tracks import Matching, Pair, Track


def match(ledger: Ledger, shuffle: Shuffle) -> Matching:
    follow_shuffle(shuffle, ledger)
    follow_sprites(ledger)
    for stage in follow_tiles, follow_patches, follow_covered:
        if suspects := ledger.suspects():
            stage(suspects, ledger)
    if _break_up_sprites(ledger):
        follow_patches(ledger.suspects(), ledger)
    if ledger.loose:
        follow_turned(ledger.suspects(), ledger)
        # Pieces may have a texture's colour, where no other move explains what happened to them.
        if ledger.floors != ledger.grounds:
            follow_patches(ledger.suspects(ledger.grounds), ledger, is_apart)
        follow_lost(ledger.suspects(), ledger)
    return _paired_in_place(ledger)


def _break_up_sprites(ledger: Ledger) -> bool:
    """Sprites that fit nowhere go on as their patches, of which the largest piece keeps the id."""
    broken = False
    for old in [old for old in ledger.olds if not old.plain]:
        looks = {new.thing.look for new in ledger.news}
        layers = old.thing.layers
        parts = [Track(patch_of(c, part), part) for c, cells in layers for part in islands(cells)]
        if any(p.cells & ~ledger.diff.changed or p.thing.look in looks for p in parts):
            heir = max(parts, key=lambda p: (p.thing.colour not in ledger.floors, p.thing.size))
            heir.name(old.thing.id)
            ledger.olds.remove(old)
            ledger.olds += parts
            broken = True
    return broken


def _paired_in_place(ledger: Ledger) -> Matching:
    """What is left is the same thing if it overlaps in its colour, or has the same cells."""
    olds, news, by_colour = ledger.olds, ledger.news, defaultdict(list)
    for new in news:
        by_colour[new.thing.colour].append(new)
    options = [
        (shared.bit_count(), old, new)
        for old in olds
        if old.plain
        for new in by_colour[old.thing.colour]
        if (shared := old.cells & new.cells)
    ]
    options.sort(key=lambda option: -option[0])
    places = {new.cells: new for new in news}
    options += [(0, old, places[old.cells]) for old in olds if old.plain and old.cells in places]
    paired: set[Track] = set()
    for _, old, new in options:
        if old not in paired and new not in paired:
            paired |= {old, new}
            ledger.pairs.append(Pair(old, new))
    gone, come = ([track for track in tracks if track not in paired] for tracks in (olds, news))
    return Matching(ledger.pairs, gone, come)
