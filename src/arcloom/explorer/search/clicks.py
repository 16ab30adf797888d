"""Which cells of a board are worth considering for a click."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping
from functools import cache
from random import Random

from arcloom.arena.types import CLICK, SIZE, Action
from arcloom.explorer.node import Node, Tally
from arcloom.explorer.scene import shows
from arcloom.explorer.thresholds import (
    MAX_CLICKS,
    MAX_SWITCHES,
    MAX_TWINS,
    PIECE_PRIOR,
    SCENERY_PRIOR,
    SPECK_CELLS,
    UNLIKELY,
    UNLIKELY_ROOM,
)
from arcloom.vision.objects.cells import Cells
from arcloom.vision.objects.things import Thing

action_of = cache(Action)
"""Equal actions as one object, which dictionaries find faster."""


def prior_of(thing: Thing) -> float:
    return SCENERY_PRIOR if thing.look.backdrop or thing.look.size <= SPECK_CELLS else PIECE_PRIOR


def switches_on(node: Node, live: list[Thing]) -> Iterator[tuple[Action, Thing]]:
    """On an imagined board, only the latest things whose click has done something."""
    for thing in live[-MAX_SWITCHES:]:
        if shows(node.scene, thing.layers):
            yield action_of(CLICK, *thing.point), thing


def clicks_on(
    node: Node, hidden: Cells, tallies: Mapping[Hashable, Tally], random: Random
) -> Iterator[tuple[Action, Thing]]:
    """Untried clicks, the likelier kinds first. One thing stands for a kind until it reacts."""
    kinds: dict[int, list[Thing]] = defaultdict(list)
    for thing in node.things:
        if not hidden >> SIZE * thing.y + thing.x & 1 or thing.backdrop:
            kinds[thing.look.kind].append(thing)
    ranked = [(_chance(twins[0], tallies), twins) for twins in kinds.values()]
    ranked.sort(key=lambda entry: -entry[0] * (UNLIKELY + random.random()))
    room = MAX_CLICKS
    for chance, twins in ranked:
        wanted = MAX_TWINS if chance > PIECE_PRIOR else 1
        first = int(random.random() * len(twins))
        for thing in twins[first:] + twins[:first]:
            action = _click(thing, random)
            if action not in node.edges:
                yield action, thing
                room -= 1 if chance > UNLIKELY else UNLIKELY_ROOM
                wanted -= 1
                if not wanted:
                    break
        if room <= 0:
            return


def _chance(thing: Thing, tallies: Mapping[Hashable, Tally]) -> float:
    """That a click on it changes anything."""
    chance = prior_of(thing)
    for situation in (("colour", thing.look.colours[0]), ("kind", thing.look.kind)):
        if tally := tallies.get(situation):
            chance = (tally.tries - tally.noops + chance) / (tally.tries + 1)
    return chance


def _click(thing: Thing, random: Random) -> Action:
    """In the middle, but anywhere on a floor."""
    if thing.look.backdrop:
        x, y = int(random.random() * SIZE), int(random.random() * SIZE)
        if thing.covers(x, y):
            return action_of(CLICK, x, y)
    return action_of(CLICK, *thing.point)
