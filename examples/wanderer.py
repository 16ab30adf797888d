"""A player that acts at random, as something for `sweep.toml` to beat."""

import random

from arcloom import Action


def wander(seen):
    chance = random.Random(f"{seen.context.seed} {seen.percept.step.index}")
    key = chance.choice(seen.available)
    return Action(key, chance.randrange(64), chance.randrange(64)) if key == 6 else Action(key)
