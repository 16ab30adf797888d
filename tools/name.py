"""name: what the player calls objects."""

from arcloom.log.events import Named
from arcloom.runtime.context import Context
from arcloom.runtime.signals import Refusal

MAX_NAME = 24


def name(context: Context, names: dict[int, str]) -> str:
    if too_long := [given for given in names.values() if len(given) > MAX_NAME]:
        raise Refusal(f"A name holds at most {MAX_NAME} characters, unlike {too_long[0]!r}.")
    for thing, given in names.items():
        context.names[thing] = " ".join(given.split())
        context.log.add(Named(thing=thing, name=context.names[thing]))
    return "Named."
