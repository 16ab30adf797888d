"""name: what the player calls objects, in later lines and pictures."""

from arcloom import Context, Refusal

MAX_NAME = 24


def name(context: Context, names: dict[int, str]) -> str:
    if too_long := [given for given in names.values() if len(given) > MAX_NAME]:
        raise Refusal(f"A name holds at most {MAX_NAME} characters, unlike {too_long[0]!r}.")
    for thing, given in names.items():
        context.name(thing, " ".join(given.split()))
    return "Named."
